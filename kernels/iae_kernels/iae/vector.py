"""The vector solver: the paper's own SGD step on an influence vector and two susceptibility vectors."""

from typing import NamedTuple

import numpy as np

from iae_kernels.iae.gathering import Gathered, shortfalls
from iae_kernels.iae.mining import Table
from iae_kernels.iae.spaces import Spaces
from iae_kernels.iae.tiles import diagonal
from iae_kernels.support.arrays import Float32s, UInt64s
from iae_kernels.support.jit import helper, inline, kernel
from iae_kernels.support.rng import draw
from iae_kernels.support.simd import WIDTH, any_positive, larger, load, splat, store, total

_USUAL_WIDTH = 80  # the paper's 75 dimensions; as a constant, it lets the compiler unroll the loops


class Vectors(NamedTuple):
    """Rows are padded with zeros to whole lanes. The two tables may be one array."""

    influence: Float32s
    susceptibility: Float32s
    influence_step: np.float32  # twice the learning rate
    step: np.float32


@inline
def distance(vectors: Vectors, source: int, slot: int) -> np.float32:
    if vectors.influence.shape[1] == _USUAL_WIDTH:
        return _distance(vectors, _USUAL_WIDTH, source, slot)
    return _distance(vectors, vectors.influence.shape[1], source, slot)


@inline
def _distance(vectors: Vectors, width: int, source: int, slot: int) -> np.float32:
    squares = splat(0)
    for at in range(0, width, WIDTH):
        gap = load(vectors.influence, source * width + at) - load(vectors.susceptibility, slot * width + at)
        squares = squares + gap * gap
    return np.float32(total(squares))


@inline
def step(vectors: Vectors, source: int, early: int, late: int, margin: float) -> float:
    """One SGD step on max(0, margin - (|x - y_late|^2 - |x - y_early|^2)). Returns the loss before it."""
    if vectors.influence.shape[1] == _USUAL_WIDTH:
        return _step(vectors, _USUAL_WIDTH, source, early, late, margin)
    return _step(vectors, vectors.influence.shape[1], source, early, late, margin)


@inline
def _step(vectors: Vectors, width: int, source: int, early: int, late: int, margin: float) -> float:
    x, y = vectors.influence, vectors.susceptibility
    source, early, late = source * width, early * width, late * width
    near_squares, far_squares = splat(0), splat(0)
    for at in range(0, width, WIDTH):
        centre = load(x, source + at)
        near, far = centre - load(y, early + at), centre - load(y, late + at)
        near_squares, far_squares = near_squares + near * near, far_squares + far * far
    loss = margin - total(far_squares - near_squares)
    if loss <= 0:
        return 0.0
    influence_step, own_step = splat(vectors.influence_step), splat(vectors.step)
    for at in range(0, width, WIDTH):
        centre, near, far = load(x, source + at), load(y, early + at), load(y, late + at)
        store(x, source + at, centre - influence_step * (far - near))
        store(y, early + at, near + own_step * (centre - near))
        store(y, late + at, far - own_step * (centre - far))
    return float(loss)


@helper
def begin_epoch(solver: Vectors, space: int, first_slot: int, stop_slot: int) -> None:
    pass


@helper
def visit_table(solver: Vectors, space: int, table: Table, start: int, stop: int) -> float:
    loss = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        loss += step(solver, space, table.early[at], table.late[at], table.margin[at])
    return loss


@helper
def visit_tile(solver: Vectors, space: int, tile: Gathered, lengths: tuple[int, int]) -> float:
    """Until a step moves the influence vector, each slot's distance is computed once and serves all of its pairs."""
    second = len(tile.slot) // 2
    loss, measured = 0.0, False
    for number in range(2 * lengths[0]):
        early, late, pairs = diagonal(number, lengths, second)
        if measured:
            worst = splat(0)
            for at in range(0, pairs, WIDTH):
                worst = larger(shortfalls(tile, early + at, late + at), worst)
            if not any_positive(worst):
                continue
        diagonal_loss = 0.0
        for at in range(pairs):
            near, far = np.uint64(early + at), np.uint64(late + at)
            margin = tile.level[far] - tile.level[near]
            if (margin > 0) & (tile.others[near] & tile.others[far] == 0):
                diagonal_loss += step(solver, space, tile.slot[near], tile.slot[far], margin)
        loss += diagonal_loss
        # Pairs further apart are seldom short of their margin once nearer ones are not.
        if diagonal_loss != 0:
            measured = False
        elif not measured:
            measured = True
            for start, length in ((0, lengths[0]), (second, lengths[1])):
                for member in range(np.uint64(start), np.uint64(start + length)):
                    tile.distance[member] = distance(solver, space, tile.slot[member])
    return loss


@kernel
def scatter_slots(spaces: Spaces, vectors: Vectors, dim: int, start_distance: float, state: UInt64s) -> None:
    """Put each slot at the same distance from its influence vector, which is at the origin, in a random direction."""
    for space in range(len(spaces.seed)):
        state[0] = ~spaces.seed[space]
        for slot in range(spaces.slot_offsets[space], spaces.slot_offsets[space + 1]):
            row = vectors.susceptibility[slot]
            for at in range(dim):
                row[at] = np.float32(np.int64(draw(state) >> np.uint64(41))) - np.float32(2**22 - 0.5)
            scale = np.float32(np.sqrt(start_distance / distance(vectors, space, slot)))
            for at in range(dim):
                row[at] *= scale


@kernel
def measure_slots(spaces: Spaces, vectors: Vectors, distances: Float32s) -> None:
    for space in range(len(spaces.seed)):
        for slot in range(spaces.slot_offsets[space], spaces.slot_offsets[space + 1]):
            distances[slot] = distance(vectors, space, slot)
