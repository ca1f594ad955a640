"""Sources' spaces: which slot each adoption belongs to, and where each slot appears."""

from typing import NamedTuple

from iae_kernels.arrays import Floats, Ints, Longs, Words
from iae_kernels.jit import kernel

CASCADE_BITS = 31  # of 32; tiles use the last to mark a cascade's opening


class Spaces(NamedTuple):
    """Adoptions, grouped by source and then by cascade."""

    cascade_offsets: Longs  # per space
    slot_offsets: Longs  # per space
    seed: Words  # per space
    event_offsets: Longs  # per cascade
    slot: Ints  # per event
    level: Floats  # per event: log2(1 + position), so that a margin is a difference of levels


class Appearances(NamedTuple):
    """What mining needs in order to find the pairs that may share two cascades."""

    offsets: Longs  # per slot, into `event`
    event: Ints
    cascade: Ints  # per event
    others: Ints  # per event: the slot's other cascades, as a set of bits (cascade modulo CASCADE_BITS)
    repeat_offsets: Longs  # per cascade, into `repeat`
    repeat: Ints  # the events whose slot has other cascades
    repeat_others: Ints  # their `others`


@kernel
def assign_slots(spaces: Spaces, user: Ints, latest_slot: Ints, slot_user: Ints) -> None:
    """Fill `spaces.slot` and `spaces.slot_offsets`. `latest_slot` is scratch, -1 for each user."""
    slots = 0
    for space in range(len(spaces.seed)):
        first_slot = slots
        first, stop = spaces.cascade_offsets[space], spaces.cascade_offsets[space + 1]
        for event in range(spaces.event_offsets[first], spaces.event_offsets[stop]):
            if latest_slot[user[event]] < first_slot:
                latest_slot[user[event]] = slots
                slot_user[slots] = user[event]
                slots += 1
            spaces.slot[event] = latest_slot[user[event]]
        spaces.slot_offsets[space + 1] = slots


@kernel
def group_by(key: Ints, offsets: Longs, members: Ints) -> None:
    """Counting sort: `members[offsets[k]:offsets[k + 1]]` become the indices with key k. `offsets` starts as zeros."""
    for index in range(len(key)):
        offsets[key[index]] += 1
    for group in range(1, len(offsets)):
        offsets[group] += offsets[group - 1]
    for index in range(len(key) - 1, -1, -1):
        offsets[key[index]] -= 1
        members[offsets[key[index]]] = index


@kernel
def mark_other_cascades(offsets: Longs, event: Ints, cascade: Ints, others: Ints) -> None:
    """Fill `Appearances.others`. Cascades are numbered within their space, so no space depends on its neighbours."""
    for slot in range(len(offsets) - 1):
        once, twice = 0, 0
        for own in event[offsets[slot] : offsets[slot + 1]]:
            bit = 1 << cascade[own] % CASCADE_BITS
            twice |= once & bit
            once |= bit
            others[own] = bit
        for own in event[offsets[slot] : offsets[slot + 1]]:
            others[own] = twice | (once & ~others[own])
