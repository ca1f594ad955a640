"""The re-ranker's network: one hidden layer, with a score and a position as its outputs, and its training by Adam."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.columns import CANDIDATE_WIDTH, QUERY_COLUMN, QUERY_WIDTH
from iae_kernels.plus.dense import HIDDEN, Adam, adam_step, add_product
from iae_kernels.support.arrays import Float32s, Int32s, Int64s, as_int64
from iae_kernels.support.elementary import exp, log
from iae_kernels.support.jit import helper, inline, kernel
from iae_kernels.support.simd import (
    TINY,
    WIDTH,
    add_to,
    larger,
    load,
    splat,
    store,
    total,
    where_positive,
)

# The weights are one matrix of HIDDEN columns: a row for each input, then one for each output.
INPUTS = CANDIDATE_WIDTH + QUERY_WIDTH
TO_SCORE, TO_POSITION, WEIGHT_ROWS = range(INPUTS, INPUTS + 3)
BIAS = CANDIDATE_WIDTH + QUERY_COLUMN.constant


class RankingLists(NamedTuple):
    """Query q's candidates are `candidate_features[block[q], :size[q]]`. The next four arrays have a row per query."""

    block: Int64s
    size: Int64s
    query_features: Float32s
    candidate_features: Float32s
    base: Float32s  # added to a score
    target: Float32s  # a share of the query's right answers, times the query's weight
    position: Float32s
    position_weight: Float32s
    mean: Float32s  # per input
    scale: Float32s


class Activations(NamedTuple):
    """Scratch with a row for each of a query's rows."""

    hidden: Float32s
    score: Float32s
    position: Float32s


def activations(rows: int) -> Activations:
    return Activations(np.empty((rows, HIDDEN), np.float32), np.empty(rows, np.float32), np.empty(rows, np.float32))


@helper
def forward(weights: Float32s, query_features: Float32s, rows: Float32s, base: Float32s, out: Activations) -> None:
    """Leaves in `out.score` the logarithm of each row's share of a softmax over `rows`."""
    count = len(rows)
    for unit in range(0, HIDDEN, WIDTH):
        bias = splat(0)
        for column in range(QUERY_WIDTH):
            bias = bias + splat(query_features[column]) * load(weights, (CANDIDATE_WIDTH + column) * HIDDEN + unit)
        for row in range(count):
            store(out.hidden, row * HIDDEN + unit, bias)
    add_product(rows, (rows.shape[1], as_int64(1)), rows.shape, weights, out.hidden)
    highest = np.float32(-1 / TINY)
    for row in range(count):
        score, position = splat(0), splat(0)
        for unit in range(0, HIDDEN, WIDTH):
            active = larger(load(out.hidden, row * HIDDEN + unit), splat(0))
            score = score + active * load(weights, TO_SCORE * HIDDEN + unit)
            position = position + active * load(weights, TO_POSITION * HIDDEN + unit)
        out.score[row], out.position[row] = base[row] + total(score), total(position)
        highest = max(highest, out.score[row])
    mass = np.float32(0)
    for row in range(np.uint64(count)):
        mass += exp(out.score[row] - highest)
    log_total = highest + log(mass)
    for row in range(np.uint64(count)):
        out.score[row] -= log_total


@inline
def _add_gradient(
    weights: Float32s, lists: RankingLists, queries: Int32s, scratch: Activations, gradient: Float32s
) -> float:
    """The loss of these queries: cross-entropy of the softmax, plus half the squared error in position."""
    loss = 0.0
    for query in queries:
        rows, query_features = (
            lists.candidate_features[lists.block[query], : lists.size[query]],
            lists.query_features[query],
        )
        forward(weights, query_features, rows, lists.base[query], scratch)
        target, weight = lists.target[query], np.float32(0)
        for row in range(len(rows)):
            weight += target[row]
        for row in range(len(rows)):
            miss = scratch.position[row] - lists.position[query, row]
            loss += 0.5 * lists.position_weight[query, row] * miss * miss - target[row] * scratch.score[row]
            scratch.score[row] = weight * exp(scratch.score[row]) - target[row]
            scratch.position[row] = lists.position_weight[query, row] * miss
        for unit in range(0, HIDDEN, WIDTH):
            to_score, to_position = load(weights, TO_SCORE * HIDDEN + unit), load(weights, TO_POSITION * HIDDEN + unit)
            for_score, for_position, for_bias = splat(0), splat(0), splat(0)
            for row in range(len(rows)):
                active = larger(load(scratch.hidden, row * HIDDEN + unit), splat(0))
                score_slope, position_slope = splat(scratch.score[row]), splat(scratch.position[row])
                slope = where_positive(active, score_slope * to_score + position_slope * to_position, splat(0))
                for_score, for_position = for_score + score_slope * active, for_position + position_slope * active
                for_bias = for_bias + slope
                store(scratch.hidden, row * HIDDEN + unit, slope)
            add_to(gradient, TO_SCORE * HIDDEN + unit, for_score)
            add_to(gradient, TO_POSITION * HIDDEN + unit, for_position)
            for column in range(QUERY_WIDTH):
                add_to(gradient, (CANDIDATE_WIDTH + column) * HIDDEN + unit, splat(query_features[column]) * for_bias)
        add_product(rows, (as_int64(1), rows.shape[1]), (rows.shape[1], len(rows)), scratch.hidden, gradient)
    return loss


@helper
def _unscale(scaled: Float32s, lists: RankingLists, weights: Float32s) -> None:
    """Standardising the weights costs far less than standardising every example."""
    for unit in range(0, HIDDEN, WIDTH):
        shift = splat(0)
        for row in range(WEIGHT_ROWS):
            weight = load(scaled, row * HIDDEN + unit)
            if row < INPUTS:
                weight = weight * splat(lists.scale[row])
                shift = shift - weight * splat(lists.mean[row])
            store(weights, row * HIDDEN + unit, weight)
        add_to(weights, BIAS * HIDDEN + unit, shift)


@kernel
def descend(
    weights: Float32s,
    lists: RankingLists,
    batches: Int32s,
    rates: Float32s,
    decay: float,
    adam: Adam,
    scratch: Activations,
) -> float:
    """One step for each row of queries in `batches`. Returns the summed loss, and leaves the last gradient."""
    loss = 0.0
    _unscale(adam.scaled, lists, weights)
    for batch in range(len(batches)):
        for at in range(0, WEIGHT_ROWS * HIDDEN, WIDTH):
            store(adam.gradient, at, splat(0))
        loss += _add_gradient(weights, lists, batches[batch], scratch, adam.gradient)
        rate, keep = splat(rates[batch]), splat(1 - rates[batch] * decay)
        for at in range(0, WEIGHT_ROWS * HIDDEN, WIDTH):
            row, slope = at // HIDDEN, load(adam.gradient, at)
            if row < INPUTS:
                bias_slope = load(adam.gradient, BIAS * HIDDEN + at % HIDDEN)
                slope = (slope - splat(lists.mean[row]) * bias_slope) * splat(lists.scale[row])
            adam_step(adam, at, slope, rate, keep)
        _unscale(adam.scaled, lists, weights)
    return loss


@kernel
def log_shares(weights: Float32s, lists: RankingLists, queries: Int32s, scratch: Activations, shares: Float32s) -> None:
    for query in queries:
        rows = lists.candidate_features[lists.block[query], : lists.size[query]]
        forward(weights, lists.query_features[query], rows, lists.base[query], scratch)
        for row in range(len(rows)):
            shares[query, row] = scratch.score[row]
