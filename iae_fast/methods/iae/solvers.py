"""Training a run of spaces with either solver: allocation and threads around the kernels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from iae_fast.errors import TrainingError, argument
from iae_fast.methods.iae.spaces import count_triples, find_appearances
from iae_fast.runtime.workers import Workers
from iae_kernels.iae.epochs import Schedule, Scratch, Solver, Watch, train_spaces
from iae_kernels.iae.gathering import Gathered
from iae_kernels.iae.mining import Miner, Table
from iae_kernels.iae.radial import TINY, Radial
from iae_kernels.iae.spaces import Appearances, Spaces
from iae_kernels.iae.tiles import LEAF, OPENING, count_tiles
from iae_kernels.iae.vector import Vectors, measure_slots, scatter_slots
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int64s
from iae_kernels.support.simd import WIDTH, padded

START_DISTANCE = 1.0
TABLE_LIMIT = 1 << 26


@dataclass(frozen=True)
class Recipe:
    dim: int | None
    """None for the radial solver."""
    epochs: int
    rate: float
    merge: bool
    draws: int | None
    tile_side: int
    start_distance: float = START_DISTANCE
    table_limit: int = TABLE_LIMIT
    move_influence: bool = True


class Trained(NamedTuple):
    log_distance: Float64s
    influence: Float32s
    susceptibility: Float32s
    loss: Float64s  # per epoch, summed over triples
    table_triples: Int64s  # per epoch
    tally: Int64s  # see iae_kernels.iae.mining


def new_radial(slots: int, start_distance: float, rate: float) -> Radial:
    shrink, grow = (1 - 2 * rate) ** 2, (1 + 2 * rate) ** 2
    factors = np.array([shrink, grow, np.log(shrink), np.log(grow)], np.float32)
    return Radial(np.full(slots, start_distance, np.float32), np.full(slots, np.log(start_distance)), *factors)


def aligned_rows(rows: int, dim: int) -> Float32s:
    """Zeros, with rows padded to whole lanes and placed so that no load straddles two cache lines."""
    size = rows * padded(dim)
    block = np.zeros(size + 16, np.float32)
    return block[-block.ctypes.data % 64 // 4 :][:size].reshape(rows, padded(dim))


def check_finite(rate: float, *arrays: Float32s | Float64s) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise TrainingError(f"Training diverged at learning rate {rate:g}. Try a lower {argument('learning_rate')}.")


def solve(spaces: Spaces, recipe: Recipe, parts: int, stop: Bools, done: Float64s) -> Trained:
    """Several `parts` share a single space, each on a thread. Part p counts its finished triples in `done[p]`."""
    slots = int(spaces.slot_offsets[-1])
    seen = find_appearances(spaces, recipe.merge)
    if recipe.dim is None:
        radial = new_radial(slots, recipe.start_distance, recipe.rate)
        totals = _run_parts(_Run(radial, spaces, seen, recipe, parts, stop, done))
        check_finite(recipe.rate, radial.distance, totals[0])
        # Where threads raced, a distance and its logarithm may have lost different steps. Training saw the distance.
        np.log(radial.distance, out=radial.log_distance, where=(radial.distance >= TINY) & (parts > 1))
        return Trained(radial.log_distance, aligned_rows(0, 0), aligned_rows(0, 0), *totals)

    step = np.float32(2 * recipe.rate)
    rows = aligned_rows(len(spaces.seed), recipe.dim), aligned_rows(slots, recipe.dim)
    vectors = Vectors(*rows, step * recipe.move_influence, step)
    scatter_slots(spaces, vectors, recipe.dim, recipe.start_distance, np.zeros(1, np.uint64))
    start = vectors.susceptibility[:, :2].copy()
    totals = _run_parts(_Run(vectors, spaces, seen, recipe, parts, stop, done))
    distance = np.empty(slots, np.float32)
    measure_slots(spaces, vectors, distance)
    check_finite(recipe.rate, distance, totals[0])
    # A slot that no step moved keeps its starting distance, wherever the influence vector has drifted since.
    unmoved = (vectors.susceptibility[:, :2] == start).all(axis=1)
    log_distance = np.log(np.where(unmoved, recipe.start_distance, np.maximum(distance.astype(np.float64), 1e-45)))
    return Trained(log_distance, rows[0][:, : recipe.dim], rows[1][:, : recipe.dim], *totals)


class _Run(NamedTuple):
    solver: Solver
    spaces: Spaces
    seen: Appearances
    recipe: Recipe
    parts: int
    stop: Bools
    done: Float64s


class _Part(NamedTuple):
    plan: Schedule
    scratch: Scratch
    watch: Watch


def _run_parts(run: _Run) -> tuple[Float64s, Int64s, Int64s]:
    triples = count_triples(run.spaces)
    parts = [_new_part(run, number, triples) for number in range(run.parts)]
    if run.parts == 1:
        _run_part(run, parts[0])
    else:
        # Threads meet after each epoch. One that ran on alone would leave the space fitted to its share only.
        assert len(triples) == 1
        for epoch in range(run.recipe.epochs):
            turn = (part._replace(plan=part.plan._replace(first_epoch=epoch, stop_epoch=epoch + 1)) for part in parts)
            list(Workers(run.parts, stop=run.stop).map(_run_part, run, turn))
    totals = [(part.watch.loss, part.watch.triples, part.scratch.miner.tally) for part in parts]
    loss, table_triples, tally = (np.sum(column, axis=0) for column in zip(*totals, strict=True))
    return loss, table_triples, tally


def _run_part(run: _Run, part: _Part) -> None:
    train_spaces(run.solver, run.spaces, run.seen, run.recipe.draws, *part)


def _new_part(run: _Run, number: int, triples: Int64s) -> _Part:
    spaces, recipe, epochs = run.spaces, run.recipe, run.recipe.epochs
    slots, limit = int(spaces.slot_offsets[-1]), recipe.table_limit // run.parts
    tile_offsets = np.zeros(len(spaces.event_offsets), np.int64)
    count_tiles(spaces.event_offsets, recipe.tile_side, tile_offsets)
    # The limit is checked between slots, so the table has room for one more. Untouched pages cost no memory.
    one_slot = slots + (recipe.draws or LEAF + OPENING) * int(np.diff(spaces.cascade_offsets).max())
    room = min(limit, max(int(triples.max()), (recipe.draws or 0) * len(spaces.slot))) + one_slot + 1
    tile = 2 * (padded(recipe.tile_side) + 2 * WIDTH)
    scratch = Scratch(
        Table(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)),
        Miner._make([*np.zeros((4, slots + 1), np.int32), np.zeros(slots), np.zeros(3, np.int64)]),
        Gathered._make([*aligned_rows(2, tile).view(np.int32), *aligned_rows(3, tile)]),
        state=np.zeros(1, np.uint64),
        kept=np.zeros(1, np.int64),
    )
    watch = Watch(np.zeros(epochs), np.zeros(epochs, np.int64), run.done[number:], triples / run.parts, run.stop)
    return _Part(Schedule(number, run.parts, 0, epochs, recipe.tile_side, tile_offsets, limit), scratch, watch)
