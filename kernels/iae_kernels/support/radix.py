"""Sorting by a 32-bit key, in a fraction of the time that NumPy takes for millions of them."""

import numpy as np

from iae_kernels.support.arrays import Int32s, Int64s, UInt32s, as_int64
from iae_kernels.support.jit import helper, kernel

_TOP_BITS, _DIGIT_BITS = 10, 11  # a key has the top bits and two digits
_FEWEST_FOR_DIGITS = 64


def order_of(keys: UInt32s) -> Int32s:
    """A stable argsort. The argument is overwritten."""
    order, index = np.empty(len(keys), np.int32), np.arange(len(keys), dtype=np.int32)
    ends, places = np.empty(1 << _TOP_BITS, np.int64), np.empty(1 << _DIGIT_BITS, np.int64)
    _sort(keys, index, ends, places, np.empty_like(keys), order)
    return order


@kernel
def _sort(keys: UInt32s, index: Int32s, ends: Int64s, places: Int64s, out_keys: UInt32s, order: Int32s) -> None:
    """By the top bits first, which leaves parts that fit in the processor's cache."""
    _sort_by_digit(keys, index, as_int64(2 * _DIGIT_BITS), ends, out_keys, order)
    start = 0
    for stop in ends:
        part_keys, part_order = out_keys[start:stop], order[start:stop]
        if stop - start < _FEWEST_FOR_DIGITS:
            _sort_by_insertion(part_keys, part_order)
        else:
            _sort_by_digit(part_keys, part_order, as_int64(0), places, keys, index)
            spare_keys, spare_index = keys[: stop - start], index[: stop - start]
            _sort_by_digit(spare_keys, spare_index, as_int64(_DIGIT_BITS), places, part_keys, part_order)
        start = stop


@helper
def _sort_by_digit(
    keys: UInt32s, index: Int32s, shift: int, places: Int64s, sorted_keys: UInt32s, sorted_index: Int32s
) -> None:
    """`places` has an entry for each value of the digit, and is left with where its keys end."""
    mask = len(places) - 1
    for digit in range(len(places)):
        places[digit] = 0
    for key in keys:
        places[np.uint64((key >> shift) & mask)] += 1
    before = 0
    for digit in range(len(places)):
        before, places[digit] = before + places[digit], before
    for at in range(np.uint64(len(keys))):
        bucket = np.uint64((keys[at] >> shift) & mask)
        place = np.uint64(places[bucket])
        sorted_keys[place], sorted_index[place] = keys[at], index[at]
        places[bucket] += 1


@helper
def _sort_by_insertion(keys: UInt32s, index: Int32s) -> None:
    for new in range(1, len(keys)):
        key, number, at = keys[new], index[new], new
        while at > 0 and keys[at - 1] > key:
            keys[at], index[at] = keys[at - 1], index[at - 1]
            at -= 1
        keys[at], index[at] = key, number
