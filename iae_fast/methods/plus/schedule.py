"""How the training of either network starts, and how its learning rate changes."""

import numpy as np

from iae_kernels.plus.dense import HIDDEN, Adam
from iae_kernels.support.arrays import Float32s

_INITIAL_SPREAD = 0.5  # of a hidden unit's input
_WARM_UP_STEPS = 200


def new_adam(rows: int, inputs: int, random: np.random.Generator) -> Adam:
    """The weights of the outputs start at zero."""
    adam = Adam._make(np.zeros((len(Adam._fields), rows, HIDDEN), np.float32))
    adam.scaled[:inputs] = random.normal(0, _INITIAL_SPREAD / np.sqrt(inputs), (inputs, HIDDEN))
    return adam


def learning_rates(peak: float, steps: int) -> Float32s:
    """Warming up stands in for Adam's bias correction."""
    warm_up = np.minimum(1, np.arange(1, steps + 1) / _WARM_UP_STEPS)
    return (peak * warm_up * np.linspace(1, 0, steps)).astype(np.float32)
