"""Sources' spaces: which slot each adoption belongs to, and where each slot appears."""

from typing import NamedTuple

from iae_kernels.support.arrays import Float32s, Int32s, Int64s, UInt64s
from iae_kernels.support.jit import kernel

CASCADE_BITS = 31  # of 32; tiles use the last to mark a cascade's opening


class Spaces(NamedTuple):
    """Adoptions, grouped by source and then by cascade."""

    cascade_offsets: Int64s  # per space
    slot_offsets: Int64s  # per space
    seed: UInt64s  # per space
    event_offsets: Int64s  # per cascade
    slot: Int32s  # per event
    level: Float32s  # per event: log2(1 + position), so that a margin is a difference of levels


class Appearances(NamedTuple):
    """What mining needs in order to find the pairs that may share two cascades."""

    offsets: Int64s  # per slot, into `event`
    event: Int32s
    cascade: Int32s  # per event
    others: Int32s  # per event: the slot's other cascades, as a set of bits (cascade modulo CASCADE_BITS)
    repeat_offsets: Int64s  # per cascade, into `repeat`
    repeat: Int32s  # the events whose slot has other cascades
    repeat_others: Int32s  # their `others`


@kernel
def assign_slots(spaces: Spaces, user: Int32s, latest_slot: Int32s, slot_user: Int32s) -> None:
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
def mark_other_cascades(offsets: Int64s, event: Int32s, cascade: Int32s, others: Int32s) -> None:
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
