"""Where chosen users stand in each ranking, found without sorting it."""

from typing import NamedTuple

import numpy as np

from iae_kernels.ranks.heads import EXCLUDED, IN_TAIL, Heads, Queries, mark_entries
from iae_kernels.ranks.sorting import sort_best, sort_key
from iae_kernels.support.arrays import Int32s, Int64s, as_bool, as_int64
from iae_kernels.support.jit import helper, inline, kernel

PROBES, BLOCK = 256, 64


class Places(NamedTuple):
    """Where the users `user[offsets[q]:offsets[q + 1]]` stand in query q's ranking."""

    offsets: Int64s
    user: Int32s
    rank: Int64s  # from 1; stays 0 for an unknown or given user
    entry: Int32s  # into the heads, or IN_TAIL


class Tallies(NamedTuple):
    """Scratch for `place_users`."""

    keys: Int64s  # one more than the longest list of users to place
    ahead: Int64s  # as many
    probes: Int64s  # 2 x PROBES
    vacated: Int32s  # two more than there are blocks of BLOCK users


@helper
def _count_keys_above(keys: Int64s, size: int, probes: Int64s, count: int) -> None:
    """For each key in `probes[0]`, put in `probes[1]` how many of the falling `keys` are larger.

    The binary searches advance together, so that none waits for its own last step.
    """
    wanted, found = probes[0], probes[1]
    found[:count] = 0
    while size > 0:
        half = (size + 1) >> 1
        for probe in range(np.uint64(count)):
            found[probe] += half & -as_int64(keys[np.uint64(found[probe] + half - 1)] > wanted[probe])
        size -= half


@inline
def _place_in_head(heads: Heads, bits: Int32s, query: int, entry_of: Int32s, tallies: Tallies, places: Places) -> int:
    """Count who is ahead of each user, which costs far less than sorting the head. Returns how many it ranks."""
    keys, ahead, probes = tallies.keys, tallies.ahead, tallies.probes
    size, scored = as_int64(0), 0
    for at in range(places.offsets[query], places.offsets[query + 1]):
        if places.user[at] >= 0 and entry_of[places.user[at]] >= 0:
            places.entry[at] = entry_of[places.user[at]]
            keys[size] = sort_key(bits[places.entry[at]], places.user[at])
            size += 1
    sort_best(keys, size, size)
    ahead[: size + 1] = 0
    for start in range(heads.start[query], heads.stop[query], PROBES):
        count = as_int64(0)
        for entry in range(np.uint64(start), np.uint64(min(start + PROBES, heads.stop[query]))):
            probes[0, np.uint64(count)] = sort_key(bits[entry], heads.user[entry])
            count += entry_of[np.uint32(heads.user[entry])] != EXCLUDED
        _count_keys_above(keys, size, probes, count)
        for probe in range(np.uint64(count)):
            ahead[np.uint64(probes[1, probe])] += 1
        scored += count
    for at in range(size):
        ahead[at + 1] += ahead[at]
    for at in range(places.offsets[query], places.offsets[query + 1]):
        if places.entry[at] >= 0:
            probes[0, 0] = sort_key(bits[places.entry[at]], places.user[at])
            _count_keys_above(keys, size, probes, as_int64(1))
            places.rank[at] = ahead[probes[1, 0]]
    return scored


@kernel
def place_users(
    heads: Heads, bits: Int32s, queries: Queries, entry_of: Int32s, tallies: Tallies, places: Places
) -> None:
    vacated = tallies.vacated
    for query in range(len(queries.start)):
        mark_entries(heads, queries, query, entry_of, as_bool(True))
        scored, counted = _place_in_head(heads, bits, query, entry_of, tallies, places), False
        for at in range(places.offsets[query], places.offsets[query + 1]):
            user = places.user[at]
            if user < 0 or entry_of[user] != IN_TAIL:
                continue
            if not counted:
                # A user in the tail moves up by one for each lower number that is in the head or given.
                counted, vacated[:] = True, 0
                for entry in range(np.uint64(heads.start[query]), np.uint64(heads.stop[query])):
                    vacated[np.uint32(heads.user[entry]) // BLOCK + 1] += (
                        entry_of[np.uint32(heads.user[entry])] != EXCLUDED
                    )
                for event in range(queries.start[query], queries.stop[query]):
                    vacated[queries.user[event] // BLOCK + 1] += queries.user[event] >= 0
                for block in range(np.uint64(1), np.uint64(len(vacated))):
                    vacated[block] += vacated[block - np.uint64(1)]
            moved = vacated[user // BLOCK]
            for lower in range(np.uint64(user - user % BLOCK), np.uint64(user)):
                moved += entry_of[lower] != IN_TAIL
            places.rank[at] = scored + user - moved + 1
        mark_entries(heads, queries, query, entry_of, as_bool(False))
