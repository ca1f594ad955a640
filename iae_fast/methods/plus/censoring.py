"""Which cascades may still have been running when the log ended."""

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_kernels.support.arrays import Float32s


def probability_finished(log: Cascades) -> Float32s:
    """Per cascade: the share of the older half that took no longer than this one had before the log ended."""
    if not log.timed:
        return np.ones(len(log), np.float32)
    durations = log.last_times - log.starts
    older = np.sort(np.nan_to_num(durations[: len(log) // 2 + 1]))
    watched = log.end - log.starts
    return ((np.searchsorted(older, watched, "right") + 1) / (len(older) + 1)).astype(np.float32)
