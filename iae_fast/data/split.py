"""Divide cascades into training, validation and test parts."""

import logging
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.errors import InputError
from iae_fast.read import Log, read
from iae_fast.read.options import DEFAULTS, Moment, ReadOptions
from iae_fast.read.summary import count
from iae_fast.read.times import Times, describe_moment, parse_moment
from iae_kernels.support.arrays import Float64s

WAYS = ("moment", "start", "random")
logger = logging.getLogger(__name__)


class SplitTables(NamedTuple):
    """The parts of a log, each in the form that `prepare` gives."""

    train: pa.Table
    valid: pa.Table | None
    test: pa.Table


class Split(NamedTuple):
    train: Cascades
    valid: Cascades | None
    test: Cascades

    def to_tables(self) -> SplitTables:
        valid = None if self.valid is None else self.valid.to_table()
        return SplitTables(self.train.to_table(), valid, self.test.to_table())

    def describe(self) -> str:
        parts = zip(("training", "validation", "test"), self, strict=True)
        return ", ".join(f"{count(len(part), 'cascade')} for {use}" for use, part in parts if part is not None)


def split_log(
    log: Log,
    options: ReadOptions = DEFAULTS,
    *,
    by: str = "moment",
    test: float = 0.2,
    valid: float = 0.0,
    seed: int = 0,
    at: Moment | None = None,
) -> SplitTables:
    """Read a log and divide it as `split_cascades` does."""
    return split_cascades(read(log, options).cascades, by, test, valid, seed, at, options.day_first).to_tables()


def split_cascades(
    cascades: Cascades,
    by: str = "moment",
    test: float = 0.2,
    valid: float = 0.0,
    seed: int = 0,
    at: Moment | None = None,
    day_first: bool | None = None,
) -> Split:
    """Hold out the shares `test` and `valid` of the cascades.

    By "moment", the latest cascades are held out and each earlier part stops where the next begins, so that it
    holds nothing from that part's time. `at` names the moment at which the test part begins, in place of its share.
    By "start" the same cascades stay whole. By "random" they are drawn with `seed`.
    """
    _check(len(cascades), by, test, valid, seed, at)
    moment = None if at is None else parse_moment(at, "--split-at", Times(cascades.starts, cascades.dated), day_first)
    how = "at random" if by == "random" else "by start"
    if by != "random" and at is None and not _starts_tell_order(cascades.starts):
        by, how = "rows", "by the order of cascades, since their times do not tell which came first"
    order = np.random.default_rng(seed).permutation(len(cascades)) if by == "random" else np.arange(len(cascades))
    if by in ("moment", "start"):
        order = np.argsort(cascades.starts, kind="stable")
    starts = cascades.starts[order]

    def cut(share: float, least: int, end: int) -> int:
        # The allowance keeps 1 - 0.1 - 0.1 of ten cascades at eight.
        wanted = max(least, min(end - 1, int(len(order) * share + 1e-9)))
        return _between_ties(starts[:end], wanted) if by == "moment" else wanted

    tested = cut(1 - test, 1 + (valid > 0), len(order)) if moment is None else int(np.searchsorted(starts, moment))
    trained = cut((1 - test if moment is None else tested / len(order)) - valid, 1, tested) if valid else tested
    if not 0 < trained <= tested - (valid > 0) or tested == len(order):
        raise InputError("That split leaves a part empty. Choose another moment or other shares, or split at random.")
    train, held, last = (cascades.take(np.sort(part)) for part in np.split(order, [trained, tested]))
    if by == "moment":
        moment = starts[tested] if moment is None else moment
        train = train.before(starts[trained] if valid else moment)
        held = held.before(moment) if valid else held
        late = len(cascades.user) - len(train.user) - len(held.user) - len(last.user)
        how = f"at {describe_moment(moment, cascades.dated)}, leaving out {count(late, 'event')} that came too late"
    split = Split(train, held if valid else None, last)
    logger.info("Split %s: %s.", how, split.describe())
    return split


def _check(cascades: int, by: str, test: float, valid: float, seed: int, at: Moment | None) -> None:
    if by not in WAYS:
        raise InputError(f"Cannot split by {by!r}. Choose from {', '.join(WAYS)}.")
    if not (test > 0 and valid >= 0 and test + valid < 1):
        raise InputError("The test share must be above 0, and with the validation share it must stay below 1.")
    if by == "random" and (seed < 0 or at is not None):
        raise InputError("A random split takes a seed of 0 or more, and no moment.")
    if cascades < 2 + (valid > 0):
        raise InputError(f"{count(cascades, 'cascade')} cannot be split into {2 + (valid > 0)} parts.")


def _starts_tell_order(starts: Float64s) -> bool:
    """They do not where they are unknown or all equal, or where each cascade counts time from its own start."""
    known = starts[~np.isnan(starts)]
    return len(known) > 0 and bool(known.min() < known.max() and np.mean(known == 0) <= 0.5)


def _between_ties(starts: Float64s, cut: int) -> int:
    """The nearest cut that does not part cascades with equal starts, or 0 if there is none."""
    cuts = np.flatnonzero(starts[1:] > starts[:-1]) + 1
    return int(cuts[np.abs(cuts - cut).argmin()]) if len(cuts) else 0
