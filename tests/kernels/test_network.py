import numpy as np
import pytest

from iae_kernels.plus.features import CONSTANT, CONTEXT, ROW
from iae_kernels.plus.mlp import HIDDEN, TO_SCORE, WEIGHT_ROWS, Adam, Examples, activations, descend, log_shares
from tests import naive

COUNTS, ROOM = np.array([5, 8, 1]), 8


@pytest.fixture
def examples():
    random = np.random.default_rng(0)
    context = random.normal(size=(3, CONTEXT)).astype(np.float32)
    mean, scale = random.uniform(0.5, 1.5, (2, TO_SCORE)).astype(np.float32)
    context[:, CONSTANT], mean[ROW + CONSTANT], scale[ROW + CONSTANT] = 1, 0, 1
    rows = random.normal(size=(3, ROOM, ROW)).astype(np.float32)
    return Examples(np.array([2, 0, 1]), COUNTS, context, rows, *random.random((4, 3, ROOM), np.float32), mean, scale)


def outputs(scaled, examples, query):
    count = COUNTS[query]
    rows = (examples.rows[examples.block[query], :count] - examples.mean[:ROW]) * examples.scale[:ROW]
    context = (examples.context[query] - examples.mean[ROW:]) * examples.scale[ROW:]
    return naive.network(scaled, context, rows, examples.base[query, :count])


def loss(scaled, examples):
    total = 0
    for query, count in enumerate(COUNTS):
        shares, lateness = outputs(scaled, examples, query)
        misses = lateness - examples.lateness[query, :count]
        total += examples.lateness_weight[query, :count] @ misses**2 / 2 - examples.target[query, :count] @ shares
    return total


def test_outputs_loss_and_gradient_match_the_naive_network(examples):
    adam = Adam(*np.zeros((4, WEIGHT_ROWS, HIDDEN), np.float32), 0.0)
    adam.scaled[:] = np.random.default_rng(1).normal(0, 0.1, adam.scaled.shape)
    weights, queries, exact = np.zeros_like(adam.scaled), np.arange(3, dtype=np.int32), adam.scaled.astype(float)

    found = descend(weights, examples, queries[None], np.zeros(1, np.float32), adam, activations(ROOM))
    assert found == pytest.approx(loss(exact, examples), rel=1e-4)
    gradient = naive.numeric_gradient(lambda point: loss(point, examples), exact, 1e-6)
    assert 10 * adam.momentum == pytest.approx(gradient, abs=1e-3)

    shares = np.zeros((3, ROOM), np.float32)
    log_shares(weights, examples, queries, activations(ROOM), shares)
    for query, count in enumerate(COUNTS):
        assert shares[query, :count] == pytest.approx(outputs(exact, examples, query)[0], abs=1e-4)
