"""What the retrieval score is made of: a weighted sum of a few candidate features, before their logarithms."""

import numpy as np

from iae_fast.methods.plus.config import Budget
from iae_kernels.plus.columns import WEIGHTING
from iae_kernels.plus.retrieval import OWN_WEIGHT, POPULARITY_WEIGHT, RETRIEVAL_WEIGHTS, TWO_HOP_WEIGHT, RetrievalParams
from iae_kernels.support.arrays import Float32s

SIGNALS = {
    "with_source": 0.4,
    "with_source_latest": 0.2,
    "with_source_short_decay": 0.2,
    "with_latest": 0.5,
    "similarity": 0.5,
    "prefix_similarity": 0.5,
    "with_any_short_decay": 0.3,
    "own_rate": 1.0,
    "two_hop": 0.3,
    "popularity": 1.0,
}
"""Each signal's feature, and the weight that fitting starts from. Any co-occurrence feature can be one."""

_PLACES = WEIGHTING._asdict() | {"own_rate": OWN_WEIGHT, "two_hop": TWO_HOP_WEIGHT, "popularity": POPULARITY_WEIGHT}


def weights_of(named: dict[str, float]) -> Float32s:
    return np.array([named.get(signal, 0) for signal in SIGNALS], np.float32)


def retrieval_params(budget: Budget, weights: Float32s) -> RetrievalParams:
    """From a row of `weights` for each kind of query."""
    spread_out = np.zeros((len(weights), RETRIEVAL_WEIGHTS), np.float32)
    spread_out[:, [_PLACES[signal] for signal in SIGNALS]] = weights
    return RetrievalParams(budget.shortlist, budget.event_budget, spread_out)
