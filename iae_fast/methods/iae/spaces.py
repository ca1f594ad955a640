"""Laying a log out as sources' spaces, and cutting that into pieces that train independently."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import offsets_of, spans
from iae_fast.core.history import History, groups
from iae_kernels.iae.spaces import Appearances, Spaces, assign_slots, mark_other_cascades
from iae_kernels.support.arrays import Int32s, Int64s


class LogSpaces(NamedTuple):
    spaces: Spaces
    sources: Int32s  # per space
    slot_user: Int32s
    cascades: Int32s  # the log's, in the spaces' order


def spaces_of(history: History, seed: int, sources: Int32s | None = None, sizes: Int64s | None = None) -> LogSpaces:
    """One space for each of `sources`, or for every source. With `sizes`, from so many first events of each cascade."""
    log, own = history.log, history.by_source
    sources, sizes = history.sources if sources is None else sources, log.sizes if sizes is None else sizes
    cascade_offsets, listed = spans(own.offsets[sources], own.offsets[sources + 1] - own.offsets[sources])
    cascades = own.members[listed]
    adopters = np.maximum(sizes[cascades] - 1, 0)
    event_offsets, events = spans(log.offsets[cascades] + 1, adopters)
    levels = np.log2(np.arange(1, adopters.max(initial=0) + 2)).astype(np.float32)
    spaces = Spaces(
        cascade_offsets=cascade_offsets,
        slot_offsets=np.zeros(len(sources) + 1, np.int64),
        seed=history.vocabulary.hashes[sources] ^ np.random.SeedSequence(seed).generate_state(1, np.uint64),
        event_offsets=event_offsets,
        slot=np.empty(len(events), np.int32),
        level=levels[log.position[events]],
    )
    slot_user = np.empty(len(events), np.int32)
    assign_slots(spaces, log.user[events], np.full(history.users, -1, np.int32), slot_user)
    return LogSpaces(spaces, sources, slot_user[: spaces.slot_offsets[-1]], cascades)


def select(spaces: Spaces, chosen: slice) -> Spaces:
    """A run of spaces that stands alone, numbered from zero."""
    cascade_offsets = spaces.cascade_offsets[chosen.start : chosen.stop + 1]
    slot_offsets = spaces.slot_offsets[chosen.start : chosen.stop + 1]
    event_offsets = spaces.event_offsets[cascade_offsets[0] : cascade_offsets[-1] + 1]
    events = slice(event_offsets[0], event_offsets[-1])
    return Spaces(
        cascade_offsets - cascade_offsets[0],
        slot_offsets - slot_offsets[0],
        spaces.seed[chosen],
        event_offsets - event_offsets[0],
        spaces.slot[events] - np.int32(slot_offsets[0]),
        spaces.level[events],
    )


def per_space(spaces: Spaces, per_cascade: Int64s) -> Int64s:
    return np.diff(offsets_of(per_cascade)[spaces.cascade_offsets])


def count_triples(spaces: Spaces) -> Int64s:
    """Per space: the pairs of adopters in each cascade, less those with equal positions."""
    new_run = np.ones(len(spaces.level) + 1, np.bool_)
    new_run[1:-1] = spaces.level[1:] != spaces.level[:-1]
    new_run[spaces.event_offsets] = True
    runs = np.flatnonzero(new_run)
    tied = offsets_of(np.diff(runs) ** 2)[np.searchsorted(runs, spaces.event_offsets)]
    return per_space(spaces, (np.diff(spaces.event_offsets) ** 2 - np.diff(tied)) // 2)


def find_appearances(spaces: Spaces, merge: bool) -> Appearances:
    """Without `merge`, no pair is marked as one that may recur, so every occurrence is trained on."""
    cascades = np.arange(len(spaces.event_offsets) - 1, dtype=np.int32)
    offsets, event = groups(spaces.slot, int(spaces.slot_offsets[-1]))
    cascade, others = np.repeat(cascades, np.diff(spaces.event_offsets)), np.zeros(len(event), np.int32)
    if merge:
        first = np.repeat(spaces.cascade_offsets[:-1], np.diff(spaces.cascade_offsets))
        mark_other_cascades(offsets, event, (cascades - first).astype(np.int32)[cascade], others)
    repeat = np.flatnonzero(others).astype(np.int32)
    return Appearances(
        offsets, event, cascade, others, np.searchsorted(repeat, spaces.event_offsets), repeat, others[repeat]
    )
