"""Fitting the weights of the retrieval score to a log."""

import numpy as np

from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.examples import TrainingExamples, out_of_fold_examples
from iae_fast.methods.plus.folds import Fold
from iae_fast.methods.plus.parameters import QUERY_KINDS
from iae_fast.methods.plus.signals import SIGNALS, weights_of
from iae_fast.runtime.workers import Workers
from iae_kernels.plus.columns import CANDIDATE, RATE_FLOOR
from iae_kernels.plus.sampling import SILENT
from iae_kernels.support.arrays import Float32s, Int64s

STARTING_WEIGHTS = weights_of(SIGNALS)
# For a source alone in a log too small to learn from: the three counting methods, and nothing that depends on age.
_COUNTING_WEIGHTS = weights_of({"own_rate": 1, "with_source": 0.1, "popularity": 0.3})

_PILOT_SHARE = 1 / 12  # of the training queries
_ROUNDS = 100
_PRIOR_QUERIES = 4  # the pull of the starting weights
_FLOOR_MARGIN = 1.1  # a feature's logarithm is rough, so its floor comes back up to this many times as large
_LEAST_MASS = 1e-9


def fit_retrieval_weights(folds: list[Fold], config: Config, workers: Workers) -> Float32s:
    """A row of weights for each kind of query, fitted on a small sample that the starting weights retrieve."""
    pilot = out_of_fold_examples(
        folds.copy(), np.tile(STARTING_WEIGHTS, (QUERY_KINDS, 1)), config, workers, share=_PILOT_SHARE
    )
    running, alone = (_fit(pilot, queries) for queries in pilot.by_query_kind())
    return np.array([running, alone if config.can_learn else _COUNTING_WEIGHTS])


def _signals(examples: TrainingExamples, query: Int64s, row: Int64s) -> Float32s:
    """Each signal of these candidates, taken back from the logarithm that its feature holds."""
    features = examples.candidate_features[examples.block[query], row]
    signals = np.exp2(features[:, [CANDIDATE.column_of[name] for name in SIGNALS]].T, order="C")
    for values, name in zip(signals, SIGNALS, strict=True):
        if name == "popularity":
            values /= examples.evidence_cascades[query]
        else:
            values[:] = np.maximum(values - _FLOOR_MARGIN * RATE_FLOOR, 0)
    return signals


def _fit(examples: TrainingExamples, queries: Int64s) -> Float32s:
    """Make the adopters' share of the retrieval score large, by multiplicative steps, which keep weights positive."""
    query, row = examples.rows_of(queries)
    signals, stands_for = _signals(examples, query, row), 1 / examples.inclusion[query, row]
    # From here on, queries are numbered from zero.
    adopted, query = examples.step[query, row] != SILENT, np.searchsorted(queries, query)
    mass = np.array([np.bincount(query, values * stands_for, len(queries)) for values in signals]) + _LEAST_MASS
    adopters = np.bincount(query[adopted], stands_for[adopted], len(queries))
    # Each query with an adopter counts once.
    query_weight, adopter_weight = (
        np.minimum(adopters, 1),
        stands_for[adopted] / np.maximum(adopters, 1)[query[adopted]],
    )
    adopter_signals = signals[:, adopted].astype(np.float64, order="C")

    weights, pull = STARTING_WEIGHTS.astype(np.float64), _PRIOR_QUERIES / STARTING_WEIGHTS.sum()
    for _ in range(_ROUNDS):
        # Not `@`: BLAS would start threads of its own, which spin while ours work.
        found, expected = (
            np.einsum("sr,r->s", amounts, counted / np.einsum("sr,s->r", amounts, weights))
            for amounts, counted in ((adopter_signals, adopter_weight), (mass, query_weight))
        )
        weights = (weights * found + pull * STARTING_WEIGHTS) / (expected + pull)
        weights *= STARTING_WEIGHTS.sum() / weights.sum()
    return weights.astype(np.float32)
