"""How much further cascades will go."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from iae_fast.core.queries import slice_queries
from iae_fast.methods.base import Ranker
from iae_fast.model import Model
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.query import ask
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.workers import open_workers
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s

if TYPE_CHECKING:
    from iae_fast.read import Log


def forecast(
    model: Model,
    source: str | None = None,
    *,
    after: Sequence[str] = (),
    cascades: "Log | None" = None,
    all_sources: bool = False,
    threads: int | None = None,
    options: ReadOptions = DEFAULTS,
) -> pa.Table:
    """One row per source or running cascade, with the number of adopters still to come, the largest first."""
    queries, labels = ask(model.history, source, after, cascades, all_sources, options)
    costs = model.ranker.room(queries, 1)
    with open_workers(threads) as workers:
        batches = in_batches(_forecast, model.ranker, costs, partial(slice_queries, queries), workers, "Forecasting")
        parts = [part for _, part in batches]
    columns: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    table = pa.table({**labels, "adopters_so_far": queries.stop - queries.start - 1, **columns})
    return table.take(np.argsort(-columns["expected_audience"], kind="stable"))


def _forecast(ranker: Ranker, queries: Queries) -> dict[str, Float32s]:
    return ranker.forecast(queries)
