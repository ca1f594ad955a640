"""Putting queries to a ranker in batches of bounded size, and finding where chosen users stand."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from iae_fast import progress
from iae_fast.cascades import Cascades
from iae_fast.history import History
from iae_fast.methods.base import Goal, Ranker, Scored
from iae_fast.workers import Workers, batches
from iae_kernels.arrays import Bools, Floats, Ints, Longs
from iae_kernels.ranking import BLOCK, IN_TAIL, PROBES, Places, Queries, Tallies, place_users

Task = TypeVar("Task")
Result = TypeVar("Result")

_BATCH_ENTRIES = 1 << 20
_BATCH_QUERIES = 2048
_QUERY_COST = _BATCH_ENTRIES // _BATCH_QUERIES


def whole_cascades(history: History, cascades: Cascades) -> Queries:
    """One query per cascade, given all of its events."""
    user = history.vocabulary.numbers(cascades.users)[cascades.user]
    return Queries(cascades.offsets[:-1].copy(), cascades.offsets[1:].copy(), user, np.array(cascades.time))


def some(queries: Queries, chosen: slice) -> Queries:
    """A run of queries, with only the events that they span."""
    start, stop = queries.start[chosen], queries.stop[chosen]
    first, last = start.min(), stop.max()
    return Queries(start - first, stop - first, queries.user[first:last], queries.time[first:last])


def in_batches(
    function: Callable[[Ranker, Task], Result],
    ranker: Ranker,
    costs: Longs,
    task_for: Callable[[slice], Task],
    workers: Workers,
    label: str,
) -> Iterator[tuple[slice, Result]]:
    """Run queries whose `costs` are in head entries and output rows. Yields each batch's slice and result, in order."""
    costs = costs + _QUERY_COST
    # Small jobs are cut finer, so that every thread has a share.
    budget = np.clip(costs.sum() // (4 * workers.threads), _BATCH_ENTRIES // 32, _BATCH_ENTRIES)
    runs = batches(costs, budget)
    if len(runs) == 1:
        yield runs[0], function(ranker, task_for(runs[0]))
        return
    with progress.step(label, len(costs)) as advance:
        for run, result in zip(runs, workers.map(function, ranker, map(task_for, runs)), strict=True):
            advance(run.stop - run.start)
            yield run, result


class Standings(NamedTuple):
    """Per user that was asked about."""

    rank: Longs
    """From 1, or 0 for a user who is unknown or given."""
    scored: Bools
    """Whether the user is in the head, and does not merely follow by popularity."""
    score: Floats
    lateness: Floats | None


def describe(ranker: Ranker, scored: Scored, query: Longs, user: Ints, entry: Ints, rank: Longs) -> Standings:
    """Look up the scores of users whose place is known."""
    heads, in_head = scored.heads, entry >= 0
    popularity = np.where(user >= 0, ranker.history.popularity.take(user, mode="clip"), 0).astype(np.float32)
    score = heads.floor[query] + heads.slope[query] * popularity
    score[in_head] = heads.score[entry[in_head]]
    lateness = ranker.usual_lateness(user)
    if lateness is not None and scored.lateness is not None:
        lateness[in_head] = scored.lateness[entry[in_head]]
    return Standings(rank, in_head, score, lateness)


def place(ranker: Ranker, queries: Queries, goal: Goal, offsets: Longs, user: Ints) -> Standings:
    """Where `user[offsets[q]:offsets[q + 1]]` stand in the full ranking of query q."""
    scored, sizes = ranker.score(queries, goal, ranker.history.users), np.diff(offsets)
    places = Places(offsets, user, np.zeros(len(user), np.int64), np.full(len(user), IN_TAIL, np.int32))
    keys, ahead = np.empty((2, sizes.max() + 1), np.int64)
    tallies = Tallies(
        keys, ahead, np.empty((2, PROBES), np.int64), np.empty(ranker.history.users // BLOCK + 2, np.int32)
    )
    place_users(scored.heads, scored.heads.score.view(np.int32), queries, ranker.entry_of(), tallies, places)
    return describe(ranker, scored, np.repeat(np.arange(len(sizes)), sizes), user, places.entry, places.rank)


def standings(ranker: Ranker, queries: Queries, goal: Goal, offsets: Longs, user: Ints, workers: Workers) -> Standings:
    """`place`, for any number of queries."""

    def task_for(run: slice) -> tuple[Queries, Goal, Longs, Ints]:
        own = offsets[run.start : run.stop + 1]
        return some(queries, run), goal, own - own[0], user[own[0] : own[-1]]

    costs = ranker.room(queries, ranker.history.users) + np.diff(offsets)
    parts = [part for _, part in in_batches(_place_task, ranker, costs, task_for, workers, "Evaluating")]
    rank, scored, score, lateness = zip(*parts, strict=True)
    joined = None if lateness[0] is None else np.concatenate(lateness)
    return Standings(np.concatenate(rank), np.concatenate(scored), np.concatenate(score), joined)


def _place_task(ranker: Ranker, task: tuple[Queries, Goal, Longs, Ints]) -> Standings:
    return place(ranker, *task)
