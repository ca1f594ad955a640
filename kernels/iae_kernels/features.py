"""The scorer's inputs: one context for a query, and one row for each user."""

from typing import NamedTuple

import numpy as np

from iae_kernels import matching
from iae_kernels.arrays import Floats, Ints
from iae_kernels.evidence import TRAITS, Evidence, count_below
from iae_kernels.jit import helper, inline
from iae_kernels.lanes import WIDTH, load, rough_log2, splat, store, where_positive
from iae_kernels.matching import AFTER_FEW, AFTER_SOURCE, WAYS, Given, Matches, match_cascades
from iae_kernels.shortlist import Pool, Tuning, choose_matches, fill_pool, window
from iae_kernels.silent import CLOSENESS, COUNT, PLACES, SMALL_COUNT

# A row: the pooled ways, then these, then the user's traits.
OWN_RATE, OWN_SMALL_RATE, CHEAP, LAST_SEEN, THIRD_LAST_SEEN, TENTH_LAST_SEEN, SEEN_SHARE, HITS = range(WAYS, WAYS + 8)
FIRST_TRAIT = WAYS + 8
SPACE, OWN_PLACE, POOLED_PLACE, ROW = range(FIRST_TRAIT + TRAITS, FIRST_TRAIT + TRAITS + 4)

# A context. Python fills the first three, which need the query's real times.
TIMELESS, LAST_GAP, ELAPSED, CONSTANT, GIVEN, ALONE, UNKNOWN, OWN_CASCADES, SOURCE_SEEN, LAST_USER_SEEN = range(10)
EVENTS_AHEAD, STARTS_AHEAD, OWN_SIZE, JOINED_SIZE, RECENT_SIZE, SIMILAR_REST, SIMILAR_ENDED, POOL_MASS = range(10, 18)
FIRST_TOTAL = 18
_TOTALS = (
    matching.SOURCE_JUST_NOW,
    matching.SOURCE_LATELY,
    matching.SIMILAR,
    matching.TWIN,
    matching.ANY_JUST_NOW,
    matching.SIMILAR_LATELY,
)
CONTEXT = FIRST_TOTAL + len(_TOTALS)

_FLOOR = 2.0**-10  # under a rate, before its logarithm
_DIRECTIONS = np.array([1, -1, 1, -1, 1, 1, 1, 1], np.float32)
_SOFTENING = np.array([0, 0, 0, 0, 0, 0, 0, 8], np.float32)


class Desk(NamedTuple):
    """One thread's scratch."""

    matches: Matches
    pool: Pool
    row_of: Ints  # per user; -1 between queries


class Findings(NamedTuple):
    read: int  # past cascades
    listed: int  # users on the shortlist
    touched: int  # users in the pool


@helper
def study(evidence: Evidence, given: Given, query: int, tuning: Tuning, desk: Desk, context: Floats) -> Findings:
    """Fill the desk's matches and pool, and the query's context."""
    matches, pool = desk.matches, desk.pool
    found = match_cascades(evidence, given, query, matches)
    read = choose_matches(evidence, matches, found, tuning, pool)
    listed, touched = fill_pool(evidence, given, query, matches, read, tuning, pool)

    start, stop, now = given.start[query], given.stop[query], np.int64(given.now[query])
    source, last = given.user[start], given.user[stop - 1]
    cascades, usual = len(evidence.start_clock), evidence.usual_log_size
    own = evidence.own_cascades[source] if source >= 0 else 0
    unknown, mass = 0, 1e-6
    for event in range(start, stop):
        unknown += given.user[event] < 0
    for at in range(listed):
        mass += pool.cheap[at]
    joined, recent, rest, ended = 0.0, 0.0, 0.0, 0.0
    for match in range(found):
        size = evidence.offsets[matches.cascade[match] + 1] - evidence.offsets[matches.cascade[match]]
        left = size - matches.anchors[match, AFTER_FEW - AFTER_SOURCE]
        weights, surplus = matches.weights[match], np.log(np.float32(size)) - usual
        joined += weights[matching.SOURCE_EARLY] * surplus
        recent += weights[matching.SOURCE_JUST_NOW] * surplus
        rest += weights[matching.TWIN] * (np.log(np.float32(left)) - usual)
        ended += weights[matching.TWIN] * (left == 1)
    context[CONSTANT], context[GIVEN], context[ALONE] = 1, np.log(stop - start), stop - start == 1
    context[UNKNOWN], context[OWN_CASCADES], context[POOL_MASS] = unknown / (stop - start), np.log1p(own), np.log(mass)
    context[SOURCE_SEEN], context[LAST_USER_SEEN] = _log_seen(evidence, source), _log_seen(evidence, last)
    context[EVENTS_AHEAD] = np.sqrt(1 - now / len(evidence.user))
    context[STARTS_AHEAD] = np.sqrt(1 - count_below(evidence.start_clock, np.int64(0), cascades, now) / cascades)
    context[OWN_SIZE] = ((evidence.own_log_size[source] if own else 0) + usual) / (own + 1)
    context[JOINED_SIZE] = joined * pool.scale[matching.SOURCE_EARLY]
    context[RECENT_SIZE] = recent * pool.scale[matching.SOURCE_JUST_NOW]
    context[SIMILAR_REST] = rest * pool.scale[matching.TWIN]
    context[SIMILAR_ENDED] = ended * pool.scale[matching.TWIN]
    for number, way in enumerate(_TOTALS):
        context[FIRST_TOTAL + number] = np.log(matches.totals[way] + 0.02)
    return Findings(read, listed, touched)


