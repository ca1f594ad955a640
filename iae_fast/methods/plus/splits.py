"""Which cascades each fold holds out, and what remains as evidence about them.

A model is asked in three situations, and is trained for each: about what comes after a moment, with or without
updates since then (`replay`), about cascades that start after all of the log's but overlap them in time
(`start_order`), and about cascades from the log's own period (`random`).
"""

from typing import Literal, NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.settings import MAX_SEED
from iae_kernels.support.arrays import Int64s

_MAX_FOLDS = 12
_EVENTS_OF_ALL_FOLDS = 2_000_000  # unless two folds need more
# The shares of the cascades that are held out.
_ALL_LATE_FOLDS_SHARE, _ONE_LATE_FOLD_SHARE = 0.6, 0.2
_RANDOM_FOLD_STRIDE = 6
# Sizes drift, so the latest cascades say most about the next ones.
_LATE_FOLD_DECAY, _RANDOM_FOLD_WEIGHT = 0.7, 0.3


class FoldSplit(NamedTuple):
    kind: Literal["replay", "start_order", "random"]
    held_out: Int64s
    seed: int
    weight: float
    """In fitting probabilities."""


def plan_splits(log: Cascades, random: np.random.Generator) -> list[FoldSplit]:
    """Pairs of folds: one that holds out a run of late cascades, and one that holds out cascades at random."""
    pairs = int(np.clip(_EVENTS_OF_ALL_FOLDS // len(log.user), 2, _MAX_FOLDS)) // 2
    width = max(1, int(len(log) * min(_ALL_LATE_FOLDS_SHARE / pairs, _ONE_LATE_FOLD_SHARE)))
    shuffled = random.permutation(len(log))
    splits = []
    for pair in range(pairs):
        stop = len(log) - pair * width
        late, drawn = np.arange(max(stop - width, 1), stop), np.sort(shuffled[pair::_RANDOM_FOLD_STRIDE])
        late_seed, random_seed = random.integers(0, MAX_SEED + 1, 2).tolist()
        splits.append(FoldSplit("start_order" if pair % 2 else "replay", late, late_seed, _LATE_FOLD_DECAY**pair))
        splits.append(FoldSplit("random", drawn, random_seed, _RANDOM_FOLD_WEIGHT))
    # A single cascade leaves nothing to hold out. An empty fold leaves every learned part at its starting point.
    empty = FoldSplit("random", shuffled[:0], 0, 1)
    return [split for split in splits if 0 < len(split.held_out) < len(log)] or [empty]


def evidence_sizes(log: Cascades, split: FoldSplit) -> Int64s:
    """How many first events of each cascade a fold learns its sums and spaces from. A replay reads on past them."""
    sizes = log.sizes.copy()
    sizes[split.held_out if split.kind == "random" else slice(split.held_out[0], None)] = 0
    if split.kind == "replay" and log.shares_a_clock:
        first = int(split.held_out[0])
        cut = np.full(first, np.nextafter(log.starts[first], -np.inf))
        sizes[:first] = log.stops_at(np.arange(first), cut) - log.offsets[:first]
    return sizes
