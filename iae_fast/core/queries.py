"""Cascades as queries: the users and times that a ranker is given."""

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_kernels.ranks.heads import NOT_LOGGED, Queries
from iae_kernels.support.arrays import Float64s, Int32s, Int64s


def plain_queries(start: Int64s, stop: Int64s, user: Int32s, time: Float64s) -> Queries:
    """Each is asked at its last event, has no horizon, and is about a cascade that the model's log does not hold."""
    count = len(start)
    unset = np.full(count, np.nan), np.full(count, np.inf), np.full(count, NOT_LOGGED, np.int32)
    return Queries(start, stop, user, time, *unset)


def whole_cascades(history: History, cascades: Cascades, ties_by_row: bool = False) -> Queries:
    """One query per cascade, given all of its events. Tied adopters go by their numbers, unless `ties_by_row`."""
    user = history.vocabulary.numbers(cascades.users)[cascades.user]
    if not ties_by_row and (follows := (np.diff(cascades.position) == 0) & (cascades.position[1:] > 0)).any():
        tied = np.flatnonzero(np.append(follows, False) | np.append(False, follows))
        tie = np.cumsum(~follows[tied - 1])
        user[tied] = user[tied[np.lexsort((user[tied], tie))]]
    return plain_queries(cascades.offsets[:-1].copy(), cascades.offsets[1:].copy(), user, np.array(cascades.time))


def moments_of(queries: Queries) -> Float64s:
    """Each query's now or, where that is not given, the time of its last event. NaN if both are unknown."""
    return np.where(np.isnan(queries.now), queries.time[queries.stop - 1], queries.now)


def take_queries(queries: Queries, chosen: Int64s | slice) -> Queries:
    """Some of the queries, over the same events."""
    start, stop, user, time, now, horizon, logged = queries
    return Queries(start[chosen], stop[chosen], user, time, now[chosen], horizon[chosen], logged[chosen])


def slice_queries(queries: Queries, chosen: slice) -> Queries:
    """A run of queries, with only the events that they span."""
    run = take_queries(queries, chosen)
    first, last = run.start.min(), run.stop.max()
    return run._replace(
        start=run.start - first, stop=run.stop - first, user=run.user[first:last], time=run.time[first:last]
    )
