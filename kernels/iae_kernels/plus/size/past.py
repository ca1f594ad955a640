"""The size features that come from other cascades, read as they stood when the question was asked."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.size.columns import SIZE_COLUMN
from iae_kernels.plus.size.norms import Norms
from iae_kernels.plus.size.pace import Running
from iae_kernels.plus.timeline import Timeline, logged_users, visible_cascades, visible_postings, visible_stop
from iae_kernels.plus.waits import log_wait
from iae_kernels.support.arrays import Float32s, Int64s, as_int64
from iae_kernels.support.elementary import exp, log1p
from iae_kernels.support.elementary import log as logarithm
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.searching import count_below, count_until, count_until_near

# How much is read.
OWN_CASCADES, LATEST_USERS, POSTINGS, LATEST_CASCADES, LATEST_EVENTS = 8, 5, 4, 16, 64
_OWN_HALF_WEIGHT, _USER_HALF_WEIGHT = 4, 3  # how many places back a weight has halved
# Added to a sum of weights, so that thin evidence counts for less.
_OWN_SMOOTHING, _SMOOTHING, _SIMILAR_SMOOTHING, _LATEST_SMOOTHING = 0.5, 0.3, 0.02, 2
_COMPARABLE_AGES, _GROWTH_AGES = 2, 4


class View(NamedTuple):
    """What one query may read of the log."""

    visible: int
    until: float  # the time up to which the visible cascades were followed
    logged: int


class Matches(NamedTuple):
    """Scratch for the cascades that hold the latest given users."""

    cascade: Int64s
    event: Int64s  # from which on it is ahead of the query
    overlap: Float32s


def new_matches() -> Matches:
    most = LATEST_USERS * POSTINGS
    return Matches(np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.float32))


@helper
def fill_past(log: Timeline, norms: Norms, view: View, cascade: Running, matches: Matches, row: Float32s) -> None:
    """The row must hold the features of the cascade's own pace, and zeros."""
    if cascade.user[0] >= 0:
        _fill_own(log, norms, view, cascade, row)
    found, total_rarity = _fill_joined(log, norms, view, cascade, matches, row)
    _fill_similar(log, view, len(cascade.user), matches, found, total_rarity, row)
    _fill_whole_log(log, norms, view, cascade.now, row)


@inline
def _fill_own(log: Timeline, norms: Norms, view: View, cascade: Running, row: Float32s) -> None:
    source, age, log_size = cascade.user[0], cascade.age, row[SIZE_COLUMN.adopters]
    first = log.own_offsets[source]
    last = count_below(log.own, first, log.own_offsets[source + 1], visible_cascades(log, view.visible))
    row[SIZE_COLUMN.own_cascades] = log1p(max(last - first - (logged_users(log, view.logged, view.visible) > 0), 0))
    read, total, comparable, similar = 0, _OWN_SMOOTHING, _OWN_SMOOTHING, _SMOOTHING
    while last > first and read < OWN_CASCADES:
        last -= 1
        past = log.own[last]
        if past == view.logged:
            continue
        start, stop, began = log.offsets[past], visible_stop(log, past, view.visible), log.start_time[past]
        if read == 0:
            row[SIZE_COLUMN.since_own] = log_wait(cascade.now - began, norms.short_wait)
        weight = _OWN_HALF_WEIGHT / (_OWN_HALF_WEIGHT + read)
        read, total = read + 1, total + weight
        row[SIZE_COLUMN.own_size] += weight * (logarithm(np.float32(stop - start)) - norms.mean_log_size)
        if view.until - began < _COMPARABLE_AGES * age:
            continue
        # Without times, cascades are compared at the same size.
        then = grown = min(start + len(cascade.user), stop)
        if cascade.timed:
            then = count_until(log.time, start + 1, stop, began + age)
            grown = count_until(log.time, then, stop, began + _GROWTH_AGES * age + norms.short_wait)
        lead, rest = logarithm(np.float32(then - start)) - log_size, log1p(stop - then)
        likeness = weight * float(exp(np.float32(-2) * lead * lead))
        comparable, similar = comparable + weight, similar + likeness
        row[SIZE_COLUMN.own_lead] += weight * lead
        row[SIZE_COLUMN.own_growth] += weight * log1p(grown - then)
        row[SIZE_COLUMN.own_rest] += weight * rest
        row[SIZE_COLUMN.own_continued] += weight * (stop > then)
        row[SIZE_COLUMN.own_similar_rest] += likeness * rest
    row[SIZE_COLUMN.own_size] /= total
    row[SIZE_COLUMN.own_similar_rest] /= similar
    row[SIZE_COLUMN.own_evidence] = 1 - _OWN_SMOOTHING / comparable
    for column in (SIZE_COLUMN.own_lead, SIZE_COLUMN.own_growth, SIZE_COLUMN.own_rest, SIZE_COLUMN.own_continued):
        row[column] /= comparable


@inline
def _add_match(matches: Matches, found: int, cascade: int, event: int, rarity: float) -> int:
    for match in range(found):
        if matches.cascade[match] == cascade:
            matches.overlap[match] += rarity
            return found
    matches.cascade[found], matches.event[found], matches.overlap[found] = cascade, event, rarity
    return found + 1


