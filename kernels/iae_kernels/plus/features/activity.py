"""Recent activity: a candidate's own events before the query."""

import numpy as np

from iae_kernels.plus.columns import CANDIDATE_COLUMN, RATE_FLOOR
from iae_kernels.plus.timeline import Timeline, visible_postings
from iae_kernels.support.arrays import Float32s
from iae_kernels.support.jit import inline
from iae_kernels.support.prefetching import prefetch
from iae_kernels.support.searching import count_below
from iae_kernels.support.simd import rough_log2

_FLOOR = np.float32(RATE_FLOOR)
_AGE_OF_LOG = 32  # ages are in these parts of the log, so that the floor hides only the very shortest
_AGE_OF_NO_EVENT = np.float32(2 * _AGE_OF_LOG)


@inline
def _log_age(log: Timeline, first: int, posting: int, now: int, visible: int) -> float:
    if posting < first:
        return float(rough_log2(_AGE_OF_NO_EVENT + _FLOOR))
    return float(rough_log2(np.float32(now - log.posting[posting]) * np.float32(_AGE_OF_LOG / visible) + _FLOOR))


@inline
def prefetch_postings(log: Timeline, user: int) -> None:
    """Those that `fill` reads for a query at the log's end."""
    last = log.posting_offsets[np.uint32(user) + 1]
    prefetch(log.posting, last - 1)
    prefetch(log.posting, last - 3)
    prefetch(log.posting, last - 10)


@inline
def fill(log: Timeline, user: int, now: int, visible: int, row: Float32s) -> None:
    first, last = visible_postings(log, user, visible)
    present = count_below(log.posting, first, last, now)
    row[CANDIDATE_COLUMN.since_last_event] = _log_age(log, first, present - 1, now, visible)
    row[CANDIDATE_COLUMN.since_third_last_event] = _log_age(log, first, present - 3, now, visible)
    row[CANDIDATE_COLUMN.since_tenth_last_event] = _log_age(log, first, present - 10, now, visible)
    # Laplace's rule, with half an event on each side.
    share = np.float32(2 * (present - first) + 1) / np.float32(2 * (last - first + 1))
    row[CANDIDATE_COLUMN.share_of_events_past] = rough_log2(share + _FLOOR)
