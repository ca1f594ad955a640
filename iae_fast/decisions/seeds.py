"""Seeds: the accounts whose one post each would reach the most distinct people."""

import math
import os
from numbers import Real
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.durations import Duration, parse_duration
from iae_fast.core.history import History
from iae_fast.decisions.audiences import Audiences, posts_by
from iae_fast.decisions.candidates import Candidates, Known, known_users, table_of_picks
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.methods.base import Ranker
from iae_fast.prediction.query import UserIds
from iae_fast.runtime.arguments import whole_number
from iae_fast.runtime.workers import Workers
from iae_fast.settings import DEFAULT_SEEDS
from iae_kernels.decisions.greedy import Coverage, Picks, Spending, choose
from iae_kernels.support.arrays import Bools

_ROUNDING = 1e-12  # so that costs of 0.1 and 0.2 fit a budget of 0.3


class SeedRequest(NamedTuple):
    candidates: Known
    top: int
    budget: float | None = None
    is_target: Bools | None = None
    horizon: float = math.inf


def seed_request(
    history: History,
    top: int | None,
    candidates: Candidates | None,
    targets: UserIds | os.PathLike[str] | None,
    budget: float | None,
    within: Duration | None,
) -> SeedRequest:
    if budget is not None:
        if top is not None:
            raise InputError(f"Give {argument('top')} or {argument('budget')}, not both.")
        if isinstance(budget, bool) or not (isinstance(budget, Real) and 0 <= float(budget) < math.inf):
            raise bad_argument("budget", f"must be a number of 0 or more, not {budget!r}.")
        if candidates is None:
            raise bad_argument("budget", f"needs {argument('candidates')} with a column of costs.")
    most = DEFAULT_SEEDS if top is None else whole_number("top", top, 1)
    horizon = math.inf if within is None else parse_duration("within", within, history.log)
    known = Known(history.sources, np.ones(len(history.sources)))
    if candidates is not None:
        known = known_users(history, "candidates", candidates, with_costs=budget is not None)
    if budget is not None and known.cost.min() > budget:
        raise bad_argument("budget", f"is less than the cheapest candidate costs, which is {known.cost.min():,.15g}.")
    is_target = None
    if targets is not None:
        is_target = np.zeros(history.users, np.bool_)
        is_target[known_users(history, "targets", targets).user] = True
    return SeedRequest(known, most if budget is None else len(known.user), budget, is_target, horizon)


def seed_table(ranker: Ranker, request: SeedRequest, workers: Workers) -> pa.Table:
    picks, (users, costs) = choose_seeds(ranker, request, workers), request.candidates
    table = table_of_picks(ranker.history, picks._replace(candidate=users[picks.candidate]))
    if request.budget is None:
        return table
    return table.append_column("cost", [costs[picks.candidate]]).append_column(
        "spent", [np.cumsum(costs[picks.candidate])]
    )


def choose_seeds(ranker: Ranker, request: SeedRequest, workers: Workers) -> Picks:
    """The picks are places among the request's candidates.

    Ranking an audience is what takes time, so it waits until its candidate is picked. Until then their post counts as
    reaching only strangers, which is the most that it can add.
    """
    posts = posts_by(ranker, request.candidates.user, request.horizon, workers)
    audiences = Audiences(ranker, posts, request.is_target)
    while True:
        picks, waiting = _best_picks(audiences.coverage(), request), ~audiences.is_ranked
        picked = picks.candidate[waiting[picks.candidate]]
        if not len(picked):
            return picks
        # The ranked candidates double, so that there are few rounds.
        largest = np.argsort(-posts.size * waiting, kind="stable")[: np.sum(~waiting)]
        audiences.rank(np.union1d(picked, largest[waiting[largest]]), workers)


def _best_picks(coverage: Coverage, request: SeedRequest) -> Picks:
    cost = request.candidates.cost
    if request.budget is None:
        return choose(coverage, Spending(cost, np.ones(len(cost)), math.inf), request.top)
    # By gain for its cost, cheap picks can leave no room for one that is worth them all. The better of the two ways
    # is within a constant factor of the best choice (Leskovec et al., 2007).
    ways = 1 / np.maximum(cost, _ROUNDING), np.ones(len(cost))
    plans = (choose(coverage, Spending(cost, way, request.budget * (1 + _ROUNDING)), request.top) for way in ways)
    best = max(plans, key=lambda plan: float(plan.gain.sum()))
    return Picks(best.candidate[best.gain > 0], best.gain[best.gain > 0])
