"""Forecasting with the size model: the distribution of a cascade's further adopters, and its summaries."""

import numpy as np

from iae_fast.core.queries import moments_of
from iae_fast.methods.base import Arrays
from iae_fast.methods.plus.parameters import SizeModel
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.settings import RANGE_QUANTILES
from iae_kernels.plus.size.columns import SIZE
from iae_kernels.plus.size.forecast import SizeNetwork, SizeQueries, forecast_queries
from iae_kernels.plus.size.network import new_batch
from iae_kernels.plus.size.past import new_matches
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s, Float64s, Int64s

_COUNTS = 32
_LEAST_CHANCE = np.float32(1e-9)  # that anybody adopts


class Forecaster:
    """A distribution is a row of survivals: the chance of each of `counts` or more, interpolated on a log scale."""

    def __init__(self, model: SizeModel, ordered: OrderedLog) -> None:
        self._model, self._ordered = model, ordered
        self.counts = np.unique(np.round(np.geomspace(1, model.most_adopters, _COUNTS)))
        self._network = SizeNetwork(model.weights, model.scaling, model.horizons, np.log(self.counts, dtype=np.float32))
        # A mean is the sum of the survivals at every count, so it is a weighted sum of the row.
        every_count = np.arange(1, model.most_adopters + 1)
        place = np.interp(np.log(every_count), np.log(self.counts), np.arange(len(self.counts)))
        below, share_above = place.astype(np.int64), place % 1

        def weights(steps: Float64s) -> Float32s:
            total = np.bincount(below, steps * (1 - share_above), len(self.counts) + 1)
            total += np.bincount(below + 1, steps * share_above, len(self.counts) + 1)
            return total[:-1].astype(np.float32)

        self._to_mean, self._to_mean_log = weights(np.ones(len(every_count))), weights(np.log1p(1 / every_count))

    def locate(self, queries: Queries) -> SizeQueries:
        """A query reads the log as it stood at its moment. A source alone that has no time posts at that moment."""
        log, last_time = self._ordered.history.log, queries.time[queries.stop - 1]
        now = moments_of(queries)
        until = np.full(len(now), np.inf)
        if log.shares_a_clock:
            now = np.where(np.isnan(now), log.end, now)
            until = np.minimum(now, log.end)
        timed = log.timed & (~np.isnan(last_time) | (queries.stop == queries.start + 1))
        start, stop, user, time, _, horizon, logged = queries
        return SizeQueries(start, stop, user, time, timed, now, horizon, self._ordered.visible_at(now), until, logged)

    def survivals(self, queries: SizeQueries) -> Float32s:
        survivals = np.zeros((len(queries.start), len(self.counts)), np.float32)
        scratch = np.empty(SIZE.width, np.float32), np.empty(len(self.counts), np.float32)
        batch, timeline = new_batch(len(self._model.horizons)), self._ordered.timeline
        forecast_queries(timeline, self._model.norms, self._network, queries, new_matches(), batch, *scratch, survivals)
        np.minimum(survivals, 1, out=survivals)
        survivals[:, 0] = np.maximum(survivals[:, 0], _LEAST_CHANCE)
        return survivals

    def mean(self, survivals: Float32s) -> Float32s:
        mean: Float32s = np.einsum("qc,c->q", survivals, self._to_mean)
        return mean

    def columns(self, survivals: Float32s) -> Arrays:
        return {
            "expected_audience": self.mean(survivals),
            "typical_audience": np.expm1(np.einsum("qc,c->q", survivals, self._to_mean_log)),
            "audience_low": self._quantile(survivals, RANGE_QUANTILES[0]),
            "audience_high": self._quantile(survivals, RANGE_QUANTILES[1]),
            "chance_ended": 1 - survivals[:, 0],
        }

    def _quantile(self, survivals: Float32s, level: float) -> Int64s:
        """The largest count that is reached with a chance above 1 - level."""
        reached, query = np.sum(survivals > 1 - level, axis=1), np.arange(len(survivals))
        below, above = np.maximum(reached - 1, 0), np.minimum(reached, len(self.counts) - 1)
        drop = np.maximum(survivals[query, below] - survivals[query, above], _LEAST_CHANCE)
        share = np.clip((survivals[query, below] - (1 - level)) / drop, 0, 1)
        count = self.counts[below] * (self.counts[above] / self.counts[below]) ** share
        return np.where(reached > 0, count, 0).astype(np.int64)
