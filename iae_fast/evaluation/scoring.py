"""Scoring a ranker on held-out cascades, beside the counting methods."""

from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.durations import Duration, describe_duration
from iae_fast.core.history import History
from iae_fast.core.units import in_units_of
from iae_fast.core.wording import format_rows
from iae_fast.errors import argument, bad_argument
from iae_fast.evaluation.leakage import overlap_in_time, refuse_trained_on
from iae_fast.evaluation.metrics import CascadeScores, score_cascades, score_sizes
from iae_fast.evaluation.tasks import HeldOutQueries, held_out_queries, size_protocol
from iae_fast.methods import COUNTING, find_method
from iae_fast.methods.base import Ranker
from iae_fast.methods.baselines.size_regression import REGRESSION, regression_forecast
from iae_fast.prediction.forecasting import forecasts
from iae_fast.prediction.standings import standings
from iae_fast.read.log import Log, read
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.arguments import boolean, check_choice, whole_number
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Task

_MAX_GIVEN = 2**31


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `Model.evaluate`. It prints as the command `evaluate` does.

    Attributes:
        task: The task that was scored.
        scores: A table with one row for each method: the model's first, then the counting methods or the regression.
        per_cascade: A table of the model's metrics for each test cascade that could be scored.
        facts: What the scores rest on and what caps them, such as the share of adopters who are unknown.
    """

    task: Task
    scores: pa.Table
    per_cascade: pa.Table
    facts: dict[str, Any]

    def __repr__(self) -> str:
        facts = self.facts
        if self.task == "size":
            return "\n".join([*format_rows(self.scores.to_pylist()), "", describe_size_cases(facts)])
        lines = [
            *format_rows(self.scores.to_pylist()),
            "",
            f"{facts['cascades']:,} test cascades, {facts['new_source_share']:.0%} from new sources. "
            f"{facts['unknown_share']:.0%} of test adoptions are by users unknown to the model, "
            "which caps every score.",
        ]
        if facts["cascades_without_targets"]:
            lines.append(f"{facts['cascades_without_targets']:,} more cascades have nothing to predict in this task.")
        if facts["overlap_share"]:
            lines.append(f"{facts['overlap_share']:.0%} of training events come after the first test cascade starts.")
        return "\n".join(lines)

    def summary(self) -> dict[str, Any]:
        """Give the model's metrics and the facts as plain values, with the counting methods under `baselines`."""
        own, *baselines = self.scores.to_pylist()
        return {"task": self.task, **own, **self.facts, "baselines": {row.pop("method"): row for row in baselines}}


class EvaluationRequest(NamedTuple):
    test: Cascades
    held_out: HeldOutQueries
    baselines: bool


def evaluation_request(
    history: History,
    test: Log,
    task: Task,
    given: int,
    age_and_horizon: tuple[Duration | None, Duration | None],
    end_token: bool,
    baselines: bool,
    options: ReadOptions,
) -> EvaluationRequest:
    check_choice("task", task, get_args(Task))
    given = whole_number("given", given, 0, _MAX_GIVEN)
    end_token, baselines = boolean("end_token", end_token), boolean("baselines", baselines)
    if end_token and task != "next":
        raise bad_argument("end_token", f"goes with {argument('task', 'next')}.")
    if given and task not in ("audience", "order"):
        raise bad_argument("given", "goes with the tasks audience and order.")
    protocol = size_protocol(history.log, [task], *age_and_horizon)
    cascades = in_units_of(history.log, read(test, options).cascades)
    refuse_trained_on(history, cascades)
    # The counting methods do not predict a cascade's end.
    return EvaluationRequest(
        cascades, held_out_queries(history, cascades, task, given, end_token, protocol), baselines and not end_token
    )


def evaluate_ranker(method: str, ranker: Ranker, request: EvaluationRequest, workers: Workers) -> Evaluation:
    test, held_out, baselines = request
    if held_out.goal == "next-or-end" and not ranker.ranks_the_end:
        raise bad_argument("end_token", f"does not apply, because {method} does not predict when a cascade ends.")
    rankers = {method: ranker}
    if baselines and held_out.task != "size":
        rankers |= {name: find_method(name).ranker(ranker.history, {}) for name in COUNTING if name != method}
    scores = {name: score_ranker(one, held_out, workers) for name, one in rankers.items()}
    if baselines and held_out.task == "size":
        scores[REGRESSION] = score_regression(ranker.history, held_out)
    own = scores[method]
    return Evaluation(
        held_out.task,
        pa.Table.from_pylist([{"method": name, **scored.means()} for name, scored in scores.items()]),
        pa.table({"cascade": test.ids.take(own.cascade), "weight": own.weight, **own.metrics}),
        facts_of(ranker.history, test, held_out),
    )


def score_ranker(ranker: Ranker, held_out: HeldOutQueries, workers: Workers) -> CascadeScores:
    if held_out.task == "size":
        return score_sizes(held_out, forecasts(ranker, held_out.queries, workers))
    answers = standings(ranker, held_out.queries, held_out.goal, held_out.offsets, held_out.target, workers)
    return score_cascades(held_out, answers, ranker.history)


def score_regression(history: History, held_out: HeldOutQueries) -> CascadeScores:
    return score_sizes(held_out, regression_forecast(history.log, held_out.queries))


def facts_of(history: History, test: Cascades, held_out: HeldOutQueries) -> dict[str, Any]:
    sources = held_out.queries.user[np.unique(held_out.queries.start)]
    adopters = held_out.target[held_out.target < history.users]
    facts: dict[str, Any] = {
        "cascades": len(sources),
        "cascades_without_targets": len(test) - len(sources),
        "targets": len(held_out.target),
        "unknown_share": float(np.mean(adopters < 0)) if len(adopters) else 0.0,
        "new_source_share": float(np.mean(~np.isin(sources, history.sources))),
        "overlap_share": overlap_in_time(history.log, test),
    }
    if held_out.protocol:
        facts["age"], facts["within"] = (describe_duration(length, history.log) for length in held_out.protocol)
    return facts


def describe_size_cases(facts: dict[str, Any]) -> str:
    text = f"{facts['cascades']:,} test cascades at the age of {facts['age']}, looking {facts['within']} ahead."
    left_out = facts["cascades_without_targets"]
    return text + f" The log ends too soon to score {left_out:,} more." * bool(left_out) + " A lower msle is better."
