"""Checks of stored arrays that NumPy could make only by sorting them or by many passes."""

import numpy as np

from iae_kernels.support.arrays import Float64s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import kernel
from iae_kernels.support.prefetching import AHEAD, prefetch


@kernel
def count_distinct_members(offsets: Int64s, member: Int32s, last_run: Int32s, counts: Int64s) -> bool:
    """Add to `counts` the runs that hold each member. Returns False as soon as a run holds a member twice.

    `last_run` is scratch, -1 for each member.
    """
    for run in range(len(offsets) - 1):
        for at in range(np.uint64(offsets[run]), np.uint64(offsets[run + 1])):
            one, later = np.uint32(member[at]), member[min(as_int64(at) + AHEAD, len(member) - 1)]
            prefetch(last_run, later)
            prefetch(counts, later)
            if last_run[one] == run:
                return False
            last_run[one] = run
            counts[one] += 1
    return True


@kernel
def events_are_in_order(offsets: Int64s, position: Int32s, time: Float64s) -> bool:
    """Whether each cascade's positions count up from 0, repeating only in ties, and its adopters' times never fall."""
    for cascade in range(len(offsets) - 1):
        source = offsets[cascade]
        for event in range(source, offsets[cascade + 1]):
            follows_an_adopter = event > source + 1
            tied = follows_an_adopter and position[event] == position[event - 1]
            if not (tied or position[event] == event - source):
                return False
            if follows_an_adopter and time[event] < time[event - 1]:
                return False
    return True
