"""Any methods on one split, under one protocol."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.durations import Duration
from iae_fast.core.tables import table_of
from iae_fast.core.wording import format_rows
from iae_fast.errors import IaeError, InputError, argument, bad_argument
from iae_fast.evaluation.metrics import HEADLINE, CascadeScores
from iae_fast.evaluation.scoring import facts_of, score_ranker, score_regression
from iae_fast.evaluation.tasks import HeldOutQueries, SizeProtocol, held_out_queries, size_protocol
from iae_fast.methods import COUNTING, METHODS, QUICK, find_method
from iae_fast.methods.baselines.size_regression import REGRESSION
from iae_fast.runtime.arguments import boolean, check_type
from iae_fast.runtime.workers import Workers, open_workers
from iae_fast.settings import Settings, Task
from iae_fast.study.external import Predictions, score_predictions
from iae_fast.study.parts import Parts
from iae_fast.study.request import TASKS, USER_TASKS, check_request, chosen_names, settings_for
from iae_fast.study.statistics import summarise
from iae_fast.study.timing import Stopwatch
from iae_fast.study.trials import Validation, fit_timed
from iae_fast.study.tuning import GRIDS, chosen_settings, tune
from iae_kernels.support.arrays import Bools

logger = logging.getLogger(__name__)


class MethodResult(NamedTuple):
    cascade_scores: dict[str, list[CascadeScores]]
    """By task, for each seed."""
    details: dict[str, Any]
    """Its times and settings."""
    trials: list[dict[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`.

    Attributes:
        results: A table with one row for each method: every task's metrics, their intervals, times and settings.
        facts: For each task, what the scores rest on and what caps them.
        failures: Why each method that has no results failed.
    """

    parts: Parts
    query_sets: list[HeldOutQueries]
    seed: int
    threads: int
    by_method: dict[str, MethodResult] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        shown = ["method", *(HEADLINE[held_out.task] for held_out in self.query_sets), "fit_seconds"]
        rows = [{name: row.get(name) for name in shown} for row in self.results.to_pylist()]
        return "\n".join([*format_rows(rows), *describe_failures(self.failures)]) or "<Comparison of no methods>"

    @cached_property
    def results(self) -> pa.Table:
        rows: dict[str, dict[str, Any]] = {name: {} for name in self.by_method}
        for task in (held_out.task for held_out in self.query_sets):
            if runs := {
                name: result.cascade_scores[task]
                for name, result in self.by_method.items()
                if task in result.cascade_scores
            }:
                for name, scores in summarise(runs, HEADLINE[task], self.known_source, self.seed).items():
                    rows[name] |= scores
        return table_of([{"method": name} | rows[name] | result.details for name, result in self.by_method.items()])

    @cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        assert self.parts.test
        return {held_out.task: facts_of(self.parts.history, self.parts.test, held_out) for held_out in self.query_sets}

    @cached_property
    def known_source(self) -> Bools:
        """For each test cascade, whether its source started a training cascade."""
        history, test = self.parts.history, self.parts.test
        assert test
        return np.isin(history.vocabulary.numbers(test.users)[test.sources], history.sources)

    def summary(self) -> dict[str, Any]:
        """Give the results, failures, facts and every tuning trial as plain values."""
        return {
            "results": self.results.to_pylist(),
            "failures": [{"method": name, "error": error} for name, error in self.failures.items()],
            "tasks": self.facts,
            "tuning": {name: result.trials for name, result in self.by_method.items() if result.trials},
            "threads": self.threads,
        }


