"""Lengths of time: as users give them, as a log's numbers, and as text."""

import math
import re
from datetime import timedelta
from numbers import Real

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.units import SECONDS_PER_DAY, length_of_day, units_per_second
from iae_fast.errors import bad_argument

type Duration = str | float | timedelta
"""Text such as "30m", "24h" or "7d", a `timedelta`, or a number in the log's own unit."""

SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": SECONDS_PER_DAY, "week": 7 * SECONDS_PER_DAY}
_SPELLINGS = {name[:length]: seconds for name, seconds in SECONDS_IN.items() for length in (1, 3, len(name))}
_SPELLINGS |= {f"{name}s": seconds for name, seconds in _SPELLINGS.items() if len(name) > 1} | {
    "hr": SECONDS_IN["hour"]
}
_DURATION = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)\s*")
_HORIZONS_PER_LOG = 8  # the fewest default horizons that fit into a log


def check_duration(name: str, duration: object) -> tuple[float, bool]:
    """Its length, and whether that is in seconds rather than in a log's own unit."""
    length, in_seconds = math.nan, True
    if isinstance(duration, timedelta | np.timedelta64):
        length = float(duration / np.timedelta64(1, "s"))
    elif isinstance(duration, Real) and not isinstance(duration, bool):
        length, in_seconds = float(duration), False
    elif isinstance(duration, str) and (match := _DURATION.fullmatch(duration.lower())):
        length, in_seconds = float(match[1]) * _SPELLINGS.get(match[2], math.nan if match[2] else 1), bool(match[2])
    if not 0 <= length < math.inf:
        raise bad_argument(name, f"must be a length of time such as 30m, 24h or 7d, or a number, not {duration!r}.")
    return length, in_seconds


def parse_duration(name: str, duration: Duration, log: Cascades, may_be_zero: bool = False) -> float:
    """In the log's own unit."""
    length, in_seconds = check_duration(name, duration)
    require_times(name, log)
    if length == 0 and not may_be_zero:
        raise bad_argument(name, "must be longer than zero.")
    if not in_seconds:
        return length
    per_second = units_per_second(log)
    if per_second is None:
        raise bad_argument(
            name,
            f"cannot be {duration}, because the unit of the log's times (such as {log.end:.15g}) is unknown. "
            "Give a bare number in that unit.",
        )
    return length * per_second


def require_times(name: str, log: Cascades) -> None:
    if not log.timed:
        raise bad_argument(name, "needs a log with times, and this one has none.")


def describe_duration(length: float, log: Cascades) -> str:
    """As `parse_duration` would take it."""
    per_second = units_per_second(log)
    for name in ("day", "hour", "minute", "second") if per_second else ():
        number = length / (per_second or 1) / SECONDS_IN[name]
        if name == "second" or (number % 1 == 0 and number >= (2 if name == "day" else 1)):
            return f"{number:.15g}{name[0]}"
    return f"{length:.15g}"


def default_horizon(log: Cascades) -> float:
    """A day or, where that is unknown or too long for the log, about the time that a cascade usually lasts."""
    longest = (log.end - np.nanmin(log.starts)) / _HORIZONS_PER_LOG
    day = length_of_day(log)
    if day and day <= 2 * longest:
        return day
    durations = log.last_times - log.starts
    usual = float(np.median(durations[durations > 0])) if np.any(durations > 0) else 1.0
    return float(f"{min(usual, longest) or usual:.1g}")
