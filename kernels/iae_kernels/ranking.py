"""From scores to ranks. A ranking is a scored head, then every other user by number, which is by popularity."""

from typing import NamedTuple

import numpy as np

from iae_kernels.arrays import Doubles, Floats, Ints, Longs, flag, whole
from iae_kernels.jit import helper, inline, kernel

IN_TAIL, GIVEN = -1, -2
PROBES, BLOCK = 256, 64
_LAST_USER = (1 << 31) - 1


class Queries(NamedTuple):
    """Query q is given events `start[q]:stop[q]`, a source and its adopters so far. Queries may overlap."""

    start: Longs
    stop: Longs
    user: Ints  # -1 for a user that the model does not know
    time: Doubles


class Heads(NamedTuple):
    """Query q scores entries `start[q]:stop[q]`, in any order. They may include its given users.

    Every other user scores `floor[q] + slope[q] * popularity`, which is no higher.
    """

    start: Longs
    stop: Longs
    user: Ints
    score: Floats
    floor: Floats
    slope: Floats


@inline
def sort_key(bits: int, user: int) -> int:
    """One integer that is larger for the better of two users, from the bits of a float32 score."""
    return ((bits ^ ((bits >> 31) & _LAST_USER)) << 32) | (_LAST_USER - user)


@inline
def _user_of(key: int) -> int:
    return _LAST_USER - (key & _LAST_USER)


@helper
def _sift(heap: Longs, size: int, at: int, key: int) -> None:
    while 2 * at + 2 < size:
        child = 2 * at + 1
        child += heap[np.uint64(child + 1)] < heap[np.uint64(child)]
        if heap[np.uint64(child)] >= key:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at = child
    if 2 * at + 2 == size and heap[size - 1] < key:
        heap[at] = heap[size - 1]
        at = size - 1
    heap[at] = key