def compare(
    parts: Parts,
    methods: Sequence[str] = QUICK,
    *,
    tasks: Sequence[str] = USER_TASKS,
    age: Duration | None = None,
    within: Duration | None = None,
    seeds: int = 3,
    tuned: bool = True,
    fixed: Settings = Settings(),  # noqa: B008
    predictions: Mapping[str, Predictions | Sequence[Predictions]] | None = None,
    threads: int | None = None,
) -> Comparison:
    """Choose each method's settings on validation cascades, fit it once per seed, and score it on the test cascades.

    A method that fails is listed under `failures`, and the others go on.

    Args:
        parts: The divided log.
        methods: The methods to run. The default is all but the two neural ones.
        tasks: The tasks to score, and to choose settings for. "size" is scored for "iae-plus" and a regression.
        age: For "size", how long after its start each cascade is asked about, as in `Model.evaluate`.
        within: For "size", the horizon.
        seeds: How many times to fit each method.
        tuned: Whether to choose settings on validation cascades. Otherwise each method keeps its defaults.
        fixed: Settings that hold for every method that has them. Its seed is the first one.
        predictions: Answers made elsewhere, by name: tables or files in the form that `rank` or `forecast` writes.
        threads: How many threads to use. The default is one for each core.

    Example:
        >>> compared = iae_fast.compare(iae_fast.Parts(iae_fast.simulate()), ["own", "popularity"])
        >>> compared.results["method"].to_pylist()
        ['own', 'popularity']
    """
    check_type("parts", parts, Parts)
    methods, tasks = chosen_names("methods", methods, METHODS), chosen_names("tasks", tasks, TASKS)
    check_request(methods, tasks, seeds, fixed)
    asked, tuned = [task for task in TASKS if task in tasks], boolean("tuned", tuned)
    if not isinstance(predictions, Mapping | None):
        raise bad_argument("predictions", "must be a dict from a name to a table or a file.")
    if parts.test is None:
        raise bad_argument("valid", f"needs {argument('test')}.")
    protocol = size_protocol(parts.history.log, asked, age, within)
    with open_workers(threads) as workers:
        comparison = Comparison(parts, _query_sets(parts, asked, protocol), fixed.seed, workers.threads)
        scored = [held_out.task for held_out in comparison.query_sets]
        methods = [method for method in methods if scored != ["size"] or find_method(method).forecasts]
        # These go first, so that a bad file is refused before anything is trained.
        external = {name: _score_external(name, given, comparison) for name, given in (predictions or {}).items()}
        validation = (
            Validation(parts, [task for task in asked if task != "size"])
            if tuned and GRIDS.keys() & set(methods)
            else None
        )
        if validation and not validation.query_sets:
            logger.info("There is too little to validate on, so every method keeps its default settings.")
            validation = None
        for method in methods:
            with surviving(method, comparison.failures):
                runs = 1 if method in COUNTING else int(seeds)
                comparison.by_method[method] = _run_method(
                    settings_for(method, fixed), runs, validation, comparison, workers
                )
    if "size" in scored and (methods or external):
        comparison.by_method[REGRESSION] = _run_regression(comparison)
    comparison.by_method.update(external)
    if comparison.failures and not comparison.by_method:
        raise IaeError("No method gave a result.")
    return comparison


@contextmanager
def surviving(name: str, failures: dict[str, str]) -> Iterator[None]:
    """Record a failure of any kind, so that it does not cost the results of a long run."""
    try:
        yield
    except Exception as error:
        failures[name] = str(error) if isinstance(error, IaeError) else f"{type(error).__name__}: {error}"
        logger.warning(f"{name} failed: {failures[name]}")


def describe_failures(failures: Mapping[str, str]) -> list[str]:
    return [f"{name} failed: {error}" for name, error in failures.items()]


def _query_sets(parts: Parts, tasks: Sequence[Task], protocol: SizeProtocol | None) -> list[HeldOutQueries]:
    assert parts.test
    query_sets, refusals = [], {}
    for task in tasks:
        try:
            query_sets.append(held_out_queries(parts.history, parts.test, task, protocol=protocol))
        except InputError as error:
            refusals[task] = error
    for task, refusal in refusals.items():
        if not query_sets:
            raise refusal
        logger.info(f"Leaving out the {task} task. {refusal}")
    return query_sets


def _run_method(
    settings: Settings, seeds: int, validation: Validation | None, comparison: Comparison, workers: Workers
) -> MethodResult:
    parts, tuning = comparison.parts, Stopwatch()
    ready, trials = None, list[dict[str, Any]]()
    if validation and settings.method in GRIDS:
        logger.info(f"Tuning {settings.method}.")
        with tuning.running():
            best, trials = tune(settings, validation, parts, workers)
        settings = best.model.settings
        # Trained on the same cascades with the same seed, that model is the first final one.
        ready = best if validation.history is parts.history else None
    forecasts = find_method(settings.method).forecasts
    query_sets = [held_out for held_out in comparison.query_sets if forecasts or held_out.task != "size"]
    cascade_scores: dict[str, list[CascadeScores]] = {held_out.task: [] for held_out in query_sets}
    seconds = []
    for seed in range(settings.seed, settings.seed + seeds):
        fitted, ready = ready or fit_timed(replace(settings, seed=seed), parts.history, parts, workers), None
        seconds.append(fitted.seconds)
        for held_out in query_sets:
            cascade_scores[held_out.task].append(score_ranker(fitted.model.ranker, held_out, Workers(workers.threads)))
    times = {"fit_seconds": float(np.mean(seconds)), "tune_seconds": tuning.seconds}
    return MethodResult(cascade_scores, times | {"seeds": seeds} | chosen_settings(fitted.model.settings), trials)


def _run_regression(comparison: Comparison) -> MethodResult:
    (held_out,) = (held_out for held_out in comparison.query_sets if held_out.task == "size")
    watch = Stopwatch()
    with watch.running():
        scores = score_regression(comparison.parts.history, held_out)
    times = {"fit_seconds": watch.seconds, "tune_seconds": 0.0, "seeds": 1}
    return MethodResult({"size": [scores]}, times | chosen_settings(Settings()), [])


def _score_external(name: str, given: Predictions | Sequence[Predictions], comparison: Comparison) -> MethodResult:
    if name in (*METHODS, REGRESSION) or not (name.strip() and name.isprintable()):
        raise InputError(f"Predictions cannot be named {name!r}; choose a printable name that no method has.")
    assert comparison.parts.test
    cascade_scores = score_predictions(
        name, given, comparison.parts.history, comparison.query_sets, comparison.parts.test
    )
    return MethodResult({task: [scored] for task, scored in cascade_scores.items()}, {"fit_seconds": None}, [])
