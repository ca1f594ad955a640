"""Training the sources' spaces with silent users. Each slot ends up with a closeness and three counts."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import offsets_of, spans
from iae_fast.core.history import History
from iae_fast.methods.iae.solvers import START_DISTANCE, new_radial
from iae_fast.methods.iae.spaces import spaces_of
from iae_fast.methods.plus.censoring import probability_finished
from iae_fast.methods.plus.parameters import SlotTable
from iae_fast.runtime.workers import Workers, batches
from iae_fast.settings import Settings
from iae_kernels.iae.spaces import Spaces
from iae_kernels.plus.limits import MAX_SLOTS
from iae_kernels.plus.silent import CLOSENESS, COUNT, SLOT_VALUES, count_slots, train_with_silent_users
from iae_kernels.support.arrays import Float32s, Int32s, Int64s

SILENT_DRAWS = 3
_TASK_EVENTS, _USERS_PER_TASK_EVENT = 1 << 17, 8
_CLOSENESS_WEIGHT = 1 / 32  # beside a slot's count, in choosing which slots of a very large space to keep


class _Task(NamedTuple):
    spaces: Spaces
    slot_user: Int32s
    finished: Float32s


class _Trained(NamedTuple):
    sizes: Int64s
    user: Int32s
    values: Float32s
    triples: int


def train_spaces(
    history: History, settings: Settings, workers: Workers, sources: Int32s | None = None, sizes: Int64s | None = None
) -> tuple[SlotTable, int]:
    """Returns the spaces of `sources` (by default, all), and how many triples they were trained on.

    With `sizes`, they learn from so many first events of each cascade.
    """
    log, finished = history.log, probability_finished(history.log)
    sources = history.sources if sources is None else sources
    events = np.bincount(log.sources, log.sizes if sizes is None else sizes, history.users)[sources].astype(np.int64)
    # Laying a task out takes a pass over the users.
    runs = batches(events + 1, max(_TASK_EVENTS, history.users // _USERS_PER_TASK_EVENT))
    layouts = (spaces_of(history, settings.seed, sources[run], sizes) for run in runs)
    tasks = (_Task(layout.spaces, layout.slot_user, finished[layout.cascades]) for layout in layouts)
    # Room that stays untouched costs no memory.
    room, slots, triples = np.minimum(events, MAX_SLOTS).sum(), 0, 0
    counts, user = np.zeros(history.users, np.int64), np.empty(room, np.int32)
    values = np.empty((room, SLOT_VALUES), np.float32)
    for run, part in zip(runs, workers.map(_train, settings, tasks), strict=True):
        filled = slice(slots, slots + len(part.user))
        counts[sources[run]], user[filled], values[filled] = part.sizes, part.user, part.values
        slots, triples = filled.stop, triples + part.triples
    return SlotTable(offsets_of(counts), user[:slots], values[:slots]), triples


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
        return _Trained(sizes, task.slot_user, values, triples)
    kept_offsets, kept = spans(offsets[:-1], np.minimum(sizes, MAX_SLOTS))
    for space in np.flatnonzero(sizes > MAX_SLOTS):
        own = values[offsets[space] : offsets[space + 1]]
        best = np.argpartition(-(own[:, COUNT] + _CLOSENESS_WEIGHT * own[:, CLOSENESS]), MAX_SLOTS)[:MAX_SLOTS]
        kept[kept_offsets[space] : kept_offsets[space + 1]] = offsets[space] + np.sort(best)
    return _Trained(np.diff(kept_offsets), task.slot_user[kept], values.take(kept, axis=0), triples)
