"""Fitting a method with given settings, and scoring it on validation cascades."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import spans
from iae_fast.core.history import History
from iae_fast.core.queries import take_queries
from iae_fast.errors import InputError
from iae_fast.evaluation.metrics import HEADLINE
from iae_fast.evaluation.scoring import score_ranker
from iae_fast.evaluation.tasks import HeldOutQueries, held_out_queries
from iae_fast.methods import find_method
from iae_fast.methods.base import Job, Learned
from iae_fast.methods.defaults import with_defaults
from iae_fast.methods.stepwise import stages_of
from iae_fast.model import Model
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings, Task
from iae_fast.study.parts import Parts
from iae_fast.study.timing import Stopwatch

MAX_NEXT_QUERIES = 500
"""On validation cascades, `next` is asked at no more steps than this, evenly spaced."""


class Fitted(NamedTuple):
    model: Model
    seconds: float


def fit_timed(settings: Settings, history: History, parts: Parts, workers: Workers) -> Fitted:
    job, method, watch = _job(settings, history, parts, workers), find_method(settings.method), Stopwatch()
    with watch.running():
        # Indexes are built afresh, so that no method profits from those of the one before it.
        job = job._replace(history=History.of(history.log))
        learned = method.train(job)
    return Fitted(Model(job.settings, job.history, learned), watch.seconds)


def fits_by_epoch(
    settings: Settings, epochs: Sequence[int], history: History, parts: Parts, workers: Workers
) -> Iterator[Fitted]:
    """A model for each of the rising `epochs`, from one run where the method allows it."""
    stages = stages_of(find_method(settings.method))
    if stages is None:
        yield from (fit_timed(replace(settings, epochs=count), history, parts, workers) for count in epochs)
        return
    job, watch = _job(replace(settings, epochs=epochs[-1]), history, parts, workers), Stopwatch()
    run = stages(job)
    for count in range(epochs[-1] + 1):
        with watch.running():
            arrays, report = next(run)
        if count in epochs:
            kept = Learned({name: array.copy() for name, array in arrays.items()}, report)
            yield Fitted(Model(replace(job.settings, epochs=count), history, kept), watch.seconds)


def _job(settings: Settings, history: History, parts: Parts, workers: Workers) -> Job:
    graph = parts.graph if find_method(settings.method).uses_graph else None
    # A new stop flag, since a fit that fails leaves its own raised.
    return Job(history, with_defaults(settings), Workers(workers.threads), graph)


class Validation:
    """The queries that settings are chosen by. It never sees the test part."""

    def __init__(self, parts: Parts, tasks: Sequence[Task]) -> None:
        self.query_sets: list[HeldOutQueries] = []
        self.history = parts.history
        if parts.validation_split:
            self.history, cascades = parts.validation_split
            for task in tasks:
                with suppress(InputError):  # these cascades have nothing to predict in this task
                    self.query_sets.append(_thinned(held_out_queries(self.history, cascades, task)))

    def scores(self, model: Model, workers: Workers) -> dict[str, float]:
        """Each task's headline metric."""
        cascade_scores = {
            HEADLINE[held_out.task]: score_ranker(model.ranker, held_out, Workers(workers.threads))
            for held_out in self.query_sets
        }
        return {metric: scored.means()[metric] for metric, scored in cascade_scores.items()}


def _thinned(held_out: HeldOutQueries) -> HeldOutQueries:
    if held_out.task != "next":
        return held_out
    kept = np.arange(0, len(held_out.cascade), -(-len(held_out.cascade) // MAX_NEXT_QUERIES))
    offsets, targets = spans(held_out.offsets[kept], np.diff(held_out.offsets)[kept])
    return held_out._replace(
        queries=take_queries(held_out.queries, kept),
        cascade=held_out.cascade[kept],
        offsets=offsets,
        target=held_out.target[targets],
        position=held_out.position[targets],
    )
