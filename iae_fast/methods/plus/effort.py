"""How much evidence a query reads and how many queries are rehearsed. All values were chosen on validation data."""

from typing import NamedTuple

import numpy as np

from iae_kernels import matching
from iae_kernels.arrays import Floats
from iae_kernels.shortlist import Tuning

LARGE_LOG = 1_000_000  # events


class Effort(NamedTuple):
    tuning: Tuning
    lone_queries: int
    running_queries: int
    work: int
    """The most that all rehearsed queries may cost, roughly in events read."""


def _per_way(default: float, values: dict[int, float]) -> Floats:
    return np.array([values.get(way, default) for way in range(matching.WAYS)], np.float32)


_BLEND = _per_way(
    0,
    {
        matching.SOURCE: 0.4,
        matching.SOURCE_RECENT: 0.2,
        matching.SOURCE_JUST_NOW: 0.2,
        matching.LATEST_FEW: 0.5,
        matching.SIMILAR: 0.5,
        matching.TWIN: 0.5,
        matching.ANY_JUST_NOW: 0.3,
    },
)
_CAUTION = _per_way(
    0.5,
    {
        matching.SOURCE: 1,
        matching.LAST: 1,
        matching.SOURCE_SMALL: 0.1,
        matching.SIMILAR: 0.1,
        matching.TWIN: 0.05,
        matching.AFTER_TWIN: 0.05,
        matching.BELOW_TWIN: 0.1,
        matching.SIMILAR_LATELY: 0.1,
    },
)
_TUNING = Tuning(1024, 24_000, _BLEND, _CAUTION, own_blend=1.0, kin_blend=0.3, prior_blend=1.0)
SMALL = Effort(_TUNING, lone_queries=6000, running_queries=20_000, work=400_000_000)
LARGE = Effort(_TUNING._replace(shortlist=384, event_budget=10_000), 3000, 5000, work=120_000_000)


def effort_for(events: int) -> Effort:
    return LARGE if events > LARGE_LOG else SMALL
