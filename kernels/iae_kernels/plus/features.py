"""The scorer's inputs: one context for a query, and one row for each user."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus import neighbours as matching
from iae_kernels.plus.index import TRAITS, Evidence, count_below
from iae_kernels.plus.neighbours import AFTER_FEW, AFTER_SOURCE, GIVEN_LIMIT, KINDRED, WAYS, Given, Matches, given_event
from iae_kernels.plus.retrieval import Findings, Pool, window
from iae_kernels.plus.silent import CLOSENESS, COUNT, PLACES, SMALL_COUNT
from iae_kernels.support.arrays import Float32s, Int32s, as_bool, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, load, rough_log2, splat, store, where_positive

# A row: the pooled ways, the traces, these eight, the user's traits, and the last three.
FIRST_TRACE, FIRST_COUNT, FIRST_TRAIT = WAYS, WAYS + WIDTH, WAYS + 2 * WIDTH
OWN_RATE, OWN_SMALL_RATE, CHEAP, LAST_SEEN, THIRD_LAST_SEEN, TENTH_LAST_SEEN, SEEN_SHARE, HITS = range(
    FIRST_COUNT, FIRST_TRAIT
)
SPACE, OWN_PLACE, POOLED_PLACE, ROW = range(FIRST_TRAIT + TRAITS, FIRST_TRAIT + TRAITS + 4)

# A context. Python fills those before CONSTANT, which need the query's real times.
TIMELESS, LAST_GAP, ELAPSED, CONSTANT, GIVEN, ALONE, UNKNOWN = range(7)
OWN_CASCADES, SOURCE_SEEN, LAST_USER_SEEN, EVENTS_AHEAD, STARTS_AHEAD, POOL_MASS = range(7, 13)
OWN_SIZE, JOINED_SIZE, RECENT_SIZE, LATEST_SIZE, SIMILAR_REST, SIMILAR_ENDED, FIRST_TOTAL = range(13, 20)
_TOTALS = (matching.SOURCE_JUST_NOW, matching.SOURCE_LATELY, matching.SIMILAR, matching.TWIN, matching.ANY_JUST_NOW)
CONTEXT = FIRST_TOTAL + len(_TOTALS)

FLOOR = 2.0**-10  # under a rate, before its logarithm
_DIRECTIONS = np.array([1, -1, 1, -1, 1, 1, 1, 1], np.float32)
_SOFTENING = np.array([0, 0, 0, 0, 0, 0, 0, 8], np.float32)
_FADED = (np.array([0.93, 0.55, 0.93, 0.55, 0.93, 0.55, 0.75, 1]) ** np.arange(100)[:, None] + 1e-9).astype(np.float32)
_PASSED = np.array([[1, 1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1, 0]], np.float32)  # forwards, then backwards
_OWN_TRACE = (np.arange(WIDTH) == KINDRED).astype(np.float32)


class Desk(NamedTuple):
    """One thread's scratch."""

    matches: Matches
    pool: Pool
    row_of: Int32s  # per user; -1 between queries
    hits: Int32s  # events of one past cascade


