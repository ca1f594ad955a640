"""The training loop: mine, train and discard one space at a time, with either solver."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from iae_kernels.iae import radial, vector
from iae_kernels.iae.gathering import Gathered, gather
from iae_kernels.iae.mining import Miner, Table, mine_slot, sample_slot, shuffle
from iae_kernels.iae.spaces import Appearances, Spaces
from iae_kernels.iae.tiles import find_tile
from iae_kernels.support.arrays import Bools, Float64s, Int64s, UInt64s, as_int64
from iae_kernels.support.jit import OPTIONS, helper, kernel
from iae_kernels.support.rng import coprime_step

Solver = radial.Radial | vector.Vectors

_TRIPLES_BETWEEN_STOPS = 1 << 16
_NOT_KEPT = -1


class Schedule(NamedTuple):
    """One thread's share. With several parts, threads train the same spaces at once without locks (Hogwild)."""

    part: int
    parts: int
    first_epoch: int
    stop_epoch: int
    tile_side: int
    tile_offsets: Int64s  # per cascade
    table_limit: int  # a table that grows past this is trained on and refilled, so it is mined in every epoch


class Scratch(NamedTuple):
    table: Table
    miner: Miner
    tile: Gathered
    state: UInt64s
    kept: Int64s  # one number: the size of a table that holds the whole share, and so serves every epoch


class Watch(NamedTuple):
    """What the calling thread reads and writes while the kernel runs."""

    loss: Float64s  # per epoch
    triples: Int64s  # per epoch, those in the table
    done: Float64s  # one number: the share of all epochs that is done, weighted by `weight`
    weight: Float64s  # per space
    stop: Bools


def _by_solver(name: str) -> Any:
    """The function of this name from the solver's own module, chosen while compiling."""

    def choose(solver: Any, *arguments: Any) -> Any:
        function = getattr(radial if solver.instance_class is radial.Radial else vector, name)
        return lambda solver, *arguments: function(solver, *arguments)

    def stub() -> None: ...

    overload(stub, jit_options=OPTIONS, strict=False)(choose)
    return stub


begin_epoch, visit_table, visit_tile = map(_by_solver, ("begin_epoch", "visit_table", "visit_tile"))


@kernel
def train_spaces(
    solver: Solver, spaces: Spaces, seen: Appearances, draws: int | None, plan: Schedule, scratch: Scratch, watch: Watch
) -> None:
    """With `draws`, train on a fresh sample each epoch in place of every triple.

    A single space may be trained in several calls, each going on from the epoch where the last one stopped.
    """
    for space in range(len(spaces.seed)):
        if plan.first_epoch == 0:
            scratch.state[0], scratch.kept[0] = spaces.seed[space] + np.uint64(plan.part), _NOT_KEPT
        first_slot, stop_slot = spaces.slot_offsets[space], spaces.slot_offsets[space + 1]
        for epoch in range(plan.first_epoch, plan.stop_epoch):
            begin_epoch(solver, space, first_slot, stop_slot)
            if draws is None:
                watch.loss[epoch] += _visit_tiles(solver, spaces, seen, space, plan, scratch, watch.stop)
            slot, fillings = first_slot + plan.part, 0
            while slot < stop_slot and not watch.stop[0]:
                size = scratch.kept[0]
                if size == _NOT_KEPT:
                    size, fillings = as_int64(0), fillings + 1
                    while slot < stop_slot and size < plan.table_limit and not watch.stop[0]:
                        if draws is None:
                            size = mine_slot(spaces, seen, slot, scratch.miner, scratch.table, size, epoch == 0)
                        else:
                            size = sample_slot(spaces, seen, slot, draws, scratch.table, size, scratch.state)
                        slot += plan.parts
                    shuffle(scratch.table, size, scratch.state, watch.stop)
                else:
                    slot = stop_slot
                for start in range(0, size, _TRIPLES_BETWEEN_STOPS):
                    if not watch.stop[0]:
                        stop = min(size, start + _TRIPLES_BETWEEN_STOPS)
                        watch.loss[epoch] += visit_table(solver, space, scratch.table, start, stop)
                watch.triples[epoch] += size
                if draws is None and fillings == 1 and slot >= stop_slot:
                    scratch.kept[0] = size
            watch.done[0] += watch.weight[space] / len(watch.loss)
            if watch.stop[0] or not np.isfinite(watch.loss[epoch]):
                return


@helper
def _visit_tiles(
    solver: Solver, spaces: Spaces, seen: Appearances, space: int, plan: Schedule, scratch: Scratch, stop: Bools
) -> float:
    first, last = spaces.cascade_offsets[space], spaces.cascade_offsets[space + 1] + 1
    event_offsets, tile_offsets = spaces.event_offsets[first:last], plan.tile_offsets[first:last]
    tiles = (tile_offsets[-1] - tile_offsets[0] - plan.part + plan.parts - 1) // plan.parts
    if tiles <= 0:
        return 0.0
    loss, at, step = 0.0, 0, coprime_step(scratch.state, tiles)
    for _ in range(tiles):
        if stop[0]:
            break
        at = (at + step) % tiles
        tile = find_tile(event_offsets, tile_offsets, tile_offsets[0] + at * plan.parts + plan.part, plan.tile_side)
        loss += visit_tile(solver, space, scratch.tile, gather(spaces, seen.others, tile, scratch.tile))
    return loss
