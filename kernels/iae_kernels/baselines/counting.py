"""Counting who was in a chosen list of cascades."""

import numpy as np

from iae_kernels.ranks.heads import IN_TAIL, Heads
from iae_kernels.support.arrays import Int32s, Int64s
from iae_kernels.support.jit import kernel


@kernel
def count_members(
    counted_offsets: Int64s,
    counted: Int32s,
    list_offsets: Int64s,
    listed: Int32s,
    offsets: Int64s,
    user: Int32s,
    entry_of: Int32s,
    heads: Heads,
) -> None:
    """Score each user by how many of the cascades that are listed for the query's `counted` users hold them."""
    for query in range(len(heads.start)):
        first, stop = heads.start[query], heads.start[query]
        for source in counted[counted_offsets[query] : counted_offsets[query + 1]]:
            if source < 0:
                continue
            for at in range(list_offsets[source], list_offsets[source + 1]):
                for event in range(np.uint64(offsets[listed[at]]), np.uint64(offsets[listed[at] + 1])):
                    # The scratch counts for now. Always writing the user spares a branch, at one spare entry.
                    member = np.uint32(user[event])
                    heads.user[np.uint64(stop)] = member
                    stop += entry_of[member] == IN_TAIL
                    entry_of[member] += 1
        heads.stop[query] = stop
        for entry in range(np.uint64(first), np.uint64(stop)):
            member = np.uint32(heads.user[entry])
            heads.score[entry], entry_of[member] = entry_of[member] - IN_TAIL, IN_TAIL
