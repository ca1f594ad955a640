"""How much further a cascade will go: two regressions on the query features."""

from typing import TYPE_CHECKING

import numpy as np

from iae_fast.core.history import MAX_EVENTS
from iae_fast.methods.logistic import sigmoid
from iae_fast.methods.plus.parameters import SizeModel
from iae_fast.methods.plus.regression import regress
from iae_kernels.plus.columns import QUERY, QUERY_COLUMN
from iae_kernels.support.arrays import Float32s

if TYPE_CHECKING:
    from iae_fast.methods.plus.examples import TrainingExamples

_RIDGE, _INTERCEPT_RIDGE = 10.0, 0.1


def fit_size_model(examples: "TrainingExamples") -> SizeModel:
    # Without data, a cascade grows to its source's usual size.
    prior, ridge = np.zeros(QUERY.width), np.full(QUERY.width, _RIDGE)
    prior[QUERY_COLUMN.own_size], ridge[QUERY_COLUMN.constant] = 1, _INTERCEPT_RIDGE
    log_size, end = [], []
    for queries in examples.by_query_kind():
        inputs, further = examples.query_features[queries], examples.further_adopters[queries]
        log_size.append(regress(inputs, np.log1p(further), examples.size_weight[queries], "identity", prior, ridge))
        end.append(regress(inputs, further == 0, examples.size_weight[queries], "logit", -prior, ridge))
    return SizeModel(np.array(log_size), np.array(end))


def further_adopters(model: SizeModel, query_features: Float32s) -> Float32s:
    adopters: Float32s = np.expm1(np.clip(_linear(model.log_size, query_features), 0, np.float32(np.log(MAX_EVENTS))))
    return adopters


def probability_ended(model: SizeModel, query_features: Float32s) -> Float32s:
    return sigmoid(_linear(model.end, query_features))


def _linear(coefficients: Float32s, query_features: Float32s) -> Float32s:
    kind = query_features[:, QUERY_COLUMN.source_alone].astype(np.int64)
    linear: Float32s = (coefficients[kind] * query_features).sum(axis=1)
    return linear
