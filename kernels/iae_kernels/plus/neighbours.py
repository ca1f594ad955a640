"""Finding a query's neighbours: the past cascades that hold its given users, or their likeliest followers."""

import numpy as np

from iae_kernels.plus import limits
from iae_kernels.plus.columns import ANCHORS, LAST, LATEST_HELD, SECOND_LAST, SOURCE, WEIGHTINGS
from iae_kernels.plus.features import cooccurrence
from iae_kernels.plus.index import (
    IndexedQueries,
    LogIndex,
    cascade_size,
    count_below,
    evidence_event,
    evidence_users,
    popularity,
)
from iae_kernels.plus.workspace import ABSENT, Neighbours
from iae_kernels.support.arrays import Float32s, Int32s, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import TINY, WIDTH, splat, store

_RARITY_OFFSET = 2  # keeps the logarithm of a user's popularity away from zero


@inline
def _find_or_add(neighbours: Neighbours, cascade: int, found: int) -> tuple[int, int]:
    """The cascade's number among the neighbours, and how many there are now."""
    if neighbours.number_of[cascade] == ABSENT:
        neighbours.number_of[cascade], neighbours.cascade[found] = found, cascade
        neighbours.overlap[found], neighbours.two_hop_weight[found] = 0, 0
        for anchor in range(ANCHORS):
            neighbours.anchors[found, anchor] = ABSENT
        for column in range(0, WEIGHTINGS, WIDTH):
            store(neighbours.weights, found * WEIGHTINGS + column, splat(0))
        found += 1
    return int(neighbours.number_of[cascade]), found


@inline
def _nearest_postings(index: LogIndex, user: int, clock: int, limit: int) -> tuple[int, int, int]:
    """At most `limit` of a user's postings, mostly from before the clock: their start, the present, and their stop."""
    first, last = index.posting_offsets[user], index.posting_offsets[user + 1]
    present = count_below(index.posting, first, last, as_int64(clock))
    low = max(first, min(present - int(limit * limits.EARLIER_POSTINGS_SHARE), last - limit))
    return low, present, min(last, low + limit)


@helper
def find_direct_neighbours(index: LogIndex, queries: IndexedQueries, query: int, neighbours: Neighbours) -> int:
    """Find and weigh the cascades that hold a given user, and return their number."""
    stop, found, total_rarity = queries.stop[query], as_int64(0), 0.0
    for number in range(evidence_users(queries, query)):
        event = evidence_event(queries, query, number)
        user, from_last = queries.user[event], stop - 1 - event
        neighbours.postings_read[number] = 0
        if user < 0:
            continue
        # A source without a time of its own began no later than its first adopter.
        clock = min(queries.clock[event], queries.clock[min(event + 1, stop - 1)])
        limit = limits.LATEST_POSTINGS if from_last < limits.LATEST_USERS else limits.OTHER_POSTINGS
        low, present, high = _nearest_postings(index, user, clock, limits.SOURCE_POSTINGS if number == 0 else limit)
        neighbours.postings_read[number] = high - low
        # To share a rare user says more about two cascades than to share a busy one.
        rarity = 1 / np.log(popularity(index, user) + _RARITY_OFFSET)
        total_rarity += rarity
        for posting in range(low, high):
            past = index.event_at[index.posting[posting]]
            cascade = index.cascade_of[past]
            neighbour, found = _find_or_add(neighbours, cascade, found)
            place, anchors = past - index.offsets[cascade], neighbours.anchors[neighbour]
            # Given users come in order, so the last to be written is the latest.
            anchors[LATEST_HELD] = place
            if number == 0:
                anchors[SOURCE] = place
            if from_last <= 1:
                anchors[SECOND_LAST if from_last else LAST] = place
            neighbours.overlap[neighbour] += rarity
            shared = cooccurrence.SharedUser(
                is_source=number == 0,
                from_last=from_last,
                rarity=rarity,
                postings_read=high - low,
                place=place,
                cascade_size=cascade_size(index, cascade),
                age=clock - index.posting[posting],
                joined_since=present - posting,
            )
            cooccurrence.weigh_shared_user(shared, len(index.user), neighbours.weights[neighbour])
    cooccurrence.weigh_similarity(index, neighbours, found, total_rarity, stop - queries.start[query])
    return found


@helper
def find_two_hop_neighbours(
    index: LogIndex, users: Int32s, user_weights: Float32s, now: int, neighbours: Neighbours, direct: int
) -> int:
    """Add the cascades that hold these users but no given one, with weights that sum to 1. Returns the new number."""
    found = direct
    for number in range(len(users)):
        low, _, high = _nearest_postings(index, users[number], now, limits.TWO_HOP_POSTINGS)
        for posting in range(low, high):
            cascade = index.cascade_of[index.event_at[index.posting[posting]]]
            neighbour, found = _find_or_add(neighbours, cascade, found)
            neighbours.overlap[neighbour] += user_weights[number]
    total = TINY
    for neighbour in range(direct, found):
        size = cascade_size(index, neighbours.cascade[neighbour])
        neighbours.two_hop_weight[neighbour] = neighbours.overlap[neighbour] ** 2 / size
        total += neighbours.two_hop_weight[neighbour]
    for neighbour in range(direct, found):
        neighbours.two_hop_weight[neighbour] /= total
    return found
