"""Hashes of cascades, by which one is recognised in another log whatever its id."""

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_kernels.support.arrays import Float64s, Int64s, UInt64s
from iae_kernels.support.hashing import hash_runs


def fingerprints(log: Cascades, user_hashes: UInt64s, timed: bool, most: int | Int64s | None = None) -> UInt64s:
    """Of each cascade's users in order, or of its `most` first ones, and of their times if `timed`."""
    if most is not None:
        log = log.take(np.arange(len(log)), np.minimum(log.sizes, most))
    words = user_hashes[log.user]
    if timed:
        # A source's time is optional.
        words += time_words(np.where(log.position > 0, log.time, 0))
    return fold_runs(words, log.offsets)


def time_words(time: Float64s) -> UInt64s:
    """As thousandths, which survive a trip through any file format."""
    words: UInt64s = (np.rint(np.nan_to_num(time) * 1e3) + 0.0).view(np.uint64)
    return words


def fold_runs(words: UInt64s, offsets: Int64s) -> UInt64s:
    hashes = np.zeros(len(offsets) - 1, np.uint64)
    hash_runs(words, offsets[:-1].copy(), offsets[1:].copy(), hashes)
    return hashes
