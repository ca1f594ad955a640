"""Training the sources' spaces with silent users. Each slot ends up with a closeness and three counts."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import offsets_of, spans
from iae_fast.core.history import History
from iae_fast.methods.iae.solvers import START_DISTANCE, new_radial
from iae_fast.methods.iae.spaces import per_space, select, spaces_of
from iae_fast.methods.plus.censoring import probability_finished
from iae_fast.methods.plus.parameters import SlotTable
from iae_fast.runtime.workers import Workers, batches
from iae_fast.settings import Settings
from iae_kernels.iae.spaces import Spaces
from iae_kernels.plus.limits import MAX_SLOTS
from iae_kernels.plus.silent import CLOSENESS, COUNT, SLOT_VALUES, count_slots, train_with_silent_users
from iae_kernels.support.arrays import Float32s, Int32s, Int64s

SILENT_DRAWS = 3
_TASK_EVENTS = 1 << 18
_CLOSENESS_WEIGHT = 1 / 32  # beside a slot's count, in choosing which slots of a very large space to keep


class _Task(NamedTuple):
    spaces: Spaces
    finished: Float32s


class _Trained(NamedTuple):
    kept: Int64s
    values: Float32s
    triples: int


def train_spaces(
    history: History,
    settings: Settings,
    workers: Workers,
    sources: Int32s | None = None,
    finished: Float32s | None = None,
) -> tuple[SlotTable, int]:
    """Returns the spaces of `sources` (by default, all), and how many triples they were trained on."""
    spaces, sources, slot_user, cascades = spaces_of(history, settings.seed, sources)
    runs = batches(per_space(spaces, np.diff(spaces.event_offsets)) + 1, _TASK_EVENTS) or [slice(0, 0)]
    ends, finished = spaces.cascade_offsets, probability_finished(history.log) if finished is None else finished
    tasks = (_Task(select(spaces, run), finished[cascades[ends[run.start] : ends[run.stop]]]) for run in runs)
    parts = list(workers.map(_train, settings, tasks))
    sizes = np.zeros(history.users, np.int64)
    sizes[sources] = np.minimum(np.diff(spaces.slot_offsets), MAX_SLOTS)
    users = [slot_user[spaces.slot_offsets[run.start] + part.kept] for run, part in zip(runs, parts, strict=True)]
    slots = SlotTable(offsets_of(sizes), np.concatenate(users), np.concatenate([part.values for part in parts]))
    return slots, sum(part.triples for part in parts)


def _train(settings: Settings, task: _Task) -> _Trained:
    assert settings.epochs is not None
    assert settings.learning_rate is not None
    spaces, offsets = task.spaces, task.spaces.slot_offsets
    solver = new_radial(int(offsets[-1]), START_DISTANCE, settings.learning_rate)
    scratch = np.full(offsets[-1], -1, np.int32), np.zeros(1, np.uint64)
    triples = train_with_silent_users(solver, spaces, task.finished, settings.epochs, SILENT_DRAWS, *scratch)
    values = np.zeros((offsets[-1], SLOT_VALUES), np.float32)
    values[:, CLOSENESS] = np.arcsinh(-solver.log_distance.astype(np.float32))
    count_slots(spaces, values)

    sizes = np.diff(offsets)
    if sizes.max(initial=0) <= MAX_SLOTS:
        return _Trained(np.arange(len(values)), values, triples)
    kept_offsets, kept = spans(offsets[:-1], np.minimum(sizes, MAX_SLOTS))
    for space in np.flatnonzero(sizes > MAX_SLOTS):
        own = values[offsets[space] : offsets[space + 1]]
        best = np.argpartition(-(own[:, COUNT] + _CLOSENESS_WEIGHT * own[:, CLOSENESS]), MAX_SLOTS)[:MAX_SLOTS]
        kept[kept_offsets[space] : kept_offsets[space + 1]] = offsets[space] + np.sort(best)
    return _Trained(kept, values.take(kept, axis=0), triples)
