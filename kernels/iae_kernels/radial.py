"""The radial solver: with the influence vector held still, an SGD step only rescales two distances."""

from typing import NamedTuple

import numpy as np

from iae_kernels.arrays import Doubles, Floats
from iae_kernels.gathering import Gathered, shortfalls
from iae_kernels.jit import helper, inline
from iae_kernels.lanes import WIDTH, any_positive, larger, load, splat, store, total, where_positive
from iae_kernels.mining import Table
from iae_kernels.tiles import diagonal

# Far below any margin, and above the range where float32 arithmetic turns slow.
_NEAREST = np.float32(1e-30)
TINY = 1e-6  # below this, only a distance's logarithm is trusted


class Radial(NamedTuple):
    """The first users of a long cascade come so near that their distances tie, so the logarithm is kept as well."""

    distance: Floats
    log_distance: Doubles
    shrink: np.float32  # (1 - 2 rate)^2
    grow: np.float32  # (1 + 2 rate)^2
    log_shrink: np.float32
    log_grow: np.float32


@inline
def step(solver: Radial, early: int, late: int, margin: float) -> float:
    """One SGD step. Returns the loss before it."""
    near, far = np.uint32(early), np.uint32(late)
    loss = margin - (solver.distance[far] - solver.distance[near])
    if not loss > 0:
        return 0.0
    solver.distance[near] = max(solver.distance[near] * solver.shrink, _NEAREST)
    solver.distance[far] *= solver.grow
    solver.log_distance[near] += solver.log_shrink
    solver.log_distance[far] += solver.log_grow
    return float(loss)


@helper
def begin_epoch(solver: Radial, space: int, first_slot: int, stop_slot: int) -> None:
    """A distance that rested on the floor has lost track of its logarithm."""
    for slot in range(first_slot, stop_slot):
        if solver.distance[slot] < TINY:
            solver.distance[slot] = max(np.exp(solver.log_distance[slot]), _NEAREST)


@helper
def visit_table(solver: Radial, space: int, table: Table, start: int, stop: int) -> float:
    loss = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        loss += step(solver, table.early[at], table.late[at], table.margin[at])
    return loss


@helper
def visit_tile(solver: Radial, space: int, tile: Gathered, lengths: tuple[int, int]) -> float:
    second = len(tile.slot) // 2
    for start, length in ((0, lengths[0]), (second, lengths[1])):
        for at in range(np.uint64(start), np.uint64(start + length)):
            tile.distance[at], tile.growth[at] = solver.distance[np.uint32(tile.slot[at])], 0
    loss, zero, one = splat(0), splat(0), splat(1)
    shrink, grow = splat(solver.shrink), splat(solver.grow)
    log_shrink, log_grow = splat(solver.log_shrink), splat(solver.log_grow)
    for number in range(2 * lengths[0]):
        early, late, pairs = diagonal(number, lengths, second)
        stop = late + pairs
        while late < stop:
            short = shortfalls(tile, early, late)
            if any_positive(short):
                loss = loss + larger(short, zero)
                nearer = load(tile.distance, early) * where_positive(short, shrink, one)
                store(tile.distance, early, larger(nearer, splat(_NEAREST)))
                store(tile.distance, late, load(tile.distance, late) * where_positive(short, grow, one))
                store(tile.growth, early, load(tile.growth, early) + where_positive(short, log_shrink, zero))
                store(tile.growth, late, load(tile.growth, late) + where_positive(short, log_grow, zero))
            early += WIDTH
            late += WIDTH
    for start, length in ((0, lengths[0]), (second, lengths[1])):
        for at in range(np.uint64(start), np.uint64(start + length)):
            if tile.growth[at] != 0:
                solver.distance[np.uint32(tile.slot[at])] = tile.distance[at]
                solver.log_distance[np.uint32(tile.slot[at])] += tile.growth[at]
    return float(total(loss))
