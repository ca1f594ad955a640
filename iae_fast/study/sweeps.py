"""A score against one setting, on validation cascades: a sweep is for choosing, so it never sees the test part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.core.tables import table_of
from iae_fast.core.wording import format_rows
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.evaluation.metrics import HEADLINE
from iae_fast.methods import METHODS, find_method
from iae_fast.runtime import progress
from iae_fast.runtime.arguments import check_choice, check_type
from iae_fast.runtime.workers import Workers, open_workers
from iae_fast.settings import NUMERIC_SETTINGS, Settings, UserTask
from iae_fast.study.comparison import describe_failures, surviving
from iae_fast.study.parts import Parts
from iae_fast.study.request import USER_TASKS, check_request, chosen_names, settings_for
from iae_fast.study.trials import Fitted, Validation, fit_timed, fits_by_epoch

PAPER_SWEEPS: dict[str, tuple[tuple[float, ...], tuple[str, ...]]] = {
    "dim": ((10, 25, 50, 75, 100, 150), ("iae",)),
    "learning_rate": ((0.0005, 0.001, 0.005, 0.01, 0.05, 0.1), ("iae",)),
    "epochs": ((0, 1, 2, 5, 10, 20, 50, 100), ("cdk", "pae", "iae", "iae-full")),
}
"""For each of the paper's experiments: the default values and methods."""
_SAMPLE_SWEEP = ((1, 2, 5, 10, 20), ("iae",))


@dataclass(frozen=True, repr=False)
class Sweep:
    """The result of `sweep`.

    Attributes:
        setting: The setting that was varied.
        metric: The metric that was measured.
        results: A table of `method`, the setting, the metric's mean and deviation over seeds, and `fit_seconds`.
        failures: Why each run that has no result failed.
    """

    setting: str
    metric: str
    results: pa.Table
    failures: dict[str, str]

    def __repr__(self) -> str:
        return "\n".join([*format_rows(self.results.to_pylist()), *describe_failures(self.failures)])

    def summary(self) -> dict[str, Any]:
        """Give the same as plain values."""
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
    task: UserTask = "audience",
    seeds: int = 1,
    fixed: Settings = Settings(),  # noqa: B008
    threads: int | None = None,
) -> Sweep:
    """Score each method at each value of one setting, on validation cascades.

    Args:
        parts: The divided log. Its test part is not used.
        setting: "dim", "learning_rate", "epochs" or "sample".
        values: The values to try. The default is a range around the usual one.
        methods: The methods to run. The default is those of the paper's experiment on that setting.
        task: The task whose main metric is measured.
        seeds: How many times to fit at each value.
        fixed: The other settings, where they should not be each method's defaults.
        threads: How many threads to use. The default is one for each core.

    Example:
        >>> iae_fast.sweep(iae_fast.Parts(iae_fast.simulate()), "dim", [4, 8]).results["dim"].to_pylist()
        [4, 8]
    """
    check_type("parts", parts, Parts)
    check_choice("setting", setting, NUMERIC_SETTINGS)
    check_choice("task", task, USER_TASKS)
    usual_values, usual_methods = PAPER_SWEEPS.get(setting, _SAMPLE_SWEEP)
    methods = chosen_names("methods", () if methods is None else methods, METHODS) or usual_methods
    check_request(methods, [task], seeds, fixed)
    named = argument(setting)
    if getattr(fixed, setting) is not None:
        raise bad_argument(setting, f"is the setting to sweep; list its values with {argument('values')}.")
    if lacking := [method for method in methods if setting not in find_method(method).defaults]:
        raise InputError(f"{lacking[0]} has no {named} to sweep.")
    listed = () if values is None else np.ravel(values).tolist()
    # `Settings` checks each value, and gives it the setting's own type.
    values = sorted({getattr(_with(fixed, setting, value), setting) for value in listed or usual_values})
    validation = Validation(parts, [task])
    if not validation.query_sets:
        raise InputError(
            f"There are too few cascades to validate the {task} task on. Give some with {argument('valid')}."
        )

    metric, failures = HEADLINE[task], dict[str, str]()
    runs: dict[tuple[str, float], list[tuple[float, float]]] = {}
    # One run gives every number of epochs; any other value needs a run of its own.
    groups = [values] if setting == "epochs" else [[value] for value in values]
    with open_workers(threads) as workers, progress.step("Sweeping", len(methods) * len(values) * seeds) as advance:
        for method, group in ((method, group) for method in methods for group in groups):
            with surviving(method if setting == "epochs" else f"{method} at {argument(setting, group[0])}", failures):
                for seed in range(fixed.seed, fixed.seed + int(seeds)):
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
