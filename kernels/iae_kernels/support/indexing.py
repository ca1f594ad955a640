"""Indexing by 32-bit numbers, which NumPy would first copy to 64 bits, at twice the cost."""

import numpy as np

from iae_kernels.support.arrays import Int32s
from iae_kernels.support.jit import kernel


def pick(values: Int32s, index: Int32s) -> Int32s:
    """`values[index]`, for indices that are known to be in range and not negative."""
    picked = np.empty_like(index)
    _pick(values, index, picked)
    return picked


@kernel
def _pick(values: Int32s, index: Int32s, picked: Int32s) -> None:
    for at in range(np.uint64(len(index))):
        picked[at] = values[np.uint32(index[at])]
