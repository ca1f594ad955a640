"""User statistics: what a whole log says about each user. They are computed once, when the log is indexed."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.columns import CANDIDATE, USER_STAT, USER_STATS
from iae_kernels.plus.index import LogIndex
from iae_kernels.plus.waits import in_short_waits
from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.prefetching import AHEAD, prefetch
from iae_kernels.support.simd import rough_log2

_START, _COLUMNS = CANDIDATE.start(USER_STATS), USER_STATS.width
_MIDDLE = np.float32(0.5)
# A cascade's weight falls by a factor of e so many times from the log's last cascade to its first.
_LONG_DECAY_RATE, _SHORT_DECAY_RATE = 5, 25
# Each mean is shrunk, as if the user had so many more events of the usual kind.
_POSITION_PRIOR, _LOG_MEAN_PRIOR, _CLOCK_PRIOR = 3, 2, 1


class TimedEvents(NamedTuple):
    start: Int64s  # per cascade
    stop: Int64s
    start_time: Float64s
    user: Int32s
    position: Int32s
    time: Float64s
    clock: Int32s
    short_wait: float


def user_stats(events: TimedEvents, users: int) -> Float32s:
    """A row of statistics for each user. One who has no event counts as having one, as they will when first seen."""
    stats = np.zeros((users, _COLUMNS), np.float32)
    stats[:, USER_STAT.first_clock] = 1
    _sum_over_events(events, stats)
    adoptions = stats[:, USER_STAT.popularity] - stats[:, USER_STAT.as_source]
    all_adoptions = max(1, int(np.sum(events.stop - events.start - 1)))
    stats[:, USER_STAT.mean_position] /= adoptions + _POSITION_PRIOR
    stats[:, USER_STAT.mean_clock] /= stats[:, USER_STAT.popularity] + _CLOCK_PRIOR
    for column in (USER_STAT.mean_log_position, USER_STAT.mean_log_delay):
        usual = stats[:, column].sum(dtype=np.float64) / all_adoptions
        stats[:, column] = (stats[:, column] + _LOG_MEAN_PRIOR * usual) / (adoptions + _LOG_MEAN_PRIOR)
    stats[:, USER_STAT.popularity] = np.maximum(stats[:, USER_STAT.popularity], 1)
    for column, stat in enumerate(USER_STATS.features):
        if stat.log_offset is not None:
            stats[:, column] = np.log2(stats[:, column] + np.float32(stat.log_offset))
    return stats


@kernel
def _sum_over_events(events: TimedEvents, stats: Float32s) -> None:
    starts, stops, user, position, clock = events.start, events.stop, events.user, events.position, events.clock
    cascades, all_events = len(starts), 0
    for cascade in range(cascades):
        all_events += stops[cascade] - starts[cascade]
    per_event, last_start = np.float32(1 / all_events), clock[starts[cascades - 1]]
    for cascade in range(cascades):
        start, stop = starts[cascade], stops[cascade]
        age = 1 - (cascade + 1) / cascades
        long_decay, short_decay = (
            np.float32(np.exp(-_LONG_DECAY_RATE * age)),
            np.float32(np.exp(-_SHORT_DECAY_RATE * age)),
        )
        per_adopter = np.float32(1 / max(stop - start - 1, 1))
        stats[user[start], USER_STAT.as_source] += 1
        for event in range(np.uint64(start), np.uint64(stop)):
            prefetch(stats, user[min(as_int64(event) + AHEAD, len(user) - 1)])
            row, through_log = stats[np.uint32(user[event])], np.float32(clock[event]) * per_event
            row[USER_STAT.popularity] += 1
            row[USER_STAT.popularity_long_decay] += long_decay
            row[USER_STAT.popularity_short_decay] += short_decay
            row[USER_STAT.still_active] += clock[event] >= last_start
            row[USER_STAT.mean_clock] += through_log - _MIDDLE
            row[USER_STAT.first_clock] = min(row[USER_STAT.first_clock], through_log)
            if position[event] > 0:
                delay = events.time[event] - events.start_time[cascade]
                row[USER_STAT.small_cascades] += per_adopter
                row[USER_STAT.mean_position] += (np.float32(position[event]) - _MIDDLE) * per_adopter - _MIDDLE
                row[USER_STAT.mean_log_position] += rough_log2(position[event])
                row[USER_STAT.mean_log_delay] += rough_log2(1 + in_short_waits(delay, events.short_wait))


@inline
def prefetch_row(index: LogIndex, user: int) -> None:
    """Both of its ends, since most rows lie in two cache lines."""
    prefetch(index.user_stats, user)
    prefetch(index.user_stats, user + 1)


@inline
def fill(index: LogIndex, user: int, row: Float32s) -> None:
    for column in range(_COLUMNS):
        row[_START + column] = index.user_stats[np.uint32(user), column]
