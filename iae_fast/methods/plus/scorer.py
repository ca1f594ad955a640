"""Fitting the scorer's network to lessons."""

from typing import NamedTuple

import numpy as np

from iae_fast.methods.plus.lessons import ROWS_PER_QUERY
from iae_kernels.arrays import Doubles, Floats, Ints
from iae_kernels.features import CONSTANT, ROW
from iae_kernels.network import HIDDEN, TO_SCORE, WEIGHT_ROWS, Activations, Adam, Examples, descend

BATCH = 8
PASSES = 8
MAX_STEPS = 6000
RATE = 0.01
DECAY = 0.05
_STEPS_PER_CALL = 500


class Scaling(NamedTuple):
    """Of a row's inputs followed by a context's."""

    mean: Floats
    spread: Floats


def activations(rows: int) -> Activations:
    return Activations(np.empty((rows, HIDDEN), np.float32), *np.empty((2, rows), np.float32))


def fit_network(examples: Examples, queries: Ints, random: np.random.Generator) -> tuple[Floats, Doubles]:
    """Returns the weights and the loss as training went. Untrained, the network adds nothing to the cheap score."""
    weights = np.zeros((WEIGHT_ROWS, HIDDEN), np.float32)
    weights[:TO_SCORE] = random.normal(0, 0.5 / np.sqrt(TO_SCORE), (TO_SCORE, HIDDEN))
    steps = min(PASSES * len(queries) // BATCH, MAX_STEPS)
    if not steps:
        return weights, np.zeros(0)
    order = np.concatenate([random.permutation(queries) for _ in range(steps * BATCH // len(queries) + 1)])
    batches = order[: steps * BATCH].reshape(steps, BATCH)
    # Warming up stands in for Adam's bias correction, and keeps a log of few cascades near the cheap score.
    rates = (RATE * np.minimum(1, np.arange(1, steps + 1) / 200) * np.linspace(1, 0, steps)).astype(np.float32)
    adam = Adam(*np.zeros((3, *weights.shape), np.float32), DECAY)
    scratch = activations(ROWS_PER_QUERY)
    calls = [slice(start, start + _STEPS_PER_CALL) for start in range(0, steps, _STEPS_PER_CALL)]
    loss = [
        descend(weights, examples, batches[call], rates[call], adam, scratch) / batches[call].size for call in calls
    ]
    return weights, np.array(loss)


def for_raw_inputs(weights: Floats, scaling: Scaling) -> Floats:
    """Fold the inputs' scaling into the weights, so that ranking need not repeat it."""
    raw = weights.copy()
    raw[:TO_SCORE] /= scaling.spread[:, None]
    raw[ROW + CONSTANT] -= (raw[:TO_SCORE] * scaling.mean[:, None]).sum(axis=0)
    return raw
