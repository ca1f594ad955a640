"""The size model's network. It gives a mixture of Weibull distributions over whole numbers of further adopters.

A component's chance of n or more is exp(-(n / scale) ** shape), so a small scale puts most of it on none. Its tail is
light, which keeps the mean close to what the log has shown.
"""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.dense import HIDDEN, Adam, adam_step, add_product
from iae_kernels.plus.size.columns import SIZE_WIDTH
from iae_kernels.support.arrays import Float32s, Int32s, as_int64
from iae_kernels.support.elementary import exp, log
from iae_kernels.support.jit import helper, inline, kernel
from iae_kernels.support.simd import WIDTH, larger, load, splat, store, total, where_positive

COMPONENTS = 3
# The outputs. The first component's log scale is also added to those of the others.
LOG_SCALE, SHAPE, LOG_WEIGHT, OUTPUTS = range(0, 4 * COMPONENTS, COMPONENTS)
# The weights are one matrix of HIDDEN columns: a row for each input, one for each output, and the outputs' biases.
TO_OUTPUTS, BIASES, WEIGHT_ROWS = SIZE_WIDTH, SIZE_WIDTH + OUTPUTS, SIZE_WIDTH + OUTPUTS + 1

_USUAL_LOG_SHAPE, _LOG_SHAPE_RANGE = np.float32(0.3), np.float32(2)
_LARGEST_EXPONENT = np.float32(4)  # exp(-exp(4)) is as good as zero, and is not subnormal
_LARGEST_LOG_WEIGHT = np.float32(20)
# Above this count, an outcome is taken as any count within a tenth of it, which float32 can tell from no outcome.
_EXACT_COUNTS, _ROUGHNESS = np.float32(8), np.float32(0.1)
_LEAST_LIKELIHOOD = np.float32(1e-4)  # bounds the pull of an outlier
_ZERO, _ONE = np.float32(0), np.float32(1)


class Batch(NamedTuple):
    """Scratch for some examples. Each of the last four arrays has a column for each of them."""

    inputs: Float32s
    hidden: Float32s
    outputs: Float32s
    mixture: Float32s  # in the outputs' order: each component's log scale, shape and weight
    slopes: Float32s  # of the loss, by output
    outcome: Float32s  # the logarithms of its two bounds, whether it is above zero, and its likelihood


def new_batch(examples: int) -> Batch:
    shapes = (examples, SIZE_WIDTH), (examples, HIDDEN), *[(OUTPUTS, examples)] * 3, (4, examples)
    return Batch._make(np.zeros(shape, np.float32) for shape in shapes)


@inline
def _squashed(output: np.float32) -> np.float32:
    """Between -1 and 1."""
    return np.float32(output / np.sqrt(_LOG_SHAPE_RANGE * _LOG_SHAPE_RANGE + output * output))


@helper
def forward(weights: Float32s, batch: Batch, examples: int) -> None:
    """From the first rows of standardised inputs to their mixtures."""
    for at in range(0, examples * HIDDEN, WIDTH):
        store(batch.hidden, at, splat(0))
    add_product(
        batch.inputs, (as_int64(SIZE_WIDTH), as_int64(1)), (examples, as_int64(SIZE_WIDTH)), weights, batch.hidden
    )
    for example in range(examples):
        for at in range(example * HIDDEN, (example + 1) * HIDDEN, WIDTH):
            store(batch.hidden, at, larger(load(batch.hidden, at), splat(0)))
        for output in range(OUTPUTS):
            sums = splat(0)
            for unit in range(0, HIDDEN, WIDTH):
                weight = load(weights, (TO_OUTPUTS + output) * HIDDEN + unit)
                sums = sums + load(batch.hidden, example * HIDDEN + unit) * weight
            batch.outputs[output, example] = total(sums) + weights[BIASES, output]
    outputs, mixture = batch.outputs, batch.mixture
    for component in range(COMPONENTS):
        shared = np.float32(component > 0)
        for at in range(np.uint64(examples)):
            mixture[LOG_SCALE + component, at] = outputs[LOG_SCALE + component, at] + shared * outputs[LOG_SCALE, at]
        for at in range(np.uint64(examples)):
            squashed = _squashed(outputs[SHAPE + component, at])
            mixture[SHAPE + component, at] = exp(_USUAL_LOG_SHAPE + _LOG_SHAPE_RANGE * squashed)
        for at in range(np.uint64(examples)):
            log_weight = min(max(outputs[LOG_WEIGHT + component, at], -_LARGEST_LOG_WEIGHT), _LARGEST_LOG_WEIGHT)
            mixture[LOG_WEIGHT + component, at] = exp(log_weight)
    for at in range(np.uint64(examples)):
        weight_sum = _ZERO
        for component in range(COMPONENTS):
            weight_sum += mixture[LOG_WEIGHT + component, at]
        for component in range(COMPONENTS):
            mixture[LOG_WEIGHT + component, at] /= weight_sum


@inline
def survival(log_count: np.float32, log_scale: np.float32, shape: np.float32) -> tuple[np.float32, np.float32]:
    """One component's chance of this count or more, and how quickly that falls with the exponent."""
    power = exp(max(min((log_count - log_scale) * shape, _LARGEST_EXPONENT), -_LARGEST_LOG_WEIGHT))
    chance = exp(-power)
    return chance, chance * power


