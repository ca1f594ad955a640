"""Divide cascades into training, validation and test parts."""

import logging
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.cascades import Cascades
from iae_fast.errors import InputError
from iae_fast.read import Log, read
from iae_fast.read.options import DEFAULTS, Moment, ReadOptions
from iae_fast.read.summary import count
from iae_fast.read.times import Times, describe_moment, parse_moment
from iae_kernels.arrays import Doubles, Longs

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
    if by not in WAYS:
        raise InputError(f"Cannot split by {by!r}. Choose from {', '.join(WAYS)}.")
    if not (test > 0 and valid >= 0 and test + valid < 1):
        raise InputError("The test share must be above 0, and with the validation share it must stay below 1.")
    if seed < 0 or (at is not None and by == "random"):
        raise InputError("A random split takes a seed of 0 or more, and no moment.")
    if len(cascades) < 2 + (valid > 0):
        raise InputError(f"{count(len(cascades), 'cascade')} cannot be split into {2 + (valid > 0)} parts.")
    starts = np.nan_to_num(cascades.starts, nan=np.inf)
    order = np.random.default_rng(seed).permutation(len(starts)) if by == "random" else np.argsort(starts, stable=True)
    starts = starts[order]
    how = "at random" if by == "random" else "by start"
    moment = None if at is None else parse_moment(at, "--split-at", Times(cascades.starts, cascades.dated), day_first)
    if by != "random" and moment is None and len(np.unique(starts[np.isfinite(starts)])) < 2:
        by, how = "start", "by the order of cascades, since their times do not tell which came first"

    tested = _cut(len(starts), 1 - test, 1 + (valid > 0), len(starts) - 1)
    if moment is not None:
        tested = int(np.searchsorted(starts, moment))
    elif by == "moment":
        tested = _between_ties(starts, tested)
    trained = _cut(len(starts), tested / len(starts) - valid, 1, tested - 1) if valid else tested
    if valid and moment is None and by != "moment":
        trained = _cut(len(starts), 1 - test - valid, 1, tested - 1)
    elif valid and by == "moment":
        trained = _between_ties(starts[:tested], trained)
    if not 0 < trained <= tested - (valid > 0) or tested == len(starts):
        raise InputError("That split leaves a part empty. Choose another moment or other shares, or split at random.")

    def part(chosen: Longs, end: float | None) -> Cascades:
        whole = cascades.take(np.sort(chosen))
        return whole.before(end) if by == "moment" and end is not None else whole

    moment = starts[tested] if moment is None else moment
    split = Split(
        part(order[:trained], starts[trained] if valid else moment),
        part(order[trained:tested], moment) if valid else None,
        part(order[tested:], None),
    )
    if by == "moment":
        late = len(cascades.user) - sum(len(part.user) for part in split if part is not None)
        how = f"at {describe_moment(moment, cascades.dated)}, leaving out {count(late, 'event')} that came too late"
    logger.info("Split %s: %s.", how, split.describe())
    return split


def _cut(total: int, share: float, least: int, most: int) -> int:
    # The allowance keeps 1 - 0.1 - 0.1 of ten cascades at eight.
    return max(least, min(most, int(total * share + 1e-9)))


def _between_ties(starts: Doubles, cut: int) -> int:
    """The nearest cut that does not part cascades with equal starts, or 0 if there is none."""
    cuts = np.flatnonzero((starts[1:] > starts[:-1]) & np.isfinite(starts[1:])) + 1
    return int(cuts[np.abs(cuts - cut).argmin()]) if len(cuts) else 0
