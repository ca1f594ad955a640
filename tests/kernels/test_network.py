import numpy as np
import pytest

from iae_kernels.plus.columns import CANDIDATE, QUERY, QUERY_COLUMN
from iae_kernels.plus.dense import HIDDEN, Adam
from iae_kernels.plus.mlp import BIAS, INPUTS, WEIGHT_ROWS, RankingLists, activations, descend, log_shares
from tests import naive

SIZES, ROWS = np.array([5, 8, 1]), 8


@pytest.fixture
def lists():
    random = np.random.default_rng(0)
    query_features = random.normal(size=(3, QUERY.width)).astype(np.float32)
    mean, scale = random.uniform(0.5, 1.5, (2, INPUTS)).astype(np.float32)
    query_features[:, QUERY_COLUMN.constant], mean[BIAS], scale[BIAS] = 1, 0, 1
    candidate_features = random.normal(size=(3, ROWS, CANDIDATE.width)).astype(np.float32)
    per_row = random.random((4, 3, ROWS), np.float32)
    return RankingLists(np.array([2, 0, 1]), SIZES, query_features, candidate_features, *per_row, mean, scale)


def outputs(scaled, lists, query):
    rows = lists.candidate_features[lists.block[query], : SIZES[query]]
    inputs = np.column_stack([rows, np.tile(lists.query_features[query], (len(rows), 1))])
    return naive.network(scaled, (inputs - lists.mean) * lists.scale, lists.base[query, : len(rows)])


def loss(scaled, lists):
    total = 0
    for query, size in enumerate(SIZES):
        shares, position = outputs(scaled, lists, query)
        misses = position - lists.position[query, :size]
        total += lists.position_weight[query, :size] @ misses**2 / 2 - lists.target[query, :size] @ shares
    return total


def test_outputs_loss_and_gradient_match_the_naive_network(lists):
    adam = Adam(*np.zeros((4, WEIGHT_ROWS, HIDDEN), np.float32))
    adam.scaled[:] = np.random.default_rng(1).normal(0, 0.1, adam.scaled.shape)
    weights, queries, exact = np.zeros_like(adam.scaled), np.arange(3, dtype=np.int32), adam.scaled.astype(float)

    found = descend(weights, lists, queries[None], np.zeros(1, np.float32), 0.0, adam, activations(ROWS))
    assert found == pytest.approx(loss(exact, lists), rel=1e-4)
    gradient = naive.numeric_gradient(lambda point: loss(point, lists), exact, 1e-6)
    assert 10 * adam.momentum == pytest.approx(gradient, abs=1e-3)

    shares = np.zeros((3, ROWS), np.float32)
    log_shares(weights, lists, queries, activations(ROWS), shares)
    for query, size in enumerate(SIZES):
        assert shares[query, :size] == pytest.approx(outputs(exact, lists, query)[0], abs=1e-4)
