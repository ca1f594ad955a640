"""Putting a log's events in order of time, so that it can be read as of any moment."""

from functools import cached_property
from typing import Literal

import numpy as np

from iae_fast.core.history import History, groups
from iae_kernels.plus.timeline import Timeline
from iae_kernels.support.arrays import Float64s, Int32s, UInt32s
from iae_kernels.support.indexing import pick
from iae_kernels.support.radix import sort_keys

_LAST_TICK = 2**32 - 1
_SPARE_TICKS = 3  # for times before the log, and for rounding


class Clock:
    """Counts a log's events in order of time. A log whose cascades share no clock is taken in the order that it has."""

    def __init__(self, time: Float64s | None, events: int) -> None:
        """`time` is overwritten."""
        self._events, self._last = events, -np.inf
        if time is None:
            self.event_at: Int32s = np.arange(events, dtype=np.int32)
            return
        # Halves, whose difference cannot overflow.
        self._half_first, self._last = time.min() / 2, time.max()
        self._half_span = float(self._last / 2 - self._half_first) or 1.0
        self._sorted_ticks, self.event_at = sort_keys(self._ticks(time))

    def events_before(self, time: Float64s, inclusive: bool = False) -> Int32s:
        """An unknown time comes after every event."""
        counts, within = np.full(len(time), self._events, np.int32), np.flatnonzero(time <= self._last)
        if len(within):
            side: Literal["left", "right"] = "right" if inclusive else "left"
            counts[within] = np.searchsorted(self._sorted_ticks, self._ticks(time[within]), side)
        return counts

    def _ticks(self, time: Float64s) -> UInt32s:
        """Times as 32-bit numbers. The argument is overwritten."""
        ticks: Float64s = np.divide(time, 2, out=time)
        ticks -= self._half_first
        ticks *= (_LAST_TICK - _SPARE_TICKS) / self._half_span
        ticks += 1
        return np.maximum(ticks, 0, out=ticks).astype(np.uint32)


class OrderedLog:
    """Its parts are built on first use, so that other work can go on meanwhile."""

    def __init__(self, history: History) -> None:
        self.history, log = history, history.log
        # A source with neither a time nor an adopter is sorted last.
        self._start_time = np.nan_to_num(log.starts, nan=log.end) if log.shares_a_clock else log.starts

    @cached_property
    def clock(self) -> Clock:
        log, time = self.history.log, None
        if log.shares_a_clock:
            time = log.time.copy()
            time[log.offsets[:-1]] = self._start_time
        return Clock(time, len(log.user))

    @cached_property
    def timeline(self) -> Timeline:
        history, log, events = self.history, self.history.log, len(self.history.log.user)
        event_at, clock = self.clock.event_at, np.empty(events, np.int32)
        clock[event_at] = np.arange(events, dtype=np.int32)
        postings = groups(pick(log.user, event_at), history.users)
        posting_event = pick(event_at, postings.members)
        return Timeline(
            offsets=log.offsets,
            start_time=self._start_time,
            start_clock=clock[log.offsets[:-1]],
            last_clock=clock[log.offsets[1:] - 1],
            user=log.user,
            time=log.time,
            clock=clock,
            event_at=event_at,
            posting=postings.members,
            posting_event=posting_event,
            posting_cascade=pick(np.repeat(np.arange(len(log), dtype=np.int32), log.sizes), posting_event),
            posting_offsets=postings.offsets,
            own_offsets=history.by_source.offsets,
            own=history.by_source.members,
        )

    def visible_at(self, moment: Float64s) -> Int32s:
        """How many events a question at each moment may read: those before it or, from the log's end on, all."""
        return self.clock.events_before(np.where(moment >= self.history.log.end, np.nan, moment))
