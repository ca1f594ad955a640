"""The first stage: a quick score for every user whom the evidence reaches, and the shortlist that it picks."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus import limits
from iae_kernels.plus.columns import LATEST_HELD, WEIGHTINGS
from iae_kernels.plus.index import IndexedQueries, LogIndex, other_own_cascades
from iae_kernels.plus.neighbours import find_direct_neighbours, find_two_hop_neighbours
from iae_kernels.plus.selection import bucket, last_bucket
from iae_kernels.plus.silent import COUNT
from iae_kernels.plus.workspace import ABSENT, Candidates, Neighbours, Retrieved, Workspace, window
from iae_kernels.support.arrays import Float32s, Int32s, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, load, splat, total

# The retrieval score's weights: one for each co-occurrence weighting, and then these.
OWN_WEIGHT, TWO_HOP_WEIGHT, POPULARITY_WEIGHT, RETRIEVAL_WEIGHTS = range(WEIGHTINGS, WEIGHTINGS + 4)

_LEAST_SCORE = np.float32(1e-12)
_FOLLOWERS = 4  # who came right after the held user in a neighbour, and get more than its other members
_FEWEST_CASCADES_FOR_RECENCY = 50  # in a smaller log, the latest events are merely the end of the last cascade
_RECENCY_OFFSET = limits.RECENT_EVENTS // 4  # in events: the age at which a recent event's weight has halved
_COST_TO_FIND, _COST_TO_OPEN = 8, 4  # a neighbour, in events read


class RetrievalParams(NamedTuple):
    shortlist: int
    event_budget: int
    weights: Float32s  # RETRIEVAL_WEIGHTS for running cascades, and as many for sources alone


@helper
def retrieve(
    index: LogIndex, queries: IndexedQueries, query: int, params: RetrievalParams, workspace: Workspace
) -> Retrieved:
    """Fill the workspace with a query's neighbours and its candidates, the shortlist first."""
    neighbours, candidates = workspace.neighbours, workspace.candidates
    given, now = queries.user[queries.start[query] : queries.stop[query]], as_int64(queries.now[query])
    weights, none = params.weights[int(len(given) == 1)], as_int64(0)
    # A user is listed when their sum leaves zero, so given users stay out if theirs start above it.
    _set_sums(candidates, given, np.float32(1))

    found = direct = find_direct_neighbours(index, queries, query, neighbours)
    _prioritise(neighbours, direct, weights)
    read, unspent = _choose_neighbours(index, workspace, (none, direct), none, params.event_budget)
    listed = _add_members(index, neighbours, neighbours.read[:read], candidates, none)
    per_own_cascade = np.float32(weights[OWN_WEIGHT] / (other_own_cascades(index, queries, query) + 1))
    listed = _add_own_adopters(index, queries.space[query], per_own_cascade, candidates, listed)
    if unspent > 0 and len(given) <= limits.TWO_HOP_MAX_GIVEN:
        likeliest = candidates.user[: _move_most_specific_to_front(index, candidates, listed)]
        found = find_two_hop_neighbours(
            index.log, queries, query, likeliest, candidates.retrieval_score, neighbours, direct
        )
        for neighbour in range(direct, found):
            neighbours.priority[neighbour] = weights[TWO_HOP_WEIGHT] * neighbours.two_hop_weight[neighbour]
        budget, read_directly = min(unspent, int(limits.TWO_HOP_BUDGET_SHARE * params.event_budget)), read
        read, _ = _choose_neighbours(index, workspace, (direct, found), read, budget)
        listed = _add_members(index, neighbours, neighbours.read[read_directly:read], candidates, listed)
    with_evidence = listed
    listed = _add_recently_active(index, now, weights[POPULARITY_WEIGHT], candidates, listed)
    listed = _add_popular(index, params.shortlist, candidates, listed)

    _set_sums(candidates, given, np.float32(0))
    _collect_scores(index, weights[POPULARITY_WEIGHT], candidates, listed, with_evidence)
    shortlist = _move_best_to_front(candidates, listed, params.shortlist)
    work = listed + _COST_TO_FIND * found
    for neighbour in range(found):
        neighbours.number_of[neighbours.cascade[neighbour]] = ABSENT
    for neighbour in neighbours.read[:read]:
        work += neighbours.cost[neighbour]
    return Retrieved(direct, read, shortlist, listed, work)


@inline
def _set_sums(candidates: Candidates, users: Int32s, value: np.float32) -> None:
    for user in users:
        if user >= 0:
            candidates.sums[user] = value


@inline
def _prioritise(neighbours: Neighbours, direct: int, weights: Float32s) -> None:
    for neighbour in range(direct):
        priority = splat(_LEAST_SCORE)
        for column in range(0, WEIGHTINGS, WIDTH):
            share = load(neighbours.weights, neighbour * WEIGHTINGS + column) * load(neighbours.scales, column)
            priority = priority + share * load(weights, column)
        neighbours.priority[neighbour] = total(priority)