@inline
def _log_seen(evidence: Evidence, user: int) -> float:
    return float(np.log1p(evidence.posting_offsets[user + 1] - evidence.posting_offsets[user])) if user >= 0 else 0.0


@helper
def fill_rows(evidence: Evidence, given: Given, query: int, desk: Desk, read: int, count: int, rows: Floats) -> None:
    """Describe the pool's first `count` users. Only they are summed for, which keeps the second reading cheap."""
    matches, pool, row_of = desk
    for row in range(count):
        row_of[pool.user[row]] = row
        for lane in range(0, FIRST_TRAIT, WIDTH):
            store(rows, row * ROW + lane, splat(0))
        rows[row, SPACE], rows[row, OWN_PLACE], rows[row, POOLED_PLACE] = 0, 0, 0
    directions, softening = load(_DIRECTIONS, 0), load(_SOFTENING, 0)
    for match in pool.read[:read]:
        low, high = window(evidence, matches, np.int64(match))
        start, stop = evidence.offsets[matches.cascade[match]], evidence.offsets[matches.cascade[match] + 1]
        by_source, by_given = load(matches.weights, match * WAYS), load(matches.weights, match * WAYS + WIDTH)
        by_anchor, anchors = load(matches.weights, match * WAYS + 2 * WIDTH), load(matches.anchors, match * WIDTH)
        share = np.float32(1 / (stop - start))
        for past in range(np.uint64(low), np.uint64(high)):
            row = np.int64(row_of[np.uint32(evidence.user[past])])
            if row < 0:
                continue
            place, at = np.float32(np.int64(past) - start), row * ROW
            gaps = (splat(place) - anchors) * directions
            store(rows, at, load(rows, at) + by_source)
            store(rows, at + WIDTH, load(rows, at + WIDTH) + by_given)
            nearness = where_positive(gaps, by_anchor / (gaps + softening), splat(0))
            store(rows, at + 2 * WIDTH, load(rows, at + 2 * WIDTH) + nearness)
            rows[row, HITS] += 1
            rows[row, POOLED_PLACE] += place * share - np.float32(0.5)
    source = given.user[given.start[query]]
    if source >= 0:
        rate = np.float32(1 / (evidence.own_cascades[source] + 1))
        for slot in range(np.uint64(evidence.slot_offsets[source]), np.uint64(evidence.slot_offsets[source + 1])):
            row = np.int64(row_of[np.uint32(evidence.slot_user[slot])])
            if row >= 0:
                values = evidence.slot_values[slot]
                rows[row, OWN_RATE], rows[row, OWN_SMALL_RATE] = rate * values[COUNT], rate * values[SMALL_COUNT]
                rows[row, SPACE], rows[row, OWN_PLACE] = values[CLOSENESS], values[PLACES] / (values[COUNT] + 1)
    now, tick = np.int64(given.now[query]), np.float32(1 / len(evidence.user))
    for row in range(count):
        user, at = pool.user[row], row * ROW
        row_of[user] = -1
        first, last = evidence.posting_offsets[user], evidence.posting_offsets[user + 1]
        present = count_below(evidence.posting, first, last, now)
        for column, back in ((LAST_SEEN, 1), (THIRD_LAST_SEEN, 3), (TENTH_LAST_SEEN, 10)):
            rows[row, column] = (now - evidence.posting[present - back]) * tick * 4 if present - back >= first else 8
        rows[row, SEEN_SHARE], rows[row, CHEAP] = (present - first + 0.5) / (last - first + 1), pool.cheap[row] * 16
        rows[row, POOLED_PLACE] /= rows[row, HITS] + 1
        rows[row, HITS] += 0.5
        for lane in range(0, WAYS, WIDTH):
            store(rows, at + lane, rough_log2(load(rows, at + lane) * load(pool.scale, lane) + splat(_FLOOR)))
        store(rows, at + WAYS, rough_log2(load(rows, at + WAYS) + splat(_FLOOR)))
        store(rows, at + FIRST_TRAIT, load(evidence.traits, user * TRAITS))
