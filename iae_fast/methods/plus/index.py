"""Indexing a log for retrieval, and reading queries on its clock."""

import threading

import numpy as np
from numpy.typing import NDArray

from iae_fast.core.history import History, groups
from iae_fast.methods.plus.parameters import SlotTable
from iae_kernels.plus.features.user_stats import TimedEvents, user_stats
from iae_kernels.plus.index import IndexedQueries, LogIndex
from iae_kernels.plus.workspace import Workspace, new_workspace
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float64s, Int32s

_TICK_BITS = 32
_LAST_TICK = 2**_TICK_BITS - 1
_SPARE_TICKS = 3  # for times before the log, for times after it, and for rounding


class Clock:
    """Counts a log's events in order of time. A log without times is taken in the order that it has."""

    def __init__(self, time: Float64s | None, events: int) -> None:
        self.timed, self._events = time is not None, events
        self.event_at: Int32s = np.arange(events, dtype=np.int32)
        if time is not None:
            # Halves, whose difference cannot overflow.
            self._half_first = time.min() / 2
            self._half_span = float(time.max() / 2 - self._half_first) or 1.0
            # Sorting packed integers is several times quicker than an argsort.
            packed = self._ticks(time).astype(np.uint64) << np.uint64(_TICK_BITS) | self.event_at.view(np.uint32)
            packed.sort()
            self._sorted_ticks = (packed >> np.uint64(_TICK_BITS)).astype(np.uint32)
            self.event_at = packed.astype(np.int32)

    def events_before(self, time: Float64s, inclusive: bool = False) -> Int32s:
        """An unknown time comes after every event."""
        if not self.timed or np.isnan(time).all():
            return np.full(len(time), self._events, np.int32)
        return np.searchsorted(self._sorted_ticks, self._ticks(time), "right" if inclusive else "left").astype(np.int32)

    def _ticks(self, time: Float64s) -> NDArray[np.uint32]:
        """Times as 32-bit numbers. NaN comes last."""
        ticks: Float64s = time / 2
        ticks -= self._half_first
        ticks *= (_LAST_TICK - _SPARE_TICKS) / self._half_span
        ticks += 1
        np.maximum(np.fmin(ticks, _LAST_TICK, out=ticks), 0, out=ticks)
        return ticks.astype(np.uint32)


class Index:
    def __init__(self, history: History, slots: SlotTable, short_wait: float) -> None:
        log, events = history.log, len(history.log.user)
        time = np.zeros(events)
        if log.timed:
            time[:] = log.time
            time[log.offsets[:-1]] = np.nan_to_num(log.starts, nan=np.nanmin(log.starts))
        self._clock = Clock(time if log.timed else None, events)
        event_at = self._clock.event_at
        clock = np.empty(events, np.int32)
        clock[event_at] = np.arange(events, dtype=np.int32)
        postings = groups(log.user[event_at], history.users)
        timed_events = TimedEvents(log.offsets, log.user, log.position, time, clock, short_wait)
        log_sizes = np.log(log.sizes)
        self.arrays = LogIndex(
            offsets=log.offsets,
            start_clock=np.sort(clock[log.offsets[:-1]]),
            log_size_sums=np.append(0, np.cumsum(log_sizes)),
            user=log.user,
            cascade_of=history.cascade_of,
            event_at=event_at,
            posting=postings.members,
            posting_offsets=postings.offsets,
            user_stats=user_stats(timed_events, history.users),
            popularity_share=(history.popularity / len(log)).astype(np.float32),
            own_cascades=np.bincount(log.sources, minlength=history.users).astype(np.int32),
            own_log_size=np.bincount(log.sources, log_sizes, history.users).astype(np.float32),
            slot_offsets=slots.offsets,
            slot_user=slots.user,
            slot_values=slots.values,
            mean_log_size=float(log_sizes.mean()),
            short_wait=short_wait,
        )
        self._local = threading.local()

    def locate(self, queries: Queries) -> IndexedQueries:
        """A query is asked at the time of its last given event or, without one, at the end of the log."""
        time = queries.time if self._clock.timed else np.full(len(queries.time), np.nan)
        clock, now = self._clock.events_before(time, inclusive=True), self._clock.events_before(time[queries.stop - 1])
        return IndexedQueries(queries.start, queries.stop, queries.user, time, clock, now)

    def workspace(self) -> Workspace:
        """This thread's own."""
        if not hasattr(self._local, "workspace"):
            self._local.workspace = new_workspace(self.arrays)
        workspace: Workspace = self._local.workspace
        return workspace
