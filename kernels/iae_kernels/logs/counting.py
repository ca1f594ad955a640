"""Counts and sums over runs of events."""

import numpy as np

from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s
from iae_kernels.support.jit import kernel


@kernel
def count_users(user: Int32s, start: Int64s, stop: Int64s, counts: Int64s, first: Int32s) -> None:
    """Add up each user's events in the runs `start:stop`, and note the first of them."""
    for run in range(len(start) - 1, -1, -1):
        for event in range(stop[run] - 1, start[run] - 1, -1):
            one = np.uint32(user[np.uint64(event)])
            counts[one] += 1
            first[one] = event


@kernel
def sum_over_users(user: Int32s, start: Int64s, stop: Int64s, value: Float32s, sums: Float64s) -> None:
    """For each run of events, add up its users' values."""
    for run in range(len(start)):
        for event in range(np.uint64(start[run]), np.uint64(stop[run])):
            sums[run] += value[np.uint32(user[event])]
