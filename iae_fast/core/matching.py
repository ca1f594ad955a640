"""Finding cascades in a model's log by their content. Two files may use one id for different cascades."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.fingerprints import fingerprints, time_words
from iae_fast.core.history import History
from iae_fast.core.vocabulary import hashes_of
from iae_kernels.ranks.heads import NOT_LOGGED
from iae_kernels.support.arrays import Int32s, Int64s, UInt64s

_OPENING = 2  # the source and its first adopter


class _Side(NamedTuple):
    log: Cascades
    user_hashes: UInt64s
    timed: bool
    by_start: bool

    def origins(self) -> UInt64s:
        """Of each cascade's source and, where cascades share a clock, its start."""
        sources: UInt64s = self.user_hashes[self.log.sources]
        return sources + time_words(self.log.starts) if self.by_start else sources

    def contents(self, chosen: Int64s, most: int | Int64s | None = None) -> UInt64s:
        sizes = self.log.sizes[chosen] if most is None else np.minimum(self.log.sizes[chosen], most)
        return fingerprints(self.log.take(chosen, sizes), self.user_hashes, self.timed)


class _Pairing:
    """Pairs cascades with logged ones of the same origin, each with at most one."""

    def __init__(self, history: History, cascades: Cascades) -> None:
        timed = history.log.timed and cascades.timed
        self.by_start = timed and history.log.shares_a_clock
        self.logged = _Side(history.log, history.vocabulary.hashes, timed, self.by_start)
        self.given = _Side(cascades, hashes_of(cascades.users), timed, self.by_start)
        self._origins = self.logged.origins(), self.given.origins()
        self._free = np.isin(*self._origins), np.isin(*self._origins[::-1])
        self.found = np.full(len(cascades), NOT_LOGGED, np.int32)

    def pair(self, by_id: bool = False, most: int | None = 1, verify: bool = False) -> None:
        """Pair the free ones whose `most` first events are equal; with `verify`, all the events that both have."""
        free = [np.flatnonzero(flags) for flags in self._free]
        if not (len(free[0]) and len(free[1])):
            return
        keys = []
        for side, origins, chosen in zip((self.logged, self.given), self._origins, free, strict=True):
            key = origins[chosen] + side.contents(chosen, most)
            keys.append(_numbered_repeats(key + hashes_of(side.log.ids.take(chosen)) if by_id else key))
        _, in_logged, in_given = np.intersect1d(keys[0], keys[1], return_indices=True)
        logged, given = free[0][in_logged], free[1][in_given]
        if verify:
            common = np.minimum(self.logged.log.sizes[logged], self.given.log.sizes[given])
            equal = self.logged.contents(logged, common) == self.given.contents(given, common)
            logged, given = logged[equal], given[equal]
        self.found[given], self._free[0][logged], self._free[1][given] = logged, False, False


def _numbered_repeats(keys: UInt64s) -> UInt64s:
    """Make equal keys distinct, so that the second of some identical cascades is paired with the second."""
    order = np.argsort(keys, kind="stable")
    numbered = keys.copy()
    numbered[order] += (np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])).astype(np.uint64)
    return numbered


def find_queried(history: History, cascades: Cascades) -> Int32s:
    """Each cascade's number in the log, or NOT_LOGGED. A shared source and start need an id or an adopter as well."""
    pairing = _Pairing(history, cascades)
    if pairing.by_start:
        pairing.pair(by_id=True)
        by_id = pairing.found.copy()
        pairing.pair(most=None)
        pairing.pair(most=_OPENING, verify=True)
        return np.where(cascades.sizes > 1, pairing.found, by_id)
    pairing.pair(by_id=True, most=_OPENING, verify=True)
    return np.where(cascades.sizes > 1, pairing.found, np.int32(NOT_LOGGED))


def find_unnamed(history: History, cascades: Cascades) -> Int32s:
    """The same, for cascades whose ids mean nothing. Without a shared clock, only an exact copy can be recognised."""
    pairing = _Pairing(history, cascades)
    pairing.pair(most=None)
    if pairing.by_start:
        pairing.pair(most=_OPENING, verify=True)
        pairing.pair(verify=True)
    return pairing.found
