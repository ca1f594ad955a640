"""A cheap score for everyone whom the evidence touches, and the shortlist that it picks, at a bounded cost."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.index import Evidence
from iae_kernels.plus.neighbours import AFTER_FEW, AFTER_SOURCE, KIN, WAYS, Given, Matches, match_cascades, match_kin
from iae_kernels.plus.silent import COUNT
from iae_kernels.support.arrays import Float32s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, load, splat, store, total

WINDOW = 2048  # the most events read of one past cascade
RECENT_EVENTS = 256
KIN_UP_TO = 4  # given users; with more, one hop finds enough
OWN_BLEND, KIN_BLEND, PRIOR_BLEND, BLEND = range(WAYS, WAYS + 4)
_FEW_CASCADES = 50
_NEIGHBOURS = 4
BUCKETS = 4096  # of a positive float's leading bits, each about 4% wide
_TINY = np.float32(1e-12)


class Tuning(NamedTuple):
    shortlist: int
    event_budget: int
    blends: Float32s  # for running cascades, then lone sources: the cheap score's weight for each way, and three more
    caution: Float32s  # per way: added to its total, so that thin evidence counts for less


class Findings(NamedTuple):
    found: int  # past cascades that hold a given user
    read: int  # past cascades that fit the budget, at one hop or two
    listed: int  # users on the shortlist
    touched: int  # users in the pool
    work: int  # roughly, in events read


class Pool(NamedTuple):
    """The users whom a query touches, the shortlist first."""

    user: Int32s
    cheap: Float32s
    sums: Float32s  # per user; zero between queries
    scale: Float32s  # per way: what turns a sum of weights into a rate
    read: Int32s  # the matches that fit the budget
    priority: Float32s  # per match
    cost: Int32s  # per match
    histogram: Int64s


@inline
def bucket(value: np.float32) -> int:
    return int(np.float32(value).view(np.int32) >> 19) & (BUCKETS - 1)


@helper
def _cutoff(histogram: Int64s, budget: int) -> tuple[int, int]:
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
def _afford(
    evidence: Evidence, matches: Matches, span: tuple[int, int], pool: Pool, read: int, budget: int
) -> tuple[int, int]:
    """Append to `pool.read` the weightiest of a span of matches. Returns its new length and what is left to spend."""
    cost = 0
    for match in range(*span):
        low, high = window(evidence, matches, match)
        pool.cost[match] = high - low + 4
        cost += pool.cost[match]
    edge, left = -1, 0
    if cost > budget:
        for match in range(*span):
            pool.histogram[bucket(pool.priority[match])] += pool.cost[match]
        edge, left = _cutoff(pool.histogram, budget)
    for match in range(*span):
        at_edge = bucket(pool.priority[match]) == edge and left > 0
        left -= at_edge * pool.cost[match]
        pool.read[read] = match
        read += at_edge or bucket(pool.priority[match]) > edge
    return read, budget - cost


@inline
def _touch(pool: Pool, touched: int, user: int, weight: np.float32) -> int:
    at = np.uint32(user)
    pool.user[np.uint64(touched)] = user
    touched += bool(pool.sums[at] == 0)
    pool.sums[at] += max(weight, _TINY)  # a sum left at zero would list the user again, past the pool's end
    return touched


@helper
def _add_members(evidence: Evidence, matches: Matches, read: Int32s, pool: Pool, touched: int) -> int:
    for match in read:
        low, high = window(evidence, matches, match)
        weight = pool.priority[match]
        for past in range(np.uint64(low), np.uint64(high)):
            touched = _touch(pool, touched, evidence.user[past], weight)
        anchor = evidence.offsets[matches.cascade[match]] + int(matches.anchors[match, AFTER_FEW - AFTER_SOURCE])
        for near in range(anchor + 1, min(high, anchor + 1 + _NEIGHBOURS) if matches.kinship[match] == 0 else 0):
            pool.sums[evidence.user[near]] += weight / (near - anchor)
    return touched


@helper
def _move_best_to_front(pool: Pool, touched: int, most: int) -> int:
    for at in range(np.uint64(touched)):
        pool.histogram[np.uint64(bucket(pool.cheap[at]))] += 1
    edge, left = _cutoff(pool.histogram, most)
    moved = 0
    for at in range(np.uint64(touched)):
        level = bucket(pool.cheap[at])
        if level > edge or (level == edge and left > 0):
            left -= level == edge
            pool.user[at], pool.user[moved] = pool.user[moved], pool.user[at]
            pool.cheap[at], pool.cheap[moved] = pool.cheap[moved], pool.cheap[at]
            moved += 1
    return moved


@helper
def fill_pool(evidence: Evidence, given: Given, query: int, tuning: Tuning, matches: Matches, pool: Pool) -> Findings:
    """Given users stay out of the pool, because their sums start above zero."""
    start, stop, now = given.start[query], given.stop[query], as_int64(given.now[query])
    zero, source = as_int64(0), given.user[start]
    blend = tuning.blends[int(stop - start == 1)]
    direct = found = match_cascades(evidence, given, query, matches)
    for lane in range(0, WAYS, WIDTH):
        store(pool.scale, lane, splat(1) / (load(matches.totals, lane) + load(tuning.caution, lane)))
    for match in range(found):
        weight = splat(_TINY)
        for lane in range(0, WAYS, WIDTH):
            rate = load(matches.weights, match * WAYS + lane) * load(pool.scale, lane)
            weight = weight + rate * load(blend, lane)
        pool.priority[match] = total(weight)
    read, budget = _afford(evidence, matches, (zero, found), pool, zero, tuning.event_budget)

    for event in range(start, stop):
        if given.user[event] >= 0:
            pool.sums[given.user[event]] = 1
    touched = _add_members(evidence, matches, pool.read[:read], pool, zero)
    if source >= 0:
        own_rate = np.float32(blend[OWN_BLEND] / (evidence.own_cascades[source] + 1))
        for slot in range(np.uint64(evidence.slot_offsets[source]), np.uint64(evidence.slot_offsets[source + 1])):
            touched = _touch(pool, touched, evidence.slot_user[slot], own_rate * evidence.slot_values[slot, COUNT])

    if budget > 0 and stop - start <= KIN_UP_TO:
        for at in range(np.uint64(touched)):
            pool.cheap[at] = pool.sums[pool.user[at]] ** 2 / np.sqrt(evidence.prior[pool.user[at]])
        kin = _move_best_to_front(pool, touched, as_int64(KIN))
        found = match_kin(evidence, pool.user[:kin], pool.cheap, now, matches, found)
        kinship = 1e-30
        for match in range(direct, found):
            kinship += matches.kinship[match]
        for match in range(direct, found):
            matches.kinship[match] = matches.kinship[match] / kinship + _TINY
            pool.priority[match] = blend[KIN_BLEND] * matches.kinship[match]
        first = read
        read, _ = _afford(evidence, matches, (direct, found), pool, read, min(budget, tuning.event_budget // 3))
        touched = _add_members(evidence, matches, pool.read[first:read], pool, touched)
    for match in range(found):
        matches.match_of[matches.cascade[match]] = -1

    prior_blend = blend[PRIOR_BLEND]
    # In a log of a few cascades, the latest events are merely the end of the last one.
    for clock in range(max(0, now - RECENT_EVENTS) if len(evidence.start_clock) > _FEW_CASCADES else now, now):
        recency = prior_blend / np.float32(RECENT_EVENTS // 2 + 2 * (now - clock))
        touched = _touch(pool, touched, evidence.user[evidence.event_at[clock]], recency)
    popular = 0
    while popular < len(evidence.prior) and (popular < tuning.shortlist or touched < tuning.shortlist):
        touched = _touch(pool, touched, popular, _TINY)
        popular += 1
    for event in range(start, stop):
        if given.user[event] >= 0:
            pool.sums[given.user[event]] = 0
    for at in range(np.uint64(touched)):
        user = np.uint32(pool.user[at])
        pool.cheap[at] = pool.sums[user] + prior_blend * evidence.prior[user]
        pool.sums[user] = 0
    work = touched + 8 * found
    for match in pool.read[:read]:
        work += pool.cost[match]
    return Findings(direct, read, _move_best_to_front(pool, touched, tuning.shortlist), touched, work)
