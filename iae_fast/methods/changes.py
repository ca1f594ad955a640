"""Which sources' spaces an update has to train again, and how the others are carried over."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iae_fast.core.cascades import offsets_of, spans
from iae_fast.core.fingerprints import fold_runs
from iae_fast.core.history import History
from iae_kernels.support.arrays import Int32s, Int64s, UInt64s


class Changes(NamedTuple):
    """From an old log to a new one. Users are numbered as in the new one, unless a name says otherwise."""

    old_number: Int32s
    """Of each user, or -1."""
    changed: Int32s
    """The sources that are new, or whose cascades differ in any user or position."""
    kept: Int32s

    @classmethod
    def between(cls, old: History, new: History) -> Changes:
        old_number = old.vocabulary.numbers(new.log.users)
        before = np.append(_space_fingerprints(old), np.uint64(0))[old_number[new.sources]]
        same = before == _space_fingerprints(new)[new.sources]
        return cls(old_number, new.sources[~same], new.sources[same])

    def renumbered(self, old_users: Int32s, old: History) -> Int32s:
        """A user who is gone gets 0, and is in no space that is kept."""
        number, known = np.zeros(old.users, np.int32), np.flatnonzero(self.old_number >= 0)
        number[self.old_number[known]] = known
        return number[old_users]

    def splice(self, old_offsets: Int64s, fresh_offsets: Int64s) -> Splice:
        """Of items that each user has a run of: the old runs of the kept sources, and the fresh ones of the others."""
        starts, sizes = old_offsets[-1] + fresh_offsets[:-1], np.diff(fresh_offsets)
        old_kept = self.old_number[self.kept]
        starts[self.kept], sizes[self.kept] = old_offsets[old_kept], np.diff(old_offsets)[old_kept]
        return Splice(*spans(starts, sizes))


class Splice(NamedTuple):
    offsets: Int64s
    items: Int64s
    """Into the old items followed by the fresh ones."""

    def of(self, old: NDArray[Any], fresh: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([old, fresh]).take(self.items, axis=0)


def one_each(sources: Int32s, users: int) -> Int64s:
    """The offsets of runs that have one item for each source."""
    return offsets_of(np.bincount(sources, minlength=users))


def _space_fingerprints(history: History) -> UInt64s:
    """Per user, of the cascades that they started; 0 if there are none."""
    log, own = history.log, history.by_source
    words = history.vocabulary.hashes[log.user]
    words += log.position.view(np.uint32)
    return fold_runs(fold_runs(words, log.offsets)[own.members], own.offsets)
