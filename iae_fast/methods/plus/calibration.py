"""Turning a re-ranker's scores into the rates that `iae_kernels.plus.rates` defines."""

from typing import NamedTuple

import numpy as np

from iae_fast.methods.plus.examples import ROWS_PER_QUERY, TrainingExamples
from iae_fast.methods.plus.parameters import Reranker
from iae_fast.methods.plus.regression import at_least_once, regress
from iae_fast.methods.plus.replay import Delays, as_size_queries, further_adopters
from iae_fast.methods.plus.reranker import TrainedNetwork
from iae_fast.methods.plus.size import Forecaster
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.settings import RankTask
from iae_kernels.plus.columns import QUERY_COLUMN
from iae_kernels.plus.mlp import activations, log_shares
from iae_kernels.plus.rates import COEFFICIENTS, FIRST_LOYALTY, LOG_SHARE, LOYALTY_COLUMNS, LOYALTY_THRESHOLDS
from iae_kernels.plus.sampling import SILENT
from iae_kernels.support.arrays import Float32s, Int64s

_QUERIES = {"audience": 1500, "next": 1000}  # of each kind
_RIDGE, _INTERCEPT_RIDGE, _LOYALTY_RIDGE = 30.0, 0.1, 0.1
_LEAST_SLOPE = 0.1  # so that a higher score is always a higher probability
_SIZE_EXPONENT = 0.25  # a query's weight falls with its expected audience, so that no few cascades rule the fit


class SizeForecasts(NamedTuple):
    """What it takes to forecast the size of a training query."""

    ordered: OrderedLog
    delays: Delays
    forecaster: Forecaster


def calibrate(examples: TrainingExamples, task: RankTask, network: TrainedNetwork, sizes: SizeForecasts) -> Reranker:
    """Per kind of query, a regression on the query features and a candidate's log share and loyalty.

    The query features only shift a whole query, so the order of its users stands. A rate supposes that somebody adopts.
    """
    weights, _, lists, random = network
    # Without data, a rate is the candidate's share.
    prior, ridge = np.zeros(COEFFICIENTS), np.full(COEFFICIENTS, _RIDGE)
    prior[LOG_SHARE], ridge[QUERY_COLUMN.constant], ridge[FIRST_LOYALTY:] = 1, _INTERCEPT_RIDGE, _LOYALTY_RIDGE
    shares, fitted = np.zeros(examples.step.shape, np.float32), []
    # Per query: how many of the next adopters count, and how many were expected to.
    counted, expected = np.minimum(examples.further_adopters, 1), np.ones(len(examples.size), np.float32)
    for of_kind in examples.by_query_kind():
        queries = random.permutation(of_kind[counted[of_kind] > 0])[: _QUERIES[task]]
        if task == "audience":
            counted[queries], expected[queries] = _within_horizons(examples, queries, sizes, random)
            queries = queries[counted[queries] > 0]
        log_shares(weights, lists, queries.astype(np.int32), activations(ROWS_PER_QUERY), shares)
        query, row = examples.rows_of(queries)
        inclusion, step = examples.inclusion[query, row], examples.step[query, row]
        loyalty = examples.candidate_features[examples.block[query, None], row[:, None], LOYALTY_COLUMNS]
        log_share, surplus = shares[query, row] + np.log(inclusion), np.maximum(loyalty - LOYALTY_THRESHOLDS, 0)
        inputs = np.column_stack([examples.query_features[query], log_share, surplus])
        adopted = (step != SILENT) & (step < counted[query])
        weight = examples.weight[query] / inclusion / expected[query] ** _SIZE_EXPONENT
        coefficients = regress(inputs, adopted, weight, at_least_once, prior, ridge, np.log(expected[query]))
        coefficients[LOG_SHARE] = max(coefficients[LOG_SHARE], _LEAST_SLOPE)
        fitted.append(coefficients)
    return Reranker(weights, np.array(fitted))


def _within_horizons(
    examples: TrainingExamples, queries: Int64s, sizes: SizeForecasts, random: np.random.Generator
) -> tuple[Int64s, Float32s]:
    """Give each query a horizon. Returns how many adopted within it, and the forecast of that if anybody does."""
    ordered, delays, forecaster = sizes
    questions = examples.questions.take(queries)
    horizons = delays.horizons(questions.now, random)
    survivals = forecaster.survivals(as_size_queries(ordered, questions, horizons))
    return further_adopters(ordered.history.log, questions, horizons), forecaster.mean(survivals) / survivals[:, 0]
