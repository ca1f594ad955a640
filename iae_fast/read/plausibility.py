"""Refusing times that cannot be right. Sorting by them would choose the wrong sources."""

import logging
from collections.abc import Sequence

import numpy as np

from iae_fast.core.moments import describe_moment
from iae_fast.core.units import SECONDS_PER_DAY, unix_units_per_second
from iae_fast.core.wording import count, quote
from iae_fast.errors import InputError
from iae_fast.read.events import Events, Ids
from iae_fast.read.options import read_option
from iae_kernels.support.arrays import Bools, Float64s

_SAMPLED = 10_000
_RECENT_SECONDS = 9.4e8, 2.2e9  # from 2000 to 2040
# Clock readings lie within the first factor of their median. Beyond the second lie only those that cannot be right.
_NEAR, _FAR = 2, 5
_EMPTY_DATES = np.array(["1970-01-01", "1900-01-01", "1899-12-30", "0001-01-01"], "datetime64[s]").astype(np.float64)
_MOST_SOURCES_MOVED = 0.25

logger = logging.getLogger(__name__)


def _way_out() -> str:
    ignore, trust = read_option("ignore_times", True), read_option("trust_times", True)
    return f"Correct the times, or keep the file's own order with {ignore}. If they are right, add {trust}."


def refuse_implausible_times(events: Events, parts: Sequence[Events]) -> None:
    _refuse_odd_times(events, parts)
    for part in parts:
        if part.in_order and part.time is not None:
            _check_order(part, part.time)


def _refuse_odd_times(events: Events, parts: Sequence[Events]) -> None:
    """Among dates or Unix times: a placeholder, another unit, or a number that has lost digits."""
    if events.time is None:
        return
    times = events.time, events.authors.time
    sample = np.concatenate([some[:: 1 + len(some) // _SAMPLED] for some in times])
    usual = float(np.quantile(sample[sample > 0], 0.5, method="higher")) if (sample > 0).any() else 0.0
    unit = unix_units_per_second(usual)
    if not unit or not _RECENT_SECONDS[0] < usual / unit < _RECENT_SECONDS[1]:
        return
    least, most = (edge([edge(some, initial=usual) for some in times]) for edge in (np.fmin.reduce, np.fmax.reduce))
    if usual / _FAR <= least and most <= usual * _FAR:
        return

    def is_odd(some: Float64s) -> Bools:
        if events.dated:
            return np.array(np.any([abs(some - date) < SECONDS_PER_DAY for date in _EMPTY_DATES], axis=0))
        return (some < usual / _FAR) | (some > usual * _FAR)

    # Times that count from a zero of their own fill the gap, and so do the dates of a long history.
    if any((((some < usual / _NEAR) | (some > usual * _NEAR)) & ~is_odd(some)).any() for some in times):
        return
    for part in parts:
        for cascade, user, some in ((part.cascade.codes, part.user, part.time), part.authors[:3]):
            if some is not None and (odd := is_odd(some)).any():
                row = int(odd.argmax())
                where = f"{_name(user, row)} in cascade {_name(Ids(cascade, part.cascade.names), row)}"
                odd_time, usual_time = (describe_moment(time, events.dated) for time in (some[row], usual))
                cause = _cause(some[row], events.dated)
                raise InputError(f"{part.origin}: the time {odd_time} of {where} {cause} {usual_time}. {_way_out()}")


def _name(ids: Ids, row: int) -> str:
    return quote(ids.names[int(ids.codes[row])].as_py())


def _cause(time: float, dated: bool) -> str:
    if dated or time <= 1:
        return "looks like a placeholder, among times such as"
    if unix_units_per_second(time):
        return "is in another unit, as seconds beside milliseconds are, than times such as"
    return "has lost or gained digits, such as zeros at its end, compared with times such as"


def _check_order(part: Events, time: Float64s) -> None:
    """A few lines may well be out of order. Many that would get another source, or that run backwards, may not."""
    line = part.cascade.codes
    steps = np.diff(time) * (line[1:] == line[:-1])
    if not (steps < 0).any():
        return
    starts = np.flatnonzero(np.diff(line, prepend=-1))
    moved = (time[starts] > np.minimum.reduceat(time, starts)) & ~np.isin(line[starts], part.authors.cascade)
    disordered = len(np.unique(line[1:][steps < 0]))
    problem = f"{part.origin}: in {disordered:,} of {count(len(starts), 'line')} the times contradict the users' order"
    if moved.sum() > max(1, _MOST_SOURCES_MOVED * len(starts)) or (disordered > 1 and not (steps > 0).any()):
        raise InputError(f"{problem}. {_way_out()}")
    logger.info("%s, so those are sorted by time.", problem)
