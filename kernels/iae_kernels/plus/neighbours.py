"""Finding the past cascades that bear on a query, and weighing each of them in several ways."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.index import Evidence, count_below
from iae_kernels.support.arrays import Float32s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, load, splat, store

# The ways to weigh a past cascade. First, by the query's source being in it:
SOURCE, SOURCE_RECENT, SOURCE_JUST_NOW, SOURCE_LATELY, SOURCE_SMALL, SOURCE_EARLY, OWN_RECENT, OWN_JUST_NOW = range(8)
# by all of the given users:
ANY, LATEST_FEW, LAST, LAST_JUST_NOW, SIMILAR, TWIN, ANY_JUST_NOW, SIMILAR_LATELY = range(8, 16)
# and with each of its users counting by how closely they came after or before an anchor.
AFTER_SOURCE, BEFORE_SOURCE, AFTER_LAST, BEFORE_LAST, AFTER_SECOND_LAST, AFTER_TWIN, AFTER_FEW, BELOW_TWIN = range(
    16, 24
)
WAYS = 24

# Nearness to any given user in a past cascade: each passes a trace on to those after or before it, which fades.
# The last trace never fades and is the cascade's own: how much it looks like the audience found so far.
AFTER_ANY, SOON_AFTER_ANY, AFTER_LATEST, SOON_AFTER_LATEST, BEFORE_ANY, SOON_BEFORE_ANY, BEFORE_LATEST, KINDRED = range(
    8
)
KIN, KIN_POSTINGS = 24, 48

GIVEN_LIMIT = 32  # the source and the latest adopters; earlier ones are only kept out of the ranking
SOURCE_POSTINGS, LATEST_POSTINGS, OTHER_POSTINGS = 1024, 384, 96
MATCH_LIMIT = SOURCE_POSTINGS + 2 * LATEST_POSTINGS + GIVEN_LIMIT * OTHER_POSTINGS + KIN * KIN_POSTINGS


class Given(NamedTuple):
    """Queries as in `ranking.Queries`, with their times read on the evidence's clock."""

    start: Int64s
    stop: Int64s
    user: Int32s
    clock: Int32s  # per event: how many logged events came no later
    now: Int32s  # per query: how many logged events came before it


class Matches(NamedTuple):
    """The past cascades that hold a given user."""

    match_of: Int32s  # per past cascade; -1 between queries
    cascade: Int32s
    weights: Float32s  # WAYS each
    anchors: Float32s  # for the last WIDTH ways, a place in the cascade
    overlap: Float32s
    kinship: Float32s
    traces: Float32s  # per given user, what it passes on; then, in a last row, the sum of them all
    totals: Float32s  # per way


@inline
def _anchor(matches: Matches, match: int, way: int, place: int, weight: float) -> None:
    matches.weights[match, way], matches.anchors[match, way - AFTER_SOURCE] = weight, place


@inline
def _find_or_add(matches: Matches, cascade: int, found: int) -> tuple[int, int]:
    """The cascade's match, and the new number of matches."""
    if matches.match_of[cascade] < 0:
        matches.match_of[cascade], matches.cascade[found] = found, cascade
        matches.overlap[found], matches.kinship[found] = 0, 0
        for lane in range(0, WAYS, WIDTH):
            store(matches.weights, found * WAYS + lane, splat(0))
        store(matches.anchors, found * WIDTH, splat(0))
        found += 1
    return int(matches.match_of[cascade]), found


