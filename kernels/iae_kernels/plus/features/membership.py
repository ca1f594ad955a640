"""Membership and two-hop features: plain sums over the neighbours that hold a candidate."""

import numpy as np

from iae_kernels.plus.columns import CANDIDATE_COLUMN, RATE_FLOOR
from iae_kernels.support.arrays import Float32s
from iae_kernels.support.jit import inline
from iae_kernels.support.simd import rough_log2

_MIDDLE = np.float32(0.5)  # of a cascade, as a relative position
_COUNT_OFFSET = np.float32(0.5)
_TWO_HOP_FLOOR = np.float32(RATE_FLOOR / 2)


@inline
def add(relative_position: np.float32, row: Float32s) -> None:
    row[CANDIDATE_COLUMN.neighbours_joined] += np.float32(1)
    row[CANDIDATE_COLUMN.position_in_neighbours] += relative_position - _MIDDLE


@inline
def add_two_hop(weight: np.float32, row: Float32s) -> None:
    row[CANDIDATE_COLUMN.two_hop] += weight


@inline
def finish(row: Float32s) -> None:
    joined = row[CANDIDATE_COLUMN.neighbours_joined]
    row[CANDIDATE_COLUMN.position_in_neighbours] /= joined + np.float32(1)
    row[CANDIDATE_COLUMN.neighbours_joined] = rough_log2(joined + _COUNT_OFFSET)
    row[CANDIDATE_COLUMN.two_hop] = rough_log2(row[CANDIDATE_COLUMN.two_hop] + _TWO_HOP_FLOOR)
