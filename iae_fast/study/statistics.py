"""How sure a score is: a bootstrap over test cascades, paired between methods."""

from collections.abc import Mapping, Sequence

import numpy as np

from iae_fast.metrics import Marks
from iae_kernels.arrays import Bools, Doubles, Longs

RESAMPLES = 2000
LEVEL = 0.95


def mean_marks(runs: Sequence[Marks]) -> Marks:
    """Each cascade's metrics, averaged over the seeds."""
    metrics = {name: np.mean([run.metrics[name] for run in runs], axis=0) for name in runs[0].metrics}
    return runs[0]._replace(metrics=metrics)


def resample(values: Doubles, weight: Longs, seed: int) -> Doubles:
    """Weighted means of `values` (method by cascade) over resampled cascades, the same ones for every method."""
    random, count = np.random.default_rng(seed), len(weight)
    means = np.empty((len(values), RESAMPLES))
    for number in range(RESAMPLES):
        drawn = np.bincount(random.integers(count, size=count), minlength=count) * weight
        means[:, number] = (values * drawn).sum(axis=1) / drawn.sum()
    return means


def paired_p(first: Doubles, second: Doubles) -> float:
    """Two-sided, for the hypothesis that two methods' resampled means differ by nothing."""
    rarer = min(np.sum(first <= second), np.sum(first >= second))
    return min(1.0, float(2 * (rarer + 1) / (len(first) + 1)))


def summarise(
    runs: Mapping[str, Sequence[Marks]], headline: str, known: Bools, seed: int
) -> dict[str, dict[str, float | None]]:
    """For each method, one task's metrics, and more about the `headline` one in columns that add to its name.

    `runs` has each method's marks for each seed. `known` says whether each test cascade's source is a training source.
    """
    marks = {method: mean_marks(seeds) for method, seeds in runs.items()}
    cascade, weight, _ = next(iter(marks.values()))
    values = np.array([marked.metrics[headline] for marked in marks.values()])
    resampled = resample(values, weight, seed)
    best = int(np.argmax(np.average(values, axis=1, weights=weight)))
    rows = {}
    for number, (method, marked) in enumerate(marks.items()):
        low, high = np.quantile(resampled[number], [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
        by_seed = [run.means()[headline] for run in runs[method]]
        more = {
            "low": low,
            "high": high,
            "p": None if number == best else paired_p(resampled[best], resampled[number]),
            "sd": float(np.std(by_seed, ddof=1)) if len(by_seed) > 1 else None,
        }
        for name, chosen in (("known", known[cascade]), ("new", ~known[cascade])):
            more[name] = float(np.average(values[number, chosen], weights=weight[chosen])) if chosen.any() else None
        rows[method] = {**marked.means(), **{f"{headline}_{name}": value for name, value in more.items()}}
    return rows
