"""exp and log for float32, in plain arithmetic. A loop that calls the C library's versions cannot be vectorised."""

import numpy as np

from iae_kernels.support.jit import inline
from iae_kernels.support.simd import EXPONENT_BIAS, FRACTION_BITS

_LN2 = np.float32(np.log(2))
_LEAST_EXPONENT, _MOST_EXPONENT = np.float32(-80), np.float32(80)  # between these, no result is subnormal or infinite
_ONE, _HALF = np.float32(1), np.float32(0.5)
_SQRT_HALF_BITS = int(np.float32(np.sqrt(0.5)).view(np.int32))
# Taylor coefficients, the highest power first.
_EXP_SERIES = np.array([1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1], np.float32)
_ARTANH_SERIES = np.array([1 / 7, 1 / 5, 1 / 3, 1], np.float32)


@inline
def exp(value: np.float32) -> np.float32:
    """As a power of two times a series, to about six digits. Values past -80 and 80 count as those."""
    value = _LEAST_EXPONENT if value < _LEAST_EXPONENT else _MOST_EXPONENT if value > _MOST_EXPONENT else value
    power = np.floor(value / _LN2 + _HALF)
    rest, series = value - power * _LN2, np.float32(0)
    for term in range(len(_EXP_SERIES)):
        series = series * rest + _EXP_SERIES[term]
    return np.float32(series * np.int32((np.int32(power) + EXPONENT_BIAS) << FRACTION_BITS).view(np.float32))


@inline
def log(value: np.float32) -> np.float32:
    """Of a positive number, to about six digits: its power of two, plus 2 artanh((m - 1) / (m + 1)) for the rest."""
    bits = np.float32(value).view(np.int32)
    power = np.int32(bits - _SQRT_HALF_BITS) >> FRACTION_BITS
    rest = np.int32(bits - (power << FRACTION_BITS)).view(np.float32)
    ratio, series = (rest - _ONE) / (rest + _ONE), np.float32(0)
    for term in range(len(_ARTANH_SERIES)):
        series = series * ratio * ratio + _ARTANH_SERIES[term]
    return np.float32(np.float32(np.int32(power)) * _LN2 + (ratio + ratio) * series)


@inline
def log1p(value: float | np.float32) -> np.float32:
    """The logarithm of one plus a count or a ratio, to about six decimal places."""
    return log(np.float32(1) + np.float32(value))
