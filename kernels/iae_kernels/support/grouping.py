"""Grouping by a dense integer key."""

from iae_kernels.support.arrays import Int32s, Int64s
from iae_kernels.support.jit import kernel


@kernel
def group_by(key: Int32s, offsets: Int64s, members: Int32s) -> None:
    """Counting sort: `members[offsets[k]:offsets[k + 1]]` become the indices with key k. `offsets` starts as zeros."""
    for index in range(len(key)):
        offsets[key[index]] += 1
    for group in range(1, len(offsets)):
        offsets[group] += offsets[group - 1]
    for index in range(len(key) - 1, -1, -1):
        offsets[key[index]] -= 1
        members[offsets[key[index]]] = index
