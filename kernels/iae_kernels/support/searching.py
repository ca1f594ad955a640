"""Binary search in a stretch of a rising array. Most searches end at its last item, so that is tried first."""

from iae_kernels.support.arrays import Float64s, Int32s
from iae_kernels.support.jit import inline

_GROWTH = 8


@inline
def count_below(rising: Int32s, start: int, stop: int, value: int) -> int:
    """The first index in `rising[start:stop]` that holds `value` or more."""
    if start >= stop or rising[stop - 1] < value:
        return stop
    while start < stop:
        middle = (start + stop) >> 1
        if rising[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return start


@inline
def count_until(times: Float64s, start: int, stop: int, moment: float) -> int:
    """The first index in `times[start:stop]` that is later than `moment`."""
    if start >= stop or times[stop - 1] <= moment:
        return stop
    while start < stop:
        middle = (start + stop) >> 1
        if times[middle] <= moment:
            start = middle + 1
        else:
            stop = middle
    return start


@inline
def count_until_near(times: Float64s, start: int, stop: int, moment: float) -> int:
    """`count_until`, where the answer is likely to be near `start`. It then touches little memory."""
    step = 1
    while start + step < stop and times[start + step - 1] <= moment:
        start, step = start + step, _GROWTH * step
    return count_until(times, start, min(start + step, stop), moment)
