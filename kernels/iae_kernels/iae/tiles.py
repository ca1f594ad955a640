"""Every pair of a cascade, cut into tiles that fit the processor's first cache and need no list.

All pairs of a run are the pairs between its even and odd members, plus all pairs of each half. Halving stops at
leaves, whose pairs go to the table. A tile joins two strands, each of every stride-th event, so it samples the whole
cascade evenly: a user is pulled in and pushed out by turns, which the order of pairs within SGD needs.
"""

from typing import NamedTuple

from iae_kernels.support.arrays import Int64s
from iae_kernels.support.jit import helper, inline, kernel

LEAF = 12
# Pairs among a cascade's first adopters go to the table too, which each epoch visits last. These users sit so near
# the influence vector that its later drift would otherwise scramble them.
OPENING = 16


class Tile(NamedTuple):
    """The strands `range(first, stop, stride)` and `range(second, stop, stride)`, with first < second."""

    first: int
    second: int
    stop: int
    stride: int
    opening_stop: int


@helper
def leaf_stride(size: int) -> int:
    stride = 1
    while size > LEAF * stride:
        stride *= 2
    return stride


@inline
def _strands(size: int, stride: int, side: int) -> int:
    return (size - 1) // (2 * stride * side) + 1


@kernel
def count_tiles(event_offsets: Int64s, side: int, tile_offsets: Int64s) -> None:
    for cascade in range(len(event_offsets) - 1):
        size = event_offsets[cascade + 1] - event_offsets[cascade]
        tiles, stride = 0, 1
        while stride < leaf_stride(size):
            strands = _strands(size, stride, side)
            tiles += stride * strands * strands
            stride *= 2
        tile_offsets[cascade + 1] = tile_offsets[cascade] + tiles


@helper
def find_tile(event_offsets: Int64s, tile_offsets: Int64s, number: int, side: int) -> Tile:
    low, high = 0, len(tile_offsets) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if tile_offsets[middle] <= number:
            low = middle
        else:
            high = middle
    start, stop = event_offsets[low], event_offsets[low + 1]
    number -= tile_offsets[low]
    stride, strands = 1, _strands(stop - start, 1, side)
    while number >= stride * strands * strands:
        number -= stride * strands * strands
        stride *= 2
        strands = _strands(stop - start, stride, side)
    start += number % stride
    even = start + 2 * stride * (number // stride % strands)
    odd = start + stride + 2 * stride * (number // stride // strands)
    return Tile(min(even, odd), max(even, odd), stop, 2 * stride * strands, event_offsets[low] + OPENING)


@inline
def diagonal(number: int, lengths: tuple[int, int], second: int) -> tuple[int, int, int]:
    """Where a diagonal's earlier and later members start in a gathered tile, and how many pairs it has.

    The first strand is gathered at 0 and the other at `second`. Diagonals go from near pairs to far ones, each strand
    taking its turn as the earlier one. No two pairs of a diagonal share a user, so they can be done at once.
    """
    skip = (number + 1) >> 1
    if number & 1:
        return second, skip, lengths[0] - skip
    return 0, second + skip, lengths[1] - skip
