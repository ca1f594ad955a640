"""The radial solver: with the influence vector held still, an SGD step only rescales two distances."""

from typing import NamedTuple

import numpy as np

from iae_kernels.iae.gathering import Gathered, shortfalls
from iae_kernels.iae.mining import Table
from iae_kernels.iae.tiles import diagonal
from iae_kernels.support.arrays import Float32s, Float64s
from iae_kernels.support.elementary import log
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, larger, load, splat, store, total, where_positive

_NEAREST = np.float32(1e-20)  # far below any margin
TINY = 1e-6  # below this, only a distance's logarithm is trusted


class Radial(NamedTuple):
    """The first users of a long cascade come so near that their distances tie, so the logarithm is kept as well."""

    distance: Float32s
    log_distance: Float64s
    shrink: np.float32  # (1 - 2 rate)^2
    grow: np.float32  # (1 + 2 rate)^2
    log_shrink: np.float32
    log_grow: np.float32


@inline
def step(solver: Radial, early: int, late: int, margin: float) -> float:
    """One SGD step. Returns the loss before it."""
    near, far = np.uint32(early), np.uint32(late)
    loss = margin - (solver.distance[far] - solver.distance[near])
    # No branch: where cascades disagree, whether a triple falls short cannot be predicted.
    short = np.float32(loss > 0)
    shrink, grow = (np.float32(1) - short) + short * solver.shrink, (np.float32(1) - short) + short * solver.grow
    solver.distance[near] = max(solver.distance[near] * shrink, _NEAREST)
    solver.distance[far] *= grow
    solver.log_distance[near] += short * solver.log_shrink
    solver.log_distance[far] += short * solver.log_grow
    return float(short * loss)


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
    """Logarithms are updated once, at the end, so a strand must not be longer than `longest_strand`."""
    second = len(tile.slot) // 2
    for start, length in ((0, lengths[0]), (second, lengths[1])):
        for at in range(np.uint64(start), np.uint64(start + length)):
            tile.distance[at] = tile.former[at] = solver.distance[np.uint32(tile.slot[at])]
    loss, zero, one, shrink, grow = splat(0), splat(0), splat(1), splat(solver.shrink), splat(solver.grow)
    for number in range(2 * lengths[0]):
        early, late, pairs = diagonal(number, lengths, second)
        stop = late + pairs
        while late < stop:
            short = shortfalls(tile, early, late)
            loss = loss + larger(short, zero)
            near, far = load(tile.distance, early), load(tile.distance, late)
            store(tile.distance, early, near * where_positive(short, shrink, one))
            store(tile.distance, late, far * where_positive(short, grow, one))
            early += WIDTH
            late += WIDTH
    log_change = tile.former
    for start, length in ((0, lengths[0]), (second, lengths[1])):
        for at in range(np.uint64(start), np.uint64(start + length)):
            log_change[at] = log(tile.distance[at] / tile.former[at])
        for at in range(np.uint64(start), np.uint64(start + length)):
            if log_change[at] != 0:
                solver.distance[np.uint32(tile.slot[at])] = max(tile.distance[at], _NEAREST)
                solver.log_distance[np.uint32(tile.slot[at])] += log_change[at]
    return float(total(loss))


def longest_strand(rate: float) -> int:
    """So many steps cannot take a distance from the floor out of float32's range."""
    return max(1, int(-19 / np.log1p(-2 * rate)))
