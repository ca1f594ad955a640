"""The one matrix product that regression needs. BLAS would bring its own threads, which spin while ours work."""

import numpy as np

from iae_kernels.support.arrays import Float64s
from iae_kernels.support.jit import kernel

_BLOCK = 512  # observations at a time, so that every column's share stays in cache


@kernel
def gram(columns: Float64s, weight: Float64s, product: Float64s) -> None:
    """product += (columns * weight) @ columns.T"""
    for start in range(0, len(weight), _BLOCK):
        stop = min(start + _BLOCK, len(weight))
        for first in range(len(columns)):
            for second in range(first + 1):
                amount = 0.0
                for at in range(np.uint64(start), np.uint64(stop)):
                    amount += columns[first, at] * columns[second, at] * weight[at]
                product[first, second] += amount
                product[second, first] = product[first, second]
