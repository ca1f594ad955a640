"""From scores to ranks. A ranking is a scored head, then every other user by number, which is by popularity."""

from typing import NamedTuple

import numpy as np

from iae_kernels.arrays import Doubles, Floats, Ints, Longs
from iae_kernels.jit import helper, inline, kernel

IN_TAIL, GIVEN = -1, -2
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
    root = np.int64(0)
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
    for entry in range(heads.start[query], heads.stop[query]):
        entry_of[np.uint32(heads.user[np.uint64(entry)])] = entry if on else IN_TAIL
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
        _mark(heads, queries, query, entry_of, np.bool_(True))
        size = np.int64(0)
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
        _mark(heads, queries, query, entry_of, np.bool_(False))


class Places(NamedTuple):
    """Where the users `user[offsets[q]:offsets[q + 1]]`, all distinct, stand in query q's ranking."""

    offsets: Longs
    user: Ints
    rank: Longs  # from 1; stays 0 for an unknown or given user
    entry: Ints  # into the heads, or IN_TAIL


class Tallies(NamedTuple):
    """Scratch, longer than the longest list of users to place."""

    keys: Longs
    ahead: Longs


@inline
def _keys_above(keys: Longs, size: int, key: int) -> int:
    """Binary search in falling keys, without branches."""
    at = np.uint64(0)
    left = np.uint64(size)
    while left > 1:
        half = left >> np.uint64(1)
        at += half * np.uint64(keys[at + half - np.uint64(1)] > key)
        left -= half
    return int(np.int64(at) + (keys[at] > key))


@kernel
def place_users(heads: Heads, bits: Ints, queries: Queries, entry_of: Ints, tallies: Tallies, places: Places) -> None:
    """Count who is ahead of each user, which costs far less than sorting the head."""
    keys, ahead = tallies
    for query in range(len(queries.start)):
        _mark(heads, queries, query, entry_of, np.bool_(True))
        first, stop = places.offsets[query], places.offsets[query + 1]
        for in_head in (True, False):
            size = np.int64(0)
            for at in range(first, stop):
                user = places.user[at]
                if user >= 0 and entry_of[user] != GIVEN and (entry_of[user] >= 0) == in_head:
                    places.entry[at] = entry_of[user]
                    keys[size] = sort_key(bits[entry_of[user]] if in_head else np.int32(0), user)
                    size += 1
            if size == 0:
                continue
            _sort_best(keys, size, size)
            ahead[: size + 1] = 0
            # In the head, count the entries ahead. In the tail, count the numbers that head and given users vacate.
            scored = 0
            for at in range(np.uint64(heads.start[query]), np.uint64(heads.stop[query])):
                if entry_of[np.uint32(heads.user[at])] != GIVEN:
                    scored += 1
                    key = sort_key(bits[at] if in_head else np.int32(0), heads.user[at])
                    ahead[np.uint64(_keys_above(keys, size, key))] += 1
            if not in_head:
                for event in range(queries.start[query], queries.stop[query]):
                    if queries.user[event] >= 0:
                        ahead[_keys_above(keys, size, sort_key(np.int32(0), queries.user[event]))] += 1
            for at in range(size):
                ahead[at + 1] += ahead[at]
            for at in range(first, stop):
                user = places.user[at]
                if user >= 0 and entry_of[user] != GIVEN and (entry_of[user] >= 0) == in_head:
                    key = sort_key(bits[entry_of[user]] if in_head else np.int32(0), user)
                    counted = ahead[_keys_above(keys, size, key)]
                    places.rank[at] = counted if in_head else scored + user - counted + 1
        _mark(heads, queries, query, entry_of, np.bool_(False))
