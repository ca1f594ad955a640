"""Drawing triples for the methods whose users share one space: cdk and pae."""

from typing import NamedTuple

import numpy as np

from iae_kernels.arrays import Bools, Floats, Ints, Longs, Words
from iae_kernels.chance import below
from iae_kernels.jit import kernel
from iae_kernels.vector import Vectors, distance, step


class Lessons(NamedTuple):
    """The training log, and how triples are drawn from it."""

    offsets: Longs
    user: Ints
    level: Floats  # per event: log2(1 + position)
    absent_level: Floats  # per cascade: the level of every user who is not in it
    draws: int  # from each cascade
    unit_margin: bool  # otherwise the margin is the difference of the levels


@kernel
def train_cascades(
    vectors: Vectors, lessons: Lessons, cascades: Longs, level_of: Floats, state: Words, stop: Bools
) -> tuple[float, int]:
    """Draw an adopter and any user, and step if that user is later or absent. Each cascade must have an adopter.

    Returns the summed loss and the number of triples. `level_of` is scratch, infinite for each user.
    """
    loss, triples = 0.0, 0
    for cascade in cascades:
        first, end = lessons.offsets[cascade], lessons.offsets[cascade + 1]
        for event in range(first, end):
            level_of[lessons.user[event]] = lessons.level[event]
        source, adopters = lessons.user[first], lessons.user[first + 1 : end]
        for _ in range(lessons.draws):
            if stop[0]:
                break
            early, late = adopters[below(state, len(adopters))], below(state, len(level_of))
            gap = min(level_of[late], lessons.absent_level[cascade]) - level_of[early]
            if gap > 0:
                loss += step(vectors, source, early, late, 1.0 if lessons.unit_margin else gap)
                triples += 1
        for event in range(first, end):
            level_of[lessons.user[event]] = np.inf
    return loss, triples


@kernel
def measure_from(vectors: Vectors, source: int, distances: Floats) -> None:
    """The squared distance from one influence vector to every susceptibility vector."""
    for user in range(len(distances)):
        distances[user] = distance(vectors, source, user)
