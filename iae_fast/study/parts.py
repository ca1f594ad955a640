"""The cascades of a study: those that models train on, those that choose their settings, and those that test them."""

import logging
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.data.split import split_cascades
from iae_fast.errors import InputError
from iae_fast.evaluation.leakage import refuse_trained_on
from iae_fast.read import Log, read
from iae_fast.read.graph import read_edges
from iae_fast.read.options import DEFAULTS, ReadOptions

logger = logging.getLogger(__name__)

CARVED_SHARE = 0.15


class Parts:
    """A log, divided. With neither `valid` nor `test`, its last fifth is held out by `split`, as `prepare` does.

    Without `valid`, validation cascades are carved from the training part, and final models train on all of it.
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
            raise InputError("--split divides one log; leave it out when the parts are given.")
        self.graph = read_edges(graph) if isinstance(graph, str | Path) else graph
        self.train = read(log, options).cascades
        self.valid, self.test = (None if part is None else read(part, options).cascades for part in (valid, test))
        # The order of a given part's cascades may mean nothing: some files are sorted by source.
        self._way, self._seed = "random" if divided else split or "moment", seed
        if not divided:
            self.train, _, self.test = split_cascades(self.train, self._way, seed=seed)
        if self.train.sizes.max() < 2:
            raise InputError("No training cascade has an adopter. Try --split start.")
        self.history = History.of(self.train)
        for part in filter(None, (self.valid, self.test)):
            refuse_trained_on(self.history, part)
        if self.valid and self.test:
            try:
                refuse_trained_on(History.of(self.valid), self.test)
            except InputError:
                raise InputError("--valid and --test share cascades, so test data would choose the settings.") from None

    @classmethod
    def of_dataset(
        cls, name: str, *, seed: int = 0, graph: pa.Table | str | Path | None = None, options: ReadOptions = DEFAULTS
    ) -> "Parts":
        """A public data set, in its usual split."""
        from iae_fast.data.datasets import load_dataset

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