@inline
def _fill_slopes(batch: Batch, examples: int) -> float:
    """Of the negative log likelihood of the outcomes, which is returned."""
    mixture, slopes = batch.mixture, batch.slopes
    log_low, log_high, any_adopter, likelihood = batch.outcome[0], batch.outcome[1], batch.outcome[2], batch.outcome[3]
    for at in range(np.uint64(examples)):
        likelihood[at] = 0
    for component in range(COMPONENTS):
        log_scale, shape = mixture[LOG_SCALE + component], mixture[SHAPE + component]
        weight, by_weight = mixture[LOG_WEIGHT + component], slopes[LOG_WEIGHT + component]
        by_scale, by_shape = slopes[LOG_SCALE + component], slopes[SHAPE + component]
        for at in range(np.uint64(examples)):
            from_low, fall_low = survival(log_low[at], log_scale[at], shape[at])
            from_high, fall_high = survival(log_high[at], log_scale[at], shape[at])
            from_low, fall_low = _ONE + any_adopter[at] * (from_low - _ONE), any_adopter[at] * fall_low
            moment = fall_low * (log_low[at] - log_scale[at]) - fall_high * (log_high[at] - log_scale[at])
            by_weight[at] = weight[at] * (from_low - from_high)
            by_scale[at] = weight[at] * shape[at] * (fall_high - fall_low)
            by_shape[at] = weight[at] * shape[at] * moment
        for at in range(np.uint64(examples)):
            likelihood[at] += by_weight[at]
    for component in range(COMPONENTS):
        for at in range(np.uint64(examples)):
            scale = _ONE / (likelihood[at] + _LEAST_LIKELIHOOD)
            squashed = _squashed(batch.outputs[SHAPE + component, at])
            flatness = max(_ONE - squashed * squashed, _ZERO)
            slopes[LOG_SCALE + component, at] *= scale
            slopes[SHAPE + component, at] *= scale * flatness * np.sqrt(flatness)
            expected = mixture[LOG_WEIGHT + component, at] * likelihood[at]
            slopes[LOG_WEIGHT + component, at] = scale * (expected - slopes[LOG_WEIGHT + component, at])
    loss = _ZERO
    for at in range(np.uint64(examples)):
        for component in range(1, COMPONENTS):
            slopes[LOG_SCALE, at] += slopes[LOG_SCALE + component, at]
        loss -= log(likelihood[at] + _LEAST_LIKELIHOOD)
    return float(loss)


@inline
def _fill_gradient(weights: Float32s, batch: Batch, examples: int, gradient: Float32s, hidden_slopes: Float32s) -> None:
    for at in range(0, WEIGHT_ROWS * HIDDEN, WIDTH):
        store(gradient, at, splat(0))
    for at in range(0, examples * HIDDEN, WIDTH):
        store(hidden_slopes, at, splat(0))
    for output in range(OUTPUTS):
        amount = _ZERO
        for example in range(np.uint64(examples)):
            amount += batch.slopes[output, example]
        gradient[BIASES, output] = amount
    one, outputs, inputs = as_int64(1), as_int64(OUTPUTS), as_int64(SIZE_WIDTH)
    add_product(batch.slopes, (examples, one), (outputs, examples), batch.hidden, gradient[TO_OUTPUTS:])
    add_product(batch.slopes, (one, examples), (examples, outputs), weights[TO_OUTPUTS:], hidden_slopes)
    for at in range(0, examples * HIDDEN, WIDTH):
        store(hidden_slopes, at, where_positive(load(batch.hidden, at), load(hidden_slopes, at), splat(0)))
    add_product(batch.inputs, (one, inputs), (inputs, examples), hidden_slopes, gradient)


@kernel
def descend(
    inputs: Float32s,
    counts: Float32s,
    batches: Int32s,
    rates: Float32s,
    decay: Float32s,
    adam: Adam,
    batch: Batch,
    hidden_slopes: Float32s,
) -> float:
    """One step for each row of examples in `batches`, with a weight decay for each row of weights. Returns the loss."""
    loss, examples = 0.0, batches.shape[1]
    for step in range(len(batches)):
        for at in range(examples):
            example = np.uint32(batches[step, at])
            for column in range(SIZE_WIDTH):
                batch.inputs[at, column] = inputs[example, column]
            batch.outcome[2, at] = counts[example]
        for at in range(np.uint64(examples)):
            count = batch.outcome[2, at]
            margin = _ROUGHNESS * count if count > _EXACT_COUNTS else _ZERO
            batch.outcome[0, at], batch.outcome[1, at] = log(max(count - margin, _ONE)), log(count + margin + _ONE)
            batch.outcome[2, at] = min(count, _ONE)
        forward(adam.scaled, batch, examples)
        loss += _fill_slopes(batch, examples)
        _fill_gradient(adam.scaled, batch, examples, adam.gradient, hidden_slopes)
        for at in range(0, WEIGHT_ROWS * HIDDEN, WIDTH):
            keep = splat(1 - rates[step] * decay[at // HIDDEN])
            adam_step(adam, at, load(adam.gradient, at), splat(rates[step]), keep)
    return loss
