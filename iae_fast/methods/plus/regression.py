"""Ridge regression with a link, for the few numbers that a query as a whole needs."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from iae_kernels.arrays import Doubles, Floats
from iae_kernels.features import ALONE
from iae_kernels.gram import gram

Link = Literal["identity", "logit"]


def regress(
    inputs: Floats, target: NDArray[Any], weight: NDArray[Any], link: Link, prior: Doubles, ridge: Doubles | float
) -> Floats:
    """Coefficients by Newton's method. With little data they stay near `prior`."""
    columns = np.ascontiguousarray(inputs.T, np.float64)
    weight = weight.astype(np.float64)
    penalty = np.broadcast_to(ridge, prior.shape)

    def objective(coefficients: Doubles) -> tuple[float, Doubles]:
        linear = np.einsum("i,ij->j", coefficients, columns)
        loss = (linear - target) ** 2 / 2 if link == "identity" else np.logaddexp(0, linear) - target * linear
        return float(np.sum(weight * loss) + np.sum(penalty * (coefficients - prior) ** 2) / 2), linear

    coefficients = prior.copy()
    value, linear = objective(coefficients)
    for _ in range(1 if link == "identity" else 20):
        mean = linear if link == "identity" else (1 + np.tanh(linear / 2)) / 2
        curvature = np.diag(penalty)
        gram(columns, weight if link == "identity" else weight * mean * (1 - mean), curvature)
        slope = np.einsum("ij,j->i", columns, weight * (mean - target)) + penalty * (coefficients - prior)
        step = np.linalg.solve(curvature, slope)
        while (trial := objective(coefficients - step))[0] > value and np.abs(step).max() > 1e-9:
            step /= 2
        coefficients, gain, (value, linear) = coefficients - step, value - trial[0], trial
        if gain < 1e-4 * value:
            break
    return coefficients.astype(np.float32)


def predict(coefficients: Floats, contexts: Floats) -> Floats:
    """From the coefficients for running cascades and, second, for lone sources."""
    linear: Floats = (coefficients[contexts[:, ALONE].astype(int)] * contexts).sum(axis=1)
    return linear


def usual_lateness(coefficients: Floats, traits: Floats) -> Floats:
    lateness: Floats = np.einsum("...t,t->...", traits, coefficients[:-1]) + coefficients[-1]
    return np.clip(lateness, 0, 1)
