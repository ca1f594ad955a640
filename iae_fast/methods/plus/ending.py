"""The end of a cascade as one more thing that may come next, which published tables count as a target."""

from typing import TYPE_CHECKING

import numpy as np

from iae_fast.methods.plus.regression import logit, regress
from iae_kernels.plus.columns import QUERY, QUERY_COLUMN
from iae_kernels.support.arrays import Float32s

if TYPE_CHECKING:
    from iae_fast.methods.plus.examples import TrainingExamples

_RIDGE, _INTERCEPT_RIDGE = 10.0, 0.1
_MOST_LOG_ODDS = 30


def fit_ending(examples: TrainingExamples) -> Float32s:
    """Per kind of query, a logistic regression on the query features."""
    # Without data, a cascade is the less likely to end the larger its source's cascades are.
    prior, ridge = np.zeros(QUERY.width), np.full(QUERY.width, _RIDGE)
    prior[QUERY_COLUMN.own_size], ridge[QUERY_COLUMN.constant] = -1, _INTERCEPT_RIDGE
    ended, inputs = examples.further_adopters == 0, examples.query_features
    kinds = examples.by_query_kind()
    return np.array(
        [regress(inputs[kind], ended[kind], examples.end_weight[kind], logit, prior, ridge) for kind in kinds]
    )


def odds_of_ending(coefficients: Float32s, query_features: Float32s) -> Float32s:
    """These rank beside the users' rates, which suppose that somebody comes."""
    kind = query_features[:, QUERY_COLUMN.source_alone].astype(np.int64)
    odds: Float32s = np.exp(np.clip((coefficients[kind] * query_features).sum(axis=1), -_MOST_LOG_ODDS, _MOST_LOG_ODDS))
    return odds
