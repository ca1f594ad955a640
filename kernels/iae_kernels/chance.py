"""Random numbers from explicit state (SplitMix64), so that no result depends on which thread ran."""

import numpy as np

from iae_kernels.arrays import Bytes, Ints, Longs, Words, whole
from iae_kernels.jit import helper, inline, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_PRIMES = (2305843009213693951, 1000000000000000003, 999999999999999989, 100000000000000003)


@inline
def mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def draw(state: Words) -> np.uint64:
    state[0] += _GOLDEN
    return mix(np.uint64(state[0]))


@inline
def below(state: Words, limit: int) -> int:
    """A whole number in [0, limit), for a limit under 2**32."""
    return whole(((draw(state) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@helper
def coprime_step(state: Words, size: int) -> int:
    """A step that, taken modulo `size`, reaches every index once: a shuffled order that needs no list."""
    return _PRIMES[below(state, len(_PRIMES))] % size


@kernel
def hash_texts(data: Bytes, offsets: Ints, hashes: Words) -> None:
    for text in range(len(hashes)):
        word = _GOLDEN
        for at in range(offsets[text], offsets[text + 1]):
            word = (word ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[text] = mix(word)


@kernel
def hash_runs(words: Words, starts: Longs, stops: Longs, hashes: Words) -> None:
    """Fold each run of words, in order, into its hash."""
    for run in range(len(hashes)):
        for at in range(starts[run], stops[run]):
            hashes[run] = mix(hashes[run] + _GOLDEN + words[at])
