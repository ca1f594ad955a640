"""Rehearsals: parts of the log held out from the rest, so that the scorer learns from honest evidence.

A model is asked in three situations, and rehearses each: after its log was cut at a moment, about cascades that start
later than all of the log's but overlap them in time, and about cascades from the log's own period.
"""

from typing import Literal, NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_kernels.support.arrays import Float32s, Int64s

MAX_FOLDS = 12
_FOLD_EVENTS = 2_000_000  # over all folds, unless two folds need more
_LATER_SHARE = 0.6
_AMID_SHARE = 1 / 6


class Fold(NamedTuple):
    kind: Literal["cut", "later", "amid"]
    held: Int64s
    seed: int
    weight: float
    """For the size of cascades, which drifts: the latest cascades say most about the next ones."""


def plan_folds(log: Cascades, random: np.random.Generator) -> list[Fold]:
    pairs = int(np.clip(_FOLD_EVENTS // len(log.user), 2, MAX_FOLDS)) // 2
    width = max(1, int(len(log) * min(_LATER_SHARE / pairs, 0.2)))
    shuffled = random.permutation(len(log))
    folds = []
    for number in range(pairs):
        stop = len(log) - number * width
        later = np.arange(max(stop - width, 1), stop)
        amid = np.sort(shuffled[number :: round(1 / _AMID_SHARE)])
        seeds = random.integers(0, 2**63, 2).tolist()
        folds += [
            Fold("later" if number % 2 else "cut", later, seeds[0], 0.7**number),
            Fold("amid", amid, seeds[1], 0.3),
        ]
    # A single cascade leaves nothing to hold out. An empty rehearsal leaves every learned part at its starting point.
    return [fold for fold in folds if 0 < len(fold.held) < len(log)] or [Fold("amid", shuffled[:0], 0, 1)]


def evidence_for(log: Cascades, fold: Fold) -> Cascades:
    if fold.kind == "amid":
        return log.take(np.delete(np.arange(len(log)), fold.held))
    earlier = log.take(np.arange(fold.held[0]))
    if fold.kind == "cut" and log.timed:
        cut = earlier.before(float(log.starts[fold.held[0]]))
        # Where cascades all start together, as when each is timed from its own start, there is no moment to cut at.
        if 2 * len(cut) > len(earlier):
            return cut
    return earlier


def chance_finished(log: Cascades) -> Float32s:
    """Per cascade: the share of the older cascades that took no longer than this one had before the log ended."""
    if not log.timed:
        return np.ones(len(log), np.float32)
    durations = log.time[log.offsets[1:] - 1] - log.starts
    older = np.sort(np.nan_to_num(durations[: len(log) // 2 + 1]))
    watched = np.nanmax(log.time) - log.starts
    return ((np.searchsorted(older, watched, "right") + 1) / (len(older) + 1)).astype(np.float32)


def time_unit(log: Cascades) -> float:
    """A short wait between adoptions, in the log's own unit."""
    gaps = np.diff(log.time[-100_000:])[log.position[-100_000:][1:] > 0]
    gaps = gaps[gaps > 0]
    return float(np.quantile(gaps, 0.1)) if len(gaps) else 1.0
