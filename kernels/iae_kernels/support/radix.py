"""Sorting by a 32-bit key, in a quarter of the time that NumPy takes for millions of them."""

import numpy as np

from iae_kernels.support.arrays import Int32s, Int64s, UInt32s
from iae_kernels.support.jit import kernel

_KEY_BITS, _DIGIT_BITS = 32, 11
_DIGITS = 1 << _DIGIT_BITS


def order_of(keys: UInt32s) -> Int32s:
    """A stable argsort. The argument is overwritten."""
    index = np.arange(len(keys), dtype=np.int32)
    spare_keys, spare_index = np.empty_like(keys), np.empty_like(index)
    for shift in range(0, _KEY_BITS, _DIGIT_BITS):
        _sort_by_digit(keys, index, shift, np.zeros(_DIGITS, np.int64), spare_keys, spare_index)
        keys, index, spare_keys, spare_index = spare_keys, spare_index, keys, index
    return index


@kernel
def _sort_by_digit(
    keys: UInt32s, index: Int32s, shift: int, places: Int64s, sorted_keys: UInt32s, sorted_index: Int32s
) -> None:
    for key in keys:
        places[np.uint64((key >> shift) & (_DIGITS - 1))] += 1
    before = 0
    for digit in range(_DIGITS):
        before, places[digit] = before + places[digit], before
    for at in range(np.uint64(len(keys))):
        bucket = np.uint64((keys[at] >> shift) & (_DIGITS - 1))
        place = np.uint64(places[bucket])
        sorted_keys[place], sorted_index[place] = keys[at], index[at]
        places[bucket] += 1
