"""A backtest: what a model that is kept up to date would have said about a log, scored against what then happened."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.backtesting.replay import LATEST_CASCADES, TOP
from iae_fast.core.tables import table_of
from iae_fast.core.wording import count, format_rows
from iae_fast.evaluation.bootstrap import LEVEL, paired_p, resample
from iae_fast.evaluation.reliability import reliability
from iae_fast.methods.baselines.size_regression import REGRESSION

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
        decisions: A table of the seeds and the watch lists, and of simple rules, with their `score` on the later
            cascades and what was `expected`.
        scores: A table with one row for each method: its `map` and its metrics of size.
        calibration: A table of the listed users in bins of probability, with the share of each bin who adopted.
        verdict: One sentence on whether the method beats the simple rules on this log.
    """

    method: str
    questions: pa.Table
    rankings: pa.Table
    facts: dict[str, Any]
    decisions: pa.Table

    def __repr__(self) -> str:
        lines = [*format_rows(self.scores.to_pylist()), ""]
        for table in filter(len, (self.calibration, self.decisions)):
            lines += [*format_rows(table.to_pylist()), ""]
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
        if len(self.decisions):
            lines.append(
                "Seeds score the distinct users whom one later post each reached, and a watch list the share of later "
                "adoptions that it warned of."
            )
        return lines

    def summary(self) -> dict[str, Any]:
        """Give the verdict, the facts, the scores, the calibration and the decisions as plain values."""
        tables = {name: getattr(self, name).to_pylist() for name in ("scores", "calibration", "decisions")}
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