@inline
def _fill_joined(
    log: Timeline, norms: Norms, view: View, cascade: Running, matches: Matches, row: Float32s
) -> tuple[int, float]:
    """Also lists the cascades that were read. Returns their number, and the most overlap that one could have."""
    size, logged = len(cascade.user), logged_users(log, view.logged, view.visible)
    found, total, evidence, total_rarity = as_int64(0), 0.0, 0.0, 0.0
    for from_last in range(min(size, LATEST_USERS)):
        place = size - 1 - from_last
        first, last = visible_postings(log, cascade.user[place], view.visible)
        others = max(last - first - (place < logged), 0)
        rarity, waited = 1 / float(log1p(others + 1)), cascade.now - cascade.time[place] if place else cascade.age
        read, followers, late_followers, continued = 0, 0.0, 0.0, 0
        while last > first and read < POSTINGS:
            last -= 1
            event, past = log.posting_event[last], log.posting_cascade[last]
            if past == view.logged:
                continue
            stop, ahead = visible_stop(log, past, view.visible), event + 1
            if cascade.timed:
                joined = log.time[event] if event > log.offsets[past] else log.start_time[past]
                ahead = count_until_near(log.time, ahead, stop, joined + waited)
            read, continued = read + 1, continued + (stop > ahead)
            followers += float(log1p(max(stop - event - 1, 0))) - norms.mean_log_size
            late_followers += float(log1p(max(stop - ahead, 0)))
            found = _add_match(matches, found, past, ahead, rarity)
        weight = _USER_HALF_WEIGHT / (_USER_HALF_WEIGHT + from_last)
        per_cascade = weight / (read + 1)
        total, evidence, total_rarity = total + weight, evidence + per_cascade * read, total_rarity + rarity
        row[SIZE_COLUMN.unknown_share] += weight * (others == 0)
        row[SIZE_COLUMN.popularity] += weight * log1p(others)
        row[SIZE_COLUMN.followers] += per_cascade * followers
        row[SIZE_COLUMN.late_followers] += per_cascade * late_followers
        row[SIZE_COLUMN.joined_continued] += per_cascade * continued
        if from_last == 0:
            row[SIZE_COLUMN.last_user_popularity] = log1p(others)
            row[SIZE_COLUMN.last_user_followers] = followers / (read + 1)
    row[SIZE_COLUMN.unknown_share] /= total
    row[SIZE_COLUMN.popularity] /= total
    row[SIZE_COLUMN.joined_evidence] = evidence / total
    for column in (SIZE_COLUMN.followers, SIZE_COLUMN.late_followers, SIZE_COLUMN.joined_continued):
        row[column] /= evidence + _SMOOTHING
    return found, total_rarity


@inline
def _fill_similar(
    log: Timeline, view: View, size: int, matches: Matches, found: int, total_rarity: float, row: Float32s
) -> None:
    total = _SIMILAR_SMOOTHING
    for match in range(found):
        past, ahead, overlap = matches.cascade[match], matches.event[match], matches.overlap[match] / total_rarity
        start, stop = log.offsets[past], visible_stop(log, past, view.visible)
        weight = overlap**4 * min(size, ahead - start) / max(size, ahead - start)
        total += weight
        row[SIZE_COLUMN.best_overlap] = max(row[SIZE_COLUMN.best_overlap], overlap)
        row[SIZE_COLUMN.similar_size] += weight * logarithm(np.float32((stop - start) / size))
        row[SIZE_COLUMN.similar_rest] += weight * log1p(max(stop - ahead, 0))
        row[SIZE_COLUMN.similar_continued] += weight * (stop > ahead)
    row[SIZE_COLUMN.similar_evidence] = 1 - _SIMILAR_SMOOTHING / total
    for column in (SIZE_COLUMN.similar_size, SIZE_COLUMN.similar_rest, SIZE_COLUMN.similar_continued):
        row[column] /= total


@inline
def _fill_whole_log(log: Timeline, norms: Norms, view: View, now: float, row: Float32s) -> None:
    row[SIZE_COLUMN.staleness] = log_wait(now - view.until, norms.short_wait)
    if view.visible and np.isfinite(view.until):
        events = min(view.visible, LATEST_EVENTS)
        since = log.time[log.event_at[view.visible - events]]
        if np.isnan(since):  # only a source's time can be unknown
            since = log.start_time[visible_cascades(log, view.visible - events)]
        row[SIZE_COLUMN.latest_gap] = log_wait(view.until - since, norms.short_wait) - logarithm(np.float32(events))
    past, read = visible_cascades(log, view.visible), 0
    while past > 0 and read < LATEST_CASCADES:
        past -= 1
        if past != view.logged:
            size = visible_stop(log, past, view.visible) - log.offsets[past]
            row[SIZE_COLUMN.latest_size] += logarithm(np.float32(size)) - norms.mean_log_size
            read += 1
    row[SIZE_COLUMN.latest_size] /= read + _LATEST_SMOOTHING
