"""Each task's metrics, for each held-out cascade."""

from typing import Any, NamedTuple

import numpy as np

from iae_fast.core.history import History
from iae_fast.evaluation.tasks import HeldOutQueries
from iae_fast.methods.base import Arrays
from iae_fast.prediction.standings import Standings
from iae_kernels.ranks.concordance import concordance
from iae_kernels.support.arrays import Float64s, Int64s

CUTOFFS = (10, 50, 100)
HEADLINE = {"audience": "map", "order": "order", "next": "map@10", "size": "msle"}


class CascadeScores(NamedTuple):
    """Each metric for each test cascade that could be scored. Their mean under `weight` is the overall score."""

    cascade: Int64s
    weight: Int64s
    metrics: dict[str, Float64s]

    def means(self) -> dict[str, float]:
        return {name: float(np.average(values, weights=self.weight)) for name, values in self.metrics.items()}


def merit(metric: str, score: Any) -> Any:
    """A score as a number of which higher is better."""
    return -score if metric == "msle" else score


def score_cascades(held_out: HeldOutQueries, answers: Standings, history: History) -> CascadeScores:
    if held_out.task == "next":
        return _score_next(held_out, answers.rank)
    metrics = _audience(held_out, answers.rank) if held_out.task == "audience" else _order(held_out, answers, history)
    return CascadeScores(held_out.cascade, np.ones(len(held_out.cascade), np.int64), metrics)


def score_sizes(held_out: HeldOutQueries, forecast: Arrays) -> CascadeScores:
    """The mean of `predicted_over_actual` is the ratio of the two totals. A forecast may lack a mean or a range."""
    actual = np.diff(held_out.offsets)
    metrics = {"msle": (np.log2(1 + forecast["typical_audience"].astype(np.float64)) - np.log2(1 + actual)) ** 2}
    if "expected_audience" in forecast and actual.any():
        metrics["predicted_over_actual"] = forecast["expected_audience"] / actual.mean()
    if "audience_low" in forecast and "audience_high" in forecast:
        low, high = forecast["audience_low"], forecast["audience_high"]
        metrics["in_range"] = ((low <= actual) & (actual <= high)).astype(np.float64)
        metrics["strictly_in_range"] = ((low < actual) & (actual < high)).astype(np.float64)
    return CascadeScores(held_out.cascade, np.ones(len(actual), np.int64), metrics)


def _score_next(held_out: HeldOutQueries, rank: Int64s) -> CascadeScores:
    """None of a query's tied adopters counts against another."""
    query = np.repeat(np.arange(len(held_out.cascade)), np.diff(held_out.offsets))
    keys = query << 32 | rank
    ordered = np.sort(keys[rank > 0])
    rank = rank - (rank > 0) * (np.searchsorted(ordered, keys) - np.searchsorted(ordered, query << 32))
    cascade, first, steps = np.unique(held_out.cascade[query], return_index=True, return_counts=True)
    metrics = {}
    for cutoff in CUTOFFS:
        hit = (rank > 0) & (rank <= cutoff)
        metrics[f"hits@{cutoff}"] = np.add.reduceat(hit, first, dtype=np.float64) / steps
        metrics[f"map@{cutoff}"] = np.add.reduceat(hit / np.maximum(rank, 1), first) / steps
    return CascadeScores(cascade, steps, metrics)


def _audience(held_out: HeldOutQueries, rank: Int64s) -> dict[str, Float64s]:
    sizes = np.diff(held_out.offsets)
    query = np.repeat(np.arange(len(sizes)), sizes)
    query, rank = np.divmod(np.sort((query << 32 | rank)[rank > 0]), 1 << 32)
    found = np.arange(1, len(rank) + 1) - np.searchsorted(query, np.arange(len(sizes)))[query]
    metrics = {"map": np.bincount(query, found / rank, len(sizes)) / sizes}
    for cutoff in CUTOFFS:
        hit = rank <= cutoff
        best = np.cumsum(1 / np.log2(np.arange(2, cutoff + 2)))[np.minimum(sizes, cutoff) - 1]
        metrics[f"recall@{cutoff}"] = np.bincount(query[hit], minlength=len(sizes)) / sizes
        metrics[f"ndcg@{cutoff}"] = np.bincount(query[hit], 1 / np.log2(1 + rank[hit]), len(sizes)) / best
    return metrics


def _order(held_out: HeldOutQueries, answers: Standings, history: History) -> dict[str, Float64s]:
    sizes = np.diff(held_out.offsets)
    query = np.repeat(np.arange(len(sizes)), sizes)
    if answers.expected_position is None:
        # The ranking itself, less its last resort (first appearance), which predicts nothing.
        popularity = np.where(held_out.target >= 0, history.popularity[held_out.target], 0)
        keys = np.array([-popularity, np.where(answers.has_evidence, -answers.score, np.inf), query])
    else:
        keys = np.array([answers.expected_position, query])
    order = np.lexsort(keys)
    keys = keys[:, order]
    differs = np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0))
    grade = np.empty(len(order), np.int64)
    grade[order] = np.maximum.accumulate(np.where(differs, np.arange(len(order)), 0)) - held_out.offsets[query] + 1
    share = np.empty(len(sizes))
    concordance(held_out.offsets, held_out.position, grade, np.empty(sizes.max() + 1, np.int64), share)
    return {"order": share}
