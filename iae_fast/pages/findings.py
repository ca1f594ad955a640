"""What the analyst's page says, as plain values of bounded size."""

from typing import Any, NamedTuple

import numpy as np

from iae_fast.backtesting.result import Backtest
from iae_fast.backtesting.running import run_backtest
from iae_fast.core.cascades import Cascades
from iae_fast.core.durations import Duration
from iae_fast.core.queries import take_queries
from iae_fast.core.running import running_cascades
from iae_fast.decisions.seeds import seed_request, seed_table
from iae_fast.decisions.watch import watch_table
from iae_fast.errors import InputError
from iae_fast.methods.base import Arrays, Ranker
from iae_fast.prediction.explanation import explain_rows
from iae_fast.prediction.forecasting import forecasts
from iae_fast.prediction.query import logged_queries
from iae_fast.prediction.ranking import RankingRequest, top_rows
from iae_fast.runtime.workers import Workers
from iae_fast.settings import DEFAULT_MOMENTS, Settings
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float64s

LISTED, CHARTED, SHARERS, WATCHED, SEEDS = 300, 8, 5, 50, 20
_PAST_POINTS = 150
_SHARES_OF_HORIZON = np.array([1 / 64, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1])
# Each moment of a backtest indexes the whole log, so a large log gets fewer.
_REPLAYED_EVENTS, _FEWEST_MOMENTS = 20_000_000, 6

Row = dict[str, Any]


class Course(NamedTuple):
    """A cascade's past and its forecast. Times count from now, and numbers are of all its adopters."""

    past_time: Float64s
    past: Float64s
    future_time: Float64s
    low: Float64s
    typical: Float64s
    high: Float64s


class Running(NamedTuple):
    cascades: int
    expected: float
    rows: list[Row]
    """Of those that are expected to grow most."""
    courses: list[Course]
    sharers: list[list[Row]]


class Findings(NamedTuple):
    running: Running | None
    seeds: list[Row]
    watched: list[Row] | str
    """Or why there is no list."""
    backtest: Backtest | str


def find(ranker: Ranker, settings: Settings, within: Duration | None, horizon: float, workers: Workers) -> Findings:
    history, log = ranker.history, ranker.history.log
    seeds = seed_table(ranker, seed_request(history, SEEDS, None, None, None, within), workers).to_pylist()
    running = _running(ranker, horizon, workers) if log.shares_a_clock else None
    watched: list[Row] | str
    backtest: Backtest | str
    try:
        watched = watch_table(history, WATCHED, None, workers).to_pylist()
    except InputError as error:
        watched = str(error)
    moments = min(max(_REPLAYED_EVENTS // len(log.user), _FEWEST_MOMENTS), DEFAULT_MOMENTS)
    try:
        backtest = run_backtest(log, settings, horizon if log.timed else None, moments, workers)
    except InputError as error:
        backtest = str(error)
    return Findings(running, seeds, watched, backtest)


def _running(ranker: Ranker, horizon: float, workers: Workers) -> Running:
    log = ranker.history.log
    chosen = running_cascades(log)
    queries = logged_queries(log, chosen, np.full(len(chosen), log.end)).queries
    queries.horizon[:] = horizon
    forecast = forecasts(ranker, queries, workers)
    order = np.argsort(-forecast["expected_audience"], kind="stable")[:LISTED]
    rows = [
        {
            "message": log.ids[cascade].as_py(),
            "source": log.users[log.sources[cascade]].as_py(),
            "shares": int(log.sizes[cascade]) - 1,
            "silence": float(np.nan_to_num(log.end - log.last_times[cascade])),
            **{name: column[at].item() for name, column in forecast.items()},
        }
        for at, cascade in zip(order, chosen[order], strict=True)
    ]
    charted = take_queries(queries, order[:CHARTED])
    ahead = [ranker.forecast(charted._replace(horizon=charted.horizon * share)) for share in _SHARES_OF_HORIZON]
    courses = [_course(log, cascade, horizon, ahead, at) for at, cascade in enumerate(charted.logged)]
    return Running(len(chosen), float(forecast["expected_audience"].sum()), rows, courses, _sharers(ranker, charted))


def _course(log: Cascades, cascade: int, horizon: float, ahead: list[Arrays], query: int) -> Course:
    adopters = int(log.sizes[cascade]) - 1
    shown = np.unique(np.linspace(0, adopters, _PAST_POINTS).astype(np.int64))
    times = np.where(
        shown == 0, np.nan_to_num(log.starts[cascade], nan=log.end), log.time[log.offsets[cascade] + shown]
    )
    low, typical, high = (
        adopters + np.array([0, *(forecast[name][query] for forecast in ahead)], np.float64)
        for name in ("audience_low", "typical_audience", "audience_high")
    )
    future = np.append(0, horizon * _SHARES_OF_HORIZON)
    return Course(np.append(times - log.end, 0), np.append(shown, float(adopters)), future, low, typical, high)


def _sharers(ranker: Ranker, queries: Queries) -> list[list[Row]]:
    rows = top_rows(ranker, queries, RankingRequest("audience", min(SHARERS, ranker.history.users), explain=False))
    reasons = explain_rows(ranker, queries, rows.query, rows.user, rows.standings.has_evidence).to_pylist()
    sharers: list[list[Row]] = [[] for _ in queries.start]
    users = ranker.history.log.users.take(rows.user).to_pylist()
    for query, user, probability, reason in zip(rows.query, users, rows.standings.score.tolist(), reasons, strict=True):
        sharers[query].append({"user": user, "probability": probability, "reason": reason})
    return sharers
