"""Scoring answers that were made elsewhere, in the form that `rank` or `forecast` writes."""

import os
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.core.wording import count, quote
from iae_fast.errors import InputError, argument
from iae_fast.evaluation.metrics import CascadeScores, score_sizes
from iae_fast.evaluation.tasks import HeldOutQueries
from iae_fast.read.lists import read_table
from iae_fast.study.external_rankings import ExternalRankings

type Predictions = pa.Table | str | os.PathLike[str]

_POINT_FORECASTS = ("typical_audience", "expected_audience")
_FORECASTS = (*_POINT_FORECASTS, "audience_low", "audience_high")


def score_predictions(
    name: str,
    given: Predictions | Sequence[Predictions],
    history: History,
    query_sets: Sequence[HeldOutQueries],
    test: Cascades,
) -> dict[str, CascadeScores]:
    """The scores for each task that these tables answer."""
    tables = [_load(name, part) for part in (given if isinstance(given, list | tuple) else [given])]
    scores = {}
    if rankings := [table for table in tables if "user" in table.column_names]:
        ranked = [held_out for held_out in query_sets if held_out.task != "size"]
        if not ranked:
            raise InputError(f"The predictions of {name} are rankings, and the task size needs forecasts.")
        scores = ExternalRankings(name, rankings, history).score_cascades(ranked, test)
    if forecasts := [table for table in tables if "user" not in table.column_names]:
        sized = [held_out for held_out in query_sets if held_out.task == "size"]
        if not sized:
            raise InputError(f"The predictions of {name} are forecasts. Add size to {argument('tasks')} to score them.")
        scores["size"] = _score_forecasts(name, pa.concat_tables(forecasts, promote_options="default"), sized[0], test)
    return scores


def _score_forecasts(name: str, table: pa.Table, held_out: HeldOutQueries, test: Cascades) -> CascadeScores:
    """Every case needs a forecast, since leaving out the hard ones would lower the error."""
    ids = test.ids.take(held_out.cascade)
    row = pc.index_in(ids, table["cascade"])
    if row.null_count:
        raise InputError(
            f"The predictions of {name} have no forecast for {count(row.null_count, 'test cascade')}, such as "
            f"{quote(ids.filter(row.is_null())[0].as_py())}. Forecast the size-queries that compare --export writes."
        )
    if len(table["cascade"].unique()) < len(table):
        raise InputError(f"The predictions of {name} have two forecasts for one cascade.")
    columns = {column: table[column].take(row).to_numpy() for column in _FORECASTS if column in table.column_names}
    if not all(np.all(np.isfinite(values) & (values >= 0)) for values in columns.values()):
        raise InputError(f"The predictions of {name} have a forecast that is missing, negative or infinite.")
    point = next(columns[column] for column in _POINT_FORECASTS if column in columns)
    return score_sizes(held_out, columns | {"typical_audience": point})


def _load(name: str, given: Predictions) -> pa.Table:
    """The columns that matter, as text and as numbers."""
    table, origin = (read_table(given), str(given)) if isinstance(given, str | os.PathLike) else (pa.table(given), name)
    have = {column.strip().lower(): table.column(at) for at, column in enumerate(table.column_names)}
    is_ranking = "user" in have and have.keys() & {"cascade", "source"} and have.keys() & {"rank", "score"}
    if not (is_ranking or ("cascade" in have and have.keys() & _POINT_FORECASTS)):
        raise InputError(
            f"{origin}: predictions need the columns user, rank (or score), and cascade or source, as `rank` writes "
            "them, or cascade and typical_audience, as `forecast` does. "
            f"Found: {', '.join(table.column_names[:20]) or 'none'}."
        )
    if not len(table):
        raise InputError(f"{origin} has no rows.")
    kinds = dict.fromkeys(("cascade", "source", "user"), pa.string())
    kinds |= dict.fromkeys(("rank" if "rank" in have else "score", "expected_position"), pa.float64())
    if not is_ranking:
        kinds = {"cascade": pa.string()} | dict.fromkeys(_FORECASTS, pa.float64())
    columns = {}
    for column in filter(have.__contains__, kinds):
        try:
            columns[column] = have[column].cast(kinds[column])
        except pa.ArrowException as error:
            raise InputError(f"{origin}: cannot read the column {column}. {error}") from None
        if (row := pc.index(pc.is_null(columns[column], nan_is_null=True), True).as_py()) >= 0:
            raise InputError(f"{origin}: row {row + 1:,} of the predictions has no {column}.")
    return pa.table(columns)
