"""Whether test cascades are really held out."""

import logging

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.fingerprints import fingerprints
from iae_fast.core.history import History
from iae_fast.core.vocabulary import hashes_of
from iae_fast.errors import InputError
from iae_kernels.support.arrays import Bools, UInt64s

logger = logging.getLogger(__name__)

# So many equal users at the start, under an equal id, are no accident.
_TELLING_OPENING = {"with times": 2, "without": 5}
# Without times it does happen: groups of bots repeat their order, and ids may be mere line numbers.
_CHANCE_SHARE = 0.02


def refuse_trained_on(history: History, test: Cascades) -> None:
    """An id alone proves nothing, since files reuse ids. Nor does one copy: real logs hold identical cascades.

    So this refuses any cascade with a training cascade's id and opening, and a test set that is mostly copies.
    """
    train, timed = history.log, history.log.timed and test.timed
    opening = _TELLING_OPENING["with times" if timed else "without"]
    train_users, test_users = history.vocabulary.hashes, hashes_of(test.users)
    train_openings = fingerprints(train, train_users, timed, opening)
    test_openings = fingerprints(test, test_users, timed, opening)
    named_alike = np.isin(test_openings + hashes_of(test.ids), train_openings + hashes_of(train.ids))
    suspects = train.take(np.flatnonzero(np.isin(train_openings, test_openings)))
    copied = _telling(fingerprints(test, test_users, timed), fingerprints(suspects, train_users, timed), timed)
    copied &= test.sizes > 1

    seen = named_alike & (test.sizes >= opening) & _telling(test_openings, train_openings, timed)
    if not timed and seen.mean() < _CHANCE_SHARE:
        seen[:] = False
    if 2 * np.sum((copied | named_alike) & (test.sizes > 1)) > np.sum(test.sizes > 1):
        seen |= copied | named_alike
    if seen.any():
        raise InputError(
            f"The model was trained on {seen.sum():,} of these {len(test):,} cascades (such as "
            f"{test.ids[int(seen.argmax())].as_py()!r}), so its score would mean nothing. "
            "Split the log first, with iae-fast prepare or iae_fast.split_log."
        )
    if copied.any():
        logger.info(
            f"{copied.sum():,} of {len(test):,} test cascades have an exact copy in training, under another id."
        )


def _telling(test: UInt64s, train: UInt64s, timed: bool) -> Bools:
    """Without times, a sequence that training holds twice is a habit of those users, and may well come again."""
    prints, count = np.unique(train, return_counts=True)
    return np.isin(test, prints if timed else prints[count == 1])


def overlap_in_time(train: Cascades, test: Cascades) -> float | None:
    """The share of training events that come after the first test cascade starts."""
    if not (train.timed and test.timed):
        return None
    return float(np.mean(train.time > np.nanmin(test.starts)))
