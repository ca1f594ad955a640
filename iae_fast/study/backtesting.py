"""A backtest: what a model that is kept up to date would have said about a log, scored against what then happened."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.core.durations import Duration, check_duration, default_horizon, describe_duration, parse_duration
from iae_fast.core.moments import describe_moment
from iae_fast.core.wording import count, format_rows
from iae_fast.errors import InputError, bad_argument
from iae_fast.evaluation.bootstrap import LEVEL, paired_p, resample
from iae_fast.evaluation.reliability import reliability
from iae_fast.fitting import fit
from iae_fast.methods import METHODS, NEURAL, find_method
from iae_fast.methods.baselines.size_regression import REGRESSION
from iae_fast.read.log import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime import progress
from iae_fast.runtime.arguments import check_choice, whole_number
from iae_fast.runtime.workers import open_workers
from iae_fast.settings import DEFAULT_METHOD, DEFAULT_MOMENTS, MAX_SEED
from iae_fast.study.comparison import table_of
from iae_fast.study.replay import LATEST_CASCADES, TOP, choose_moments, replay, training_part
from iae_fast.study.round_tables import question_table, ranking_table

MAX_MOMENTS = 10_000
_FEWEST_MOMENTS = 5  # for a bootstrap to mean anything
_NOTHING_HAPPENED = "Nobody adopted within any horizon, so this backtest cannot compare the methods."


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """The result of `backtest`. It prints as the command `backtest` does.

    Attributes:
        method: The method that was tested.
        questions: A table with one row for each method, moment and cascade: the number of `adopters` who came within
            the horizon, the `average_precision` of the ranking if there were any, and the forecast.
        rankings: A table of the method's own lists, with `moment`, `cascade`, `rank`, `user`, `score` and `adopted`.
        facts: The horizon, the first and last moments, and the numbers of moments and questions.
        scores: A table with one row for each method: its `map` and its metrics of size.
        calibration: A table of the listed users in bins of probability, with the share of each bin who adopted.
        verdict: One sentence on whether the method beats the simple rules on this log.
    """

    method: str
    questions: pa.Table
    rankings: pa.Table
    facts: dict[str, Any]

    def __repr__(self) -> str:
        lines = [*format_rows(self.scores.to_pylist()), ""]
        if len(self.calibration):
            lines += [*format_rows(self.calibration.to_pylist()), ""]
        return "\n".join([*lines, *self.remarks(), "", self.verdict])

    @cached_property
    def scores(self) -> pa.Table:
        rows = []
        for method in self.questions["method"].unique().to_pylist():
            columns = self._columns_of(method)
            row: dict[str, Any] = {"method": method}
            if not np.isnan(columns["average_precision"]).all():
                row["map"] = float(np.nanmean(columns["average_precision"]))
            if not np.isnan(columns["msle"]).all():
                actual = columns["adopters"].sum()
                row["msle"] = float(columns["msle"].mean())
                row["predicted_over_actual"] = float(columns["expected_audience"].sum() / actual) if actual else None
                row["in_range"] = float(columns["in_range"].mean())
            rows.append(row)
        return table_of(rows)

    @cached_property
    def calibration(self) -> pa.Table:
        listed = self.rankings if self.facts["has_probabilities"] else self.rankings[:0]
        return reliability(listed["score"].to_numpy(), listed["adopted"].to_numpy())

    @cached_property
    def verdict(self) -> str:
        clauses = [clause for clause in (self._audience_verdict(), self._size_verdict()) if clause]
        return f"On this log, {self.method} {', and '.join(clauses)}." if clauses else _NOTHING_HAPPENED

    def remarks(self) -> list[str]:
        """Say in a few sentences what was asked and how it was scored."""
        facts = self.facts
        lines = [
            f"At {count(facts['moments'], 'moment')} from {facts['first_moment']} to {facts['last_moment']}, each "
            f"method was asked about the {LATEST_CASCADES} latest cascades, looking {facts['within']} ahead.",
            f"map scores the top {TOP} users, on the {facts['questions_with_adopters']:,} of {facts['questions']:,} "
            "questions that got an adopter. A higher map and a lower msle are better.",
        ]
        if (ratio := facts["probabilities_over_actual"]) is not None:
            lines.append(f"The listed users' probabilities sum to {ratio:.2f} times their adoptions.")
        return lines

    def summary(self) -> dict[str, Any]:
        """Give the verdict, the facts, the scores and the calibration as plain values."""
        tables = {"scores": self.scores.to_pylist(), "calibration": self.calibration.to_pylist()}
        return {"method": self.method, "verdict": self.verdict, **self.facts, **tables}

    def _columns_of(self, method: str) -> dict[str, Any]:
        rows = self.questions.filter(pa.array(self.questions["method"].to_numpy() == method))
        return {name: rows[name].to_numpy() for name in rows.column_names}

    def _compare(self, metric: str, rival: str) -> tuple[float, float, bool]:
        """The method's score, the rival's, and whether they surely differ, by a bootstrap over the moments."""
        own, other = self._columns_of(self.method), self._columns_of(rival)
        scored = ~np.isnan(own[metric])
        _, moment, weight = np.unique(own["moment"][scored], return_inverse=True, return_counts=True)
        means = np.array([np.bincount(moment, columns[metric][scored]) / weight for columns in (own, other)])
        sure = len(weight) >= _FEWEST_MOMENTS and paired_p(*resample(means, weight, seed=0)) < 1 - LEVEL
        own_score, other_score = np.average(means, axis=1, weights=weight).tolist()
        return own_score, other_score, sure

    def _audience_verdict(self) -> str | None:
        rivals = [row for row in self.scores.to_pylist()[1:] if row.get("map") is not None]
        if not rivals:
            return None
        best = max(rivals, key=lambda row: row["map"])["method"]
        own, other, sure = self._compare("average_precision", best)
        scores = f"MAP {own:.3f} against {other:.3f} for {best}"
        return f"{_relation(own > other, sure)} the best counting rule on who will share ({scores})"

    def _size_verdict(self) -> str | None:
        if not self.facts["has_probabilities"]:
            return None
        own, other, sure = self._compare("msle", REGRESSION)
        return f"{_relation(own < other, sure)} the regression on how many will (MSLE {own:.2f} against {other:.2f})"


def _relation(is_better: bool, sure: bool) -> str:
    return ("beats" if is_better else "loses to") if sure else "cannot be told from"


def backtest(
    log: Log,
    method: str = DEFAULT_METHOD,
    *,
    within: Duration | None = None,
    moments: int = DEFAULT_MOMENTS,
    seed: int = 0,
    threads: int | None = None,
    options: ReadOptions = DEFAULTS,
) -> Backtest:
    """Replay a log as it grew, and score a model that is kept up to date beside simple rules that are just as fresh.

    The model is fitted once, on the events before the last quarter of the cascades, and is then only updated. At each
    moment it ranks 100 users for each of the 30 latest cascades, and forecasts their further adopters.

    Args:
        log: A log whose cascades share a clock, in any form that `fit` reads.
        method: The method to test. The neural ones cannot be updated, and so cannot be tested.
        within: The horizon. The default is a day, or about as long as the log's cascades usually last.
        moments: How many moments to ask at.
        seed: The seed of the fit.
        threads: How many threads to use. The default is one for each core.
        options: How to read the log, and which part of it to keep.

    Example:
        >>> iae_fast.backtest(iae_fast.simulate(), moments=5).scores["method"].to_pylist()
        ['iae-plus', 'popularity', 'own', 'cooccurrence', 'exposure', 'regression']
    """
    check_choice("method", method, METHODS)
    if method in NEURAL:
        raise bad_argument("method", f"cannot be {method!r} here, because that method cannot be updated.")
    moments, seed = whole_number("moments", moments, 1, MAX_MOMENTS), whole_number("seed", seed, 0, MAX_SEED)
    if within is not None:
        check_duration("within", within)
    with open_workers(threads) as workers:
        cascades = read(log, options).cascades
        if not cascades.shares_a_clock:
            lack = "each of these counts from its own zero" if cascades.timed else "this log has no times"
            raise InputError(f"A backtest needs cascades that share a clock, and {lack}. Use compare instead.")
        first_part = training_part(cascades)
        if len(first_part) == len(first_part.user):
            raise InputError("Nobody adopts before the last quarter of the cascades, so there is nothing to train on.")
        horizon = default_horizon(first_part) if within is None else parse_duration("within", within, cascades)
        chosen = choose_moments(cascades, horizon, moments)
        model = fit(first_part, method, seed=seed, threads=threads)
        with progress.step("Replaying", len(chosen)) as advance:
            tables = []
            for answers in replay(model, cascades, chosen, horizon, workers):
                tables.append((question_table(answers), ranking_table(answers, method)))
                advance(1)
    questions, rankings = (pa.concat_tables(parts) for parts in zip(*tables, strict=True))
    asked = questions.filter(pa.array(questions["method"].to_numpy() == method))["adopters"].to_numpy()
    has_probabilities, adoptions = find_method(method).forecasts, int(np.sum(rankings["adopted"].to_numpy()))
    summed = float(np.sum(rankings["score"].to_numpy(), dtype=np.float64))
    facts = {
        "within": describe_duration(horizon, cascades),
        "moments": len(chosen),
        "first_moment": describe_moment(chosen[0], cascades.dated),
        "last_moment": describe_moment(chosen[-1], cascades.dated),
        "questions": len(asked),
        "questions_with_adopters": int(np.count_nonzero(asked)),
        "has_probabilities": has_probabilities,
        "probabilities_over_actual": summed / adoptions if has_probabilities and adoptions else None,
    }
    return Backtest(method, questions, rankings, facts)
