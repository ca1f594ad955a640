"""Whether probabilities can be taken at their word."""

import numpy as np
import pyarrow as pa

from iae_kernels.support.arrays import Bools, Float32s

EDGES = (0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
FEWEST_USERS = 50
"""The top bins are joined until they hold so many, since the share of a few says nothing."""


def reliability(probability: Float32s, adopted: Bools) -> pa.Table:
    """For each bin of probability: its bounds, its users, their mean probability, and the share who adopted."""
    edges = list(EDGES)
    while len(edges) > 2 and np.sum(probability >= edges[-2]) < FEWEST_USERS:
        del edges[-2]
    users, predicted, actual = (
        np.histogram(probability, edges, weights=weights)[0]
        for weights in (None, probability.astype(np.float64), adopted.astype(np.float64))
    )
    filled = np.flatnonzero(users)
    bounds = {"from": np.array(edges[:-1], np.float64)[filled], "to": np.array(edges[1:], np.float64)[filled]}
    shares = {"predicted": predicted[filled] / users[filled], "adopted": actual[filled] / users[filled]}
    return pa.table({**bounds, "users": users[filled], **shares})
