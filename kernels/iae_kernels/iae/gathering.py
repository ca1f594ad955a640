"""A tile's two strands, copied side by side so that whole diagonals can be tested at once."""

from typing import NamedTuple

import numpy as np

from iae_kernels.iae.spaces import CASCADE_BITS, Spaces
from iae_kernels.iae.tiles import Tile
from iae_kernels.support.arrays import Float32s, Int32s
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, SimdVector, load, splat, where_disjoint, where_positive


class Gathered(NamedTuple):
    """Each array holds the first strand in its first half, and the second strand in the other."""

    slot: Int32s
    others: Int32s
    level: Float32s
    distance: Float32s
    former: Float32s  # the distance before this visit


@helper
def gather(spaces: Spaces, others: Int32s, tile: Tile, into: Gathered) -> tuple[int, int]:
    """Returns the lengths of the two strands."""
    second = len(into.slot) // 2
    return _strand(spaces, others, tile, tile.first, into, 0), _strand(spaces, others, tile, tile.second, into, second)


@inline
def _strand(spaces: Spaces, others: Int32s, tile: Tile, event: int, into: Gathered, start: int) -> int:
    at = start
    while event < tile.stop:
        source, target = np.uint64(event), np.uint64(at)
        into.slot[target], into.level[target] = spaces.slot[source], spaces.level[source]
        into.others[target] = others[source] | (event < tile.opening_stop) << CASCADE_BITS
        event += tile.stride
        at += 1
    for padding in range(WIDTH):
        into.level[np.uint64(at + padding)] = np.nan
    return at - start


@inline
def shortfalls(tile: Gathered, early: int, late: int) -> SimdVector:
    """How far eight pairs are from their margins; zero for ties, for padding and for the table's pairs."""
    margin = load(tile.level, late) - load(tile.level, early)
    margin = where_disjoint(load(tile.others, early), load(tile.others, late), margin)
    return where_positive(margin, margin - (load(tile.distance, late) - load(tile.distance, early)), splat(0))
