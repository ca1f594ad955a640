"""The logistic function."""

import numpy as np
from numpy.typing import NDArray


def sigmoid[Float: (np.float32, np.float64)](log_odds: NDArray[Float]) -> NDArray[Float]:
    """Through tanh, which cannot overflow."""
    probability: NDArray[Float] = (1 + np.tanh(log_odds / 2)) / 2
    return probability
