"""Features from the source's own cascades and its space, which are both kept for each slot."""

import numpy as np

from iae_kernels.plus.columns import CANDIDATE_COLUMN, RATE_FLOOR
from iae_kernels.plus.index import LogIndex
from iae_kernels.plus.silent import CLOSENESS, COUNT, POSITIONS, SMALL_COUNT
from iae_kernels.support.arrays import Float32s, Int32s
from iae_kernels.support.jit import inline
from iae_kernels.support.simd import rough_log2

_FLOOR = np.float32(RATE_FLOOR)


@inline
def add_slots(index: LogIndex, source: int, own_cascades: int, row_of: Int32s, rows: Float32s) -> None:
    per_cascade = np.float32(1 / (own_cascades + 1))
    for slot in range(np.uint64(index.slot_offsets[source]), np.uint64(index.slot_offsets[source + 1])):
        number = row_of[np.uint32(index.slot_user[slot])]
        if number >= 0:
            row, values = rows[number], index.slot_values[slot]
            row[CANDIDATE_COLUMN.own_rate] = values[COUNT] * per_cascade
            row[CANDIDATE_COLUMN.own_small_rate] = values[SMALL_COUNT] * per_cascade
            row[CANDIDATE_COLUMN.own_position] = values[POSITIONS] / (values[COUNT] + 1)
            row[CANDIDATE_COLUMN.closeness] = values[CLOSENESS]


@inline
def finish(row: Float32s) -> None:
    row[CANDIDATE_COLUMN.own_rate] = rough_log2(row[CANDIDATE_COLUMN.own_rate] + _FLOOR)
    row[CANDIDATE_COLUMN.own_small_rate] = rough_log2(row[CANDIDATE_COLUMN.own_small_rate] + _FLOOR)
