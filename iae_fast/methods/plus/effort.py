"""How much evidence a query reads and how many queries are rehearsed. All values were chosen on validation data."""

from typing import NamedTuple

MAX_SLOTS = 8192  # per space, so that a query's cost is bounded
FEW_CASCADES = 20
LARGE_LOG = 1_000_000  # events


class Effort(NamedTuple):
    shortlist: int
    event_budget: int
    """Of past cascades, per query."""
    lone_queries: int
    running_queries: int
    work: int
    """The most that all rehearsed queries may cost, roughly in events read."""


SMALL = Effort(shortlist=1024, event_budget=24_000, lone_queries=6000, running_queries=20_000, work=400_000_000)
LARGE = Effort(shortlist=384, event_budget=10_000, lone_queries=3000, running_queries=5000, work=100_000_000)


def effort_for(events: int) -> Effort:
    return LARGE if events > LARGE_LOG else SMALL
