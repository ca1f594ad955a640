"""Drawing triples for the methods whose users share one space: cdk and pae."""

from typing import NamedTuple

import numpy as np

from iae_kernels.iae.vector import Vectors, distance, step
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s, UInt64s
from iae_kernels.support.jit import kernel
from iae_kernels.support.rng import below


class TripleSampling(NamedTuple):
    """The training log, and how triples are drawn from it."""

    offsets: Int64s
    user: Int32s
    level: Float32s  # per event: log2(1 + position)
    absent_level: Float32s  # per cascade: the level of every user who is not in it
    draws: int  # from each cascade
    unit_margin: bool  # otherwise the margin is the difference of the levels


@kernel
def train_cascades(
    vectors: Vectors, sampling: TripleSampling, cascades: Int64s, level_of: Float32s, state: UInt64s, stop: Bools
) -> tuple[float, int]:
    """Draw an adopter and any user, and step if that user is later or absent. Each cascade must have an adopter.

    Returns the summed loss and the number of triples. `level_of` is scratch, infinite for each user.
    """
    loss, triples = 0.0, 0
    for cascade in cascades:
        first, end = sampling.offsets[cascade], sampling.offsets[cascade + 1]
        for event in range(first, end):
            level_of[sampling.user[event]] = sampling.level[event]
        source, adopters = sampling.user[first], sampling.user[first + 1 : end]
        for _ in range(sampling.draws):
            if stop[0]:
                break
            early, late = adopters[below(state, len(adopters))], below(state, len(level_of))
            gap = min(level_of[late], sampling.absent_level[cascade]) - level_of[early]
            if gap > 0:
                loss += step(vectors, source, early, late, 1.0 if sampling.unit_margin else gap)
                triples += 1
        for event in range(first, end):
            level_of[sampling.user[event]] = np.inf
    return loss, triples


@kernel
def measure_from(vectors: Vectors, source: int, distances: Float32s) -> None:
    """The squared distance from one influence vector to every susceptibility vector."""
    for user in range(len(distances)):
        distances[user] = distance(vectors, source, user)
