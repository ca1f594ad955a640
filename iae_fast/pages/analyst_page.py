"""A model as one HTML page for an analyst."""

import os
from typing import Any

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.durations import SECONDS_IN, Duration, default_horizon, describe_duration, parse_duration
from iae_fast.core.units import describe_as_date, units_per_second
from iae_fast.core.wording import SEEDS_CAVEAT, count, shortened
from iae_fast.methods.base import Ranker
from iae_fast.pages.backtest_page import backtest_content
from iae_fast.pages.findings import Findings, Row, Running, find
from iae_fast.pages.html import write_page
from iae_fast.pages.plots import course_plot, coverage_plot
from iae_fast.runtime.files import writable_target
from iae_fast.runtime.workers import Workers
from iae_fast.settings import DEFAULT_SEEDS, DEFAULT_WATCHED, Settings

_UNITS = {f"{name}s": SECONDS_IN[name] for name in ("day", "hour", "minute", "second")}
_FEWEST_UNITS = 3  # in a length of time that is given in them


def write_analyst_page(
    path: str | os.PathLike[str], ranker: Ranker, settings: Settings, within: Duration | None, workers: Workers
) -> list[str]:
    writable_target(path)
    log = ranker.history.log
    usual = default_horizon(log) if log.timed else np.inf
    horizon = usual if within is None else parse_duration("within", within, log)
    findings = find(ranker, settings, within, horizon, workers)
    running, seeds, watched, backtest = findings
    ahead = describe_duration(horizon, log) + " units of time" * (units_per_second(log) is None)
    summary = _summary(log, findings, ahead, within is not None)
    write_page(
        path,
        "analyst",
        title="What is spreading",
        command="",
        summary=summary,
        ahead=ahead,
        running=running and _running_content(log, running, horizon),
        seeds=[_pick_row(row, "adds", "people in all", round) for row in seeds],
        seeds_within=within is not None,
        caveat=SEEDS_CAVEAT,
        watched=watched
        if isinstance(watched, str)
        else [_pick_row(row, "adds %", "covered %", _percent) for row in watched],
        coverage=None if isinstance(watched, str) else coverage_plot([row["total"] for row in watched]),
        backtest=backtest if isinstance(backtest, str) else backtest_content(backtest),
    )
    return summary


def _summary(log: Cascades, findings: Findings, ahead: str, seeds_within: bool) -> list[str]:
    running, seeds, watched, backtest = findings
    until = f", up to {describe_as_date(log.end, log)}" * log.shares_a_clock
    shares = count(len(log.user) - len(log), "share")
    lines = [f"The log holds {shares} of {count(len(log), 'message')} among {count(len(log.users), 'account')}{until}."]
    if running:
        first = running.rows[0]
        lines += [
            f"{count(running.cascades, 'message')} may still be spreading, with about "
            f"{count(round(running.expected), 'more share')} expected within {ahead}.",
            f"The most growth is expected of the message {shortened(first['message'])}, which "
            f"{shortened(first['source'])} posted: about {first['expected_audience']:,.0f} more, "
            f"and probably {_range(first)}.",
        ]
    if not isinstance(watched, str):
        last = watched[:DEFAULT_WATCHED][-1]
        following = f"Following {count(last['rank'], 'account')}"
        lines.append(f"{following} would warn you ahead of about {last['total']:.0%} of later shares.")
    last = seeds[:DEFAULT_SEEDS][-1]
    reach = f"about {last['total']:,.0f} people" + f" within {ahead}" * seeds_within
    lines.append(f"One post from each of the best {count(last['rank'], 'seed')} would reach {reach}.")
    return [
        *lines,
        "These predictions could not be tested on this log." if isinstance(backtest, str) else backtest.verdict,
    ]


def _running_content(log: Cascades, running: Running, horizon: float) -> dict[str, Any]:
    unit, length = _unit_for(horizon, log)
    rows = [
        {
            "message": row["message"],
            "source": row["source"],
            "shares so far": row["shares"],
            f"{unit} silent": round(row["silence"] / length, 1),
            "expected more": round(row["expected_audience"], 1),
            "low": row["audience_low"],
            "high": row["audience_high"],
            "no more, %": round(100 * row["chance_ended"]),
        }
        for row in running.rows
    ]
    cards = [
        {
            **row,
            "range": _range(row),
            "chart": course_plot(course, *_unit_for(max(horizon, -course.past_time[0]), log)),
            "sharers": [
                {"account": one["user"], "chance %": _percent(one["probability"]), "why": one["reason"]}
                for one in sharers
            ],
        }
        for row, course, sharers in zip(running.rows, running.courses, running.sharers, strict=False)
    ]
    return {"count": running.cascades, "rows": rows, "cards": cards}


def _unit_for(span: float, log: Cascades) -> tuple[str, float]:
    """Its name, and its length in the log's own unit."""
    if not (per_second := units_per_second(log)):
        return "units of time", 1
    name = next((name for name, seconds in _UNITS.items() if span >= _FEWEST_UNITS * seconds * per_second), "seconds")
    return name, _UNITS[name] * per_second


def _range(row: Row) -> str:
    return f"{row['audience_low']:,} to {row['audience_high']:,}"


def _percent(share: float) -> float:
    return round(100 * share, 1)


def _pick_row(row: Row, gain: str, total: str, shown: Any) -> Row:
    return {"rank": row["rank"], "account": row["user"], gain: shown(row["gain"]), total: shown(row["total"])}
