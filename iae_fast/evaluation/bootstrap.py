"""How sure a score is: a bootstrap over test cascades, paired between methods."""

import numpy as np

from iae_kernels.support.arrays import Float64s, Int64s

RESAMPLES = 2000
LEVEL = 0.95


def resample(values: Float64s, weight: Int64s, seed: int) -> Float64s:
    """Weighted means of `values` (method by cascade) over resampled cascades, the same ones for every method."""
    random, count = np.random.default_rng(seed), len(weight)
    means = np.empty((len(values), RESAMPLES))
    for number in range(RESAMPLES):
        drawn = np.bincount(random.integers(count, size=count), minlength=count) * weight
        means[:, number] = (values * drawn).sum(axis=1) / drawn.sum()
    return means


def interval(resampled: Float64s) -> tuple[float, float]:
    """The percentile interval of one row of resampled means."""
    low, high = np.quantile(resampled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    return low, high


def paired_p(first: Float64s, second: Float64s) -> float:
    """Two-sided, for the hypothesis that two methods' resampled means differ by nothing."""
    rarer = min(np.sum(first <= second), np.sum(first >= second))
    return min(1.0, float(2 * (rarer + 1) / (len(first) + 1)))
