"""Lengths of time on a log scale that does not depend on their unit."""

import numpy as np

from iae_kernels.support.elementary import log
from iae_kernels.support.jit import inline

_LONGEST = 1e30  # in short waits; it keeps absurd times finite


@inline
def in_short_waits(wait: float, short_wait: float) -> np.float32:
    """Zero for a wait that is unknown or negative."""
    return np.float32(min(wait / short_wait, _LONGEST) if wait > 0 else 0)


@inline
def log_wait(wait: float, short_wait: float) -> np.float32:
    return log(np.float32(1) + in_short_waits(wait, short_wait))
