"""A user's probability of adopting within a horizon, from their rate and the cascade's forecast.

If anybody adopts, the user is expected to do so `rate * mean_if_any` times. That number is uncertain, so it is taken as
the mean of a gamma distribution, and the probability is that of a Poisson count above zero. The result never exceeds
the chance that anybody adopts, sums to no more than the expected audience, and rises with both.
"""

from typing import NamedTuple

import numpy as np

from iae_kernels.ranks.heads import Heads
from iae_kernels.support.arrays import Float32s, Int64s
from iae_kernels.support.jit import inline, kernel

SHAPE = 1 / 4
"""Of that gamma distribution. `_at_least_once` is written for this value."""
_MOST_TIMES = np.float32(1e6)  # so that no probability rounds to 1


class RateContext(NamedTuple):
    """Per query."""

    chance_of_any: Float32s
    mean_if_any: Float32s
    shortlist: Int64s
    tail_rate: Float32s


@inline
def _at_least_once(times: np.float32) -> np.float32:
    """1 - (1 + times / SHAPE) ** -SHAPE, in a form that keeps small values exact and needs no power."""
    times = min(times, _MOST_TIMES)
    odds, one = np.float32(times / SHAPE), np.float32(1)
    square_root = np.sqrt(one + odds)
    fourth_root = np.sqrt(square_root)
    return np.float32(odds / (fourth_root * (fourth_root + one) * (square_root + one)))


@kernel
def rates_to_probabilities(heads: Heads, context: RateContext, offsets: Int64s, rates: Float32s) -> None:
    """Convert `rates[offsets[q]:offsets[q + 1]]`, which are of users of query q, in place."""
    for query in range(len(heads.start)):
        mean, start = context.mean_if_any[query], heads.start[query]
        total = mean * context.tail_rate[query]
        for entry in range(np.uint64(start), np.uint64(start + context.shortlist[query])):
            total += _at_least_once(mean * heads.score[entry])
        scale = context.chance_of_any[query] * mean / max(total, mean)
        for row in range(np.uint64(offsets[query]), np.uint64(offsets[query + 1])):
            rates[row] = scale * _at_least_once(mean * rates[row])
