"""Random numbers from explicit state (SplitMix64), so that no result depends on which thread ran."""

import numpy as np

from iae_kernels.support.arrays import UInt64s, as_int64
from iae_kernels.support.jit import helper, inline

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_PRIMES = (2305843009213693951, 1000000000000000003, 999999999999999989, 100000000000000003)


@inline
def mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def draw(state: UInt64s) -> np.uint64:
    state[0] += GOLDEN_GAMMA
    return mix(np.uint64(state[0]))


@inline
def below(state: UInt64s, limit: int) -> int:
    """A whole number in [0, limit), for a limit under 2**32."""
    return as_int64(((draw(state) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@inline
def uniform(state: UInt64s) -> float:
    """A number in [0, 1), from a draw's first 53 bits."""
    return float(draw(state) >> np.uint64(11)) * 2.0**-53


@helper
def coprime_step(state: UInt64s, size: int) -> int:
    """A step that, taken modulo `size`, reaches every index once: a shuffled order that needs no list."""
    return _PRIMES[below(state, len(_PRIMES))] % size
