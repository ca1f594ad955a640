"""Choosing a method's settings and its stopping epoch on validation cascades."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from iae_fast.errors import TrainingError
from iae_fast.methods import find_method
from iae_fast.methods.stepwise import stages_of
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings
from iae_fast.study.parts import Parts
from iae_fast.study.trials import Fitted, Validation, fits_by_epoch

PATIENCE = 2
"""A run stops after so many checks in a row without a better score."""


class Grid(NamedTuple):
    epochs: tuple[int, ...]
    """When a run is checked."""
    settings: dict[str, tuple[Any, ...]]
    """Tried one setting at a time, starting from the method's defaults and keeping the best so far."""


_SHARED_SPACE = Grid((2, 8, 20, 50, 100, 200), {"learning_rate": (0.001, 0.003, 0.01), "dim": (25, 75, 150)})
_IAE = Grid((1, 3, 10, 20), {"learning_rate": (0.001, 0.01, 0.05), "dim": (25, 75, 150)})
GRIDS = {
    "iae": _IAE,
    "iae-full": _IAE,
    "cdk": _SHARED_SPACE,
    "pae": _SHARED_SPACE,
    "topo-lstm": Grid((2, 4, 6, 8, 10, 12, 15, 20, 25, 30), {"learning_rate": (0.01, 0.03)}),
    "dce": Grid((10, 30, 60, 100, 150, 200), {"learning_rate": (0.01, 0.03)}),
}
"""The counting methods have no settings, and `iae-plus` chooses what it needs inside its own fit."""


class Tuned(NamedTuple):
    best: Fitted
    trials: list[dict[str, Any]]
    """The settings and validation scores of every model that was checked."""


def tune(fixed: Settings, validation: Validation, parts: Parts, workers: Workers) -> Tuned:
    """Choose whatever `fixed` leaves open. The best model has the highest product of the tasks' headline metrics."""
    grid = GRIDS[fixed.method]
    in_one_run = stages_of(find_method(fixed.method)) is not None
    trials: list[dict[str, Any]] = []

    def run(settings: Settings) -> Iterator[tuple[float, Fitted]]:
        """Yields each model of one run that beats the earlier ones."""
        record, misses = -math.inf, 0
        epochs = grid.epochs if settings.epochs is None else (settings.epochs,)
        for fitted in fits_by_epoch(settings, epochs, validation.history, parts, workers):
            scores = validation.scores(fitted.model, workers)
            trials.append(chosen_settings(fitted.model.settings) | scores)
            # With the small addition, a task that scores zero for every model does not silence the others.
            merit = math.prod(score + 1e-4 for score in scores.values())
            record, misses = max(record, merit), 0 if merit > record else misses + 1
            if not misses:
                yield merit, fitted
            elif misses == PATIENCE:
                return

    best: tuple[float, Fitted] | None = None

    def attempt(settings: Settings) -> None:
        nonlocal best
        try:
            for found in run(settings):
                best = found if best is None or found[0] > best[0] else best
        except TrainingError:  # a setting that diverges, or that is past a limit, is merely not chosen
            if best is None:
                raise

    attempt(fixed)
    assert best is not None
    for name, values in grid.settings.items():
        # Where each number of epochs costs a fit of its own, it is chosen once, at the default settings.
        start = best[1].model.settings
        start = replace(start, epochs=fixed.epochs) if in_one_run else start
        if getattr(fixed, name) is None and not (name == "dim" and start.solver == "radial"):
            for value in values:
                if value != getattr(start, name):
                    attempt(replace(start, **{name: value}))
    return Tuned(best[1], trials)


def chosen_settings(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in ("dim", "learning_rate", "epochs")}
