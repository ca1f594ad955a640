"""Finding a query's neighbours: the past cascades that hold its given users, or their likeliest followers."""

import numpy as np

from iae_kernels.plus import limits
from iae_kernels.plus.columns import ANCHORS, LAST, LATEST_HELD, SECOND_LAST, SOURCE, WEIGHTINGS
from iae_kernels.plus.features import cooccurrence
from iae_kernels.plus.index import IndexedQueries, LogIndex, evidence_event, evidence_users
from iae_kernels.plus.timeline import Timeline, logged_users, visible_postings, visible_stop
from iae_kernels.plus.workspace import ABSENT, Neighbours
from iae_kernels.support.arrays import Float32s, Int32s, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.searching import count_below
from iae_kernels.support.simd import TINY, WIDTH, splat, store

_RARITY_OFFSET = 2  # keeps the logarithm of a user's popularity away from zero


@inline
def _find_or_add(log: Timeline, visible: int, neighbours: Neighbours, cascade: int, found: int) -> tuple[int, int]:
    """The cascade's number among the neighbours, and how many there are now."""
    if neighbours.number_of[cascade] == ABSENT:
        neighbours.number_of[cascade], neighbours.cascade[found] = found, cascade
        neighbours.size[found] = visible_stop(log, cascade, visible) - log.offsets[cascade]
        neighbours.overlap[found], neighbours.two_hop_weight[found] = 0, 0
        for anchor in range(ANCHORS):
            neighbours.anchors[found, anchor] = ABSENT
        for column in range(0, WEIGHTINGS, WIDTH):
            store(neighbours.weights, found * WEIGHTINGS + column, splat(0))
        found += 1
    return int(neighbours.number_of[cascade]), found


@inline
def _nearest_postings(log: Timeline, postings: tuple[int, int], clock: int, limit: int) -> tuple[int, int, int]:
    """At most `limit` of these postings, mostly from before the clock: their start, the present, and their stop."""
    first, last = postings
    present = count_below(log.posting, first, last, as_int64(clock))
    low = max(first, min(present - int(limit * limits.EARLIER_POSTINGS_SHARE), last - limit))
    return low, present, min(last, low + limit)


@helper
def find_direct_neighbours(index: LogIndex, queries: IndexedQueries, query: int, neighbours: Neighbours) -> int:
    """Find and weigh the other cascades that hold a given user, and return their number."""
    log, visible, logged = index.log, as_int64(queries.visible[query]), as_int64(queries.logged[query])
    start, stop, found, total_rarity = queries.start[query], queries.stop[query], as_int64(0), 0.0
    logged_stop = start + logged_users(log, logged, visible)
    for number in range(evidence_users(queries, query)):
        event = evidence_event(queries, query, number)
        postings, own_postings = visible_postings(log, queries.user[event], visible), int(event < logged_stop)
        neighbours.popularity[number] = max(postings[1] - postings[0] - own_postings, 0)
        neighbours.postings_read[number] = 0
        if neighbours.popularity[number] == 0:
            continue
        from_last = stop - 1 - event
        # A source without a time of its own began no later than its first adopter.
        clock = min(queries.clock[event], queries.clock[min(event + 1, stop - 1)], visible)
        limit = limits.LATEST_POSTINGS if from_last < limits.LATEST_USERS else limits.OTHER_POSTINGS
        low, present, high = _nearest_postings(log, postings, clock, limits.SOURCE_POSTINGS if number == 0 else limit)
        neighbours.postings_read[number] = high - low - own_postings
        # To share a rare user says more about two cascades than to share a busy one.
        rarity = 1 / np.log(neighbours.popularity[number] + _RARITY_OFFSET)
        total_rarity += rarity
        for posting in range(low, high):
            past, cascade = log.posting_event[posting], log.posting_cascade[posting]
            if cascade == logged:
                continue
            neighbour, found = _find_or_add(log, visible, neighbours, cascade, found)
            place, anchors = past - log.offsets[cascade], neighbours.anchors[neighbour]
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
                postings_read=high - low - own_postings,
                place=place,
                cascade_size=neighbours.size[neighbour],
                age=clock - log.posting[posting],
                joined_since=present - own_postings - posting,
            )
            cooccurrence.weigh_shared_user(shared, visible, neighbours.weights[neighbour])
    cooccurrence.weigh_similarity(neighbours, found, total_rarity, stop - start)
    return found


@helper
def find_two_hop_neighbours(
    log: Timeline,
    queries: IndexedQueries,
    query: int,
    users: Int32s,
    user_weights: Float32s,
    neighbours: Neighbours,
    direct: int,
) -> int:
    """Add the cascades that hold these users but no given one, with weights that sum to 1. Returns the new number."""
    found, visible = direct, as_int64(queries.visible[query])
    for number in range(len(users)):
        postings = visible_postings(log, users[number], visible)
        low, _, high = _nearest_postings(log, postings, queries.now[query], limits.TWO_HOP_POSTINGS)
        for posting in range(low, high):
            cascade = log.posting_cascade[posting]
            if cascade != queries.logged[query]:
                neighbour, found = _find_or_add(log, visible, neighbours, cascade, found)
                neighbours.overlap[neighbour] += user_weights[number]
    total = TINY
    for neighbour in range(direct, found):
        overlap = neighbours.overlap[neighbour]
        neighbours.two_hop_weight[neighbour] = overlap * overlap / neighbours.size[neighbour]
        total += neighbours.two_hop_weight[neighbour]
    for neighbour in range(direct, found):
        neighbours.two_hop_weight[neighbour] /= total
    return found
