"""Ranking and forecasting with a trained iae-plus."""

import numpy as np

from iae_fast.core.history import History
from iae_fast.methods.base import Arrays, Goal, Ranker, Scored
from iae_fast.methods.plus.config import budget_for
from iae_fast.methods.plus.ending import odds_of_ending
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.parameters import Parameters
from iae_fast.methods.plus.position import periods, positions_to_predict
from iae_fast.methods.plus.signals import retrieval_params
from iae_fast.methods.plus.size import Forecaster
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.runtime.lazy import computed_once
from iae_fast.settings import RankTask
from iae_kernels.plus import limits
from iae_kernels.plus.columns import CANDIDATE, QUERY
from iae_kernels.plus.mlp import activations
from iae_kernels.plus.probability import RateContext, rates_to_probabilities
from iae_kernels.plus.scoring import Answers, ScoreBuffers, Scorer, score_queries
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s, Int32s, Int64s


class PlusRanker(Ranker):
    """A score is a rate, which no horizon changes. With the forecast for a horizon it gives a probability."""

    basis = "evidence"
    looks_at = ("own", "source", "adopters")
    gives_probability = True
    ranks_the_end = True
    reads_times = True

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.parameters = parameters = Parameters.from_arrays(arrays)
        self.retrieval = retrieval_params(budget_for(parameters.trained_events), parameters.retrieval_weights)
        self.ordered = OrderedLog(history)
        self.forecaster = Forecaster(parameters.size, self.ordered)

    @computed_once
    def index(self) -> Index:
        """A forecast does without it."""
        return Index(self.ordered, self.parameters.slots, self.parameters.size.norms.short_wait)

    @computed_once
    def _usual_position(self) -> Float32s:
        """Per period and user. An unknown user, numbered -1, finds the last entry."""
        return positions_to_predict(self.parameters.position, self.parameters.position_trust, self.index)

    def room(self, queries: Queries, depth: int) -> Int64s:
        room = self.retrieval.shortlist
        if depth > limits.SHORTLIST_DEPTH:
            # Each of the two hops may overrun the budget by one window.
            from_neighbours = self.retrieval.event_budget + 2 * limits.WINDOW
            room = from_neighbours + limits.MAX_SLOTS + limits.RECENT_EVENTS + limits.DEEP_POPULAR
        return np.full(len(queries.start), min(room, self.history.users) + 1)  # one more for the cascade's end

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        answers = self._answer(queries, "audience" if goal == "audience" else "next", depth)
        heads = answers.heads
        if goal == "next-or-end":
            heads.user[heads.stop] = self.history.users
            heads.score[heads.stop] = odds_of_ending(self.parameters.ending, answers.query_features)
            answers.expected_position[heads.stop], answers.has_evidence[heads.stop] = 1, True
            heads.stop[:] += 1

        def probabilities(query: Int64s, rates: Float32s) -> Float32s:
            survivals = self.forecaster.survivals(self.forecaster.locate(queries))
            chance_of_any = survivals[:, 0].copy()
            mean = (
                self.forecaster.mean(survivals) / chance_of_any if goal == "audience" else np.ones_like(chance_of_any)
            )
            context, converted = RateContext(chance_of_any, mean, answers.shortlist, answers.tail_rate), rates.copy()
            rates_to_probabilities(heads, context, np.searchsorted(query, np.arange(len(mean) + 1)), converted)
            return converted

        def usual_position(query: Int64s, user: Int32s) -> Float32s:
            return self._usual_position[periods(answers.query_features)[query], user]

        return Scored(heads, answers.expected_position, usual_position, answers.has_evidence, probabilities)

    def forecast(self, queries: Queries) -> Arrays:
        return self.forecaster.columns(self.forecaster.survivals(self.forecaster.locate(queries)))

    def _answer(self, queries: Queries, task: RankTask, depth: int) -> Answers:
        heads, rows, count = self.empty_heads(self.room(queries, depth)), self.retrieval.shortlist, len(queries.start)
        answers = Answers(
            depth,
            query_features=np.empty((count, QUERY.width), np.float32),
            heads=heads,
            expected_position=np.empty(len(heads.user), np.float32),
            has_evidence=np.empty(len(heads.user), np.bool_),
            shortlist=np.empty(count, np.int64),
            tail_rate=np.empty(count, np.float32),
        )
        trust = np.array([1, self.parameters.position_trust], np.float32)
        scorer = Scorer(self.retrieval, *self.parameters.rerankers[task], self._usual_position, trust)
        features, log_scores = np.empty((rows, CANDIDATE.width), np.float32), np.empty(rows, np.float32)
        buffers = ScoreBuffers(features, log_scores, activations(rows))
        score_queries(self.index.arrays, self.index.locate(queries), scorer, self.index.workspace(), buffers, answers)
        return answers
