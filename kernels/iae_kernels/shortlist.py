"""A cheap score for everyone whom the evidence touches, and the shortlist that it picks, at a bounded cost."""

from typing import NamedTuple

import numpy as np

from iae_kernels.arrays import Floats, Ints, Longs
from iae_kernels.evidence import Evidence
from iae_kernels.jit import helper, inline
from iae_kernels.lanes import WIDTH, load, splat, store, total
from iae_kernels.matching import AFTER_FEW, AFTER_SOURCE, WAYS, Given, Matches
from iae_kernels.silent import COUNT

WINDOW = 2048  # the most events read of one past cascade
RECENT_EVENTS = 256
_NEIGHBOURS = 4
BUCKETS = 4096  # of a positive float's leading bits, each about 4% wide
_TINY = np.float32(1e-12)


class Tuning(NamedTuple):
    shortlist: int
    event_budget: int
    blend: Floats  # per way: its weight in the cheap score
    caution: Floats  # per way: added to its total, so that thin evidence counts for less
    own_blend: float
    prior_blend: float


class Pool(NamedTuple):
    """The users whom a query touches, the shortlist first."""

    user: Ints
    cheap: Floats
    sums: Floats  # per user; zero between queries
    scale: Floats  # per way: what turns a sum of weights into a rate
    read: Ints  # the matches that fit the budget
    priority: Floats  # per match
    cost: Ints  # per match
    histogram: Longs


@inline
def bucket(value: np.float32) -> int:
    return int(np.float32(value).view(np.int32) >> 19) & (BUCKETS - 1)


@helper
def _cutoff(histogram: Longs, budget: int) -> tuple[int, int]:
    """The bucket in which the budget runs out, from the top, and what is left for it. Clears the histogram."""
    edge = BUCKETS - 1
    while edge > 0 and histogram[edge] <= budget:
        budget -= histogram[edge]
        edge -= 1
    histogram[:] = 0
    return edge, budget


@inline
def window(evidence: Evidence, matches: Matches, match: int) -> tuple[int, int]:
    start, stop = evidence.offsets[matches.cascade[match]], evidence.offsets[matches.cascade[match] + 1]
    anchor = start + int(matches.anchors[match, AFTER_FEW - AFTER_SOURCE])
    low = max(start, min(anchor - WINDOW // 4, stop - WINDOW))
    return low, min(stop, low + WINDOW)


@helper
def choose_matches(evidence: Evidence, matches: Matches, found: int, tuning: Tuning, pool: Pool) -> int:
    """List in `pool.read` the weightiest matches that fit the budget. Returns how many."""
    for lane in range(0, WAYS, WIDTH):
        store(pool.scale, lane, splat(1) / (load(matches.totals, lane) + load(tuning.caution, lane)))
    cost = 0
    for match in range(found):
        weight = splat(_TINY)
        for lane in range(0, WAYS, WIDTH):
            weight = weight + load(matches.weights, match * WAYS + lane) * load(pool.scale, lane) * load(
                tuning.blend, lane
            )
        low, high = window(evidence, matches, match)
        pool.priority[match], pool.cost[match], pool.read[match] = total(weight), high - low + 4, match
        cost += pool.cost[match]
    if cost <= tuning.event_budget:
        return found
    for match in range(found):
        pool.histogram[bucket(pool.priority[match])] += pool.cost[match]
    edge, left = _cutoff(pool.histogram, tuning.event_budget)
    chosen = 0
    for match in range(found):
        at_edge = bucket(pool.priority[match]) == edge and left > 0
        left -= at_edge * pool.cost[match]
        pool.read[chosen] = match
        chosen += at_edge or bucket(pool.priority[match]) > edge
    return chosen


@inline
def _touch(pool: Pool, touched: int, user: int, weight: np.float32) -> int:
    at = np.uint32(user)
    pool.user[np.uint64(touched)] = user
    touched += pool.sums[at] == 0
    pool.sums[at] += weight
    return touched


@helper
def fill_pool(
    evidence: Evidence, given: Given, query: int, matches: Matches, chosen: int, tuning: Tuning, pool: Pool
) -> tuple[int, int]:
    """Returns the sizes of the shortlist and of the pool. Given users are in neither."""
    start, stop, touched = given.start[query], given.stop[query], 0
    for event in range(start, stop):
        if given.user[event] >= 0:
            pool.sums[given.user[event]] = 1
    source, popular = given.user[start], 0
    while touched < tuning.shortlist and popular < len(evidence.prior):
        touched = _touch(pool, touched, popular, _TINY)
        popular += 1
    if source >= 0:
        rate = np.float32(tuning.own_blend / (evidence.own_cascades[source] + 1))
        for slot in range(np.uint64(evidence.slot_offsets[source]), np.uint64(evidence.slot_offsets[source + 1])):
            touched = _touch(pool, touched, evidence.slot_user[slot], rate * evidence.slot_values[slot, COUNT])
    for match in pool.read[:chosen]:
        low, high = window(evidence, matches, np.int64(match))
        weight = pool.priority[match]
        for past in range(np.uint64(low), np.uint64(high)):
            touched = _touch(pool, touched, evidence.user[past], weight)
        anchor = evidence.offsets[matches.cascade[match]] + int(matches.anchors[match, AFTER_FEW - AFTER_SOURCE])
        for near in range(anchor + 1, min(high, anchor + 1 + _NEIGHBOURS)):
            pool.sums[evidence.user[near]] += weight / (near - anchor)
    now = given.now[query]
    for clock in range(max(0, now - RECENT_EVENTS), now):
        weight = np.float32(tuning.prior_blend * 0.5 / (RECENT_EVENTS // 4 + now - clock))
        touched = _touch(pool, touched, evidence.user[evidence.event_at[clock]], weight)
    for event in range(start, stop):
        if given.user[event] >= 0:
            pool.sums[given.user[event]] = 0

    prior_blend = np.float32(tuning.prior_blend)
    for at in range(np.uint64(touched)):
        user = np.uint32(pool.user[at])
        pool.cheap[at] = pool.sums[user] + prior_blend * evidence.prior[user]
        pool.sums[user] = 0
        pool.histogram[np.uint64(bucket(pool.cheap[at]))] += 1
    edge, left = _cutoff(pool.histogram, tuning.shortlist)
    listed = 0
    for at in range(np.uint64(touched)):
        level = bucket(pool.cheap[at])
        if level > edge or (level == edge and left > 0):
            left -= level == edge
            pool.user[at], pool.user[listed] = pool.user[listed], pool.user[at]
            pool.cheap[at], pool.cheap[listed] = pool.cheap[listed], pool.cheap[at]
            listed += 1
    return listed, touched
