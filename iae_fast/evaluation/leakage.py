"""Whether test cascades are really held out."""

import logging
from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.fingerprints import fingerprints, fold_runs, time_words
from iae_fast.core.history import History
from iae_fast.core.vocabulary import hashes_of
from iae_fast.errors import InputError
from iae_kernels.support.arrays import Bools, Int64s, UInt64s

logger = logging.getLogger(__name__)

# So many equal users at the start, under an equal id, are no accident: with equal times, and without.
_TELLING_OPENING = {True: 2, False: 5}
# Without times it does happen: groups of bots repeat their order, and ids may be mere line numbers.
_CHANCE_SHARE = 0.02


class _Side(NamedTuple):
    log: Cascades
    user_hashes: UInt64s

    def openings(self, timed: bool) -> UInt64s:
        return fingerprints(self.log, self.user_hashes, timed, _TELLING_OPENING[timed])

    def sources_and_sizes(self) -> UInt64s:
        keys: UInt64s = self.user_hashes[self.log.sources] + self.log.sizes.astype(np.uint64)
        return keys

    def members(self, with_delays: bool) -> UInt64s:
        """Of each cascade's users in any order, and perhaps their delays. No shift of the clock changes this."""
        log, words = self.log, self.user_hashes[self.log.user]
        if with_delays:
            # A source's time is optional.
            delays = time_words(np.where(log.position > 0, log.time - np.repeat(log.last_times, log.sizes), 0))
            words = fold_runs(words + delays, np.arange(len(words) + 1))
        return np.add.reduceat(words, log.offsets[:-1]) if len(log) else words


def refuse_trained_on(history: History, test: Cascades) -> None:
    """An id alone proves nothing, since files reuse ids. Nor does one copy: real logs hold identical cascades.

    So this refuses any cascade with a training cascade's id and opening, and a test set that is mostly copies. Times
    may have been shifted or rounded, so it looks both with them and without.
    """
    trained, tested = _Side(history.log, history.vocabulary.hashes), _Side(test, hashes_of(test.users))
    timed, trained_ids, tested_ids = history.log.timed and test.timed, hashes_of(history.log.ids), hashes_of(test.ids)
    seen, named_alike = np.zeros((2, len(test)), np.bool_)
    for with_times in {False, timed}:
        ours, theirs = trained.openings(with_times), tested.openings(with_times)
        alike = _occurrences(theirs + tested_ids, ours + trained_ids) > 0
        telling = alike & (test.sizes >= _TELLING_OPENING[with_times]) & _telling(theirs, ours, with_times)
        seen |= telling & (with_times or telling.mean() >= _CHANCE_SHARE)
        named_alike |= alike
    copied = _copies(trained, tested, timed) & (test.sizes > 1)
    if 2 * np.sum((copied | named_alike) & (test.sizes > 1)) > np.sum(test.sizes > 1):
        seen |= copied | named_alike
    if seen.any():
        raise InputError(
            f"The model was trained on {seen.sum():,} of these {len(test):,} cascades (such as "
            f"{test.ids[int(seen.argmax())].as_py()!r}), so its score would mean nothing. "
            "Split the log first, with iae-fast prepare or iae_fast.split_log."
        )
    if copied.any():
        logger.info(f"{copied.sum():,} of {len(test):,} test cascades have the same users as one in training.")


def _copies(trained: _Side, tested: _Side, timed: bool) -> Bools:
    suspects = np.flatnonzero(_occurrences(trained.sources_and_sizes(), tested.sources_and_sizes()))
    test, sides = tested.log, (tested, trained._replace(log=trained.log.take(suspects)))
    if not timed:
        theirs, ours = (fingerprints(side.log, side.user_hashes, timed) for side in sides)
        return _telling(theirs, ours, timed)
    theirs, ours = (side.members(with_delays=True) for side in sides)
    ends, (_, matched, match) = sides[1].log.last_times, np.intersect1d(theirs, ours, return_indices=True)
    shifts = test.last_times[matched] - ends[match]
    _, first, cascades = np.unique(time_words(shifts), return_index=True, return_counts=True)
    # The commonest difference between the two clocks, unless only one cascade shows it.
    shift = shifts[first[cascades.argmax()]] if cascades.max(initial=0) > 1 else 0
    on_time = _occurrences(theirs + time_words(test.last_times - shift), ours + time_words(ends)) > 0
    theirs, ours = (side.members(with_delays=False) for side in sides)
    copied: Bools = on_time | (_telling(theirs, ours, timed=False) & (test.sizes >= _TELLING_OPENING[False]))
    return copied


def _telling(test: UInt64s, train: UInt64s, timed: bool) -> Bools:
    """Without times, a sequence that training holds twice is a habit of those users, and may well come again."""
    count = _occurrences(test, train)
    telling: Bools = count > 0 if timed else count == 1
    return telling


def _occurrences(keys: UInt64s, among: UInt64s) -> Int64s:
    # Searching for keys in rising order is several times as quick.
    order, among, counts = np.argsort(keys), np.sort(among), np.empty(len(keys), np.int64)
    counts[order] = np.searchsorted(among, keys[order], "right") - np.searchsorted(among, keys[order], "left")
    return counts


def overlap_in_time(train: Cascades, test: Cascades) -> float | None:
    """The share of training events that come after the first test cascade starts."""
    if not (train.timed and test.timed):
        return None
    return float(np.mean(train.time > np.nanmin(test.starts)))
