"""Putting a log's events in order of time, so that it can be read as of any moment."""

import numpy as np

from iae_fast.core.cascades import offsets_of
from iae_fast.core.history import History
from iae_fast.runtime.lazy import computed_once
from iae_kernels.plus.ordering import TICKS, EventTimes, count_events_before, find_ticks, list_postings
from iae_kernels.plus.timeline import Timeline
from iae_kernels.support.arrays import Bools, Float64s, Int32s, Int64s
from iae_kernels.support.radix import order_of

_POSTING_FIELDS = 3


class OrderedLog:
    """Its clock counts events in order of time. A log whose cascades share no clock is taken in the order that it has.

    Its parts are built on first use, so that other work can go on meanwhile.
    """

    def __init__(self, history: History) -> None:
        self.history, log = history, history.log
        self.events, self.end, self._popularity = len(log.user), log.end, history.popularity
        self._start_time, self._times = log.starts, None
        if log.shares_a_clock:
            self._start_time = np.nan_to_num(log.starts, nan=log.end)
            half_first = float(self._start_time.min()) / 2
            ticks_per_half = TICKS / (log.end / 2 - half_first or 1.0)
            self._times = EventTimes(log.time, log.position, log.end, half_first, ticks_per_half)

    @computed_once
    def event_at(self) -> Int32s:
        if self._times is None:
            return np.arange(self.events, dtype=np.int32)
        ticks = np.empty(self.events, np.uint32)
        find_ticks(self._times, ticks)
        return order_of(ticks)

    def events_before(self, time: Float64s, inclusive: bool = False) -> Int32s:
        """An unknown time comes after every event."""
        counts = np.full(len(time), self.events, np.int32)
        if self._times is not None:
            count_events_before(self._times, self.event_at, time, int(inclusive), counts)
        return counts

    def visible_at(self, moment: Float64s) -> Int32s:
        """How many events a question at each moment may read: those before it or, from the log's end on, all."""
        return self.events_before(np.where(moment >= self.end, np.nan, moment))

    @computed_once
    def timeline(self) -> Timeline:
        log, own = self.history.log, self.history.by_source
        # Side by side, so that writing or reading a user's postings waits for memory only once.
        posting, posting_event, posting_cascade = np.empty((len(self.event_at), _POSTING_FIELDS), np.int32).T
        timeline = Timeline(
            offsets=log.offsets,
            start_time=self._start_time,
            start_clock=np.empty(len(log), np.int32),
            last_clock=np.empty(len(log), np.int32),
            user=log.user,
            time=log.time,
            clock=np.repeat(np.arange(len(log), dtype=np.int32), log.sizes),
            event_at=self.event_at,
            posting=posting,
            posting_event=posting_event,
            posting_cascade=posting_cascade,
            posting_offsets=offsets_of(self._popularity),
            own_offsets=own.offsets,
            own=own.members,
        )
        list_postings(timeline, timeline.posting_offsets.copy())
        timeline.start_clock[:] = timeline.clock[log.offsets[:-1]]
        timeline.last_clock[:] = timeline.clock[log.offsets[1:] - 1]
        return timeline


class OrderedPart(OrderedLog):
    """Some of a log's cascades, under the log's own numbers and on a clock of their own. Nothing is sorted again."""

    def __init__(self, whole: OrderedLog, kept: Bools, popularity: Int64s) -> None:
        """`popularity` counts only the kept cascades."""
        super().__init__(whole.history)
        log, self._popularity = whole.history.log, popularity
        self.event_at = whole.event_at[np.repeat(kept, log.sizes)[whole.event_at]]
        self.events, self.end = len(self.event_at), float(np.fmax.reduce(log.last_times[kept]))
        # The other cascades count as starting with the next one that is kept, so that the starts still rise.
        starts = self.timeline.start_clock
        starts[:] = np.minimum.accumulate(np.where(kept, starts, self.events)[::-1])[::-1]
