"""Drawing training examples: a few users from each query's shortlist, with their features and what they did."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.features.candidate import fill_candidate_features
from iae_kernels.plus.features.query import fill_query_features
from iae_kernels.plus.index import IndexedQueries, LogIndex
from iae_kernels.plus.retrieval import RetrievalParams, retrieve
from iae_kernels.plus.workspace import ABSENT, Candidates, Workspace
from iae_kernels.support.arrays import Float32s, Int32s, Int64s, UInt64s
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.rng import uniform
from iae_kernels.support.simd import TINY

SILENT = ABSENT
"""The step of a user who never adopts."""

_ADOPTER_SHARE = 1 / 3  # of a query's rows, at most
_SPARE_ROWS = 2  # one for the next adopter, who is always drawn, and one for rounding


class Sample(NamedTuple):
    """Query q has `size[q]` users. The arrays after `query_features` have a column for each of them."""

    size: Int64s
    query_features: Float32s
    candidate_features: Float32s
    log_retrieval_score: Float32s
    inclusion: Float32s  # the probability that the user would be drawn
    step: Int32s  # how many adopters came between the query and this one, or SILENT


class SamplingPlan(NamedTuple):
    # Per query: the events in the log of those who are still to adopt.
    adopters_start: Int64s
    adopters_stop: Int64s
    work_limit: int
    state: UInt64s


@kernel
def draw_sample(
    index: LogIndex,
    queries: IndexedQueries,
    plan: SamplingPlan,
    params: RetrievalParams,
    workspace: Workspace,
    sample: Sample,
) -> int:
    """Returns how many queries fitted the work limit."""
    step_of, work = workspace.buffers.row_of, 0
    for query in range(len(sample.size)):
        if work > plan.work_limit:
            return query
        retrieved = retrieve(index, queries, query, params, workspace)
        fill_query_features(index, queries, query, workspace, retrieved, sample.query_features[query])
        adopters = index.log.user[plan.adopters_start[query] : plan.adopters_stop[query]]
        work += retrieved.work + len(adopters)
        for step in range(len(adopters)):
            step_of[adopters[step]] = step
        size = _draw_users(workspace.candidates, retrieved.shortlist, step_of, uniform(plan.state), sample, query)
        for user in adopters:
            step_of[user] = ABSENT
        sample.size[query] = size
        fill_candidate_features(index, queries, query, workspace, retrieved, sample.candidate_features[query, :size])
    return len(sample.size)


@inline
def _draw_users(
    candidates: Candidates, shortlist: int, step_of: Int32s, start: float, sample: Sample, query: int
) -> int:
    """Move the drawn users to the front of the candidates. Silent users are drawn by the root of their score.

    The sampling is systematic: each user is drawn with exactly the stated probability, and the rows never run out.
    """
    user, score, rows = candidates.user, candidates.retrieval_score, sample.step.shape[1]
    adopters, silent_mass = 0, np.float32(TINY)
    for at in range(np.uint64(shortlist)):
        adopted = step_of[np.uint32(user[at])] != SILENT
        adopters += adopted
        silent_mass += np.float32(0) if adopted else np.sqrt(score[at])
    adopter_rows = min(adopters, int(_ADOPTER_SHARE * rows))
    per_adopter, per_silent_mass = adopter_rows / max(adopters, 1), (rows - adopter_rows - _SPARE_ROWS) / silent_mass
    size, accumulated = 0, start
    for at in range(np.uint64(shortlist)):
        step = step_of[np.uint32(user[at])]
        if step == SILENT:
            inclusion = min(1.0, per_silent_mass * np.sqrt(score[at]))
        else:
            inclusion = 1.0 if step == 0 else per_adopter
        accumulated += inclusion
        if accumulated >= 1:
            accumulated -= 1
            user[size], score[size] = user[at], score[at]
            sample.log_retrieval_score[query, size] = np.log(score[at])
            sample.inclusion[query, size], sample.step[query, size] = inclusion, step
            size += 1
    return size
