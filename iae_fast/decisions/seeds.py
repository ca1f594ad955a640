"""Seeds: the accounts whose one post each would reach the most distinct people."""

import math
import os
from numbers import Real
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import offsets_of, spans
from iae_fast.core.durations import Duration, parse_duration
from iae_fast.core.history import History
from iae_fast.core.queries import plain_queries, slice_queries
from iae_fast.decisions.candidates import Candidates, Known, known_users, table_of_picks
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.methods.base import Arrays, Ranker
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.query import UserIds
from iae_fast.runtime.arguments import whole_number
from iae_fast.runtime.workers import Workers
from iae_fast.settings import DEFAULT_SEEDS
from iae_kernels.decisions.greedy import Coverage, Picks, Spending, choose
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s, Int64s

_FORECAST_POSTS = 5  # the forecast counts for as much as so many past posts
_MOST_STRETCH, _STRETCH_ROUNDS = 4, 3
_LEAST_PROBABILITY = 1e-3  # below which two audiences hardly overlap in a user
_ROUNDING = 1e-12  # so that costs of 0.1 and 0.2 fit a budget of 0.3


class SeedRequest(NamedTuple):
    candidates: Known
    top: int
    budget: float | None = None
    is_target: Bools | None = None
    horizon: float = math.inf


class _Audiences(NamedTuple):
    """Each query has `sizes` listed users, and `unlisted` further adopters."""

    sizes: Int64s
    user: Int32s
    probability: Float32s
    unlisted: Float64s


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
    """The picks are places among the request's candidates."""
    coverage, cost = _coverage(ranker, request, workers), request.candidates.cost
    if request.budget is None:
        return choose(coverage, Spending(cost, np.ones(len(cost)), math.inf), request.top)
    # By gain for its cost, cheap picks can leave no room for one that is worth them all. The better of the two ways
    # is within a constant factor of the best choice (Leskovec et al., 2007).
    ways = 1 / np.maximum(cost, _ROUNDING), np.ones(len(cost))
    plans = (choose(coverage, Spending(cost, way, request.budget * (1 + _ROUNDING)), request.top) for way in ways)
    best = max(plans, key=lambda plan: float(plan.gain.sum()))
    return Picks(best.candidate[best.gain > 0], best.gain[best.gain > 0])


def _coverage(ranker: Ranker, request: SeedRequest, workers: Workers) -> Coverage:
    log, start = ranker.history.log, np.arange(len(request.candidates.user))
    now = np.full(len(start), log.end if log.shares_a_clock else np.nan)
    queries = plain_queries(start, start + 1, request.candidates.user, now)
    queries = queries._replace(now=now, horizon=np.full(len(start), request.horizon))

    def task_for(run: slice) -> tuple[Queries, Bools | None]:
        return slice_queries(queries, run), request.is_target

    costs = ranker.room(queries, _depth(ranker, request.is_target))
    parts = [part for _, part in in_batches(_audiences, ranker, costs, task_for, workers, "Choosing seeds")]
    sizes, user, probability, unlisted = map(np.concatenate, zip(*parts, strict=True))
    return Coverage(offsets_of(sizes), user, probability, unlisted, np.ones(ranker.history.users), independent=True)


def _depth(ranker: Ranker, is_target: Bools | None) -> int:
    """Targets may be anywhere in a ranking."""
    return 1 if is_target is None else ranker.history.users


def _audiences(ranker: Ranker, task: tuple[Queries, Bools | None]) -> _Audiences:
    queries, is_target = task
    forecast, count = ranker.forecast(queries), len(queries.start)
    scored = ranker.score(queries, "audience", _depth(ranker, is_target))
    assert scored.probabilities
    offsets, entry = spans(scored.heads.start, scored.heads.stop - scored.heads.start)
    query, user = np.repeat(np.arange(count), np.diff(offsets)), scored.heads.user[entry]
    listed = scored.probabilities(query, scored.heads.score[entry]) * (user != queries.user[queries.start][query])
    size = _post_sizes(ranker.history, queries, forecast)
    probability = _stretched(listed, query, size, size / forecast["expected_audience"])
    if is_target is not None:
        probability *= is_target[user]
        size = np.bincount(query, probability, count).astype(np.float64)
    kept = probability >= _LEAST_PROBABILITY
    unlisted = np.maximum(size - np.bincount(query[kept], probability[kept], count), 0)
    return _Audiences(np.bincount(query[kept], minlength=count), user[kept], probability[kept], unlisted)


def _post_sizes(history: History, queries: Queries, forecast: Arrays) -> Float64s:
    """Each source's mean past size, shrunk towards its typical forecast.

    Its largest post may have been luck, and counts only as far as its second largest or the forecast's range goes.
    """
    log, own, source = history.log, history.by_source, queries.user[queries.start]
    posts = own.offsets[source + 1] - own.offsets[source]
    offsets, listed = spans(own.offsets[source], posts)
    query, cascade = np.repeat(np.arange(len(source)), posts), own.members[listed].astype(np.int64)
    stops = log.offsets[cascade + 1]
    if np.isfinite(queries.horizon).all():
        stops = log.stops_at(cascade, log.starts[cascade] + queries.horizon[query])
    sizes = stops - log.offsets[cascade] - 1
    sizes, largest = sizes[np.lexsort((sizes, query))], offsets[1:][posts > 0] - 1
    second = np.where(posts[posts > 0] > 1, sizes[largest - 1], 0)
    sizes[largest] = np.minimum(sizes[largest], np.maximum(second, forecast["audience_high"][posts > 0]))
    total = np.bincount(query, sizes, len(source)) + _FORECAST_POSTS * forecast["typical_audience"]
    shrunk: Float64s = total / (posts + _FORECAST_POSTS)
    return shrunk


def _stretched(probability: Float32s, query: Int64s, size: Float64s, scale: Float64s) -> Float32s:
    """Probabilities that sum to each post's size, as if its users had several tries, or only part of one.

    Ranking leaves some of an audience to unlisted users, who overlap as the listed ones do. Where the listed users
    explain little of it, the limit on the tries leaves the rest to strangers.
    """
    log_miss, tries = np.log1p(-probability), scale
    for _ in range(_STRETCH_ROUNDS):
        reached = np.bincount(query, -np.expm1(log_miss * tries[query]), len(size))
        tries = np.minimum(tries * size / np.maximum(reached, _ROUNDING), _MOST_STRETCH * scale)
    stretched: Float32s = -np.expm1(log_miss * tries[query]).astype(np.float32)
    return stretched
