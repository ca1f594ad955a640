"""The main kernels on one thread, beside what the machine can do at best."""

import numba
import numpy as np

import iae_fast
from bench.timing import once, timed
from iae_fast.methods.iae.solvers import aligned_rows
from iae_kernels.plus.columns import CANDIDATE, QUERY
from iae_kernels.plus.dense import HIDDEN
from iae_kernels.plus.mlp import WEIGHT_ROWS, activations, forward
from iae_kernels.support.simd import WIDTH, load, splat, store, total

SHORTLIST, ROUNDS = 384, 5000
RUNS = 20  # they are so short that a few could all meet the load of a shared machine


@numba.njit
def multiply_and_add(rounds, factor):
    """Ten independent chains, enough to keep two pipelined units busy."""
    k = splat(factor)
    a, b, c, d, e = splat(1), splat(2), splat(3), splat(4), splat(5)
    f, g, h, i, j = splat(6), splat(7), splat(8), splat(9), splat(10)
    for _ in range(rounds):
        a, b, c, d, e = a * k + k, b * k + k, c * k + k, d * k + k, e * k + k
        f, g, h, i, j = f * k + k, g * k + k, h * k + k, i * k + k, j * k + k
    return total(a + b + c + d + e + f + g + h + i + j)


@numba.njit
def touch_pairs(rows, rounds):
    """The loads and stores of the radial kernel, with next to no arithmetic."""
    width = rows.shape[1]
    for number in range(rounds):
        for early in range(0, width // 4, WIDTH):
            late = early + width // 2 + number % 61
            both = load(rows, width + early) * load(rows, width + late)
            both = both + load(rows, 2 * width + early) * load(rows, 2 * width + late)
            store(rows, early, load(rows, early) + both)
            store(rows, late, load(rows, late) + both)


@numba.njit
def score_again(weights, query_features, rows, base, out, rounds):
    for _ in range(rounds):
        forward(weights, query_features, rows, base, out)


def test_kernels_come_close_to_the_machines_limits(benchmark, record):
    peak = 2 * 10 * WIDTH * 10**8 / once(benchmark, lambda: timed(lambda: multiply_and_add(10**8, 0.5), RUNS)[0])
    cached = 520 * 10**6 / timed(lambda: touch_pairs(aligned_rows(3, 2080), 10**6), RUNS)[0]
    block = np.ones(2**27, np.float32)
    memory = block.nbytes / timed(block.max, 3)[0]
    record("machine", flops=peak, pairs_in_cache_a_second=cached, bytes_from_memory_a_second=memory)

    log = [[str(user) for user in range(4001)]]
    visits = {}
    for solver, epochs in (("radial", 100), ("vector", 10)):
        seconds, model = timed(lambda s=solver, e=epochs: iae_fast.fit(log, "iae", solver=s, epochs=e, threads=1), RUNS)
        visits[solver] = epochs * model.info()["triples"] / seconds
    record("radial kernel", triples_a_second=visits["radial"], of_cache_limit=visits["radial"] / cached)
    # Testing a triple the plain way takes two distances: 6 operations in each of 75 dimensions.
    record("vector kernel", triples_a_second=visits["vector"], plain_flops_of_peak=450 * visits["vector"] / peak)

    shapes = (WEIGHT_ROWS, HIDDEN), QUERY.width, (SHORTLIST, CANDIDATE.width), SHORTLIST
    arrays = [np.ones(shape, np.float32) for shape in shapes]
    seconds, _ = timed(lambda: score_again(*arrays, activations(SHORTLIST), ROUNDS), RUNS)
    flops = 2 * SHORTLIST * (CANDIDATE.width + 2) * HIDDEN * ROUNDS / seconds
    record("network kernel", flops=flops, of_peak=flops / peak)
    # The upper bounds show that the limits were measured rightly.
    assert 0.55 * peak < flops < peak
    assert 0.4 * cached < visits["radial"] < cached
    assert 450 * visits["vector"] > 1.2 * peak
