"""Calibration: from the re-ranker's shares of a shortlist to rates.

A rate is how often a user is expected to adopt, for each adoption that is still to come. A share cannot tell a user
who always adopts from one who often does, so a high share of past cascades raises the rate further.
"""

import numpy as np

from iae_kernels.plus.columns import CANDIDATE, QUERY_WIDTH
from iae_kernels.support.arrays import Float32s
from iae_kernels.support.elementary import exp
from iae_kernels.support.jit import inline

# Each term is how far a candidate feature, the logarithm of a share of cascades, is above a threshold.
LOYALTY_TERMS = (("own_rate", -1.0), ("own_rate", -0.4), ("with_source", -1.0), ("similarity", -1.0))
LOYALTY_COLUMNS = np.array([CANDIDATE.column_of[name] for name, _ in LOYALTY_TERMS])
LOYALTY_THRESHOLDS = np.array([threshold for _, threshold in LOYALTY_TERMS], np.float32)
# The coefficients: one for each query feature, and then these.
LOG_SHARE, FIRST_LOYALTY, COEFFICIENTS = QUERY_WIDTH, QUERY_WIDTH + 1, QUERY_WIDTH + 1 + len(LOYALTY_TERMS)

_LEAST_LOG_RATE, _MOST_LOG_RATE = np.float32(-40), np.float32(20)


@inline
def calibrate(coefficients: Float32s, query_row: Float32s, rows: Float32s, scores: Float32s) -> None:
    """Turn log shares into rates, in place."""
    shift, slope = np.float32(0), coefficients[LOG_SHARE]
    for column in range(QUERY_WIDTH):
        shift += coefficients[column] * query_row[column]
    for at in range(np.uint64(len(scores))):
        log_rate = shift + slope * scores[at]
        for term in range(len(LOYALTY_COLUMNS)):
            surplus = max(rows[at, LOYALTY_COLUMNS[term]] - LOYALTY_THRESHOLDS[term], np.float32(0))
            log_rate += coefficients[FIRST_LOYALTY + term] * surplus
        scores[at] = min(max(log_rate, _LEAST_LOG_RATE), _MOST_LOG_RATE)
    for at in range(np.uint64(len(scores))):
        scores[at] = exp(scores[at])
