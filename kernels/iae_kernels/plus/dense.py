"""What both networks are made of: products with matrices of HIDDEN columns, and Adam's step."""

from typing import NamedTuple

from iae_kernels.support.arrays import Float32s
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.simd import WIDTH, SimdVector, load, load_splat, root, splat, store

HIDDEN = 4 * WIDTH

_MOMENTUM_DECAY, _VARIANCE_DECAY, _EPSILON = 0.9, 0.99, 1e-4
_LEAST_SLOPE = 1e-12  # keeps an idle weight's averages out of the slow subnormal range


class Adam(NamedTuple):
    """Each array is shaped like a network's weights."""

    scaled: Float32s  # the weights of standardised inputs, which are the ones to optimise
    gradient: Float32s
    momentum: Float32s
    variance: Float32s


@inline
def adam_step(adam: Adam, at: int, slope: SimdVector, rate: SimdVector, keep: SimdVector) -> None:
    """Move one vector of weights, of which weight decay leaves the share `keep`."""
    slope = slope + splat(_LEAST_SLOPE)
    momentum = load(adam.momentum, at) * splat(_MOMENTUM_DECAY) + slope * splat(1 - _MOMENTUM_DECAY)
    variance = load(adam.variance, at) * splat(_VARIANCE_DECAY) + slope * slope * splat(1 - _VARIANCE_DECAY)
    store(adam.momentum, at, momentum)
    store(adam.variance, at, variance)
    store(adam.scaled, at, load(adam.scaled, at) * keep - rate * momentum / (root(variance) + splat(_EPSILON)))


@helper
def add_product(left: Float32s, steps: tuple[int, int], shape: tuple[int, int], right: Float32s, out: Float32s) -> None:
    """out += L @ right, where L has this shape and L[i, k] is `left.flat[i * steps[0] + k * steps[1]]`."""
    for upper in range(0, shape[0], 2):
        # Two rows at once keep the multipliers busy. An odd last row is done twice, with the same result.
        lower = min(upper + 1, shape[0] - 1)
        a, b = upper * HIDDEN, lower * HIDDEN
        a0, a1, a2, a3 = load(out, a), load(out, a + WIDTH), load(out, a + 2 * WIDTH), load(out, a + 3 * WIDTH)
        b0, b1, b2, b3 = load(out, b), load(out, b + WIDTH), load(out, b + 2 * WIDTH), load(out, b + 3 * WIDTH)
        for k in range(shape[1]):
            x = load_splat(left, upper * steps[0] + k * steps[1])
            y = load_splat(left, lower * steps[0] + k * steps[1])
            r0, r1 = load(right, k * HIDDEN), load(right, k * HIDDEN + WIDTH)
            r2, r3 = load(right, k * HIDDEN + 2 * WIDTH), load(right, k * HIDDEN + 3 * WIDTH)
            a0, a1, a2, a3 = a0 + x * r0, a1 + x * r1, a2 + x * r2, a3 + x * r3
            b0, b1, b2, b3 = b0 + y * r0, b1 + y * r1, b2 + y * r2, b3 + y * r3
        for at, sums in ((a, (a0, a1, a2, a3)), (b, (b0, b1, b2, b3))):
            store(out, at, sums[0])
            store(out, at + WIDTH, sums[1])
            store(out, at + 2 * WIDTH, sums[2])
            store(out, at + 3 * WIDTH, sums[3])
