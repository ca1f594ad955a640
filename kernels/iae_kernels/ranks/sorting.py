"""Sorting users by score, as integer keys that also break ties by popularity."""

import numpy as np

from iae_kernels.support.arrays import Int64s, as_int64
from iae_kernels.support.jit import helper, inline

_LAST_USER = (1 << 31) - 1


@inline
def sort_key(bits: int, user: int) -> int:
    """One integer that is larger for the better of two users, from the bits of a float32 score."""
    return ((bits ^ ((bits >> 31) & _LAST_USER)) << 32) | (_LAST_USER - user)


@inline
def user_of(key: int) -> int:
    return _LAST_USER - (key & _LAST_USER)


@helper
def _sift(heap: Int64s, size: int, at: int, key: int) -> None:
    while 2 * at + 2 < size:
        child = 2 * at + 1
        child += heap[np.uint64(child + 1)] < heap[np.uint64(child)]
        if heap[np.uint64(child)] >= key:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at = child
    if 2 * at + 2 == size and heap[size - 1] < key:
        heap[at] = heap[size - 1]
        at = size - 1
    heap[at] = key


@helper
def sort_best(keys: Int64s, size: int, best: int) -> None:
    """Leave the largest `best` of `keys[:size]` at the front, in falling order."""
    root = as_int64(0)
    for at in range(best // 2 - 1, -1, -1):
        _sift(keys, best, at, keys[at])
    for at in range(best, size):
        if keys[at] > keys[0]:
            _sift(keys, best, root, keys[at])
    for end in range(best - 1, 0, -1):
        key, keys[end] = keys[end], keys[0]
        _sift(keys, end, root, key)
