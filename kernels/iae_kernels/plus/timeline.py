"""A log that can be read as of any moment. Its clock counts events, so no age on it depends on the unit of time."""

from typing import NamedTuple

from iae_kernels.support.arrays import Float64s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import inline
from iae_kernels.support.searching import count_below


class Timeline(NamedTuple):
    """To read it as of a moment, give the number of events that were `visible` then: those with a lower clock."""

    # Per cascade, in order of start.
    offsets: Int64s
    start_time: Float64s
    start_clock: Int32s
    last_clock: Int32s
    # Per event.
    user: Int32s
    time: Float64s  # a source's may be unknown
    clock: Int32s
    event_at: Int32s  # by clock
    # Per event, grouped by user.
    posting: Int32s  # their clocks, rising
    posting_event: Int32s
    posting_cascade: Int32s
    # Per user.
    posting_offsets: Int64s
    own_offsets: Int64s  # into `own`
    own: Int32s  # the cascades that each user started, rising


@inline
def visible_cascades(log: Timeline, visible: int) -> int:
    return count_below(log.start_clock, as_int64(0), len(log.start_clock), visible)


@inline
def visible_stop(log: Timeline, cascade: int, visible: int) -> int:
    """Where the visible events of a cascade that has begun stop."""
    stop = log.offsets[cascade + 1]
    return (
        int(stop)
        if log.last_clock[cascade] < visible
        else count_below(log.clock, log.offsets[cascade] + 1, stop, visible)
    )


@inline
def visible_postings(log: Timeline, user: int, visible: int) -> tuple[int, int]:
    """Where a user's visible postings start and stop. An unknown user, numbered -1, has none."""
    if user < 0:
        return as_int64(0), as_int64(0)
    first, last = log.posting_offsets[user], log.posting_offsets[user + 1]
    return first, last if visible == len(log.event_at) else count_below(log.posting, first, last, visible)


@inline
def logged_users(log: Timeline, logged: int, visible: int) -> int:
    """How many of a query's first users have one visible posting that is no evidence, being its own cascade's."""
    if logged < 0 or log.start_clock[logged] >= visible:
        return as_int64(0)
    return int(visible_stop(log, logged, visible) - log.offsets[logged])
