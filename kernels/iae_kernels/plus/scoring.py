"""Answering queries: retrieval, features, the re-ranker and calibration, from a query to its head.

A score is a rate, as `rates` defines it. `probability` joins it with the size model.
"""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.columns import QUERY_COLUMN
from iae_kernels.plus.features.candidate import fill_candidate_features
from iae_kernels.plus.features.query import fill_query_features
from iae_kernels.plus.index import IndexedQueries, LogIndex, has_last_querys_evidence
from iae_kernels.plus.limits import DEEP_POPULAR, SHORTLIST_DEPTH
from iae_kernels.plus.mlp import Activations, forward
from iae_kernels.plus.rates import calibrate
from iae_kernels.plus.retrieval import POPULARITY_WEIGHT, RetrievalParams, retrieve
from iae_kernels.plus.workspace import Candidates, Retrieved, Workspace
from iae_kernels.ranks.heads import Heads
from iae_kernels.support.arrays import Bools, Float32s, Int64s, as_int64
from iae_kernels.support.elementary import log
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.simd import TINY

_LEAST_TAIL_RATE = 0.02  # that is left for the users off the shortlist
LATEST_KNOWN = np.float32(0.999)  # a position; only strangers come last
_CEILING_STEP = np.float32(0.8)
# Gaps that rounding cannot close, so that the tail scores below the ceiling and the head above the tail.
_JUST_BELOW, _JUST_ABOVE = 0.99, 1.001


class Scorer(NamedTuple):
    retrieval: RetrievalParams
    weights: Float32s  # of the re-ranker
    calibration: Float32s  # see iae_kernels.plus.rates; for running cascades, then for sources alone
    usual_position: Float32s  # per user: within the log's period, and then after it
    position_trust: Float32s  # likewise: the weight of the re-ranker's correction to it


class ScoreBuffers(NamedTuple):
    """Scratch for one shortlist."""

    candidate_features: Float32s
    log_retrieval_score: Float32s
    activations: Activations


class Answers(NamedTuple):
    depth: int  # how many first ranks need to be right
    query_features: Float32s
    heads: Heads
    expected_position: Float32s  # per entry
    has_evidence: Bools  # per entry
    shortlist: Int64s  # per query: how many of its first entries were re-ranked
    tail_rate: Float32s  # per query: at least the sum of all other users' rates


@kernel
def score_queries(
    index: LogIndex, queries: IndexedQueries, scorer: Scorer, workspace: Workspace, buffers: ScoreBuffers, out: Answers
) -> None:
    none = as_int64(0)
    retrieved = Retrieved(none, none, none, none, none)
    for query in range(len(queries.start)):
        if not has_last_querys_evidence(queries, query):
            retrieved = retrieve(index, queries, query, scorer.retrieval, workspace)
            rows = buffers.candidate_features[: retrieved.shortlist]
            fill_candidate_features(index, queries, query, workspace, retrieved, rows)
        query_row, rows = out.query_features[query], buffers.candidate_features[: retrieved.shortlist]
        fill_query_features(index, queries, query, workspace, retrieved, query_row)
        for at in range(np.uint64(len(rows))):
            buffers.log_retrieval_score[at] = log(workspace.candidates.retrieval_score[at])
        forward(scorer.weights, query_row, rows, buffers.log_retrieval_score, buffers.activations)
        alone = int(query_row[QUERY_COLUMN.source_alone])
        calibrate(scorer.calibration[alone], query_row, rows, buffers.activations.score[: len(rows)])
        _write_head(index, scorer, alone, workspace.candidates, retrieved, buffers.activations, out, query)


