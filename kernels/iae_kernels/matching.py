"""Finding the past cascades that bear on a query, and weighing each of them in several ways."""

from typing import NamedTuple

import numpy as np

from iae_kernels.arrays import Floats, Ints, Longs
from iae_kernels.evidence import Evidence, count_below
from iae_kernels.jit import helper, inline
from iae_kernels.lanes import WIDTH, load, splat, store

# The ways to weigh a past cascade. First, by the query's source being in it:
SOURCE, SOURCE_RECENT, SOURCE_JUST_NOW, SOURCE_LATELY, SOURCE_SMALL, SOURCE_EARLY, OWN_RECENT, OWN_JUST_NOW = range(8)
# by all of the given users:
ANY, LATEST_FEW, LAST, LAST_JUST_NOW, SIMILAR, TWIN, ANY_JUST_NOW, SIMILAR_LATELY = range(8, 16)
# and with each of its users counting by how closely they came after or before an anchor.
AFTER_SOURCE, BEFORE_SOURCE, AFTER_LAST, BEFORE_LAST, AFTER_SECOND_LAST, AFTER_TWIN, AFTER_FEW, BELOW_TWIN = range(
    16, 24
)
WAYS = 24

GIVEN_LIMIT = 32  # the source and the latest adopters; earlier ones are only kept out of the ranking
SOURCE_POSTINGS, LATEST_POSTINGS, OTHER_POSTINGS = 1024, 384, 96
MATCH_LIMIT = SOURCE_POSTINGS + 2 * LATEST_POSTINGS + GIVEN_LIMIT * OTHER_POSTINGS


class Given(NamedTuple):
    """Queries as in `ranking.Queries`, with their times read on the evidence's clock."""

    start: Longs
    stop: Longs
    user: Ints
    clock: Ints  # per event: how many logged events came no later
    now: Ints  # per query: how many logged events came before it


class Matches(NamedTuple):
    """The past cascades that hold a given user."""

    match_of: Ints  # per past cascade; -1 between queries
    cascade: Ints
    weights: Floats  # WAYS each
    anchors: Floats  # for the last WIDTH ways, a place in the cascade
    overlap: Floats
    totals: Floats  # per way


@inline
def _anchor(matches: Matches, match: int, way: int, place: int, weight: float) -> None:
    matches.weights[match, way], matches.anchors[match, way - AFTER_SOURCE] = weight, place


@helper
def match_cascades(evidence: Evidence, given: Given, query: int, matches: Matches) -> int:
    """Returns how many were found. Of a busy user's cascades, only those nearest in time are looked at."""
    start, stop = given.start[query], given.stop[query]
    considered = min(stop - start, GIVEN_LIMIT)
    short, long = 8 + len(evidence.user) / 2000, 32 + len(evidence.user) / 30
    found, importance_sum = 0, 1e-9
    for number in range(considered):
        event = start if number == 0 else stop - considered + number
        user, back = given.user[event], stop - 1 - event
        if user < 0:
            continue
        first, last = evidence.posting_offsets[user], evidence.posting_offsets[user + 1]
        limit = SOURCE_POSTINGS if number == 0 else LATEST_POSTINGS if back < 2 else OTHER_POSTINGS
        present = count_below(evidence.posting, first, last, np.int64(given.clock[event]))
        low = max(first, min(present - limit * 3 // 4, last - limit))
        high = min(last, low + limit)
        share, importance = 1 / (high - low + 1), 1 / np.log(last - first + 2)
        importance_sum += importance
        for at in range(low, high):
            past = evidence.event_at[evidence.posting[at]]
            cascade = evidence.cascade_of[past]
            if matches.match_of[cascade] < 0:
                matches.match_of[cascade], matches.cascade[found], matches.overlap[found] = found, cascade, 0
                for lane in range(0, WAYS, WIDTH):
                    store(matches.weights, found * WAYS + lane, splat(0))
                store(matches.anchors, found * WIDTH, splat(0))
                found += 1
            match, place = np.int64(matches.match_of[cascade]), past - evidence.offsets[cascade]
            weights = matches.weights[match]
            # A cascade that the user joined only later counts plainly, but never as a recent one.
            age, earlier = given.clock[event] - evidence.posting[at], at < present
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
        matches.match_of[cascade] = -1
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
