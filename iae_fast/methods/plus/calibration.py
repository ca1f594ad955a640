"""Turning a re-ranker's scores into probabilities."""

import numpy as np

from iae_fast.methods.plus.examples import ROWS_PER_QUERY, TrainingExamples
from iae_fast.methods.plus.regression import regress
from iae_fast.settings import RankTask
from iae_kernels.plus.columns import QUERY, QUERY_COLUMN
from iae_kernels.plus.mlp import RankingLists, activations, log_shares
from iae_kernels.support.arrays import Bools, Float32s

_QUERIES = 1000  # of each kind
_RIDGE, _INTERCEPT_RIDGE = 30.0, 0.1
_LEAST_SLOPE = 0.1  # so that a higher score is always a higher probability


def fit_calibration(
    examples: TrainingExamples,
    lists: RankingLists,
    weights: Float32s,
    right: Bools,
    task: RankTask,
    random: np.random.Generator,
) -> Float32s:
    """Per kind of query, a logistic regression on the query features and a candidate's log share of the shortlist.

    The query features only shift a whole query, so the order of its users stands.
    """
    # Without data, the odds are a candidate's share, times the source's usual size if the whole audience is asked for.
    prior, ridge = np.zeros(QUERY.width + 1), np.full(QUERY.width + 1, _RIDGE)
    prior[QUERY_COLUMN.own_size], prior[-1] = task == "audience", 1
    ridge[QUERY_COLUMN.constant] = _INTERCEPT_RIDGE
    shares, fitted = np.zeros(right.shape, np.float32), []
    for of_kind in examples.by_query_kind():
        queries = random.permutation(of_kind)[:_QUERIES]
        log_shares(weights, lists, queries.astype(np.int32), activations(ROWS_PER_QUERY), shares)
        query, row = examples.rows_of(queries)
        inclusion = examples.inclusion[query, row]
        inputs = np.column_stack([examples.query_features[query], shares[query, row] + np.log(inclusion)])
        coefficients = regress(
            inputs, right[query, row], examples.size_weight[query] / inclusion, "logit", prior, ridge
        )
        coefficients[-1] = max(coefficients[-1], _LEAST_SLOPE)
        fitted.append(coefficients)
    return np.array(fitted)
