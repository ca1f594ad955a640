"""Which of a log's cascades may still be running at its end."""

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_kernels.support.arrays import Int64s

LEAST_CHANCE_TO_RESUME = 0.05


def running_cascades(log: Cascades) -> Int64s:
    """Those whose silence is shorter than the one from which the log's cascades have almost never resumed.

    Every wait between two events is a silence that ended. Every cascade's last silence is one that has not.
    """
    waits = np.diff(log.time)[log.position[1:] > 0]
    silences = np.nan_to_num(log.end - log.last_times)
    lasting = np.sort(silences)
    # Only so many of the longest waits can matter, since more than that would always be enough.
    ended = np.sort(np.partition(np.nan_to_num(waits), max(len(waits) - len(log), 0))[-len(log) :])
    resumed = len(ended) - np.searchsorted(ended, lasting)
    too_long = resumed < LEAST_CHANCE_TO_RESUME * (resumed + len(lasting) - np.searchsorted(lasting, lasting))
    return np.flatnonzero((silences < lasting[too_long].min(initial=np.inf)) | (silences == lasting[0]))
