"""64-bit hashes of texts and of runs of words."""

import numpy as np

from iae_kernels.support.arrays import Bools, Int32s, Int64s, UInt8s, UInt64s
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.prefetching import AHEAD, prefetch
from iae_kernels.support.rng import GOLDEN_GAMMA, mix

_FNV_PRIME = np.uint64(0x100000001B3)


@kernel
def hash_texts(data: UInt8s, offsets: Int32s, hashes: UInt64s) -> None:
    for text in range(len(hashes)):
        word = GOLDEN_GAMMA
        for at in range(offsets[text], offsets[text + 1]):
            word = (word ^ np.uint64(data[at])) * _FNV_PRIME
        hashes[text] = mix(word)


@kernel
def hash_runs(words: UInt64s, starts: Int64s, stops: Int64s, hashes: UInt64s) -> None:
    """Fold each run of words, in order, into its hash."""
    for run in range(len(hashes)):
        for at in range(starts[run], stops[run]):
            hashes[run] = mix(hashes[run] + GOLDEN_GAMMA + words[at])


@kernel
def fill_table(hashes: UInt64s, table: Int32s, first_equal: Int32s) -> None:
    """An open-addressing table, all -1 at first, whose size is a power of two above the number of hashes.

    `first_equal` receives, for each hash, the index of the first that equals it.
    """
    for index in range(len(hashes)):
        place = _place_of(hashes, table, hashes[index])
        if table[place] < 0:
            table[place] = index
        first_equal[index] = table[place]


@kernel
def look_up_hashes(hashes: UInt64s, table: Int32s, wanted: UInt64s, found: Int32s) -> None:
    for index in range(len(wanted)):
        found[index] = table[_place_of(hashes, table, wanted[index])]


@kernel
def number_hashes(known: UInt64s, count: int, table: Int32s, wanted: UInt64s, numbers: Int32s, is_new: Bools) -> int:
    """Look up hashes among the first `count` that are known, and add the others. Returns the new count."""
    mask = np.uint64(len(table) - 1)
    for index in range(len(wanted)):
        prefetch(table, wanted[min(index + AHEAD, len(wanted) - 1)] & mask)
        place = _place_of(known, table, wanted[index])
        is_new[index] = table[place] < 0
        if is_new[index]:
            table[place], known[count] = count, wanted[index]
            count += 1
        numbers[index] = table[place]
    return count


@inline
def _place_of(hashes: UInt64s, table: Int32s, word: np.uint64) -> np.uint64:
    mask = np.uint64(len(table) - 1)
    place = word & mask
    while table[place] >= 0 and hashes[table[place]] != word:
        place = (place + np.uint64(1)) & mask
    return place
