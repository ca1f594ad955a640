"""Proximity features: how near a candidate stands to all of the given users in the neighbours.

The sum over given users decays by a constant factor at each place, so one pass each way finds it for every member.
"""

import numpy as np

from iae_kernels.plus.columns import AFTER, BEFORE, CANDIDATE, CANDIDATE_WIDTH, PROXIMITY, RATE_FLOOR
from iae_kernels.plus.index import IndexedQueries, evidence_event, evidence_users
from iae_kernels.plus.workspace import ABSENT, FeatureBuffers, Neighbours
from iae_kernels.support.arrays import Float32s
from iae_kernels.support.jit import inline
from iae_kernels.support.simd import WIDTH, add_to, load, rough_log2, splat, store

_START, _COLUMNS = CANDIDATE.start(PROXIMITY), PROXIMITY.width
_FAVOURS_LATEST = PROXIMITY.values("favours_latest")
_LATEST_SPREAD = 3  # a given user's weight has halved when the square of their distance from the last one is this
_SMOOTHING = 0.5
_FLOOR = RATE_FLOOR / 2

_LONGEST_GAP = 99  # past this, a sum decays no further
_LEAST_DECAY = 1e-9  # keeps sums out of the slow subnormal range
_DECAY_BY_GAP = (PROXIMITY.values("decay") ** np.arange(_LONGEST_GAP + 1)[:, None] + _LEAST_DECAY).astype(np.float32)
_COUNTS_IN_PASS = np.array([PROXIMITY.values("direction") == direction for direction in (AFTER, BEFORE)], np.float32)


@inline
def given_mark(number: int) -> int:
    """What `row_of` holds for the given user of this number. Applied to that mark, it gives the number back."""
    return ABSENT - 1 - number


@inline
def prepare(queries: IndexedQueries, query: int, neighbours: Neighbours, buffers: FeatureBuffers) -> None:
    """Give each given user a weight for each feature: about one vote, divided among their cascades."""
    for column in range(_COLUMNS):
        total = _SMOOTHING
        for number in range(evidence_users(queries, query)):
            from_last = queries.stop[query] - 1 - evidence_event(queries, query, number)
            weight = 1 / (neighbours.postings_read[number] + 1)
            if _FAVOURS_LATEST[column]:
                weight *= _LATEST_SPREAD / (_LATEST_SPREAD + from_last * from_last)
            buffers.proximity_weights[number, column] = weight
            total += weight * neighbours.postings_read[number]
        buffers.proximity_scales[column] = 1 / total


@inline
def add_members(buffers: FeatureBuffers, members: int, rows: Float32s) -> None:
    """Add one neighbour, whose `members` are listed in the buffers."""
    for column in range(0, _COLUMNS, WIDTH):
        for backwards in range(2):
            counted = load(_COUNTS_IN_PASS, backwards * _COLUMNS + column)
            at_last_given, last_given = splat(0), np.int32(0)
            for step in range(members):
                member = np.uint64(members - 1 - step if backwards else step)
                event, row = buffers.member_event[member], buffers.member_row[member]
                gap = min(abs(event - last_given), _LONGEST_GAP)
                here = at_last_given * load(_DECAY_BY_GAP, gap * _COLUMNS + column)
                if row >= 0:
                    add_to(rows, row * CANDIDATE_WIDTH + _START + column, here)
                else:
                    weights = load(buffers.proximity_weights, given_mark(row) * _COLUMNS + column)
                    at_last_given, last_given = here + weights * counted, event


@inline
def finish(buffers: FeatureBuffers, rows: Float32s, row: int) -> None:
    for column in range(0, _COLUMNS, WIDTH):
        at = row * CANDIDATE_WIDTH + _START + column
        store(rows, at, rough_log2(load(rows, at) * load(buffers.proximity_scales, column) + splat(_FLOOR)))
