"""Counting what two rising lists have in common."""

from iae_kernels.support.arrays import Int32s, Int64s
from iae_kernels.support.jit import kernel
from iae_kernels.support.searching import count_below

_SEARCH_RATIO = 16  # a list that is so many times longer than the other is searched, and not walked


@kernel
def count_common(items: Int32s, bounds: Int64s, counts: Int64s) -> None:
    """Each row of `bounds` has the start and stop in `items` of a list, and then those of one that is no shorter."""
    for pair in range(len(counts)):
        at, stop, other, other_stop = bounds[pair, 0], bounds[pair, 1], bounds[pair, 2], bounds[pair, 3]
        searches, common = other_stop - other > _SEARCH_RATIO * (stop - at), 0
        while at < stop and other < other_stop:
            if searches:
                other = min(count_below(items, other, other_stop, items[at]), other_stop - 1)
            item, other_item = items[at], items[other]
            common += item == other_item
            at += item <= other_item
            other += other_item <= item
        counts[pair] = common
