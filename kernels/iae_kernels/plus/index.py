"""A log, indexed for retrieval. Its clock counts events, so no age depends on the unit of time."""

from typing import NamedTuple

from iae_kernels.plus.limits import MAX_GIVEN
from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s
from iae_kernels.support.jit import inline


class LogIndex(NamedTuple):
    # Per cascade.
    offsets: Int64s
    start_clock: Int32s  # sorted
    log_size_sums: Float64s  # running
    # Per event.
    user: Int32s
    cascade_of: Int32s
    event_at: Int32s  # by clock
    posting: Int32s  # the clocks of each user's events, rising
    # Per user.
    posting_offsets: Int64s
    user_stats: Float32s
    popularity_share: Float32s  # of the cascades
    own_cascades: Int32s  # that they started
    own_log_size: Float32s  # summed over those
    slot_offsets: Int64s
    # Per slot.
    slot_user: Int32s
    slot_values: Float32s  # see iae_kernels.plus.silent
    # Of the whole log.
    mean_log_size: float
    short_wait: float  # in the log's own unit of time


class IndexedQueries(NamedTuple):
    """`Queries`, with their times also read on the index's clock."""

    start: Int64s
    stop: Int64s
    user: Int32s
    time: Float64s  # all NaN if the log has no times
    clock: Int32s  # per event: how many logged events came no later
    now: Int32s  # per query: how many logged events came before it


@inline
def count_below(rising: Int32s, start: int, stop: int, value: int) -> int:
    """The first index in `rising[start:stop]` that holds `value` or more."""
    if start == stop or rising[stop - 1] < value:
        return stop
    while start < stop:
        middle = (start + stop) >> 1
        if rising[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return start


@inline
def cascade_size(index: LogIndex, cascade: int) -> int:
    return int(index.offsets[cascade + 1] - index.offsets[cascade])


@inline
def popularity(index: LogIndex, user: int) -> int:
    """How many cascades hold a user. An unknown one, numbered -1, is in none."""
    return int(index.posting_offsets[user + 1] - index.posting_offsets[user]) if user >= 0 else 0


@inline
def evidence_users(queries: IndexedQueries, query: int) -> int:
    """How many of a query's given users are read as evidence."""
    return int(min(queries.stop[query] - queries.start[query], MAX_GIVEN))


@inline
def evidence_event(queries: IndexedQueries, query: int, number: int) -> int:
    """The event of the query's source, for number 0, or of one of its latest adopters."""
    start, stop = queries.start[query], queries.stop[query]
    return int(start if number == 0 else max(start, stop - MAX_GIVEN) + number)
