"""Cascades as they stood at a moment."""

from iae_kernels.support.arrays import Float64s, Int64s
from iae_kernels.support.jit import kernel
from iae_kernels.support.searching import count_until


@kernel
def find_stops(time: Float64s, start: Int64s, stop: Int64s, moment: Float64s, found: Int64s) -> None:
    """For each run of events `start:stop`, where those that come after its moment begin."""
    for run in range(len(start)):
        found[run] = count_until(time, start[run], stop[run], moment[run])
