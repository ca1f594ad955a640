"""Whom one new post by each candidate would reach: how many people, and each listed user's probability."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import spans
from iae_fast.core.history import History, groups
from iae_fast.core.queries import plain_queries, take_queries
from iae_fast.methods.base import Arrays, Ranker
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.forecasting import forecasts
from iae_fast.runtime.workers import Workers
from iae_kernels.decisions.greedy import Coverage
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s, Int64s

_FORECAST_POSTS = 5  # the forecast counts for as much as so many past posts
_MOST_STRETCH, _STRETCH_ROUNDS = 4, 3
_LEAST_PROBABILITY = 1e-3  # below which two audiences hardly overlap in a user
_LEAST_REACH = 1e-12


class Posts(NamedTuple):
    queries: Queries
    size: Float64s
    forecast_size: Float32s
    """The size that a ranking's probabilities suppose."""

    def take(self, chosen: Int64s) -> Posts:
        return Posts(take_queries(self.queries, chosen), self.size[chosen], self.forecast_size[chosen])


class _Listed(NamedTuple):
    """An entry for each post and user."""

    post: Int32s
    user: Int32s
    probability: Float32s


def posts_by(ranker: Ranker, sources: Int32s, horizon: float, workers: Workers) -> Posts:
    log, start = ranker.history.log, np.arange(len(sources))
    now = np.full(len(start), log.end if log.shares_a_clock else np.nan)
    queries = plain_queries(start, start + 1, sources, now)._replace(now=now, horizon=np.full(len(start), horizon))
    forecast = forecasts(ranker, queries, workers)
    return Posts(queries, _post_sizes(ranker.history, queries, forecast), forecast["expected_audience"])


class Audiences:
    """The audience of a post that is not ranked yet is all strangers."""

    def __init__(self, ranker: Ranker, posts: Posts, is_target: Bools | None) -> None:
        self._ranker, self._posts, self._is_target = ranker, posts, is_target
        self._parts = [_Listed(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
        self._unlisted = posts.size.copy()
        self.is_ranked = np.zeros(len(posts.size), np.bool_)

    def rank(self, chosen: Int64s, workers: Workers) -> None:
        def task_for(run: slice) -> tuple[Posts, Bools | None]:
            return self._posts.take(chosen[run]), self._is_target

        costs = self._ranker.room(take_queries(self._posts.queries, chosen), _depth(self._ranker, self._is_target))
        for run, (listed, unlisted) in in_batches(_rank, self._ranker, costs, task_for, workers, "Choosing seeds"):
            self._parts.append(listed._replace(post=chosen[run][listed.post].astype(np.int32)))
            self._unlisted[chosen[run]] = unlisted
        self.is_ranked[chosen] = True

    def coverage(self) -> Coverage:
        post, user, probability = map(np.concatenate, zip(*self._parts, strict=True))
        (offsets, entry), worth = groups(post, len(self.is_ranked)), np.ones(self._ranker.history.users)
        return Coverage(offsets, user[entry], probability[entry], self._unlisted, worth, independent=True)


def _depth(ranker: Ranker, is_target: Bools | None) -> int:
    """Targets may be anywhere in a ranking."""
    return 1 if is_target is None else ranker.history.users


def _rank(ranker: Ranker, task: tuple[Posts, Bools | None]) -> tuple[_Listed, Float64s]:
    """Also returns how many each post reaches beyond its listed users."""
    (queries, size, forecast_size), is_target = task
    scored, count = ranker.score(queries, "audience", _depth(ranker, is_target)), len(size)
    assert scored.probabilities
    offsets, entry = spans(scored.heads.start, scored.heads.stop - scored.heads.start)
    query, user = np.repeat(np.arange(count), np.diff(offsets)), scored.heads.user[entry]
    listed = scored.probabilities(query, scored.heads.score[entry]) * (user != queries.user[queries.start][query])
    probability = _stretched(listed, query, size, size / forecast_size)
    if is_target is not None:
        probability *= is_target[user]
        size = np.bincount(query, probability, count).astype(np.float64)
    kept = probability >= _LEAST_PROBABILITY
    unlisted = np.maximum(size - np.bincount(query[kept], probability[kept], count), 0)
    return _Listed(query[kept].astype(np.int32), user[kept], probability[kept]), unlisted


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
        tries = np.minimum(tries * size / np.maximum(reached, _LEAST_REACH), _MOST_STRETCH * scale)
    stretched = -np.expm1(log_miss * tries[query])
    surplus = np.bincount(query, stretched, len(size)) / np.maximum(size, _LEAST_REACH)  # which the rounds have left
    limited: Float32s = (stretched / np.maximum(surplus, 1)[query]).astype(np.float32)
    return limited
