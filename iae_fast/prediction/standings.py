"""Where chosen users stand in the full rankings of queries."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import spans
from iae_fast.core.queries import slice_queries, take_queries
from iae_fast.methods.base import Goal, Ranker, Scored
from iae_fast.prediction.batching import in_batches
from iae_fast.runtime.workers import Workers
from iae_kernels.ranks.heads import IN_TAIL, Queries
from iae_kernels.ranks.places import BLOCK, PROBES, Places, Tallies, place_users
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s


class Standings(NamedTuple):
    """Per user that was asked about."""

    rank: Int64s
    """From 1, or 0 for a user who is unknown or given."""
    has_evidence: Bools
    """Whether anything links the user to the query. The others follow by popularity."""
    score: Float32s
    expected_position: Float32s | None


def look_up(ranker: Ranker, scored: Scored, query: Int64s, user: Int32s, entry: Int32s, rank: Int64s) -> Standings:
    """Look up the scores of users whose place is known. They are probabilities if `scored` has a way to make them."""
    heads, in_head = scored.heads, entry >= 0
    popularity = np.where(user >= 0, ranker.history.popularity.take(user, mode="clip"), 0).astype(np.float32)
    score = heads.floor[query] + heads.slope[query] * popularity
    score[in_head] = heads.score[entry[in_head]]
    if scored.probabilities:
        score = scored.probabilities(query, score)
    expected_position = None
    if scored.usual_position and scored.expected_position is not None:
        expected_position = scored.usual_position(query, user)
        expected_position[in_head] = scored.expected_position[entry[in_head]]
    has_evidence = in_head.copy()
    if scored.has_evidence is not None:
        has_evidence[in_head] = scored.has_evidence[entry[in_head]]
    return Standings(rank, has_evidence, score, expected_position)


def place(
    ranker: Ranker, queries: Queries, goal: Goal, offsets: Int64s, user: Int32s, with_probabilities: bool = False
) -> Standings:
    """Where `user[offsets[q]:offsets[q + 1]]` stand in the full ranking of query q."""
    scored, sizes = ranker.score(queries, goal, ranker.history.users), np.diff(offsets)
    scored = scored if with_probabilities else scored._replace(probabilities=None)
    places = Places(offsets, user, np.zeros(len(user), np.int64), np.full(len(user), IN_TAIL, np.int32))
    keys, ahead = np.empty((2, sizes.max() + 1), np.int64)
    tallies = Tallies(
        keys, ahead, np.empty((2, PROBES), np.int64), np.empty(ranker.history.users // BLOCK + 2, np.int32)
    )
    place_users(scored.heads, scored.heads.score.view(np.int32), queries, ranker.entry_of(), tallies, places)
    return look_up(ranker, scored, np.repeat(np.arange(len(sizes)), sizes), user, places.entry, places.rank)


def standings(
    ranker: Ranker, queries: Queries, goal: Goal, offsets: Int64s, user: Int32s, workers: Workers
) -> Standings:
    """`place`, for any number of queries. Those about the same source alone share their work."""
    if np.any(queries.stop - queries.start > 1):
        return _in_batches(ranker, queries, goal, offsets, user, workers)
    order = np.argsort(queries.user[queries.start], kind="stable")
    offsets, asked = spans(offsets[order], np.diff(offsets)[order])
    if not ranker.reads_times:
        _, firsts = np.unique(queries.user[queries.start[order]], return_index=True)
        order, offsets = order[firsts], np.append(offsets[firsts], offsets[-1])
    queries, start = take_queries(queries, order), np.arange(len(order))
    queries = queries._replace(
        start=start, stop=start + 1, user=queries.user[queries.start], time=queries.time[queries.start]
    )
    found, place_of = _in_batches(ranker, queries, goal, offsets, user[asked], workers), np.empty_like(asked)
    place_of[asked] = np.arange(len(asked))
    return Standings._make(None if column is None else column[place_of] for column in found)


def _in_batches(
    ranker: Ranker, queries: Queries, goal: Goal, offsets: Int64s, user: Int32s, workers: Workers
) -> Standings:
    def task_for(run: slice) -> tuple[Queries, Goal, Int64s, Int32s]:
        own = offsets[run.start : run.stop + 1]
        return slice_queries(queries, run), goal, own - own[0], user[own[0] : own[-1]]

    costs = ranker.room(queries, ranker.history.users) + np.diff(offsets)
    parts = [part for _, part in in_batches(_place_task, ranker, costs, task_for, workers, "Evaluating")]
    rank, has_evidence, score, expected_position = zip(*parts, strict=True)
    joined = None if expected_position[0] is None else np.concatenate(expected_position)
    return Standings(np.concatenate(rank), np.concatenate(has_evidence), np.concatenate(score), joined)


def _place_task(ranker: Ranker, task: tuple[Queries, Goal, Int64s, Int32s]) -> Standings:
    return place(ranker, *task)
