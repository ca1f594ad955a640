"""Co-occurrence features: the ways to weigh a neighbour, and each candidate's share of those weights."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.columns import (
    CANDIDATE,
    CANDIDATE_WIDTH,
    COOCCURRENCE,
    LATEST_HELD,
    RATE_FLOOR,
    WEIGHTING,
    WEIGHTINGS,
)
from iae_kernels.plus.workspace import Neighbours
from iae_kernels.support.arrays import Float32s
from iae_kernels.support.jit import inline
from iae_kernels.support.simd import WIDTH, add_to, load, rough_log2, splat, store

_START = CANDIDATE.start(COOCCURRENCE)
_SMOOTHING = COOCCURRENCE.values("smoothing", padding=1)

# The age at which a weight has halved, in events: a least number, plus a share of the log.
_SHORT_DECAY_EVENTS, _SHORT_DECAY_SHARE = 8, 1 / 2000
_LONG_DECAY_EVENTS, _LONG_DECAY_SHARE = 32, 1 / 30
_LATEST_SPREAD = 2  # a given user's vote has halved when the square of their distance from the last one is this


class SharedUser(NamedTuple):
    """A given user who is also in a past cascade."""

    is_source: bool  # of the query
    from_last: int  # how many given users came after them
    rarity: float
    postings_read: int
    place: int  # in the past cascade
    cascade_size: int
    age: int  # of their event there, on the clock, when they joined the query's cascade
    joined_since: int  # cascades, from that one on; zero or less if they joined that one later


@inline
def _decayed(shared: SharedUser, half_life: float) -> float:
    """A cascade that the user joined only later counts plainly, but never as a recent one."""
    return (shared.joined_since > 0) * half_life / (half_life + abs(shared.age))


@inline
def weigh_shared_user(shared: SharedUser, log_events: int, weights: Float32s) -> None:
    """Add what one given user says about a neighbour to its weights."""
    short_decay = _decayed(shared, _SHORT_DECAY_EVENTS + _SHORT_DECAY_SHARE * log_events)
    long_decay = _decayed(shared, _LONG_DECAY_EVENTS + _LONG_DECAY_SHARE * log_events)
    if shared.is_source:
        latest, started_it = (shared.joined_since > 0) / (abs(shared.joined_since) + 1), shared.place == 0
        weights[WEIGHTING.with_source] = 1
        weights[WEIGHTING.with_source_latest] = latest
        weights[WEIGHTING.with_source_short_decay] = short_decay
        weights[WEIGHTING.with_source_long_decay] = long_decay
        weights[WEIGHTING.with_source_small] = 2 / (shared.cascade_size + 1)
        weights[WEIGHTING.with_source_early] = 1 / (shared.place + 1)
        weights[WEIGHTING.from_source_latest] = latest * started_it
        weights[WEIGHTING.from_source_short_decay] = short_decay * started_it
    if shared.from_last == 0:
        weights[WEIGHTING.with_last] = 1
        weights[WEIGHTING.with_last_short_decay] = short_decay * short_decay
    vote = 1 / (shared.postings_read + 1)
    weights[WEIGHTING.with_any] += vote
    weights[WEIGHTING.with_latest] += vote * _LATEST_SPREAD / (_LATEST_SPREAD + shared.from_last * shared.from_last)
    weights[WEIGHTING.with_any_short_decay] += short_decay * short_decay
    weights[WEIGHTING.similarity_long_decay] += long_decay * shared.rarity


@inline
def weigh_similarity(neighbours: Neighbours, found: int, total_rarity: float, given: int) -> None:
    """Set the weights that need all of the given users, and then every weighting's total and scale."""
    for column in range(0, WEIGHTINGS, WIDTH):
        store(neighbours.totals, column, splat(0))
    for neighbour in range(found):
        weights, overlap = neighbours.weights[neighbour], neighbours.overlap[neighbour] / total_rarity
        size, opening = neighbours.size[neighbour], neighbours.anchors[neighbour, LATEST_HELD] + 1
        squared, decayed = overlap * overlap, weights[WEIGHTING.similarity_long_decay] / total_rarity
        weights[WEIGHTING.similarity] = squared * np.sqrt(given / max(size, given))
        weights[WEIGHTING.prefix_similarity] = squared * squared * given / max(opening, given)
        weights[WEIGHTING.similarity_long_decay] = decayed * decayed
        for column in range(0, WEIGHTINGS, WIDTH):
            add_to(neighbours.totals, column, load(neighbours.weights, neighbour * WEIGHTINGS + column))
    for column in range(0, WEIGHTINGS, WIDTH):
        store(neighbours.scales, column, splat(1) / (load(neighbours.totals, column) + load(_SMOOTHING, column)))


@inline
def add(neighbours: Neighbours, neighbour: int, rows: Float32s, row: int) -> None:
    for column in range(0, WEIGHTINGS, WIDTH):
        add_to(rows, row * CANDIDATE_WIDTH + _START + column, load(neighbours.weights, neighbour * WEIGHTINGS + column))


@inline
def finish(neighbours: Neighbours, rows: Float32s, row: int) -> None:
    for column in range(0, WEIGHTINGS, WIDTH):
        at = row * CANDIDATE_WIDTH + _START + column
        store(rows, at, rough_log2(load(rows, at) * load(neighbours.scales, column) + splat(RATE_FLOOR)))
