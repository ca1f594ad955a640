"""The scorer: one hidden layer, with a ranking score and a lateness as its outputs, and its training by Adam."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.features import CONSTANT, CONTEXT, ROW
from iae_kernels.support.arrays import Float32s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import helper, inline, kernel
from iae_kernels.support.simd import WIDTH, SimdVector, larger, load, root, splat, store, total, where_positive

HIDDEN = 4 * WIDTH
# The weights are one matrix of HIDDEN columns: a row for each input, then one for each output.
TO_SCORE, TO_LATENESS, WEIGHT_ROWS = range(ROW + CONTEXT, ROW + CONTEXT + 3)
_BIAS = ROW + CONSTANT


class Examples(NamedTuple):
    """Query q's inputs are `rows[block[q], :size[q]]`. The four arrays after them have a row for each query."""

    block: Int64s
    size: Int64s
    context: Float32s
    rows: Float32s
    base: Float32s  # added to a score
    target: Float32s  # a share of the query's right answers, times the query's weight
    lateness: Float32s
    lateness_weight: Float32s
    mean: Float32s  # per input
    scale: Float32s


class Activations(NamedTuple):
    """Scratch with a row for each of a query's rows."""

    hidden: Float32s
    score: Float32s
    lateness: Float32s


def activations(rows: int) -> Activations:
    return Activations(np.empty((rows, HIDDEN), np.float32), np.empty(rows, np.float32), np.empty(rows, np.float32))


@helper
def _add_product(
    left: Float32s, steps: tuple[int, int], shape: tuple[int, int], right: Float32s, out: Float32s
) -> None:
    """out += L @ right, where L has this shape and L[i, k] is `left.flat[i * steps[0] + k * steps[1]]`."""
    values = left.reshape(-1)
    for upper in range(0, shape[0], 2):
        # Two rows at once keep the multipliers busy. An odd last row is done twice, with the same result.
        lower = min(upper + 1, shape[0] - 1)
        a, b = upper * HIDDEN, lower * HIDDEN
        a0, a1, a2, a3 = load(out, a), load(out, a + WIDTH), load(out, a + 2 * WIDTH), load(out, a + 3 * WIDTH)
        b0, b1, b2, b3 = load(out, b), load(out, b + WIDTH), load(out, b + 2 * WIDTH), load(out, b + 3 * WIDTH)
        for k in range(shape[1]):
            x = splat(values[np.uint64(upper * steps[0] + k * steps[1])])
            y = splat(values[np.uint64(lower * steps[0] + k * steps[1])])
            r0, r1 = load(right, k * HIDDEN), load(right, k * HIDDEN + WIDTH)
            r2, r3 = load(right, k * HIDDEN + 2 * WIDTH), load(right, k * HIDDEN + 3 * WIDTH)
            a0, a1, a2, a3 = a0 + x * r0, a1 + x * r1, a2 + x * r2, a3 + x * r3
            b0, b1, b2, b3 = b0 + y * r0, b1 + y * r1, b2 + y * r2, b3 + y * r3
        for at, sums in ((a, (a0, a1, a2, a3)), (b, (b0, b1, b2, b3))):
            store(out, at, sums[0])
            store(out, at + WIDTH, sums[1])
            store(out, at + 2 * WIDTH, sums[2])
            store(out, at + 3 * WIDTH, sums[3])


@helper
def forward(weights: Float32s, context: Float32s, rows: Float32s, base: Float32s, out: Activations) -> None:
    """Leaves in `out.score` the logarithm of each row's share of a softmax over `rows`."""
    count = len(rows)
    for lane in range(0, HIDDEN, WIDTH):
        bias = splat(0)
        for column in range(CONTEXT):
            bias = bias + splat(context[column]) * load(weights, (ROW + column) * HIDDEN + lane)
        for row in range(count):
            store(out.hidden, row * HIDDEN + lane, bias)
    _add_product(rows, (rows.shape[1], as_int64(1)), rows.shape, weights, out.hidden)
    highest = np.float32(-1e30)
    for row in range(count):
        score, lateness = splat(0), splat(0)
        for lane in range(0, HIDDEN, WIDTH):
            active = larger(load(out.hidden, row * HIDDEN + lane), splat(0))
            score = score + active * load(weights, TO_SCORE * HIDDEN + lane)
            lateness = lateness + active * load(weights, TO_LATENESS * HIDDEN + lane)
        out.score[row], out.lateness[row] = base[row] + total(score), total(lateness)
        highest = max(highest, out.score[row])
    mass = np.float32(0)
    for row in range(count):
        mass += np.exp(out.score[row] - highest)
    for row in range(count):
        out.score[row] -= highest + np.log(mass)


@inline
def _accumulate(array: Float32s, at: int, amount: SimdVector) -> None:
    store(array, at, load(array, at) + amount)


