"""A watch list: the accounts to follow so as to hear of the most cascades, as early as possible."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History, groups
from iae_fast.decisions.candidates import Candidates, known_users, table_of_picks
from iae_fast.errors import InputError
from iae_fast.runtime.arguments import whole_number
from iae_fast.runtime.workers import Workers
from iae_fast.settings import DEFAULT_WATCHED
from iae_kernels.decisions.greedy import Coverage, Picks, Spending, choose, gains_of
from iae_kernels.support.arrays import Float64s, Int32s
from iae_kernels.support.indexing import pick

_EARLIER_SHARES = 0.75, 0.88  # of the cascades, on which a weighting is tried for the rest
_MOST_ACTIVITY = 2
_FEWEST_TRIED = 100  # a shorter list is the start of one so long, since the trial of a few accounts is mostly luck


class Weighting(NamedTuple):
    """A recency is how many times a weight falls by a factor of e, from the log's last cascade to its first."""

    size_exponent: float = 1
    cascade_recency: float = 0
    user_recency: float = 0
    """For users who have become more or less active."""
    luck: float = 0
    """A user who is in so many cascades gets half the credit for them."""


PLAIN = Weighting()
_WEIGHTINGS = (
    Weighting(1, 0, 3, 8),
    Weighting(0.75, 0, 8, 8),
    Weighting(0.75, 2, 3, 8),
    Weighting(0.5, 1, 3, 3),
    Weighting(1, 4, 8, 8),
)


def watch_table(history: History, top: int | None, candidates: Candidates | None, workers: Workers) -> pa.Table:
    most = DEFAULT_WATCHED if top is None else whole_number("top", top, 1)
    users = None if candidates is None else known_users(history, "candidates", candidates).user
    return table_of_picks(history, choose_watched(history.log, most, users, workers))


def choose_watched(log: Cascades, most: int, candidates: Int32s | None, workers: Workers) -> Picks:
    """The gains are those that the same way of choosing had on the log's later cascades, from its earlier ones."""
    tried = max(most, _FEWEST_TRIED)

    def trial(share: float) -> list[Float64s]:
        cut = int(share * len(log))
        earlier, later = log.take(np.arange(cut)), log.take(np.arange(cut, len(log)))
        if log.shares_a_clock and cut and log.starts[0] < log.starts[cut]:
            earlier = earlier.before(float(log.starts[cut]))
        if len(earlier) == len(earlier.user) or len(later) == len(later.user):
            return []
        past, future = warnings_in(earlier), warnings_in(later)
        return [coverage_gains(future, cover(past, weighting, tried, candidates)) for weighting in _WEIGHTINGS]

    *trials, whole = workers.run(*(partial(trial, share) for share in _EARLIER_SHARES), partial(warnings_in, log))
    if not any(trials):
        raise InputError("A watch list needs adopters both in the log's last quarter of cascades and before it.")
    gains = np.mean(list(filter(None, trials)), axis=0)
    best = int(np.cumsum(gains, axis=1).sum(axis=1).argmax())
    return Picks(cover(whole, _WEIGHTINGS[best], most, candidates), _never_rising(gains[best])[:most])


def warnings_in(log: Cascades) -> Coverage:
    """Each user covers the share of a cascade's adopters who come after them."""
    cascade, events = np.repeat(np.arange(len(log), dtype=np.int32), log.sizes), len(log.user)
    tie_stop = np.arange(1, events + 1, dtype=np.int32)
    tie_stop[:-1][(log.position[1:] == log.position[:-1]) & (log.position[1:] > 0)] = events
    after = pick(log.offsets[1:].astype(np.int32), cascade) - np.minimum.accumulate(tie_stop[::-1])[::-1]
    adopters, (offsets, event) = log.sizes - 1, groups(log.user, len(log.users))
    item = pick(cascade, event)
    share = pick(after, event).astype(np.float32) / np.maximum(adopters, 1).astype(np.float32)[item]
    return Coverage(offsets, item, share, np.zeros(len(log.users)), adopters.astype(np.float64), independent=False)


def cover(warnings: Coverage, weighting: Weighting, most: int, candidates: Int32s | None = None) -> Int32s:
    cascades, joined = len(warnings.worth), np.diff(warnings.offsets)
    age = 1 - np.arange(cascades) / cascades
    worth = warnings.worth**weighting.size_exponent * np.exp(-weighting.cascade_recency * age)
    priority = joined / np.maximum(joined + weighting.luck, 1)
    if weighting.user_recency:
        recency = np.exp(-weighting.user_recency * age)
        recent = np.diff(np.append(0, np.cumsum((recency / recency.mean())[warnings.item]))[warnings.offsets])
        priority *= np.minimum((recent + 1) / (joined + 1), _MOST_ACTIVITY)
    cost = np.full(len(joined), np.inf)
    cost[slice(None) if candidates is None else candidates] = 1
    return choose(warnings._replace(worth=worth), Spending(cost, priority, float(len(cost))), most).candidate


def coverage_gains(warnings: Coverage, watched: Int32s) -> Float64s:
    """The share of all the adoptions that each account is the first on the list to warn of."""
    gains: Float64s = gains_of(warnings, watched) / max(warnings.worth.sum(), 1)
    return gains


def _never_rising(gains: Float64s) -> Float64s:
    """Isotonic regression: which of the picks had the luck in one trial says nothing about the next."""
    runs: list[tuple[float, int]] = []
    for gain in gains.tolist():
        total, length = gain, 1
        while runs and runs[-1][0] / runs[-1][1] < total / length:
            earlier_total, earlier_length = runs.pop()
            total, length = total + earlier_total, length + earlier_length
        runs.append((total, length))
    return np.repeat([total / length for total, length in runs], [length for _, length in runs])