@inline
def _write_head(
    index: LogIndex,
    scorer: Scorer,
    alone: int,
    candidates: Candidates,
    retrieved: Retrieved,
    reranked: Activations,
    out: Answers,
    query: int,
) -> None:
    """List the shortlist and, in a deep answer, the other candidates after it by their retrieval score."""
    shortlist, listed, heads = retrieved.shortlist, retrieved.shortlist, out.heads
    popularity_weight = scorer.retrieval.weights[alone, POPULARITY_WEIGHT]
    tail_score = _score_off_shortlist(index, candidates, retrieved, popularity_weight)
    per_score, ceiling = _below_shortlist(reranked.score[:shortlist], candidates.retrieval_score, tail_score)
    out.shortlist[query], out.tail_rate[query] = shortlist, per_score * tail_score
    # The tail cannot be merged with the head, so a deep head takes in the popular users, down to `tail_share`.
    popular = min(DEEP_POPULAR, len(index.popularity_share))
    tail_share = index.popularity_share[popular - 1]
    per_tail_share = min(per_score * popularity_weight, _JUST_BELOW * ceiling / tail_share)
    lowest = np.float32(_JUST_ABOVE * per_tail_share * tail_share)
    if out.depth > SHORTLIST_DEPTH:
        listed = _list_popular(index, candidates, retrieved.candidates, popular, popularity_weight)

    entry, period = heads.start[query], int(out.query_features[query, QUERY_COLUMN.after_log])
    usual_position, trust = scorer.usual_position[period], scorer.position_trust[period]
    for at in range(np.uint64(listed)):
        user = candidates.user[at]
        rate = min(per_score * candidates.retrieval_score[at], ceiling)
        position = usual_position[np.uint32(user)]
        if at < shortlist:
            rate = reranked.score[at]
            position = min(max(position + trust * reranked.position[at], np.float32(0)), LATEST_KNOWN)
        heads.user[entry], heads.score[entry] = user, max(rate, lowest)
        out.expected_position[entry], out.has_evidence[entry] = position, candidates.has_evidence[at]
        entry += (at < shortlist) | (user < popular) | (rate > lowest)
    heads.stop[query], heads.slope[query] = entry, per_tail_share / index.summed_cascades


@inline
def _score_off_shortlist(index: LogIndex, candidates: Candidates, retrieved: Retrieved, weight: np.float32) -> float:
    """An upper bound on the retrieval scores of all users who are not on the shortlist."""
    listed, popularity_share = np.float32(0), np.float32(0)
    for at in range(np.uint64(retrieved.shortlist), np.uint64(retrieved.candidates)):
        listed += candidates.retrieval_score[at]
    for at in range(np.uint64(retrieved.shortlist)):
        popularity_share += index.popularity_share[np.uint32(candidates.user[at])]
    return float(listed + weight * max(index.mean_size - float(popularity_share), 0.0))


@inline
def _below_shortlist(rates: Float32s, retrieval_scores: Float32s, tail_score: float) -> tuple[np.float32, np.float32]:
    """For users off the shortlist: the rate that a unit of retrieval score is worth, and the most they get.

    The worth is measured at the shortlist's lower edge, but may not take all rates past a sum of 1. The ceiling
    leaves the shortlist the first SHORTLIST_DEPTH ranks.
    """
    least, taken = np.float32(1 / TINY), np.float32(0)
    for at in range(np.uint64(len(rates))):
        least = min(least, retrieval_scores[at])
        taken += rates[at]
    rate, score = np.float32(TINY), np.float32(TINY)
    for at in range(np.uint64(len(rates))):
        nearness_to_edge = least / retrieval_scores[at]
        nearness_to_edge *= nearness_to_edge
        rate += nearness_to_edge * rates[at]
        score += nearness_to_edge * retrieval_scores[at]
    per_score = np.float32(min(float(rate / score), max(1 - float(taken), _LEAST_TAIL_RATE) / (tail_score + TINY)))
    ceiling = min(per_score * least, np.float32(1))
    while ceiling > TINY:
        above = 0
        for at in range(np.uint64(len(rates))):
            above += rates[at] > ceiling
        if above >= min(SHORTLIST_DEPTH, len(rates)):
            break
        ceiling *= _CEILING_STEP
    return per_score, ceiling


@inline
def _list_popular(index: LogIndex, candidates: Candidates, listed: int, popular: int, weight: np.float32) -> int:
    """Append those of the `popular` first users who are not yet candidates. Returns how many are listed."""
    already_listed = candidates.sums
    for at in range(np.uint64(listed)):
        if candidates.user[at] < popular:
            already_listed[np.uint32(candidates.user[at])] = 1
    for user in range(np.uint64(popular)):
        candidates.user[listed], candidates.has_evidence[listed] = user, False
        candidates.retrieval_score[listed] = weight * index.popularity_share[user]
        listed += already_listed[user] == 0
        already_listed[user] = 0
    return listed