@helper
def fill_context(
    evidence: Evidence, given: Given, query: int, desk: Desk, findings: Findings, context: Float32s
) -> None:
    matches, pool, found, listed = desk.matches, desk.pool, findings.found, findings.listed
    start, stop, now = given.start[query], given.stop[query], as_int64(given.now[query])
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
    begun = count_below(evidence.start_clock, as_int64(0), cascades, now)
    context[EVENTS_AHEAD], context[STARTS_AHEAD] = 1 - now / len(evidence.user), np.sqrt((cascades - begun) / cascades)
    latest = min(begun, 8 + cascades // 25)
    context[LATEST_SIZE] = (evidence.log_size_sums[begun] - evidence.log_size_sums[begun - latest] + usual) / (
        latest + 1
    )
    context[OWN_SIZE] = ((evidence.own_log_size[source] if own else 0) + usual) / (own + 1)
    context[JOINED_SIZE] = joined * pool.scale[matching.SOURCE_EARLY]
    context[RECENT_SIZE] = recent * pool.scale[matching.SOURCE_JUST_NOW]
    context[SIMILAR_REST] = rest * pool.scale[matching.TWIN]
    context[SIMILAR_ENDED] = ended * pool.scale[matching.TWIN]
    for number, way in enumerate(_TOTALS):
        context[FIRST_TOTAL + number] = np.log(matches.totals[way] + 0.02)


@inline
def _log_seen(evidence: Evidence, user: int) -> float:
    return float(np.log1p(evidence.posting_offsets[user + 1] - evidence.posting_offsets[user])) if user >= 0 else 0.0


@inline
def _pool_cascade(evidence: Evidence, desk: Desk, match: int, rows: Float32s) -> None:
    """Add one past cascade to the rows of its members. `row_of` has -2 - n for the query's nth given user."""
    matches, _, row_of, hits = desk
    low, high = window(evidence, matches, match)
    count, wanted = 0, False
    for past in range(np.uint64(low), np.uint64(high)):
        row = row_of[np.uint32(evidence.user[past])]
        hits[np.uint64(count)] = past
        count += row != -1
        wanted |= row >= 0
    if not wanted:
        return
    start, stop = evidence.offsets[matches.cascade[match]], evidence.offsets[matches.cascade[match] + 1]
    by_source, by_given = load(matches.weights, match * WAYS), load(matches.weights, match * WAYS + WIDTH)
    by_anchor, anchors = load(matches.weights, match * WAYS + 2 * WIDTH), load(matches.anchors, match * WIDTH)
    share, direct = np.float32(1 / (stop - start)), matches.kinship[match] == 0
    for backwards in range(1 + direct):
        trace, laid = load(_OWN_TRACE, 0) * splat(matches.kinship[match]), np.int32(high if backwards else low)
        for hit in range(count):
            past = hits[np.uint64(count - 1 - hit if backwards else hit)]
            row = as_int64(row_of[np.uint32(evidence.user[np.uint32(past)])])
            faded = trace * load(_FADED, min(abs(past - laid), len(_FADED) - 1) * WIDTH)
            if row < 0:
                passed = load(matches.traces, (-2 - row) * WIDTH) * load(_PASSED, backwards * WIDTH)
                trace, laid = faded + passed, past
                continue
            at = row * ROW
            store(rows, at + FIRST_TRACE, load(rows, at + FIRST_TRACE) + faded)
            if direct and not backwards:
                place = np.float32(past - start)
                gaps = (splat(place) - anchors) * load(_DIRECTIONS, 0)
                nearness = where_positive(gaps, by_anchor / (gaps + load(_SOFTENING, 0)), splat(0))
                store(rows, at, load(rows, at) + by_source)
                store(rows, at + WIDTH, load(rows, at + WIDTH) + by_given)
                store(rows, at + 2 * WIDTH, load(rows, at + 2 * WIDTH) + nearness)
                rows[row, HITS] += 1
                rows[row, POOLED_PLACE] += place * share - np.float32(0.5)


@inline
def _mark_given(given: Given, query: int, row_of: Int32s, on: bool) -> None:
    for number in range(min(given.stop[query] - given.start[query], GIVEN_LIMIT)):
        user = given.user[given_event(given, query, number)]
        if user >= 0:
            row_of[user] = -2 - number if on else -1


@helper
def fill_rows(evidence: Evidence, given: Given, query: int, desk: Desk, read: int, rows: Float32s) -> None:
    """Describe the pool's first users, one for each row. Only they are summed for, which keeps this reading cheap."""
    matches, pool, row_of, _ = desk
    count = len(rows)
    for row in range(count):
        row_of[pool.user[row]] = row
        for lane in range(0, FIRST_TRAIT, WIDTH):
            store(rows, row * ROW + lane, splat(0))
        rows[row, SPACE], rows[row, OWN_PLACE], rows[row, POOLED_PLACE] = 0, 0, 0
    _mark_given(given, query, row_of, as_bool(True))
    for match in pool.read[:read]:
        _pool_cascade(evidence, desk, match, rows)
    _mark_given(given, query, row_of, as_bool(False))
    trace_scale = splat(1) / load(matches.traces, GIVEN_LIMIT * WIDTH)
    source = given.user[given.start[query]]
    if source >= 0:
        rate = np.float32(1 / (evidence.own_cascades[source] + 1))
        for slot in range(np.uint64(evidence.slot_offsets[source]), np.uint64(evidence.slot_offsets[source + 1])):
            row = as_int64(row_of[np.uint32(evidence.slot_user[slot])])
            if row >= 0:
                values = evidence.slot_values[slot]
                rows[row, OWN_RATE], rows[row, OWN_SMALL_RATE] = rate * values[COUNT], rate * values[SMALL_COUNT]
                rows[row, SPACE], rows[row, OWN_PLACE] = values[CLOSENESS], values[PLACES] / (values[COUNT] + 1)
    now, tick = as_int64(given.now[query]), np.float32(1 / len(evidence.user))
    for row in range(count):
        user, at = pool.user[row], row * ROW
        row_of[user] = -1
        first, last = evidence.posting_offsets[user], evidence.posting_offsets[user + 1]
        present = count_below(evidence.posting, first, last, now)
        for column, back in ((LAST_SEEN, 1), (THIRD_LAST_SEEN, 3), (TENTH_LAST_SEEN, 10)):
            rows[row, column] = (now - evidence.posting[present - back]) * tick * 32 if present - back >= first else 64
        rows[row, SEEN_SHARE], rows[row, CHEAP] = (present - first + 0.5) / (last - first + 1), pool.cheap[row] * 16
        rows[row, POOLED_PLACE] /= rows[row, HITS] + 1
        rows[row, HITS] += 0.5
        for lane in range(0, WAYS, WIDTH):
            store(rows, at + lane, rough_log2(load(rows, at + lane) * load(pool.scale, lane) + splat(FLOOR)))
        store(rows, at + FIRST_TRACE, rough_log2(load(rows, at + FIRST_TRACE) * trace_scale + splat(FLOOR / 2)))
        store(rows, at + FIRST_COUNT, rough_log2(load(rows, at + FIRST_COUNT) + splat(FLOOR)))
        for lane in (0, TRAITS - WIDTH):
            store(rows, at + FIRST_TRAIT + lane, load(evidence.traits, user * TRAITS + lane))
