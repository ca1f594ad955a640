"""The cascades of a study: those that models train on, those that choose their settings, and those that test them."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.core.units import in_units_of
from iae_fast.data.datasets import load_dataset
from iae_fast.data.split import WAYS, Split, describe_split, split_cascades
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.evaluation.leakage import refuse_trained_on
from iae_fast.read.graph import edges_of
from iae_fast.read.log import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.arguments import check_choice

logger = logging.getLogger(__name__)

CARVED_SHARE = 0.15


class Parts:
    """A log that is divided for `compare` and `sweep`. Parts that share cascades are refused.

    With neither `valid` nor `test`, the last fifth of the log is held out, as `split_log` does. Without `valid`,
    validation cascades are carved from the training part, and the final models are trained on all of that part.

    Args:
        log: The whole log, or its training part, in any form that `fit` reads.
        valid: The cascades to choose settings on.
        test: The cascades to score on.
        split: How to divide a whole log: by "moment", which is the default, by "start" or at "random".
        seed: The seed of a random division.
        graph: A social graph for "topo-lstm" and "dce".
        options: How to read each part.

    Example:
        >>> iae_fast.Parts(iae_fast.simulate(), split="random")
        <Parts: 1,600 cascades for training, 400 cascades for test>
    """

    def __init__(
        self,
        log: Log,
        valid: Log | None = None,
        test: Log | None = None,
        *,
        split: str | None = None,
        seed: int = 0,
        graph: pa.Table | str | Path | None = None,
        options: ReadOptions = DEFAULTS,
    ) -> None:
        divided = valid is not None or test is not None
        if divided and split:
            raise bad_argument("split", "divides one log; leave it out when the parts are given.")
        if split is not None:
            check_choice("split", split, WAYS)
        self.graph = edges_of(graph)
        self.train = read(log, options).cascades
        self.valid, self.test = (
            None if part is None else in_units_of(self.train, read(part, options).cascades) for part in (valid, test)
        )
        # The order of a given part's cascades may mean nothing: some files are sorted by source.
        self._way, self._seed = "random" if divided else split or "moment", seed
        if not divided:
            self.train, _, self.test = split_cascades(self.train, self._way, seed=seed)
        if self.train.sizes.max() < 2:
            raise InputError(f"No training cascade has an adopter. Try {argument('split', 'start')}.")
        self.history = History.of(self.train)
        for part in filter(None, (self.valid, self.test)):
            refuse_trained_on(self.history, part)
        if self.valid and self.test:
            try:
                refuse_trained_on(History.of(self.valid), self.test)
            except InputError:
                both = f"{argument('valid')} and {argument('test')}"
                raise InputError(f"{both} share cascades, so test data would choose the settings.") from None

    def __repr__(self) -> str:
        return f"<Parts: {describe_split(self.split)}>"

    @property
    def split(self) -> Split[Any]:
        """The parts as cascades. A sweep needs no test part, so here that may be None too."""
        return Split(self.train, self.valid, self.test)

    @classmethod
    def of_dataset(
        cls, name: str, *, seed: int = 0, graph: pa.Table | str | Path | None = None, options: ReadOptions = DEFAULTS
    ) -> Parts:
        """Take a public data set in its usual split, and download it if need be."""
        return cls(*load_dataset(name, options), seed=seed, graph=graph)

    @cached_property
    def validation_split(self) -> tuple[History, Cascades] | None:
        """What to train on and what to score while choosing settings. None if the log is too small to spare any."""
        if self.valid is not None:
            return self.history, self.valid
        logger.info("Splitting the training part again; the cascades that this holds out serve for validation.")
        try:
            train, _, valid = split_cascades(self.train, self._way, CARVED_SHARE, seed=self._seed)
        except InputError:
            return None
        return (History.of(train), valid) if min(train.sizes.max(), valid.sizes.max()) > 1 else None
