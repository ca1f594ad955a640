"""How much further cascades will go."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import time_column
from iae_fast.core.queries import slice_queries
from iae_fast.methods.base import Arrays, Ranker
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.query import LabelledQueries
from iae_fast.runtime.workers import Workers
from iae_kernels.ranks.heads import Queries


def forecast_table(ranker: Ranker, asked: LabelledQueries, workers: Workers) -> pa.Table:
    queries, labels, last_event = asked
    columns: dict[str, Any] = forecasts(ranker, queries, workers)
    source_is_known = queries.user[queries.start] >= 0
    columns["basis"] = pa.array(["unknown source", ranker.basis]).take(source_is_known.astype(np.int8))
    so_far = {"adopters_so_far": queries.stop - queries.start - 1}
    table = pa.table({**labels, **so_far, "last_event": time_column(last_event, ranker.history.log.dated), **columns})
    return table.take(np.argsort(-columns["expected_audience"], kind="stable"))


def forecasts(ranker: Ranker, queries: Queries, workers: Workers) -> Arrays:
    costs = np.zeros(len(queries.start), np.int64)
    batches = in_batches(_forecast, ranker, costs, partial(slice_queries, queries), workers, "Forecasting")
    parts = [part for _, part in batches]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _forecast(ranker: Ranker, queries: Queries) -> Arrays:
    return ranker.forecast(queries)
