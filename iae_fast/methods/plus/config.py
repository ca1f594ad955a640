"""What one fit of the default method is set to. All values were chosen on validation data."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.settings import Settings

LARGE_LOG_EVENTS = 1_000_000
FEWEST_CASCADES_TO_LEARN = 20
"""A smaller log trains no re-ranker, and is ranked by counting."""

_SHORT_WAIT_QUANTILE = 0.1
_SHORT_WAIT_EVENTS = 100_000  # the log's last ones


class Budget(NamedTuple):
    """How much evidence a query reads, and how many queries the method is trained on."""

    shortlist: int
    event_budget: int
    """Of past cascades, per query."""
    source_queries: int
    running_queries: int
    live_queries: int
    work: int
    """The most that all training queries may cost, roughly in events read."""
    size_examples: int


SMALL = Budget(
    shortlist=1024,
    event_budget=24_000,
    source_queries=6000,
    running_queries=20_000,
    live_queries=8000,
    work=480_000_000,
    size_examples=100_000,
)
LARGE = Budget(
    shortlist=384,
    event_budget=10_000,
    source_queries=3000,
    running_queries=4000,
    live_queries=2000,
    work=110_000_000,
    size_examples=40_000,
)


def budget_for(events: int) -> Budget:
    return LARGE if events > LARGE_LOG_EVENTS else SMALL


class Config(NamedTuple):
    settings: Settings
    budget: Budget
    short_wait: float
    """A short wait between two adoptions, in the log's own unit. Features measure time in these."""
    can_learn: bool

    @classmethod
    def of(cls, log: Cascades, settings: Settings) -> Config:
        return cls(settings, budget_for(len(log.user)), _short_wait(log), len(log) >= FEWEST_CASCADES_TO_LEARN)


def _short_wait(log: Cascades) -> float:
    waits = np.diff(log.time[-_SHORT_WAIT_EVENTS:])[log.position[-_SHORT_WAIT_EVENTS:][1:] > 0]
    waits = waits[(waits > 0) & np.isfinite(waits)]
    return float(np.quantile(waits, _SHORT_WAIT_QUANTILE)) if len(waits) else 1.0