@inline
def _add_gradient(
    weights: Float32s, examples: Examples, queries: Int32s, scratch: Activations, gradient: Float32s
) -> float:
    """The loss of these queries: cross-entropy of the softmax, plus half the squared error in lateness."""
    loss = 0.0
    for query in queries:
        rows, context = examples.rows[examples.block[query], : examples.size[query]], examples.context[query]
        forward(weights, context, rows, examples.base[query], scratch)
        target, weight = examples.target[query], np.float32(0)
        for row in range(len(rows)):
            weight += target[row]
        for row in range(len(rows)):
            miss = scratch.lateness[row] - examples.lateness[query, row]
            loss += 0.5 * examples.lateness_weight[query, row] * miss * miss - target[row] * scratch.score[row]
            scratch.score[row] = weight * np.exp(scratch.score[row]) - target[row]
            scratch.lateness[row] = examples.lateness_weight[query, row] * miss
        for lane in range(0, HIDDEN, WIDTH):
            to_score, to_lateness = load(weights, TO_SCORE * HIDDEN + lane), load(weights, TO_LATENESS * HIDDEN + lane)
            for_score, for_lateness, for_bias = splat(0), splat(0), splat(0)
            for row in range(len(rows)):
                active = larger(load(scratch.hidden, row * HIDDEN + lane), splat(0))
                score_slope, lateness_slope = splat(scratch.score[row]), splat(scratch.lateness[row])
                slope = where_positive(active, score_slope * to_score + lateness_slope * to_lateness, splat(0))
                for_score, for_lateness = for_score + score_slope * active, for_lateness + lateness_slope * active
                for_bias = for_bias + slope
                store(scratch.hidden, row * HIDDEN + lane, slope)
            _accumulate(gradient, TO_SCORE * HIDDEN + lane, for_score)
            _accumulate(gradient, TO_LATENESS * HIDDEN + lane, for_lateness)
            for column in range(CONTEXT):
                _accumulate(gradient, (ROW + column) * HIDDEN + lane, splat(context[column]) * for_bias)
        _add_product(rows, (as_int64(1), rows.shape[1]), (rows.shape[1], len(rows)), scratch.hidden, gradient)
    return loss


class Adam(NamedTuple):
    """Each array is shaped like the weights."""

    scaled: Float32s  # the weights that standardised inputs would have, which are the ones to optimise
    gradient: Float32s
    momentum: Float32s
    variance: Float32s
    decay: float


@helper
def _unscale(scaled: Float32s, examples: Examples, weights: Float32s) -> None:
    """Standardising the weights costs far less than standardising every example."""
    for lane in range(0, HIDDEN, WIDTH):
        shift = splat(0)
        for row in range(WEIGHT_ROWS):
            weight = load(scaled, row * HIDDEN + lane)
            if row < TO_SCORE:
                weight = weight * splat(examples.scale[row])
                shift = shift - weight * splat(examples.mean[row])
            store(weights, row * HIDDEN + lane, weight)
        _accumulate(weights, _BIAS * HIDDEN + lane, shift)


@kernel
def descend(
    weights: Float32s, examples: Examples, batches: Int32s, rates: Float32s, adam: Adam, scratch: Activations
) -> float:
    """One step for each row of queries in `batches`. Returns the summed loss, and leaves the last gradient."""
    loss = 0.0
    _unscale(adam.scaled, examples, weights)
    for batch in range(len(batches)):
        for at in range(0, WEIGHT_ROWS * HIDDEN, WIDTH):
            store(adam.gradient, at, splat(0))
        loss += _add_gradient(weights, examples, batches[batch], scratch, adam.gradient)
        rate, keep = splat(rates[batch]), splat(1 - rates[batch] * adam.decay)
        for at in range(0, WEIGHT_ROWS * HIDDEN, WIDTH):
            row, slope = at // HIDDEN, load(adam.gradient, at)
            if row < TO_SCORE:
                bias_slope = load(adam.gradient, _BIAS * HIDDEN + at % HIDDEN)
                slope = (slope - splat(examples.mean[row]) * bias_slope) * splat(examples.scale[row])
            slope = slope + splat(1e-12)  # keeps an idle weight's averages out of the slow subnormal range
            momentum = load(adam.momentum, at) * splat(0.9) + slope * splat(0.1)
            variance = load(adam.variance, at) * splat(0.99) + slope * slope * splat(0.01)
            store(adam.momentum, at, momentum)
            store(adam.variance, at, variance)
            store(adam.scaled, at, load(adam.scaled, at) * keep - rate * momentum / (root(variance) + splat(1e-4)))
        _unscale(adam.scaled, examples, weights)
    return loss


@kernel
def log_shares(weights: Float32s, examples: Examples, queries: Int32s, scratch: Activations, shares: Float32s) -> None:
    for query in queries:
        rows = examples.rows[examples.block[query], : examples.size[query]]
        forward(weights, examples.context[query], rows, examples.base[query], scratch)
        for row in range(len(rows)):
            shares[query, row] = scratch.score[row]
