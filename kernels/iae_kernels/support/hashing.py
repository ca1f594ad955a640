"""64-bit hashes of texts and of runs of words."""

import numpy as np

from iae_kernels.support.arrays import Int32s, Int64s, UInt8s, UInt64s
from iae_kernels.support.jit import kernel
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
