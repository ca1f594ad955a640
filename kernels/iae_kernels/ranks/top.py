"""The first users of each ranking."""

from iae_kernels.ranks.heads import EXCLUDED, IN_TAIL, Heads, Queries, mark_entries
from iae_kernels.ranks.sorting import sort_best, sort_key, user_of
from iae_kernels.support.arrays import Int32s, Int64s, as_bool, as_int64
from iae_kernels.support.jit import kernel


@kernel
def top_users(
    heads: Heads,
    bits: Int32s,
    queries: Queries,
    users: int,
    entry_of: Int32s,
    keys: Int64s,
    user: Int32s,
    entry: Int32s,
) -> None:
    """Fill each query's row of `user` and `entry` (into the heads, or IN_TAIL). Where users run out, entry is EXCLUDED.

    `bits` is `heads.score` viewed as integers. `entry_of` is scratch, IN_TAIL for each user.
    """
    top = user.shape[1]
    for query in range(len(queries.start)):
        mark_entries(heads, queries, query, entry_of, as_bool(True))
        size = as_int64(0)
        for at in range(heads.start[query], heads.stop[query]):
            keys[size] = sort_key(bits[at], heads.user[at])
            size += entry_of[heads.user[at]] != EXCLUDED
        sort_best(keys, size, min(size, top))
        candidate = 0
        for place in range(top):
            if place < size:
                user[query, place] = user_of(keys[place])
                entry[query, place] = entry_of[user[query, place]]
                continue
            while candidate < users and entry_of[candidate] != IN_TAIL:
                candidate += 1
            user[query, place], entry[query, place] = candidate, IN_TAIL if candidate < users else EXCLUDED
            candidate += 1
        mark_entries(heads, queries, query, entry_of, as_bool(False))
