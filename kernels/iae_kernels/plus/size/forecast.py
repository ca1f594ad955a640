"""From queries to their features, and on to the distribution of their further adopters."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.size.columns import HORIZON_START, SIZE_WIDTH
from iae_kernels.plus.size.network import COMPONENTS, LOG_SCALE, LOG_WEIGHT, SHAPE, Batch, forward, survival
from iae_kernels.plus.size.norms import Norms
from iae_kernels.plus.size.pace import Running, fill_horizon, fill_pace, running_cascade
from iae_kernels.plus.size.past import Matches, View, fill_past
from iae_kernels.plus.timeline import Timeline
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import helper, inline, kernel

LOWEST, HIGHEST, MEAN, SCALE, SCALING_ROWS = range(5)


class SizeQueries(NamedTuple):
    start: Int64s
    stop: Int64s
    # Per event.
    user: Int32s
    time: Float64s
    # Per query.
    timed: Bools
    now: Float64s
    horizon: Float64s
    visible: Int32s  # see `View`
    until: Float64s
    logged: Int32s


class SizeNetwork(NamedTuple):
    weights: Float32s
    scaling: Float32s  # per feature: the range that training saw, and what standardises it
    horizons: Float64s  # rising; the network is asked at these
    log_counts: Float32s  # rising; the chance of so many or more is reported


@helper
def _describe(
    log: Timeline, norms: Norms, queries: SizeQueries, query: int, matches: Matches, row: Float32s
) -> Running:
    """Fill in all features but those of the horizon."""
    start, stop = queries.start[query], queries.stop[query]
    cascade = running_cascade(
        queries.user[start:stop], queries.time[start:stop], queries.timed[query], queries.now[query]
    )
    for column in range(SIZE_WIDTH):
        row[column] = 0
    fill_pace(norms, cascade, row)
    view = View(as_int64(queries.visible[query]), queries.until[query], as_int64(queries.logged[query]))
    fill_past(log, norms, view, cascade, matches, row)
    return cascade


@kernel
def describe_queries(log: Timeline, norms: Norms, queries: SizeQueries, matches: Matches, rows: Float32s) -> None:
    for query in range(len(queries.start)):
        cascade = _describe(log, norms, queries, query, matches, rows[query])
        fill_horizon(norms, cascade, queries.horizon[query], rows[query])


@inline
def _standardise(scaling: Float32s, first: int, row: Float32s, inputs: Float32s) -> None:
    """A feature is held to the range that training saw, which keeps the answer to a strange query sane."""
    for column in range(np.uint64(first), np.uint64(SIZE_WIDTH)):
        held = min(max(row[column], scaling[LOWEST, column]), scaling[HIGHEST, column])
        inputs[column] = (held - scaling[MEAN, column]) * scaling[SCALE, column]


@kernel
def forecast_queries(
    log: Timeline,
    norms: Norms,
    network: SizeNetwork,
    queries: SizeQueries,
    matches: Matches,
    batch: Batch,
    row: Float32s,
    at_horizon: Float32s,
    survivals: Float32s,
) -> None:
    """Fill each query's zeroed row of `survivals` with the chance of each count or more.

    The network is asked at each of its horizons up to the query's, and each chance is the highest so far. Between two
    horizons it is interpolated. No chance can therefore fall as the horizon grows.
    """
    horizons = network.horizons
    for query in range(len(queries.start)):
        cascade, horizon, asked = _describe(log, norms, queries, query, matches, row), queries.horizon[query], 0
        _standardise(network.scaling, as_int64(0), row, batch.inputs[0])
        while asked == 0 or (asked < len(horizons) and horizons[asked - 1] < horizon):
            for column in range(HORIZON_START):
                batch.inputs[asked, column] = batch.inputs[0, column]
            fill_horizon(norms, cascade, horizons[asked], row)
            _standardise(network.scaling, as_int64(HORIZON_START), row, batch.inputs[asked])
            asked += 1
        forward(network.weights, batch, as_int64(asked))
        for number in range(asked):
            _fill_survivals(batch.mixture, number, network.log_counts, at_horizon)
            reached = _share_reached(horizons, number, horizon)
            for at in range(np.uint64(len(at_horizon))):
                survivals[query, at] += reached * max(at_horizon[at] - survivals[query, at], np.float32(0))


@inline
def _share_reached(horizons: Float64s, number: int, horizon: float) -> np.float32:
    """How much of the way from the horizon before this one the query's horizon goes."""
    if horizon >= horizons[number]:
        return np.float32(1)
    if number == 0:
        return np.float32(horizon / horizons[0])
    return np.float32(np.log(horizon / horizons[number - 1]) / np.log(horizons[number] / horizons[number - 1]))


@inline
def _fill_survivals(mixture: Float32s, example: int, log_counts: Float32s, chances: Float32s) -> None:
    for at in range(np.uint64(len(chances))):
        chances[at] = 0
    for component in range(COMPONENTS):
        log_scale, shape = mixture[LOG_SCALE + component, example], mixture[SHAPE + component, example]
        weight = mixture[LOG_WEIGHT + component, example]
        for at in range(np.uint64(len(chances))):
            chances[at] += weight * survival(log_counts[at], log_scale, shape)[0]
