"""The triples that need a table: those whose pair may share two cascades, and those that tiles leave out.

Every other pair occurs once, so it is dominant by construction and is visited in a tile.
"""

from typing import NamedTuple

import numpy as np

from iae_kernels.iae.spaces import Appearances, Spaces
from iae_kernels.iae.tiles import OPENING, leaf_stride
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s, Int64s, UInt64s, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.rng import below

# Places in a tally.
FLAGGED, DISTINCT, DOMINANT = range(3)


class Table(NamedTuple):
    """Triples of one space: slot `early[t]` should be nearer to the source than `late[t]`, by `margin[t]`."""

    early: Int32s
    late: Int32s
    margin: Float32s


class Miner(NamedTuple):
    """Scratch for one slot's pairs, with room for every slot. The three sums are indexed by the other slot."""

    flagged: Int32s
    partners: Int32s
    before: Int32s
    after: Int32s
    margins: Float64s
    tally: Int64s


@inline
def put(table: Table, at: int, early: int, late: int, margin: float) -> None:
    table.early[at], table.late[at], table.margin[at] = early, late, margin


@helper
def shuffle(table: Table, size: int, state: UInt64s, stop: Bools) -> None:
    for at in range(size - 1, 0, -1):
        if stop[0]:
            return
        other = below(state, at + 1)
        early, late, margin = table.early[at], table.late[at], table.margin[at]
        put(table, at, table.early[other], table.late[other], table.margin[other])
        put(table, other, early, late, margin)


@helper
def mine_slot(spaces: Spaces, seen: Appearances, slot: int, miner: Miner, table: Table, size: int, tally: bool) -> int:
    """Append the table's triples in which `slot` is the earlier user. Returns the table's new size."""
    partners = 0
    for at in range(seen.offsets[slot], seen.offsets[slot + 1]):
        event = seen.event[at]
        cascade, others, level = seen.cascade[event], seen.others[event], spaces.level[event]
        start, stop = spaces.event_offsets[cascade], spaces.event_offsets[cascade + 1]
        stride, later = leaf_stride(stop - start), as_int64(event)
        while True:
            later += 1 if later + 1 < start + OPENING else stride - (later - event) % stride
            if later >= stop:
                break
            if others & seen.others[later] == 0 and spaces.level[later] > level:
                put(table, size, slot, spaces.slot[later], spaces.level[later] - level)
                size += 1
        if others == 0:
            continue
        # Listing the flagged events first spares a branch that could not be predicted.
        flagged = np.uint64(0)
        for repeat in range(np.uint64(seen.repeat_offsets[cascade]), np.uint64(seen.repeat_offsets[cascade + 1])):
            miner.flagged[flagged] = seen.repeat[repeat]
            flagged += np.uint64(others & seen.repeat_others[repeat] != 0)
        for number in range(flagged):
            other = np.uint32(miner.flagged[number])
            margin, partner = spaces.level[other] - level, np.uint32(spaces.slot[other])
            miner.partners[np.uint32(partners)] = partner
            partners += (miner.before[partner] + miner.after[partner] == 0) & (margin != 0)
            miner.before[partner] += margin > 0
            miner.after[partner] += margin < 0
            miner.margins[partner] += max(margin, np.float32(0))
    mined, occurrences, distinct = size, 0, 0
    for at in range(partners):
        partner = np.uint32(miner.partners[at])
        count = miner.before[partner]
        put(table, size, slot, int(partner), miner.margins[partner] / max(count, 1))
        size += count > miner.after[partner]
        occurrences += count
        distinct += count > 0
        miner.before[partner], miner.after[partner], miner.margins[partner] = 0, 0, 0
    if tally:
        miner.tally[FLAGGED] += occurrences
        miner.tally[DISTINCT] += distinct
        miner.tally[DOMINANT] += size - mined
    return size


@helper
def sample_slot(
    spaces: Spaces, seen: Appearances, slot: int, draws: int, table: Table, size: int, state: UInt64s
) -> int:
    """Append a sample of the dominant triples that hold `slot`, from `draws` partners for each of its events."""
    for at in range(seen.offsets[slot], seen.offsets[slot + 1]):
        cascade = seen.cascade[seen.event[at]]
        start, stop = spaces.event_offsets[cascade], spaces.event_offsets[cascade + 1]
        for _ in range(min(draws, stop - start - 1)):
            other = start + below(state, stop - start - 1)
            other += other >= seen.event[at]
            margin, together = spaces.level[other] - spaces.level[seen.event[at]], 1
            if seen.others[other] & seen.others[seen.event[at]]:
                margin, together = _merged_margin(spaces, seen, slot, spaces.slot[other])
            # A pair is drawn once for each cascade that it shares, but merged triples count once.
            if margin != 0 and below(state, together) == 0:
                early, late = (slot, spaces.slot[other]) if margin > 0 else (spaces.slot[other], slot)
                put(table, size, early, late, abs(margin))
                size += 1
    return size


@helper
def _merged_margin(spaces: Spaces, seen: Appearances, first: int, second: int) -> tuple[np.float32, int]:
    """The dominant triple's margin (negative if `second` leads, zero if neither), and the cascades in common."""
    before, after, together, ahead, behind = 0, 0, 0, 0.0, 0.0
    at, other_at = seen.offsets[first], seen.offsets[second]
    while at < seen.offsets[first + 1] and other_at < seen.offsets[second + 1]:
        event, other = seen.event[at], seen.event[other_at]
        at += seen.cascade[event] <= seen.cascade[other]
        other_at += seen.cascade[other] <= seen.cascade[event]
        if seen.cascade[event] == seen.cascade[other]:
            margin = spaces.level[other] - spaces.level[event]
            together += 1
            before, ahead = before + (margin > 0), ahead + max(margin, 0.0)
            after, behind = after + (margin < 0), behind + min(margin, 0.0)
    return np.float32(ahead / before if before > after else behind / after if after > before else 0.0), together
