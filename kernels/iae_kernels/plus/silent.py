"""Training spaces on sampled triples that include silent users, at a cost linear in events."""

from iae_kernels.iae.radial import Radial, step
from iae_kernels.iae.spaces import Spaces
from iae_kernels.support.arrays import Float32s, Int32s, UInt64s
from iae_kernels.support.jit import kernel
from iae_kernels.support.rng import below

# Columns of what is known about a slot.
COUNT, SMALL_COUNT, POSITIONS, CLOSENESS, SLOT_VALUES = range(5)

_SILENT_MARGIN = 2.0


@kernel
def train_with_silent_users(
    solver: Radial, spaces: Spaces, finished: Float32s, epochs: int, draws: int, member_of: Int32s, state: UInt64s
) -> int:
    """Set each adopter against one later adopter, and against `draws` slots that stayed silent. Returns the triples.

    Cascades come in time order, so recent ones weigh most. `finished` is the chance that each one had ended when the
    log did: until then, silence says little. `member_of` is scratch, -1 for each slot.
    """
    triples = 0
    for space in range(len(spaces.seed)):
        state[0] = spaces.seed[space]
        first_slot = spaces.slot_offsets[space]
        slots = spaces.slot_offsets[space + 1] - first_slot
        for _ in range(epochs):
            for cascade in range(spaces.cascade_offsets[space], spaces.cascade_offsets[space + 1]):
                start, stop = spaces.event_offsets[cascade], spaces.event_offsets[cascade + 1]
                for event in range(start, stop):
                    member_of[spaces.slot[event]] = cascade
                silent_draws = int(draws * finished[cascade] + 0.5) if stop - start < slots else 0
                for event in range(start, stop):
                    other = start + below(state, stop - start)
                    early, late = min(event, other), max(event, other)
                    if spaces.level[early] < spaces.level[late]:
                        step(solver, spaces.slot[early], spaces.slot[late], spaces.level[late] - spaces.level[early])
                        triples += 1
                    for _ in range(silent_draws):
                        silent = first_slot + below(state, slots)
                        if member_of[silent] != cascade:
                            step(solver, spaces.slot[event], silent, _SILENT_MARGIN)
                            triples += 1
    return triples


@kernel
def count_slots(spaces: Spaces, values: Float32s) -> None:
    """Add up each slot's cascades: plainly, with small ones counting more, and by relative position."""
    for cascade in range(len(spaces.event_offsets) - 1):
        start, stop = spaces.event_offsets[cascade], spaces.event_offsets[cascade + 1]
        for event in range(start, stop):
            values[spaces.slot[event], COUNT] += 1
            values[spaces.slot[event], SMALL_COUNT] += 1 / (stop - start)
            values[spaces.slot[event], POSITIONS] += (event - start + 0.5) / (stop - start) - 0.5
