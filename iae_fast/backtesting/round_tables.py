"""One moment of a replay, scored, as rows of a backtest's tables."""

import numpy as np
import pyarrow as pa

from iae_fast.backtesting.replay import TOP, Round
from iae_fast.core.cascades import time_column
from iae_fast.evaluation.metrics import score_sizes
from iae_fast.evaluation.tasks import HeldOutQueries
from iae_fast.prediction.ranking import Rows
from iae_kernels.support.arrays import Bools, Float64s

_SIZE_COLUMNS = ("expected_audience", "typical_audience", "audience_low", "audience_high", "msle", "in_range")


def question_table(answers: Round) -> pa.Table:
    """A column is null where a method gives no such answer."""
    held_out, count, tables = answers.held_out, len(answers.cascades), []
    for method in answers.rankings | answers.forecasts:
        numbers = dict.fromkeys(("average_precision", *_SIZE_COLUMNS), np.full(count, np.nan))
        if method in answers.rankings:
            numbers["average_precision"] = _average_precision(held_out, answers.rankings[method])
        if method in answers.forecasts:
            found = answers.forecasts[method] | score_sizes(held_out, answers.forecasts[method]).metrics
            numbers |= {name: found[name].astype(np.float64) for name in _SIZE_COLUMNS}
        labels = {
            "method": pa.repeat(method, count),
            "moment": _moments(answers, count),
            "cascade": answers.cascades.ids,
        }
        nullable = {name: pa.array(values, from_pandas=True) for name, values in numbers.items()}
        tables.append(pa.table({**labels, "adopters": np.diff(held_out.offsets), **nullable}))
    return pa.concat_tables(tables)


def ranking_table(answers: Round, method: str) -> pa.Table:
    rows = answers.rankings[method]
    return pa.table(
        {
            "moment": _moments(answers, len(rows.query)),
            "cascade": answers.cascades.ids.take(rows.query),
            "rank": rows.standings.rank,
            "user": answers.users.take(rows.user),
            "score": rows.standings.score,
            "adopted": adopted_rows(answers.held_out, rows),
        }
    )


def _moments(answers: Round, count: int) -> pa.Array:
    return time_column(np.full(count, answers.moment), answers.cascades.dated)


def adopted_rows(held_out: HeldOutQueries, rows: Rows) -> Bools:
    asking = np.repeat(np.arange(len(held_out.cascade)), np.diff(held_out.offsets))
    return np.isin(rows.query << 32 | rows.user, asking << 32 | held_out.target)


def _average_precision(held_out: HeldOutQueries, rows: Rows) -> Float64s:
    """Of a list of TOP users, so it is divided by at most TOP adopters. NaN for a question that has none."""
    adopters, adopted = np.diff(held_out.offsets), adopted_rows(held_out, rows)
    query = rows.query[adopted]
    found = np.arange(1, len(query) + 1) - np.searchsorted(query, query)
    precisions = np.bincount(query, found / rows.standings.rank[adopted], len(adopters))
    return precisions / np.where(adopters > 0, np.minimum(adopters, TOP), np.nan)
