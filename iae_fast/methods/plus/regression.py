"""Ridge regression with a link, for the few numbers that a query as a whole needs."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from iae_fast.methods.logistic import sigmoid
from iae_kernels.plus.gram import gram
from iae_kernels.support.arrays import Float32s, Float64s

Link = Literal["identity", "logit"]

_MAX_NEWTON_STEPS = 20
_LEAST_STEP = 1e-9
_LEAST_GAIN = 1e-4  # as a share of the loss


def regress(
    inputs: Float32s, target: NDArray[Any], weight: NDArray[Any], link: Link, prior: Float64s, ridge: Float64s | float
) -> Float32s:
    """Coefficients by Newton's method. With little data they stay near `prior`."""
    columns = np.ascontiguousarray(inputs.T, np.float64)
    weight = weight.astype(np.float64)
    penalty = np.broadcast_to(ridge, prior.shape)

    def objective(coefficients: Float64s) -> tuple[float, Float64s]:
        linear = np.einsum("i,ij->j", coefficients, columns)
        loss = (linear - target) ** 2 / 2 if link == "identity" else np.logaddexp(0, linear) - target * linear
        return float(np.sum(weight * loss) + np.sum(penalty * (coefficients - prior) ** 2) / 2), linear

    coefficients = prior.copy()
    value, linear = objective(coefficients)
    for _ in range(1 if link == "identity" else _MAX_NEWTON_STEPS):
        mean = linear if link == "identity" else sigmoid(linear)
        curvature = np.diag(penalty)
        gram(columns, weight if link == "identity" else weight * mean * (1 - mean), curvature)
        slope = np.einsum("ij,j->i", columns, weight * (mean - target)) + penalty * (coefficients - prior)
        step = np.linalg.solve(curvature, slope)
        while (trial := objective(coefficients - step))[0] > value and np.abs(step).max() > _LEAST_STEP:
            step /= 2
        coefficients, gain, (value, linear) = coefficients - step, value - trial[0], trial
        if gain < _LEAST_GAIN * value:
            break
    return coefficients.astype(np.float32)
