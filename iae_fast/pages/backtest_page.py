"""A backtest as one HTML page."""

import os
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.backtesting.result import Backtest
from iae_fast.pages.html import write_page
from iae_fast.pages.plots import moments_plot, reliability_plot
from iae_fast.runtime.arguments import check_type


def write_backtest_report(path: str | os.PathLike[str], backtest: Backtest, command: str = "") -> None:
    """Draw a backtest as one HTML page that needs no other file.

    Args:
        path: The file to write.
        backtest: A result of `backtest`.
        command: The command that made it, which the page quotes.

    Example:
        >>> iae_fast.write_backtest_report("backtest.html", iae_fast.backtest(iae_fast.simulate(), moments=5))
    """
    check_type("backtest", backtest, Backtest)
    write_page(
        path,
        "backtest",
        title="How the model would have done: a backtest",
        command=command,
        summary=[backtest.verdict],
        backtest=backtest_content(backtest),
        calibration=backtest.calibration.to_pylist(),
    )


def backtest_content(backtest: Backtest) -> dict[str, Any]:
    """For the template's `backtest_section`."""
    tables = {"scores": backtest.scores.to_pylist(), "decisions": backtest.decisions.to_pylist()}
    return {"verdict": backtest.verdict, "remarks": backtest.remarks(), "plots": _plots(backtest), **tables}


def _plots(backtest: Backtest) -> list[tuple[str, str, str]]:
    """Each plot's title, note and image."""
    by_moment = backtest.questions.group_by(["method", "moment"], use_threads=False).aggregate(
        [("average_precision", "mean"), ("expected_audience", "sum"), ("adopters", "sum")]
    )
    maps, totals = _series(by_moment, "average_precision_mean"), _series(by_moment, "expected_audience_sum")
    totals["what happened"] = _series(by_moment, "adopters_sum")[backtest.method]
    plots = [
        ("Who will share it", "The MAP at each moment. Higher is better.", moments_plot(maps, "MAP")),
        (
            "How many will share it",
            "The further adopters of all the cascades that were asked about at each moment.",
            moments_plot(totals, "further adopters"),
        ),
    ]
    if len(backtest.calibration):
        note = "The listed users, in bins of probability. On the grey line, a probability means what it says."
        plots.append(("Can the probabilities be trusted", note, reliability_plot(backtest.calibration.to_pylist())))
    return plots


def _series(by_moment: pa.Table, column: str) -> dict[str, Any]:
    """For each method that has any value in the column."""
    methods, values = by_moment["method"].to_numpy(), by_moment[column].to_numpy()
    series = {method: values[methods == method] for method in dict.fromkeys(methods)}
    return {method: values for method, values in series.items() if not np.isnan(values).all()}
