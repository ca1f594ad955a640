"""The unit of a log's times."""

from dataclasses import replace

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.moments import describe_moment
from iae_fast.errors import InputError

UNITS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
SECONDS_PER_DAY = 86_400
_UNIX_SECONDS = 3.2e8, 4e9  # from 1980 to 2096


def unix_units_per_second(earliest: float) -> float | None:
    """For numbers that look like Unix times in seconds, milliseconds, microseconds or nanoseconds."""
    first, last = _UNIX_SECONDS
    return next((scale for scale in UNITS_PER_SECOND.values() if first <= earliest / scale < last), None)


def units_per_second(log: Cascades) -> float | None:
    """Known for dates and for Unix times, and None for any other log."""
    if not log.timed:
        return None
    return 1.0 if log.dated else unix_units_per_second(_usual_start(log))


def _usual_start(log: Cascades) -> float:
    return float(np.nanquantile(log.starts, 0.5, method="lower"))


def length_of_day(log: Cascades) -> float | None:
    per_second = units_per_second(log)
    return per_second and SECONDS_PER_DAY * per_second


def describe_as_date(moment: float, log: Cascades) -> str:
    """To the second, if the log has dates or Unix times. Any other time stays a number."""
    per_second = units_per_second(log)
    return describe_moment(moment // per_second, dated=True) if per_second else describe_moment(moment, dated=False)


def in_units_of(log: Cascades, other: Cascades) -> Cascades:
    """Other cascades with their times in the unit of a model's log. Refuses them where that cannot be certain."""
    if not (log.timed and other.timed):
        return other
    ours, theirs = units_per_second(log), units_per_second(other)
    if ours and theirs:
        # Whole factors both ways, so that a time comes out as the very number that the log holds.
        time = other.time * (ours / theirs) if ours > theirs else other.time / (theirs / ours)
        return replace(other, time=time, dated=log.dated)
    alike = not (log.dated or other.dated) and abs(log.end - _usual_start(other)) < abs(log.end) / 2
    if ours == theirs or alike:
        return other
    raise InputError(
        f"The model's log has {_describe_times(log)}, but these cascades have {_describe_times(other)}, so their times "
        "cannot be compared. Write them as the model's log has them."
    )


def _describe_times(log: Cascades) -> str:
    kind = "dates" if log.dated else "Unix times" if units_per_second(log) else "times in an unknown unit"
    return f"{kind} (such as {describe_moment(_usual_start(log), log.dated)})"