@inline
def _nearest_postings(evidence: Evidence, user: int, clock: int, limit: int) -> tuple[int, int, int]:
    """At most `limit` of a user's postings, mostly from before the clock: their start, the present, and their stop."""
    first, last = evidence.posting_offsets[user], evidence.posting_offsets[user + 1]
    present = count_below(evidence.posting, first, last, as_int64(clock))
    low = max(first, min(present - limit * 3 // 4, last - limit))
    return low, present, min(last, low + limit)


@inline
def given_event(given: Given, query: int, number: int) -> int:
    """The event of the query's source, for number 0, or of one of its latest adopters."""
    start, stop = given.start[query], given.stop[query]
    return int(start if number == 0 else max(start, stop - GIVEN_LIMIT) + number)


@helper
def match_kin(evidence: Evidence, kin: Int32s, weights: Float32s, now: int, matches: Matches, found: int) -> int:
    """Add the cascades that hold the query's likeliest users but none of its given ones: evidence at two hops."""
    direct = found
    for number in range(len(kin)):
        low, _, high = _nearest_postings(evidence, kin[number], now, KIN_POSTINGS)
        for at in range(low, high):
            match, found = _find_or_add(matches, evidence.cascade_of[evidence.event_at[evidence.posting[at]]], found)
            matches.overlap[match] += weights[number]
    for match in range(direct, found):
        size = evidence.offsets[matches.cascade[match] + 1] - evidence.offsets[matches.cascade[match]]
        matches.kinship[match] = matches.overlap[match] ** 2 / size
    return found


@helper
def match_cascades(evidence: Evidence, given: Given, query: int, matches: Matches) -> int:
    """Returns how many were found. Of a busy user's cascades, only those nearest in time are looked at."""
    start, stop = given.start[query], given.stop[query]
    considered = min(stop - start, GIVEN_LIMIT)
    short, long = 8 + len(evidence.user) / 2000, 32 + len(evidence.user) / 30
    found, importance_sum = as_int64(0), 1e-9
    store(matches.traces, GIVEN_LIMIT * WIDTH, splat(0.5))
    for number in range(considered):
        event = given_event(given, query, number)
        user, back = given.user[event], stop - 1 - event
        if user < 0:
            continue
        # A source without a time of its own began no later than its first adopter.
        clock = min(given.clock[event], given.clock[min(event + 1, stop - 1)])
        limit = SOURCE_POSTINGS if number == 0 else LATEST_POSTINGS if back < 2 else OTHER_POSTINGS
        low, present, high = _nearest_postings(evidence, user, clock, limit)
        share = 1 / (high - low + 1)
        importance = 1 / np.log(evidence.posting_offsets[user + 1] - evidence.posting_offsets[user] + 2)
        importance_sum += importance
        for trace in range(WIDTH):
            latest = trace in (AFTER_LATEST, SOON_AFTER_LATEST, BEFORE_LATEST)
            matches.traces[number, trace] = share * (3 / (3 + back * back) if latest else 1)
            matches.traces[GIVEN_LIMIT, trace] += matches.traces[number, trace] * (high - low)
        for at in range(low, high):
            past = evidence.event_at[evidence.posting[at]]
            cascade = evidence.cascade_of[past]
            match, found = _find_or_add(matches, cascade, found)
            place = past - evidence.offsets[cascade]
            weights = matches.weights[match]
            # A cascade that the user joined only later counts plainly, but never as a recent one.
            age, earlier = clock - evidence.posting[at], at < present
            just_now, lately = earlier * short / (short + abs(age)), earlier * long / (long + abs(age))
            if number == 0:
                recent = earlier / (abs(present - at) + 1)
                weights[SOURCE], weights[SOURCE_RECENT], weights[SOURCE_EARLY] = 1, recent, 1 / (1 + place)
                weights[SOURCE_JUST_NOW], weights[SOURCE_LATELY] = just_now, lately
                weights[SOURCE_SMALL] = 2 / (evidence.offsets[cascade + 1] - evidence.offsets[cascade] + 1)
                weights[OWN_RECENT], weights[OWN_JUST_NOW] = recent * (place == 0), just_now * (place == 0)
                _anchor(matches, match, AFTER_SOURCE, place, 1.0)
                _anchor(matches, match, BEFORE_SOURCE, place, 1.0)
            if back == 0:
                weights[LAST], weights[LAST_JUST_NOW] = 1, just_now * just_now
                _anchor(matches, match, AFTER_LAST, place, 1.0)
                _anchor(matches, match, BEFORE_LAST, place, 1.0)
            elif back == 1:
                _anchor(matches, match, AFTER_SECOND_LAST, place, 1.0)
            weights[ANY] += share
            weights[LATEST_FEW] += share * 2 / (2 + back * back)
            weights[ANY_JUST_NOW] += just_now * just_now
            weights[SIMILAR_LATELY] += lately * importance
            matches.overlap[match] += importance
            # Given users come in order, so the anchor ends up at the latest one that the cascade holds.
            _anchor(matches, match, AFTER_FEW, place, np.float64(weights[LATEST_FEW]))
    _weigh_similarity(evidence, matches, found, importance_sum, stop - start)
    return found


@inline
def _weigh_similarity(evidence: Evidence, matches: Matches, found: int, importance_sum: float, given: int) -> None:
    for lane in range(0, WAYS, WIDTH):
        store(matches.totals, lane, splat(0))
    for match in range(found):
        cascade, weights = matches.cascade[match], matches.weights[match]
        matches.overlap[match] /= importance_sum
        held = matches.overlap[match]
        place = int(matches.anchors[match, AFTER_FEW - AFTER_SOURCE])
        size = evidence.offsets[cascade + 1] - evidence.offsets[cascade]
        weights[SIMILAR] = held * held * np.sqrt(given / max(size, given))
        weights[TWIN] = held * held * held * held * given / max(place + 1, given)
        weights[SIMILAR_LATELY] = (weights[SIMILAR_LATELY] / importance_sum) ** 2
        _anchor(matches, match, AFTER_TWIN, place, np.float64(weights[TWIN]))
        _anchor(matches, match, BELOW_TWIN, place, np.float64(weights[SIMILAR]))
        for lane in range(0, WAYS, WIDTH):
            store(matches.totals, lane, load(matches.totals, lane) + load(matches.weights, match * WAYS + lane))