@helper
def _sort_best(keys: Longs, size: int, best: int) -> None:
    """Leave the largest `best` of `keys[:size]` at the front, in falling order."""
    root = whole(0)
    for at in range(best // 2 - 1, -1, -1):
        _sift(keys, best, at, keys[at])
    for at in range(best, size):
        if keys[at] > keys[0]:
            _sift(keys, best, root, keys[at])
    for end in range(best - 1, 0, -1):
        key, keys[end] = keys[end], keys[0]
        _sift(keys, end, root, key)


@helper
def _mark(heads: Heads, queries: Queries, query: int, entry_of: Ints, on: bool) -> None:
    for entry in range(np.uint64(heads.start[query]), np.uint64(heads.stop[query])):
        entry_of[np.uint32(heads.user[entry])] = np.int32(entry) if on else IN_TAIL
    for event in range(queries.start[query], queries.stop[query]):
        if queries.user[event] >= 0:
            entry_of[queries.user[event]] = GIVEN if on else IN_TAIL


@kernel
def top_users(
    heads: Heads, bits: Ints, queries: Queries, users: int, entry_of: Ints, keys: Longs, user: Ints, entry: Ints
) -> None:
    """Fill each query's row of `user` and `entry` (into the heads, or IN_TAIL). Where users run out, entry is GIVEN.

    `bits` is `heads.score` viewed as integers. `entry_of` is scratch, IN_TAIL for each user.
    """
    top = user.shape[1]
    for query in range(len(queries.start)):
        _mark(heads, queries, query, entry_of, flag(True))
        size = whole(0)
        for at in range(heads.start[query], heads.stop[query]):
            keys[size] = sort_key(bits[at], heads.user[at])
            size += entry_of[heads.user[at]] != GIVEN
        _sort_best(keys, size, min(size, top))
        candidate = 0
        for place in range(top):
            if place < size:
                user[query, place] = _user_of(keys[place])
                entry[query, place] = entry_of[user[query, place]]
                continue
            while candidate < users and entry_of[candidate] != IN_TAIL:
                candidate += 1
            user[query, place], entry[query, place] = candidate, IN_TAIL if candidate < users else GIVEN
            candidate += 1
        _mark(heads, queries, query, entry_of, flag(False))


class Places(NamedTuple):
    """Where the users `user[offsets[q]:offsets[q + 1]]`, all distinct, stand in query q's ranking."""

    offsets: Longs
    user: Ints
    rank: Longs  # from 1; stays 0 for an unknown or given user
    entry: Ints  # into the heads, or IN_TAIL


class Tallies(NamedTuple):
    """Scratch for `place_users`."""

    keys: Longs  # one more than the longest list of users to place
    ahead: Longs  # as many
    probes: Longs  # 2 x PROBES
    vacated: Ints  # two more than there are blocks of BLOCK users


@helper
def _count_keys_above(keys: Longs, size: int, probes: Longs, count: int) -> None:
    """For each key in `probes[0]`, put in `probes[1]` how many of the falling `keys` are larger.

    The binary searches advance together, so that none waits for its own last step.
    """
    wanted, found = probes[0], probes[1]
    found[:count] = 0
    while size > 0:
        half = (size + 1) >> 1
        for probe in range(np.uint64(count)):
            found[probe] += half & -whole(keys[np.uint64(found[probe] + half - 1)] > wanted[probe])
        size -= half


@inline
def _place_in_head(heads: Heads, bits: Ints, query: int, entry_of: Ints, tallies: Tallies, places: Places) -> int:
    """Count who is ahead of each user, which costs far less than sorting the head. Returns how many it ranks."""
    keys, ahead, probes, _ = tallies
    size, scored = whole(0), 0
    for at in range(places.offsets[query], places.offsets[query + 1]):
        if places.user[at] >= 0 and entry_of[places.user[at]] >= 0:
            places.entry[at] = entry_of[places.user[at]]
            keys[size] = sort_key(bits[places.entry[at]], places.user[at])
            size += 1
    _sort_best(keys, size, size)
    ahead[: size + 1] = 0
    for start in range(heads.start[query], heads.stop[query], PROBES):
        count = whole(0)
        for entry in range(np.uint64(start), np.uint64(min(start + PROBES, heads.stop[query]))):
            probes[0, np.uint64(count)] = sort_key(bits[entry], heads.user[entry])
            count += entry_of[np.uint32(heads.user[entry])] != GIVEN
        _count_keys_above(keys, size, probes, count)
        for probe in range(np.uint64(count)):
            ahead[np.uint64(probes[1, probe])] += 1
        scored += count
    for at in range(size):
        ahead[at + 1] += ahead[at]
    for at in range(places.offsets[query], places.offsets[query + 1]):
        if places.entry[at] >= 0:
            probes[0, 0] = sort_key(bits[places.entry[at]], places.user[at])
            _count_keys_above(keys, size, probes, whole(1))
            places.rank[at] = ahead[probes[1, 0]]
    return scored


@kernel
def place_users(heads: Heads, bits: Ints, queries: Queries, entry_of: Ints, tallies: Tallies, places: Places) -> None:
    vacated = tallies.vacated
    for query in range(len(queries.start)):
        _mark(heads, queries, query, entry_of, flag(True))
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
                        entry_of[np.uint32(heads.user[entry])] != GIVEN
                    )
                for event in range(queries.start[query], queries.stop[query]):
                    vacated[queries.user[event] // BLOCK + 1] += queries.user[event] >= 0
                for block in range(np.uint64(1), np.uint64(len(vacated))):
                    vacated[block] += vacated[block - np.uint64(1)]
            moved = vacated[user // BLOCK]
            for lower in range(np.uint64(user - user % BLOCK), np.uint64(user)):
                moved += entry_of[lower] != IN_TAIL
            places.rank[at] = scored + user - moved + 1
        _mark(heads, queries, query, entry_of, flag(False))
