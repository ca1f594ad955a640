"""Each method's scores over seeds, with their intervals and a paired test against the best."""

from collections.abc import Mapping, Sequence

import numpy as np

from iae_fast.evaluation.bootstrap import interval, paired_p, resample
from iae_fast.evaluation.metrics import CascadeScores, merit
from iae_kernels.support.arrays import Bools


def mean_scores(runs: Sequence[CascadeScores]) -> CascadeScores:
    """Each cascade's metrics, averaged over the seeds."""
    metrics = {name: np.mean([run.metrics[name] for run in runs], axis=0) for name in runs[0].metrics}
    return runs[0]._replace(metrics=metrics)


def summarise(
    runs: Mapping[str, Sequence[CascadeScores]], headline: str, known: Bools, seed: int
) -> dict[str, dict[str, float | None]]:
    """For each method, one task's metrics, and more about the `headline` one in columns that add to its name.

    `runs` has each method's scores for each seed. `known` says whether each test cascade's source is a training source.
    """
    cascade_scores = {method: mean_scores(seeds) for method, seeds in runs.items()}
    cascade, weight, _ = next(iter(cascade_scores.values()))
    values = np.array([scored.metrics[headline] for scored in cascade_scores.values()])
    resampled = resample(values, weight, seed)
    best = int(np.argmax(merit(headline, np.average(values, axis=1, weights=weight))))
    rows = {}
    for number, (method, scored) in enumerate(cascade_scores.items()):
        low, high = interval(resampled[number])
        by_seed = [run.means()[headline] for run in runs[method]]
        more = {
            "low": low,
            "high": high,
            "p": None if number == best else paired_p(resampled[best], resampled[number]),
            "sd": float(np.std(by_seed, ddof=1)) if len(by_seed) > 1 else None,
        }
        for name, chosen in (("known", known[cascade]), ("new", ~known[cascade])):
            more[name] = float(np.average(values[number, chosen], weights=weight[chosen])) if chosen.any() else None
        rows[method] = {**scored.means(), **{f"{headline}_{name}": value for name, value in more.items()}}
    return rows
