"""What is usual in a training log, which the size features measure a cascade against."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.waits import log_wait
from iae_kernels.support.arrays import Float32s, Float64s
from iae_kernels.support.elementary import log
from iae_kernels.support.jit import helper, inline

DAY_STEPS = 48
DELAY_STEPS, DELAY_STEP = 96, 0.25  # in the logarithm of a wait
_MOST_DAYS = 1e9  # past this, a float no longer holds the time of day


class Norms(NamedTuple):
    short_wait: float
    day: float  # its length in the log's unit, or 0 if that is unknown
    large_size: float
    mean_log_size: float
    by_time_of_day: Float64s  # the share of events before each step of the day, from 0 to 1
    by_delay: Float32s  # the share of adoptions that come no later after their cascade's start than each step


@helper
def usual_share(norms: Norms, age: float) -> np.float32:
    """Of adoptions, that come by this age of their cascade."""
    place = min(log_wait(age, norms.short_wait) * np.float32(1 / DELAY_STEP), np.float32(DELAY_STEPS - 1))
    step = int(place)
    lower, upper = norms.by_delay[step], norms.by_delay[step + 1]
    return np.float32(lower + (place - np.float32(step)) * (upper - lower))


@inline
def _busy_days(norms: Norms, days: float) -> float:
    """Days since 1970, on a clock that runs at the log's usual pace for each time of day."""
    whole = np.floor(days)
    place = (days - whole) * DAY_STEPS
    step = min(int(place), DAY_STEPS - 1)
    lower, upper = norms.by_time_of_day[step], norms.by_time_of_day[step + 1]
    return float(whole + lower + (place - step) * (upper - lower))


@helper
def busyness(norms: Norms, since: float, length: float) -> np.float32:
    """The logarithm of how busy this stretch of time usually is, against an average one."""
    first, days = since / norms.day, (length + norms.short_wait) / norms.day
    if not abs(first) + days < _MOST_DAYS:  # also where the day or the moment is unknown
        return np.float32(0)
    return log(np.float32(max((_busy_days(norms, first + days) - _busy_days(norms, first)) / days, 1e-3)))
