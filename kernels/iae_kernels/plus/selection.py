"""Choosing the largest of many positive floats in linear time, by a histogram of their leading bits."""

import numpy as np

from iae_kernels.support.arrays import Int64s
from iae_kernels.support.jit import helper, inline

_BUCKET_BITS = 12  # a float32's exponent and four bits of its fraction, so a bucket is about 4% wide
BUCKETS = 1 << _BUCKET_BITS
_DROPPED_BITS = 31 - _BUCKET_BITS


@inline
def bucket(value: np.float32) -> int:
    return int(np.float32(value).view(np.int32) >> _DROPPED_BITS) & (BUCKETS - 1)


@helper
def last_bucket(histogram: Int64s, budget: int) -> tuple[int, int]:
    """The bucket in which the budget runs out, from the top, and what is left for it. Clears the histogram."""
    edge = BUCKETS - 1
    while edge > 0 and histogram[edge] <= budget:
        budget -= histogram[edge]
        edge -= 1
    histogram[:] = 0
    return edge, budget
