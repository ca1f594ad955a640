"""Divide cascades into training, validation and test parts."""

import logging
from collections.abc import Sized
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.moments import describe_moment
from iae_fast.core.wording import count
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.read.log import Log, read
from iae_fast.read.options import DEFAULTS, Moment, ReadOptions
from iae_fast.read.times import Times, parse_moment
from iae_fast.runtime.arguments import check_choice, number_between, whole_number
from iae_fast.settings import DEFAULT_TEST_SHARE
from iae_kernels.support.arrays import Float64s

WAYS = ("moment", "start", "random")
PART_NAMES = ("training", "validation", "test")
logger = logging.getLogger(__name__)


class Split[Part: Sized](NamedTuple):
    """The parts of a log. It unpacks as `train, valid, test`, and each part is a table in the form of `prepare`.

    Attributes:
        train: The cascades to train on.
        valid: The cascades to choose settings on, or None if there are none.
        test: The cascades to score on.
    """

    train: Part
    valid: Part | None
    test: Part

    def __repr__(self) -> str:
        sizes = (f"{name} {len(part):,}" for name, part in self._asdict().items() if part is not None)
        return f"<Split of {'cascades' if isinstance(self.train, Cascades) else 'events'}: {', '.join(sizes)}>"


def as_tables(split: Split[Cascades]) -> Split[pa.Table]:
    return Split._make(None if part is None else part.to_table() for part in split)


def describe_split(split: Split[Cascades]) -> str:
    parts = zip(PART_NAMES, split, strict=True)
    return ", ".join(f"{count(len(part), 'cascade')} for {use}" for use, part in parts if part is not None)


def split_log(
    log: Log,
    options: ReadOptions = DEFAULTS,
    *,
    by: str = "moment",
    test: float = DEFAULT_TEST_SHARE,
    valid: float = 0.0,
    seed: int = 0,
    at: Moment | None = None,
) -> Split[pa.Table]:
    """Read a log, and divide its cascades into a training part, an optional validation part and a test part.

    Args:
        log: A log in any form that `fit` reads.
        options: How to read the log, and which part of it to keep.
        by: "moment" holds out the latest cascades and ends each earlier part where the next one begins, so that no
            part sees the future. "start" holds out the same cascades and keeps all of them whole. "random" draws them.
        test: The share of the cascades to test on.
        valid: The share of the cascades to validate on.
        seed: The seed of a random split.
        at: The moment at which the test part begins, in place of its share.

    Example:
        >>> iae_fast.split_log([["ann", "bob"], ["bob", "cy"], ["cy", "ann"], ["ann", "cy"]], test=0.25)
        <Split of events: train 6, test 2>
    """
    _check_arguments(by, test, valid, seed, at)
    return as_tables(split_cascades(read(log, options).cascades, by, test, valid, seed, at, options.day_first))


def split_cascades(
    cascades: Cascades,
    by: str = "moment",
    test: float = DEFAULT_TEST_SHARE,
    valid: float = 0.0,
    seed: int = 0,
    at: Moment | None = None,
    day_first: bool | None = None,
) -> Split[Cascades]:
    """`split_log`, for cascades that have been read."""
    _check_arguments(by, test, valid, seed, at)
    if len(cascades) < 2 + (valid > 0):
        raise InputError(f"{count(len(cascades), 'cascade')} cannot be split into {2 + (valid > 0)} parts.")
    times = Times(cascades.starts, cascades.dated)
    moment = None if at is None else parse_moment(at, argument("at"), times, day_first)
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
    logger.info("Split %s: %s.", how, describe_split(split))
    return split


def _check_arguments(by: str, test: float, valid: float, seed: int, at: Moment | None) -> None:
    check_choice("by", by, WAYS)
    number_between("test", test, 0, 1)
    if valid != 0:
        number_between("valid", valid, 0, 1 - test)
    if by == "random":
        whole_number("seed", seed, 0)
        if at is not None:
            raise bad_argument("at", "does not go with a random split.")


def _starts_tell_order(starts: Float64s) -> bool:
    """They do not where they are unknown or all equal, or where each cascade counts time from its own start."""
    known = starts[~np.isnan(starts)]
    return len(known) > 0 and bool(known.min() < known.max() and np.mean(known == 0) <= 0.5)


def _between_ties(starts: Float64s, cut: int) -> int:
    """The nearest cut that does not part cascades with equal starts, or 0 if there is none."""
    cuts = np.flatnonzero(starts[1:] > starts[:-1]) + 1
    return int(cuts[np.abs(cuts - cut).argmin()]) if len(cuts) else 0
