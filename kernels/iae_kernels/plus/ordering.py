"""Building a timeline."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.timeline import Timeline
from iae_kernels.support.arrays import Float64s, Int32s, Int64s, UInt32s, as_int64
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.prefetching import AHEAD, prefetch

TICKS = 2**32 - 4  # with room for times before the log, and for rounding


class EventTimes(NamedTuple):
    """Times are compared as ticks, which are 32-bit numbers, and so quick to sort."""

    time: Float64s
    position: Int32s
    end: float
    # The difference of two halves cannot overflow.
    half_first: float
    ticks_per_half: float


@inline
def _tick(times: EventTimes, time: float) -> int:
    return int((time / 2 - times.half_first) * times.ticks_per_half + 1) if time / 2 >= times.half_first else 0


@inline
def _tick_of_event(times: EventTimes, event: int) -> int:
    """A source comes no later than its first adopter. One with neither a time nor an adopter comes last."""
    time = times.time[event]
    if times.position[event] == 0:
        if event + 1 < len(times.time) and times.position[event + 1] > 0 and not time <= times.time[event + 1]:
            time = times.time[event + 1]
        time = times.end if np.isnan(time) else time
    return _tick(times, time)


@kernel
def find_ticks(times: EventTimes, ticks: UInt32s) -> None:
    for event in range(len(ticks)):
        ticks[event] = _tick_of_event(times, event)


@kernel
def count_events_before(times: EventTimes, event_at: Int32s, moments: Float64s, ties: int, counts: Int32s) -> None:
    """With `ties` as 1, events at the moment itself count too. A count stays as it is past the end, or for NaN."""
    for at in range(len(moments)):
        if moments[at] <= times.end:
            low, high, tick = 0, len(event_at), _tick(times, moments[at]) + ties
            while low < high:
                middle = (low + high) >> 1
                if _tick_of_event(times, as_int64(event_at[middle])) < tick:
                    low = middle + 1
                else:
                    high = middle
            counts[at] = low


@kernel
def list_postings(log: Timeline, next_posting: Int64s) -> None:
    """Fill the postings and `log.clock`, which holds each event's cascade until then."""
    for clock in range(len(log.event_at)):
        if clock + 2 * AHEAD < len(log.event_at):
            # In two steps, since the place of a user's next posting is itself far away.
            prefetch(next_posting, log.user[np.uint32(log.event_at[clock + 2 * AHEAD])])
            prefetch(log.posting, next_posting[np.uint32(log.user[np.uint32(log.event_at[clock + AHEAD])])])
        event = np.uint32(log.event_at[clock])
        user = np.uint32(log.user[event])
        posting = np.uint64(next_posting[user])
        next_posting[user] += 1
        log.posting[posting], log.posting_event[posting] = clock, event
        log.posting_cascade[posting], log.clock[event] = log.clock[event], clock