@helper
def _choose_neighbours(
    index: LogIndex, workspace: Workspace, among: tuple[int, int], read: int, budget: int
) -> tuple[int, int]:
    """Append to `read` the weightiest of a range of neighbours. Returns its new length and what is left to spend."""
    neighbours, histogram = workspace.neighbours, workspace.candidates.histogram
    cost = 0
    for neighbour in range(*among):
        low, high = window(index, neighbours, neighbour)
        neighbours.cost[neighbour] = high - low + _COST_TO_OPEN
        cost += neighbours.cost[neighbour]
    edge, left_at_edge = -1, 0
    if cost > budget:
        for neighbour in range(*among):
            histogram[bucket(neighbours.priority[neighbour])] += neighbours.cost[neighbour]
        edge, left_at_edge = last_bucket(histogram, budget)
    for neighbour in range(*among):
        level = bucket(neighbours.priority[neighbour])
        taken_at_edge = level == edge and left_at_edge > 0
        left_at_edge -= taken_at_edge * neighbours.cost[neighbour]
        neighbours.read[read] = neighbour
        read += taken_at_edge or level > edge
    return read, budget - cost


@inline
def _add(candidates: Candidates, listed: int, user: int, score: np.float32) -> int:
    """Add to a user's sum, and list the user if they are new. Returns how many are listed."""
    candidates.user[np.uint64(listed)] = user
    listed += bool(candidates.sums[np.uint32(user)] == 0)
    # A sum left at zero would list the user again, past the end of the list.
    candidates.sums[np.uint32(user)] += max(score, _LEAST_SCORE)
    return listed


@helper
def _add_members(index: LogIndex, neighbours: Neighbours, read: Int32s, candidates: Candidates, listed: int) -> int:
    for neighbour in read:
        low, high = window(index, neighbours, neighbour)
        priority, held = neighbours.priority[neighbour], neighbours.anchors[neighbour, LATEST_HELD]
        for event in range(np.uint64(low), np.uint64(high)):
            listed = _add(candidates, listed, index.log.user[event], priority)
        if held != ABSENT:
            held_event = index.log.offsets[neighbours.cascade[neighbour]] + held
            for event in range(held_event + 1, min(high, held_event + 1 + _FOLLOWERS)):
                candidates.sums[index.log.user[event]] += priority / (event - held_event)
    return listed


@inline
def _add_own_adopters(
    index: LogIndex, source: int, per_cascade: np.float32, candidates: Candidates, listed: int
) -> int:
    if source >= 0:
        for slot in range(np.uint64(index.slot_offsets[source]), np.uint64(index.slot_offsets[source + 1])):
            listed = _add(candidates, listed, index.slot_user[slot], per_cascade * index.slot_values[slot, COUNT])
    return listed


@inline
def _move_most_specific_to_front(index: LogIndex, candidates: Candidates, listed: int) -> int:
    """The users to take the second hop from: likely for this query, and not merely popular. Returns how many."""
    for at in range(np.uint64(listed)):
        user = np.uint32(candidates.user[at])
        score = candidates.sums[user]
        candidates.retrieval_score[at] = score * score / np.sqrt(index.popularity_share[user])
    return _move_best_to_front(candidates, listed, as_int64(limits.TWO_HOP_USERS))


@inline
def _add_recently_active(index: LogIndex, now: int, weight: np.float32, candidates: Candidates, listed: int) -> int:
    if index.summed_cascades > _FEWEST_CASCADES_FOR_RECENCY:
        for clock in range(max(0, now - limits.RECENT_EVENTS), now):
            recency = weight / np.float32(2 * (_RECENCY_OFFSET + now - clock))
            listed = _add(candidates, listed, index.log.user[index.log.event_at[clock]], recency)
    return listed


@inline
def _add_popular(index: LogIndex, shortlist: int, candidates: Candidates, listed: int) -> int:
    """A shortlist's worth of the most popular users, and more if given users leave it short."""
    rank = 0
    while rank < len(index.by_popularity) and (rank < shortlist or listed < shortlist):
        listed = _add(candidates, listed, index.by_popularity[rank], _LEAST_SCORE)
        rank += 1
    return listed


@inline
def _collect_scores(
    index: LogIndex, weight: np.float32, candidates: Candidates, listed: int, with_evidence: int
) -> None:
    """Move each listed user's sum into their score, and add their popularity."""
    for at in range(np.uint64(listed)):
        user = np.uint32(candidates.user[at])
        candidates.retrieval_score[at] = candidates.sums[user] + weight * index.popularity_share[user]
        candidates.sums[user] = 0
    for at in range(np.uint64(listed)):
        candidates.has_evidence[at] = at < np.uint64(with_evidence)


@helper
def _move_best_to_front(candidates: Candidates, listed: int, most: int) -> int:
    """Returns how many were moved."""
    user, score, has_evidence = candidates.user, candidates.retrieval_score, candidates.has_evidence
    for at in range(np.uint64(listed)):
        candidates.histogram[np.uint64(bucket(score[at]))] += 1
    edge, left_at_edge = last_bucket(candidates.histogram, most)
    moved = 0
    for at in range(np.uint64(listed)):
        level = bucket(score[at])
        if level > edge or (level == edge and left_at_edge > 0):
            left_at_edge -= level == edge
            user[at], user[moved] = user[moved], user[at]
            score[at], score[moved] = score[moved], score[at]
            has_evidence[at], has_evidence[moved] = has_evidence[moved], has_evidence[at]
            moved += 1
    return moved
