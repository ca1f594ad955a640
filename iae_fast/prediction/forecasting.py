"""How much further cascades will go."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.core.queries import slice_queries
from iae_fast.methods.base import Ranker
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.query import LabelledQueries
from iae_fast.runtime.workers import Workers
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s


def forecast_table(ranker: Ranker, asked: LabelledQueries, workers: Workers) -> pa.Table:
    queries, labels = asked
    costs = ranker.room(queries, 1)
    batches = in_batches(_forecast, ranker, costs, partial(slice_queries, queries), workers, "Forecasting")
    parts = [part for _, part in batches]
    columns: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    source_is_known = queries.user[queries.start] >= 0
    columns["basis"] = pa.array(["unknown source", ranker.basis]).take(source_is_known.astype(np.int8))
    table = pa.table({**labels, "adopters_so_far": queries.stop - queries.start - 1, **columns})
    return table.take(np.argsort(-columns["expected_audience"], kind="stable"))


def _forecast(ranker: Ranker, queries: Queries) -> dict[str, Float32s]:
    return ranker.forecast(queries)
