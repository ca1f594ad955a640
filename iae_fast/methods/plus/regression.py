"""Ridge regression with a link, for the few numbers that a query as a whole needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iae_fast.methods.logistic import sigmoid
from iae_kernels.plus.gram import gram
from iae_kernels.plus.probability import SHAPE
from iae_kernels.support.arrays import Float32s, Float64s

_MAX_STEPS = 20
_LEAST_STEP, _LEAST_HAZARD = 1e-9, 1e-30
_LEAST_GAIN = 1e-4  # as a share of the loss


class Fit(NamedTuple):
    """For each observation: its loss, and that loss's slope and expected curvature in the linear predictor."""

    loss: Float64s
    slope: Float64s
    curvature: Float64s | float


Link = Callable[[Float64s, NDArray[Any]], Fit]


def identity(linear: Float64s, target: NDArray[Any]) -> Fit:
    return Fit((linear - target) ** 2 / 2, linear - target, 1.0)


def logit(linear: Float64s, target: NDArray[Any]) -> Fit:
    mean = sigmoid(linear)
    return Fit(np.logaddexp(0, linear) - target * linear, mean - target, mean * (1 - mean))


def at_least_once(linear: Float64s, target: NDArray[Any]) -> Fit:
    """The link of `iae_kernels.plus.probability`. The predictor is the logarithm of the expected number of times."""
    log_odds = linear - np.log(SHAPE)
    hazard = SHAPE * np.logaddexp(0, log_odds) + _LEAST_HAZARD
    rise, probability = SHAPE * sigmoid(log_odds), -np.expm1(-hazard)
    loss = (1 - target) * hazard - target * np.log(probability)
    return Fit(loss, rise * (1 - target / probability), rise * rise * (1 - probability) / probability)


def regress(
    inputs: Float32s,
    target: NDArray[Any],
    weight: NDArray[Any],
    link: Link,
    prior: Float64s,
    ridge: Float64s | float,
    offset: NDArray[Any] | float = 0,
) -> Float32s:
    """Coefficients by Fisher scoring. With little data they stay near `prior`. `offset` is added to the predictor."""
    columns = np.ascontiguousarray(inputs.T, np.float64)
    weight, target = weight.astype(np.float64), target.astype(np.float64)
    penalty = np.broadcast_to(ridge, prior.shape)

    def objective(coefficients: Float64s) -> tuple[float, Fit]:
        fit = link(np.einsum("i,ij->j", coefficients, columns) + offset, target)
        return float(np.sum(weight * fit.loss) + np.sum(penalty * (coefficients - prior) ** 2) / 2), fit

    coefficients = prior.copy()
    value, fit = objective(coefficients)
    for _ in range(1 if link is identity else _MAX_STEPS):
        curvature = np.diag(penalty)
        gram(columns, weight * fit.curvature, curvature)
        step = np.linalg.solve(
            curvature, np.einsum("ij,j->i", columns, weight * fit.slope) + penalty * (coefficients - prior)
        )
        while (trial := objective(coefficients - step))[0] > value and np.abs(step).max() > _LEAST_STEP:
            step /= 2
        coefficients, gain, (value, fit) = coefficients - step, value - trial[0], trial
        if gain < _LEAST_GAIN * value:
            break
    return coefficients.astype(np.float32)
