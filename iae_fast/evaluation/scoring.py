"""Scoring a model on held-out cascades, beside the counting methods."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.errors import InputError
from iae_fast.evaluation.leakage import overlap_in_time, refuse_trained_on
from iae_fast.evaluation.metrics import CascadeScores, score_cascades
from iae_fast.evaluation.tasks import HeldOutQueries, held_out_queries
from iae_fast.methods import COUNTING, find_method
from iae_fast.methods.base import Ranker
from iae_fast.model import Model
from iae_fast.prediction.standings import standings
from iae_fast.read import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.workers import Workers, open_workers
from iae_fast.settings import Task, check_choice, check_range


@dataclass(frozen=True)
class Evaluation:
    task: Task
    scores: pa.Table
    """One row per method: the model's first, then the counting methods."""
    per_cascade: pa.Table
    """The model's metrics for each test cascade that could be scored."""
    facts: dict[str, Any]
    """What the scores rest on, and what caps them."""

    def summary(self) -> dict[str, Any]:
        """The model's metrics and the facts, with the counting methods under `baselines`."""
        own, *baselines = self.scores.to_pylist()
        return {"task": self.task, **own, **self.facts, "baselines": {row.pop("method"): row for row in baselines}}


def evaluate(
    model: Model,
    test: Log,
    task: Task = "audience",
    *,
    given: int = 0,
    end_token: bool = False,
    baselines: bool = True,
    threads: int | None = None,
    cluster: Any = None,
    options: ReadOptions = DEFAULTS,
) -> Evaluation:
    """Score `model` on cascades that it was not trained on.

    `given` reveals that many adopters for `audience` and `order`. `end_token` makes each cascade's end a target of
    `next`, as published tables do.
    """
    check_choice("task", task, get_args(Task))
    check_range("--given", given, 0, 2**31)
    if (end_token and task != "next") or (given and task == "next"):
        raise InputError("--end-token goes with --task next, and --given with the other two tasks.")
    if end_token and not model.ranker.ranks_the_end:
        raise InputError(
            f"{model.settings.method} does not predict when a cascade ends, so --end-token does not apply."
        )
    history, cascades = model.history, read(test, options).cascades
    refuse_trained_on(history, cascades)
    held_out = held_out_queries(history, cascades, task, given, end_token)
    rankers = {model.settings.method: model.ranker}
    if baselines and not end_token:
        rankers |= {name: find_method(name).ranker(history, {}) for name in COUNTING if name not in rankers}
    with open_workers(threads, cluster) as workers:
        cascade_scores = {name: score_ranker(ranker, held_out, workers) for name, ranker in rankers.items()}
    own = cascade_scores[model.settings.method]
    return Evaluation(
        task,
        pa.Table.from_pylist([{"method": name, **scored.means()} for name, scored in cascade_scores.items()]),
        pa.table({"cascade": cascades.ids.take(own.cascade), "weight": own.weight, **own.metrics}),
        facts(history, cascades, held_out),
    )


def score_ranker(ranker: Ranker, held_out: HeldOutQueries, workers: Workers) -> CascadeScores:
    answers = standings(ranker, held_out.queries, held_out.goal, held_out.offsets, held_out.target, workers)
    return score_cascades(held_out, answers, ranker.history)


def facts(history: History, test: Cascades, held_out: HeldOutQueries) -> dict[str, Any]:
    sources = held_out.queries.user[np.unique(held_out.queries.start)]
    return {
        "cascades": len(sources),
        "cascades_without_targets": len(test) - len(sources),
        "targets": len(held_out.target),
        "unknown_share": float(np.mean(held_out.target[held_out.target < history.users] < 0)),
        "new_source_share": float(np.mean(~np.isin(sources, history.sources))),
        "overlap_share": overlap_in_time(history.log, test),
    }
