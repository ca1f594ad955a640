"""The simple rule for size: a linear regression of log growth on five logarithms that describe a cascade's pace."""

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.methods.base import Arrays
from iae_fast.settings import RANGE_QUANTILES
from iae_kernels.logs.cutting import find_stops
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float64s, Int64s

REGRESSION = "regression"

_AGES_PER_CASCADE, _MOST_CASCADES = 6, 3000
# In horizons. For a horizon of a day they are ten minutes, three days and a minute.
_YOUNGEST, _OLDEST, _SHORT_WAIT = 1 / 144, 3, 1 / 1440
_RECENT_SHARES = (1 / 2, 1 / 10)
_RIDGE = 1e-3
_SIMILAR_PARTS = 5  # the range and the mean come from the errors on training cases with a like prediction


def regression_forecast(log: Cascades, queries: Queries) -> Arrays:
    """Fit on the log's cascades at random ages, for the one horizon that all of the queries have."""
    horizon, random = float(queries.horizon[0]), np.random.default_rng(0)
    cascade = np.repeat(np.arange(len(log))[:: 1 + len(log) // _MOST_CASCADES], _AGES_PER_CASCADE)
    now = log.starts[cascade] + horizon * _YOUNGEST * (_OLDEST / _YOUNGEST) ** random.random(len(cascade))
    followed = now + horizon <= (log.end if log.shares_a_clock else np.inf)
    usable = followed if followed.any() else ~np.isnan(now)
    cascade, now = cascade[usable], now[usable]
    stop = log.stops_at(cascade, now)
    growth = np.log1p(log.stops_at(cascade, now + horizon) - stop)
    inputs = _inputs(log.time, log.offsets[cascade], stop, now, horizon)
    gram = np.einsum("ik,jk->ij", inputs, inputs) + _RIDGE * np.eye(len(inputs))
    coefficients = np.linalg.solve(gram, np.einsum("ik,k->i", inputs, growth))
    fitted = np.einsum("i,ik->k", coefficients, inputs)
    predicted = np.einsum(
        "i,ik->k", coefficients, _inputs(queries.time, queries.start, queries.stop, queries.now, horizon)
    )
    predicted = np.minimum(predicted, growth.max())

    parts = np.array_split(np.argsort(fitted), min(_SIMILAR_PARTS, len(fitted)))
    errors = [growth[part] - fitted[part] for part in parts]
    shifts = np.array([[np.log(np.exp(error).mean()), *np.quantile(error, RANGE_QUANTILES)] for error in errors])
    part = np.searchsorted([fitted[part[0]] for part in parts[1:]], predicted)
    mean, low, high = np.expm1(np.maximum(predicted + shifts[part].T, 0))
    typical = np.expm1(np.maximum(predicted, 0))
    return {
        "expected_audience": mean,
        "typical_audience": typical,
        "audience_low": low.round(),
        "audience_high": high.round(),
    }


def _inputs(time: Float64s, start: Int64s, stop: Int64s, now: Float64s, horizon: float) -> Float64s:
    """A constant, then the count, the age, the silence, and the counts in the last half and tenth of the age."""
    began = np.fmin(time[start], time.take(start + 1, mode="clip") * np.where(stop > start + 1, 1, np.nan))
    age, silence = (np.nan_to_num(np.maximum(now - since, 0)) for since in (began, time[stop - 1]))
    columns = [stop - start - 1, age / (_SHORT_WAIT * horizon), silence / (_SHORT_WAIT * horizon)]
    for share in _RECENT_SHARES:
        earlier = np.empty(len(start), np.int64)
        find_stops(time, start + 1, stop, now - share * age, earlier)
        columns.append(stop - earlier)
    return np.vstack([np.ones(len(start)), np.log1p(columns)])
