"""Adjacency features: how closely a candidate came after or before one given user in the neighbours."""

import numpy as np

from iae_kernels.plus.columns import ADJACENCY, CANDIDATE, CANDIDATE_WIDTH, RATE_FLOOR, WEIGHTING
from iae_kernels.plus.workspace import ABSENT, FeatureBuffers, Neighbours
from iae_kernels.support.arrays import Float32s
from iae_kernels.support.jit import inline
from iae_kernels.support.simd import WIDTH, add_to, load, rough_log2, splat, store, where_positive

_START, _FEATURES, _COLUMNS = CANDIDATE.start(ADJACENCY), len(ADJACENCY.features), ADJACENCY.width
_EQUALLY = -1
_ANCHOR = np.array([feature.anchor for feature in ADJACENCY.features])
_WEIGHTING = np.array(
    [getattr(WEIGHTING, feature.weight) if feature.weight else _EQUALLY for feature in ADJACENCY.features]
)
_DIRECTION, _GAP_OFFSET = ADJACENCY.values("direction"), ADJACENCY.values("gap_offset")
_SMOOTHING = ADJACENCY.values("smoothing", padding=1)


@inline
def prepare(neighbours: Neighbours, direct: int, buffers: FeatureBuffers) -> None:
    """Give each neighbour a weight and an anchor's place for each feature."""
    for neighbour in range(direct):
        for feature in range(_FEATURES):
            place, weighting = neighbours.anchors[neighbour, _ANCHOR[feature]], _WEIGHTING[feature]
            weight = np.float32(1) if weighting == _EQUALLY else neighbours.weights[neighbour, weighting]
            buffers.adjacency_weights[neighbour, feature] = np.float32(0) if place == ABSENT else weight
            buffers.adjacency_places[neighbour, feature] = place
    for column in range(0, _COLUMNS, WIDTH):
        total = load(_SMOOTHING, column)
        for neighbour in range(direct):
            total = total + load(buffers.adjacency_weights, neighbour * _COLUMNS + column)
        store(buffers.adjacency_scales, column, splat(1) / total)


@inline
def add(buffers: FeatureBuffers, neighbour: int, place: np.float32, rows: Float32s, row: int) -> None:
    for column in range(0, _COLUMNS, WIDTH):
        at = neighbour * _COLUMNS + column
        gap = (splat(place) - load(buffers.adjacency_places, at)) * load(_DIRECTION, column)
        nearness = load(buffers.adjacency_weights, at) / (gap + load(_GAP_OFFSET, column))
        add_to(rows, row * CANDIDATE_WIDTH + _START + column, where_positive(gap, nearness, splat(0)))


@inline
def finish(buffers: FeatureBuffers, rows: Float32s, row: int) -> None:
    for column in range(0, _COLUMNS, WIDTH):
        at = row * CANDIDATE_WIDTH + _START + column
        store(rows, at, rough_log2(load(rows, at) * load(buffers.adjacency_scales, column) + splat(RATE_FLOOR)))
