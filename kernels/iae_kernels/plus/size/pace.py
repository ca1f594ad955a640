"""The size features that come from a cascade's own times: its state, its recent pace, and the horizon."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.size.columns import RECENT_COUNTS, RECENT_RATES, SIZE, SIZE_COLUMN
from iae_kernels.plus.size.norms import Norms, busyness, usual_share
from iae_kernels.plus.waits import in_short_waits, log_wait
from iae_kernels.support.arrays import Float32s, Float64s, Int32s
from iae_kernels.support.elementary import log, log1p
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.searching import count_until

_COUNTS_START, _SHARES_OF_AGE = SIZE.start(RECENT_COUNTS), RECENT_COUNTS.values("share_of_age")
_RATES_START, _RATE_EVENTS = SIZE.start(RECENT_RATES), RECENT_RATES.values("events")
_LEAST_ROOM = 0.05
_LEAST_SHARE, _LEAST_SHARE_AHEAD = np.float32(1e-3), np.float32(1e-4)  # of the log's adoptions
_COUNT_PRIOR = np.float32(0.4)  # so that a cascade with no adopters is projected to have some
_LEAST_RATIO = np.float32(1e-6)


class Running(NamedTuple):
    """One query's cascade."""

    user: Int32s
    time: Float64s
    timed: bool
    now: float
    age: float  # 0 without times
    silence: float


@inline
def running_cascade(user: Int32s, time: Float64s, timed: bool, now: float) -> Running:
    """A source without a time began with its first adopter or, if there is none, begins now."""
    began, last = time[min(1, len(time) - 1)], time[len(time) - 1]
    began = time[0] if time[0] < began else began
    age, silence = now - began, now - last
    return Running(user, time, timed, now, age if timed and age > 0 else 0.0, silence if timed and silence > 0 else 0.0)


@helper
def _adopters_in_last(cascade: Running, length: float) -> int:
    return len(cascade.time) - count_until(cascade.time, 1, len(cascade.time), cascade.now - length)


@helper
def fill_pace(norms: Norms, cascade: Running, row: Float32s) -> None:
    """The row must be zeroed."""
    size = len(cascade.user)
    row[SIZE_COLUMN.constant], row[SIZE_COLUMN.untimed] = 1, not cascade.timed
    row[SIZE_COLUMN.adopters], row[SIZE_COLUMN.source_alone] = log(np.float32(size)), size == 1
    row[SIZE_COLUMN.share_of_largest] = min(size / norms.large_size, 1)
    row[SIZE_COLUMN.room] = log(np.float32(1 + _LEAST_ROOM - row[SIZE_COLUMN.share_of_largest]))
    if norms.day > 0 and np.isfinite(cascade.now / norms.day):
        angle = 2 * np.pi * (cascade.now / norms.day % 1)
        row[SIZE_COLUMN.day_sine], row[SIZE_COLUMN.day_cosine] = np.sin(angle), np.cos(angle)
    if cascade.timed:
        _fill_times(norms, cascade, row)


@inline
def _fill_times(norms: Norms, cascade: Running, row: Float32s) -> None:
    _, time, _, now, age, silence = cascade
    size, short_wait = len(time), norms.short_wait
    row[SIZE_COLUMN.age], row[SIZE_COLUMN.silence] = log_wait(age, short_wait), log_wait(silence, short_wait)
    row[SIZE_COLUMN.silent_share] = (1 + in_short_waits(silence, short_wait)) / (1 + in_short_waits(age, short_wait))
    row[SIZE_COLUMN.first_wait] = log_wait(age - (now - time[1]) if size > 1 else age, short_wait)
    row[SIZE_COLUMN.in_first_quarter] = log1p(size - 1 - _adopters_in_last(cascade, age * 3 / 4))
    so_far = usual_share(norms, age)
    row[SIZE_COLUMN.usual_share_so_far] = log(so_far + _LEAST_SHARE)
    in_silence = so_far - usual_share(norms, age - silence)
    row[SIZE_COLUMN.usual_in_silence] = log(np.float32(size) * (in_silence + _LEAST_SHARE))
    for number in range(len(_SHARES_OF_AGE)):
        row[_COUNTS_START + number] = log1p(_adopters_in_last(cascade, age * _SHARES_OF_AGE[number]))
    for number in range(len(_RATE_EVENTS)):
        events = min(int(_RATE_EVENTS[number]), size)
        taken = now - time[size - events] if events < size else age
        row[_RATES_START + number] = log(np.float32(events) / (np.float32(1) + in_short_waits(taken, short_wait)))
    row[SIZE_COLUMN.busyness_so_far] = busyness(norms, now - age, age)
    row[SIZE_COLUMN.busyness_lately] = busyness(norms, now - age / 4, age / 4)
    row[SIZE_COLUMN.busyness_in_silence] = busyness(norms, now - silence, silence)


@inline
def _log_ratio(horizon: float, wait: float, short_wait: float) -> np.float32:
    """Where adoptions fall off as one over the wait, this is the logarithm of how many the horizon holds."""
    ratio = in_short_waits(horizon, short_wait) / (np.float32(1) + in_short_waits(wait, short_wait))
    return log(log1p(ratio) + _LEAST_RATIO)


@helper
def fill_horizon(norms: Norms, cascade: Running, horizon: float, row: Float32s) -> None:
    """It may be called again on the same row, with another horizon."""
    _, time, timed, now, age, silence = cascade
    row[SIZE_COLUMN.horizon] = log_wait(horizon, norms.short_wait)
    row[SIZE_COLUMN.busyness_ahead] = busyness(norms, now, horizon)
    if not timed:
        return
    row[SIZE_COLUMN.horizon_to_age] = _log_ratio(horizon, age, norms.short_wait)
    row[SIZE_COLUMN.horizon_to_silence] = _log_ratio(horizon, silence, norms.short_wait)
    row[SIZE_COLUMN.in_last_horizon] = log1p(_adopters_in_last(cascade, horizon))
    row[SIZE_COLUMN.busyness_soon] = busyness(norms, now, min(horizon, age))
    so_far = usual_share(norms, age)
    ahead = usual_share(norms, age + horizon) - so_far + _LEAST_SHARE_AHEAD
    lately = so_far - usual_share(norms, age / 2)
    row[SIZE_COLUMN.usual_share_ahead] = log(ahead)
    row[SIZE_COLUMN.projected] = log1p((len(time) - 1 + _COUNT_PRIOR) * ahead / (so_far + _LEAST_SHARE))
    in_last_half = _adopters_in_last(cascade, age / 2)
    row[SIZE_COLUMN.projected_lately] = log1p((in_last_half + _COUNT_PRIOR) * ahead / (lately + _LEAST_SHARE))
