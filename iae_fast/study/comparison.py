"""Any methods on one split, under one protocol."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.errors import IaeError, InputError
from iae_fast.evaluation import facts, sit
from iae_fast.methods import COUNTING, METHODS, QUICK
from iae_fast.metrics import HEADLINE, Exam, Marks, set_exam
from iae_fast.settings import Settings, Task
from iae_fast.study.outside import Predictions, Rankings
from iae_fast.study.parts import Parts
from iae_fast.study.request import TASKS, check_request, settings_for
from iae_fast.study.statistics import summarise
from iae_fast.study.timing import Stopwatch
from iae_fast.study.trials import Validation, fit_timed
from iae_fast.study.tuning import GRIDS, chosen_settings, tune
from iae_fast.workers import Workers, open_workers
from iae_kernels.arrays import Bools

logger = logging.getLogger(__name__)


class Entrant(NamedTuple):
    marks: dict[str, list[Marks]]
    """By task, for each seed."""
    details: dict[str, Any]
    """Its times and settings."""
    trials: list[dict[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    parts: Parts
    exams: list[Exam]
    seed: int
    threads: int
    entrants: dict[str, Entrant] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each method that has no results failed."""

    @cached_property
    def results(self) -> pa.Table:
        """One row per method: every task's metrics, the headline ones' statistics, times and settings."""
        rows: dict[str, dict[str, Any]] = {name: {} for name in self.entrants}
        for task in (exam.task for exam in self.exams):
            if runs := {name: entrant.marks[task] for name, entrant in self.entrants.items() if task in entrant.marks}:
                for name, scores in summarise(runs, HEADLINE[task], self.known_source, self.seed).items():
                    rows[name] |= scores
        return table_of([{"method": name} | rows[name] | entrant.details for name, entrant in self.entrants.items()])

    @cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        """By task: what the scores rest on, and what caps them."""
        assert self.parts.test
        return {exam.task: facts(self.parts.history, self.parts.test, exam) for exam in self.exams}

    @cached_property
    def known_source(self) -> Bools:
        """For each test cascade, whether its source started a training cascade."""
        history, test = self.parts.history, self.parts.test
        assert test
        return np.isin(history.vocabulary.numbers(test.users)[test.sources], history.sources)

    def summary(self) -> dict[str, Any]:
        return {
            "results": self.results.to_pylist(),
            "failures": [{"method": name, "error": error} for name, error in self.failures.items()],
            "tasks": self.facts,
            "tuning": {name: entrant.trials for name, entrant in self.entrants.items() if entrant.trials},
            "threads": self.threads,
        }


def compare(
    parts: Parts,
    methods: Sequence[str] = QUICK,
    *,
    tasks: Sequence[str] = TASKS,
    seeds: int = 3,
    tuned: bool = True,
    fixed: Settings = Settings(),  # noqa: B008
    predictions: Mapping[str, Predictions | Sequence[Predictions]] | None = None,
    threads: int | None = None,
) -> Comparison:
    """Choose each method's settings on validation cascades, fit it once per seed, and score it on the test cascades.

    Whatever `fixed` sets holds for every method that has that setting; its seed is the first. `predictions` are
    rankings made elsewhere, by name. A method that fails is listed under `failures`, and the others go on.
    """
    check_request(methods, tasks, seeds, fixed)
    asked = [task for task in TASKS if task in tasks]
    if parts.test is None:
        raise InputError("--valid needs --test.")
    with open_workers(threads) as workers:
        comparison = Comparison(parts, _exams(parts, asked), fixed.seed, workers.threads)
        # These go first, so that a bad file is refused before anything is trained.
        outside = {name: _enter_outside(name, given, comparison) for name, given in (predictions or {}).items()}
        validation = Validation(parts, asked) if tuned and GRIDS.keys() & set(methods) else None
        if validation and not validation.exams:
            logger.info("There is too little to validate on, so every method keeps its default settings.")
            validation = None
        for method in dict.fromkeys(methods):
            with surviving(method, comparison.failures):
                runs = 1 if method in COUNTING else seeds
                comparison.entrants[method] = _enter(settings_for(method, fixed), runs, validation, comparison, workers)
    comparison.entrants.update(outside)
    if comparison.failures and not comparison.entrants:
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


def table_of(rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Rows whose keys differ, with nulls in the gaps."""
    names = dict.fromkeys(["method", *(name for row in rows for name in row)])
    return pa.table({name: [row.get(name) for row in rows] for name in names})


def _exams(parts: Parts, tasks: Sequence[Task]) -> list[Exam]:
    assert parts.test
    exams, refusals = [], {}
    for task in tasks:
        try:
            exams.append(set_exam(parts.history, parts.test, task))
        except InputError as error:
            refusals[task] = error
    for task, refusal in refusals.items():
        if not exams:
            raise refusal
        logger.info(f"Leaving out the {task} task. {refusal}")
    return exams


def _enter(
    settings: Settings, seeds: int, validation: Validation | None, comparison: Comparison, workers: Workers
) -> Entrant:
    parts, tuning = comparison.parts, Stopwatch()
    ready, trials = None, list[dict[str, Any]]()
    if validation and settings.method in GRIDS:
        logger.info(f"Tuning {settings.method}.")
        with tuning.running():
            best, trials = tune(settings, validation, parts, workers)
        settings = best.model.settings
        # Trained on the same cascades with the same seed, that model is the first final one.
        ready = best if validation.history is parts.history else None
    marks: dict[str, list[Marks]] = {exam.task: [] for exam in comparison.exams}
    seconds = []
    for seed in range(settings.seed, settings.seed + seeds):
        fitted, ready = ready or fit_timed(replace(settings, seed=seed), parts.history, parts, workers), None
        seconds.append(fitted.seconds)
        for exam in comparison.exams:
            marks[exam.task].append(sit(fitted.model.ranker, exam, Workers(workers.threads)))
    times = {"fit_seconds": float(np.mean(seconds)), "tune_seconds": tuning.seconds}
    return Entrant(marks, times | {"seeds": seeds} | chosen_settings(fitted.model.settings), trials)


def _enter_outside(name: str, given: Predictions | Sequence[Predictions], comparison: Comparison) -> Entrant:
    if name in METHODS or not (name.strip() and name.isprintable()):
        raise InputError(f"Predictions cannot be named {name!r}; choose a printable name that no method has.")
    assert comparison.parts.test
    marks = Rankings(name, given, comparison.parts.history).mark(comparison.exams, comparison.parts.test)
    return Entrant({task: [marked] for task, marked in marks.items()}, {"fit_seconds": None}, [])
