"""A log, indexed for pooling evidence. Its clock counts events, so nothing depends on the unit of time."""

from typing import NamedTuple

import numpy as np

from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s
from iae_kernels.support.jit import inline, kernel

# Columns of a user's traits. Those before PLACE are rates; the rest are used as they are.
POPULARITY, LATELY, JUST_LATELY, IN_SMALL, AS_SOURCE, STILL_ACTIVE, PLACE, ERA, DEBUT, DEPTH, DELAY, TRAITS = range(12)


class Evidence(NamedTuple):
    offsets: Int64s  # per cascade
    user: Int32s  # per event
    cascade_of: Int32s  # per event
    event_at: Int32s  # per tick of the clock
    start_clock: Int32s  # per cascade, sorted
    posting_offsets: Int64s  # per user
    posting: Int32s  # the clocks of each user's events, rising
    traits: Float32s  # per user
    prior: Float32s  # per user: popularity as a share of cascades
    own_log_size: Float32s  # per user: the sum over the cascades that they started
    own_cascades: Int32s  # per user
    slot_offsets: Int64s  # per user
    slot_user: Int32s
    slot_values: Float32s  # see iae_kernels.plus.silent
    log_size_sums: Float64s  # running, over cascades
    usual_log_size: float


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


class Timing(NamedTuple):
    time: Float64s  # per event, none of them unknown
    clock: Int32s
    per_unit: float  # how many short waits make one unit of time


@inline
def _rough_log2(value: float) -> np.float32:
    return np.float32(np.float32(value).view(np.int32) - (127 << 23)) * np.float32(2.0**-23)


@kernel
def sum_traits(offsets: Int64s, user: Int32s, position: Int32s, timing: Timing, traits: Float32s) -> None:
    """Add up each user's events. DEBUT starts at 1; PLACE and ERA are summed around their middles."""
    cascades = len(offsets) - 1
    tick = np.float32(1 / len(user))
    last_start = timing.clock[offsets[cascades - 1]]
    for cascade in range(cascades):
        start, stop = offsets[cascade], offsets[cascade + 1]
        age = 1 - (cascade + 1) / cascades
        lately, just_lately = np.float32(np.exp(-5 * age)), np.float32(np.exp(-25 * age))
        share = np.float32(1 / max(stop - start - 1, 1))
        traits[user[start], AS_SOURCE] += 1
        for event in range(np.uint64(start), np.uint64(stop)):
            row, era = traits[np.uint32(user[event])], np.float32(timing.clock[event]) * tick
            row[POPULARITY] += 1
            row[LATELY] += lately
            row[JUST_LATELY] += just_lately
            row[STILL_ACTIVE] += timing.clock[event] >= last_start
            row[ERA] += era - np.float32(0.5)
            row[DEBUT] = min(row[DEBUT], era)
            if position[event] > 0:
                row[IN_SMALL] += share
                row[PLACE] += (np.float32(position[event]) - np.float32(0.5)) * share - np.float32(0.5)
                row[DEPTH] += _rough_log2(position[event])
                row[DELAY] += _rough_log2(1 + abs(timing.time[event] - timing.time[start]) * timing.per_unit)
