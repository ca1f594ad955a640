"""Indexing a log as evidence, and reading queries against it."""

import threading

import numpy as np
from numpy.typing import NDArray

from iae_fast.core.history import History, groups
from iae_fast.methods.base import Arrays
from iae_kernels.plus import index as evidence
from iae_kernels.plus.features import CONTEXT, ELAPSED, LAST_GAP, TIMELESS, Desk
from iae_kernels.plus.index import Evidence, Timing, sum_traits
from iae_kernels.plus.neighbours import GIVEN_LIMIT, MATCH_LIMIT, WAYS, Given, Matches
from iae_kernels.plus.retrieval import BUCKETS, WINDOW, Pool
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s
from iae_kernels.support.simd import WIDTH

_TICKS = 2**32


class Index:
    def __init__(self, history: History, spaces: Arrays, time_unit: float) -> None:
        log, events = history.log, len(history.log.user)
        self.timed, self._time_unit = log.timed, time_unit
        time = np.zeros(events)
        event_at = np.arange(events, dtype=np.int32)
        if self.timed:
            self._first, last = np.nanmin(log.time), np.nanmax(log.time)
            self._span = float(last - self._first) or 1.0
            time = np.nan_to_num(log.time)
            time[log.offsets[:-1]] = np.nan_to_num(log.starts, nan=self._first)
            # Sorting packed integers is several times quicker than an argsort.
            packed = self._ticks(time).astype(np.uint64) << np.uint64(32) | event_at.view(np.uint32)
            packed.sort()
            self._sorted_ticks, event_at = (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.int32)
        clock = np.empty(events, np.int32)
        clock[event_at] = np.arange(events, dtype=np.int32)
        postings = groups(log.user[event_at], history.users)
        log_sizes = np.log(log.sizes)
        self.evidence = Evidence(
            offsets=log.offsets,
            user=log.user,
            cascade_of=history.cascade_of,
            event_at=event_at,
            start_clock=np.sort(clock[log.offsets[:-1]]),
            posting_offsets=postings.offsets,
            posting=postings.members,
            traits=_traits(history, Timing(time, clock, 1 / time_unit)),
            prior=(np.diff(postings.offsets) / len(log)).astype(np.float32),
            own_log_size=np.bincount(log.sources, log_sizes, history.users).astype(np.float32),
            own_cascades=np.bincount(log.sources, minlength=history.users).astype(np.int32),
            slot_offsets=spaces["slot_offsets"],
            slot_user=spaces["slot_user"],
            slot_values=spaces["slot_values"],
            log_size_sums=np.append(0, np.cumsum(log_sizes)),
            usual_log_size=float(log_sizes.mean()),
        )
        self._local = threading.local()

    def _ticks(self, time: Float64s) -> NDArray[np.uint32]:
        """Times as 32-bit numbers. The first and last are kept for times outside the log; NaN comes last."""
        ticks = (time - self._first) * ((_TICKS - 4) / self._span) + 1
        return np.maximum(np.fmin(ticks, _TICKS - 1, out=ticks), 0, out=ticks).astype(np.uint32)

    def read(self, queries: Queries) -> tuple[Given, Float32s]:
        """The queries on this log's clock, and their contexts with the columns about time filled in.

        A query's time is that of its last given event. Without one it is asked at the end of the log.
        """
        events, count = len(self.evidence.user), len(queries.start)
        contexts = np.zeros((count, CONTEXT), np.float32)
        last = queries.time[queries.stop - 1]
        contexts[:, TIMELESS] = unknown = np.isnan(last) | (not self.timed)
        clock, now = np.full(len(queries.user), events, np.int32), np.full(count, events, np.int32)
        if not unknown.all():
            clock[:] = np.searchsorted(self._sorted_ticks, self._ticks(queries.time), "right")
            now[:] = np.searchsorted(self._sorted_ticks, self._ticks(last))
            second = np.minimum(queries.start + 1, queries.stop - 1)
            began = np.fmin(queries.time[queries.start], queries.time[second])
            for column, since in (
                (LAST_GAP, queries.time[np.maximum(queries.stop - 2, queries.start)]),
                (ELAPSED, began),
            ):
                contexts[:, column] = np.where(last > since, np.log1p(np.abs(last - since) / self._time_unit), 0)
        return Given(queries.start, queries.stop, queries.user, clock, now), contexts

    def desk(self) -> Desk:
        """This thread's scratch."""
        if not hasattr(self._local, "desk"):
            self._local.desk = _new_desk(len(self.evidence.start_clock), len(self.evidence.prior))
        desk: Desk = self._local.desk
        return desk


def _traits(history: History, timing: Timing) -> Float32s:
    log = history.log
    traits = np.zeros((history.users, evidence.TRAITS), np.float32)
    traits[:, evidence.DEBUT] = 1
    sum_traits(log.offsets, log.user, log.position, timing, traits)
    count = traits[:, evidence.POPULARITY].copy()
    adoptions = count - traits[:, evidence.AS_SOURCE]
    traits[:, evidence.PLACE] /= adoptions + 3
    for column in (evidence.DEPTH, evidence.DELAY):
        usual = traits[:, column].sum(dtype=np.float64) / max(1, len(log.user) - len(log))
        traits[:, column] = (traits[:, column] + 2 * usual) / (adoptions + 2)
    traits[:, evidence.ERA] /= count + 1
    rates = traits[:, : evidence.PLACE]
    rates[:] = np.log2(rates + np.array([0, 0.1, 0.05, 0.02, 0.5, 0.5], np.float32))
    return traits


def _new_desk(cascades: int, users: int) -> Desk:
    def floats(*shape: int) -> Float32s:
        return np.zeros(shape, np.float32)

    def ints(size: int, value: int = 0) -> Int32s:
        return np.full(size, value, np.int32)

    most = MATCH_LIMIT + 1
    matches = Matches(
        ints(cascades, -1),
        ints(most),
        floats(most, WAYS),
        floats(most, WIDTH),
        floats(most),
        floats(most),
        floats(GIVEN_LIMIT + 1, WIDTH),
        floats(WAYS),
    )
    histogram: Int64s = np.zeros(BUCKETS, np.int64)
    pool = Pool(
        ints(users + 1), floats(users + 1), floats(users), floats(WAYS), ints(most), floats(most), ints(most), histogram
    )
    return Desk(matches, pool, ints(users, -1), ints(WINDOW + 1))
