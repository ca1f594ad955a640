"""Counting who was in a chosen list of cascades."""

from iae_kernels.arrays import Ints, Longs
from iae_kernels.jit import kernel
from iae_kernels.ranking import IN_TAIL, Heads


@kernel
def count_members(
    sources: Ints, list_offsets: Longs, listed: Ints, offsets: Longs, user: Ints, entry_of: Ints, heads: Heads
) -> None:
    """Score each user by how many of the cascades listed for the query's source hold them."""
    for query in range(len(sources)):
        source, stop = sources[query], heads.start[query]
        if source >= 0:
            for at in range(list_offsets[source], list_offsets[source + 1]):
                for event in range(offsets[listed[at]], offsets[listed[at] + 1]):
                    if entry_of[user[event]] == IN_TAIL:
                        entry_of[user[event]] = stop
                        heads.user[stop], heads.score[stop] = user[event], 0
                        stop += 1
                    heads.score[entry_of[user[event]]] += 1
        heads.stop[query] = stop
        for entry in range(heads.start[query], stop):
            entry_of[heads.user[entry]] = IN_TAIL
