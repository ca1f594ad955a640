"""A score against one setting, on validation cascades: a sweep is for choosing, so it never sees the test part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.evaluation.metrics import HEADLINE
from iae_fast.methods import find_method
from iae_fast.runtime import progress
from iae_fast.runtime.workers import Workers, open_workers
from iae_fast.settings import Settings, Task, check_choice
from iae_fast.study.comparison import surviving, table_of
from iae_fast.study.parts import Parts
from iae_fast.study.request import SWEEPABLE, check_request, settings_for
from iae_fast.study.trials import Fitted, Validation, fit_timed, fits_by_epoch

PAPER_SWEEPS: dict[str, tuple[tuple[float, ...], tuple[str, ...]]] = {
    "dim": ((10, 25, 50, 75, 100, 150), ("iae",)),
    "learning_rate": ((0.0005, 0.001, 0.005, 0.01, 0.05, 0.1), ("iae",)),
    "epochs": ((0, 1, 2, 5, 10, 20, 50, 100), ("cdk", "pae", "iae", "iae-full")),
}
"""For each of the paper's experiments: the default values and methods."""


@dataclass(frozen=True)
class Sweep:
    setting: str
    metric: str
    results: pa.Table
    """`method`, the setting, the metric's mean and deviation over the seeds, and `fit_seconds`."""
    failures: dict[str, str]

    def summary(self) -> dict[str, Any]:
        failures = [{"run": run, "error": error} for run, error in self.failures.items()]
        return {
            "setting": self.setting,
            "metric": self.metric,
            "results": self.results.to_pylist(),
            "failures": failures,
        }


def sweep(
    parts: Parts,
    setting: str,
    values: Sequence[float] | None = None,
    methods: Sequence[str] | None = None,
    *,
    task: Task = "audience",
    seeds: int = 1,
    fixed: Settings = Settings(),  # noqa: B008
    threads: int | None = None,
) -> Sweep:
    """Score each method at each value of one setting. The others are as `fixed` sets them, or the method's defaults."""
    check_choice("setting", setting, SWEEPABLE)
    usual_values, usual_methods = PAPER_SWEEPS.get(setting, ((1, 2, 5, 10, 20), ("iae",)))
    values, methods = sorted(set(values or usual_values)), list(dict.fromkeys(methods or usual_methods))
    check_request(methods, [task], seeds, fixed)
    flag = f"--{setting.replace('_', '-')}"
    if getattr(fixed, setting) is not None:
        raise InputError(f"{flag} is the setting to sweep; list its values with --values.")
    if lacking := [method for method in methods if setting not in find_method(method).defaults]:
        raise InputError(f"{lacking[0]} has no {flag} to sweep.")
    for value in values:
        _with(fixed, setting, value)
    values = values if setting == "learning_rate" else list(map(int, values))
    validation = Validation(parts, [task])
    if not validation.query_sets:
        raise InputError(f"There are too few cascades to validate the {task} task on. Give some with --valid.")

    metric, failures = HEADLINE[task], dict[str, str]()
    runs: dict[tuple[str, float], list[tuple[float, float]]] = {}
    # One run gives every number of epochs; any other value needs a run of its own.
    groups = [values] if setting == "epochs" else [[value] for value in values]
    with open_workers(threads) as workers, progress.step("Sweeping", len(methods) * len(values) * seeds) as advance:
        for method, group in ((method, group) for method in methods for group in groups):
            with surviving(method if setting == "epochs" else f"{method} at {flag} {group[0]}", failures):
                for seed in range(fixed.seed, fixed.seed + seeds):
                    settings = replace(settings_for(method, fixed), seed=seed)
                    for model, seconds in _fits(settings, setting, group, validation, parts, workers):
                        score = validation.scores(model, workers)[metric]
                        runs.setdefault((method, getattr(model.settings, setting)), []).append((score, seconds))
                        advance(1)
    rows = []
    for (method, value), measured in runs.items():
        scores, times = np.array(measured).T
        spread = scores.std(ddof=1) if len(scores) > 1 else None
        rows.append(
            {
                "method": method,
                setting: value,
                metric: scores.mean(),
                f"{metric}_sd": spread,
                "fit_seconds": times.mean(),
            }
        )
    return Sweep(setting, metric, table_of(rows), failures)


def paper_sweeps(parts: Parts, methods: Sequence[str], fixed: Settings, threads: int | None = None) -> list[Sweep]:
    """Those of the paper's three sweeps that concern any of `methods`."""
    sweeps = []
    for setting, (values, usual) in PAPER_SWEEPS.items():
        if parts.validation_split and (chosen := [method for method in usual if method in methods]):
            sweeps.append(sweep(parts, setting, values, chosen, fixed=_with(fixed, setting, None), threads=threads))
    return sweeps


def _fits(
    settings: Settings, setting: str, values: Sequence[Any], validation: Validation, parts: Parts, workers: Workers
) -> Iterator[Fitted]:
    if setting == "epochs":
        return fits_by_epoch(settings, values, validation.history, parts, workers)
    return (fit_timed(_with(settings, setting, value), validation.history, parts, workers) for value in values)


def _with(settings: Settings, name: str, value: Any) -> Settings:
    return replace(settings, **{name: value})
