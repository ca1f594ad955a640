"""Ranking and forecasting with a trained iae-plus."""

import numpy as np

from iae_fast.core.history import History
from iae_fast.methods.base import Arrays, Goal, Ranker, Scored
from iae_fast.methods.plus.config import budget_for
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.parameters import Parameters
from iae_fast.methods.plus.position import usual_position
from iae_fast.methods.plus.signals import retrieval_params
from iae_fast.methods.plus.size import further_adopters, probability_ended
from iae_fast.settings import RankTask
from iae_kernels.plus import limits
from iae_kernels.plus.columns import CANDIDATE, QUERY
from iae_kernels.plus.mlp import activations
from iae_kernels.plus.scoring import Answers, ScoreBuffers, Scorer, score_queries
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s, Int32s, Int64s


class PlusRanker(Ranker):
    """A score is the probability that the user adopts before the cascade ends or, for `next`, adopts next."""

    basis = "evidence"
    looks_at = ("own", "source", "adopters")
    gives_probability = True
    ranks_the_end = True

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.parameters = parameters = Parameters.from_arrays(arrays)
        self.retrieval = retrieval_params(budget_for(history.log), parameters.retrieval_weights)
        self.index = Index(history, parameters.slots, parameters.short_wait)
        of_known_users = usual_position(parameters.position, self.index.arrays.user_stats)
        # An unknown user, numbered -1, finds the last entry.
        self._usual_position: Float32s = np.append(of_known_users, parameters.position.of_unknown_users)

    def room(self, queries: Queries, depth: int) -> Int64s:
        room = self.retrieval.shortlist if depth else 0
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
            heads.score[heads.stop] = probability_ended(self.parameters.size, answers.query_features)
            answers.expected_position[heads.stop], answers.has_evidence[heads.stop] = 1, True
            heads.stop[:] += 1
        return Scored(heads, answers.expected_position, answers.has_evidence)

    def usual_position(self, users: Int32s) -> Float32s:
        return self._usual_position[users]

    def forecast(self, queries: Queries) -> dict[str, Float32s]:
        features, size = self._answer(queries, "audience", depth=0).query_features, self.parameters.size
        return {
            "expected_audience": further_adopters(size, features),
            "chance_ended": probability_ended(size, features),
        }

    def _answer(self, queries: Queries, task: RankTask, depth: int) -> Answers:
        heads, rows = self.empty_heads(self.room(queries, depth)), self.retrieval.shortlist
        answers = Answers(
            depth,
            query_features=np.empty((len(queries.start), QUERY.width), np.float32),
            heads=heads,
            expected_position=np.empty(len(heads.user), np.float32),
            has_evidence=np.empty(len(heads.user), np.bool_),
        )
        scorer = Scorer(self.retrieval, *self.parameters.rerankers[task], self._usual_position)
        features, log_scores = np.empty((rows, CANDIDATE.width), np.float32), np.empty(rows, np.float32)
        buffers = ScoreBuffers(features, log_scores, activations(rows))
        score_queries(self.index.arrays, self.index.locate(queries), scorer, self.index.workspace(), buffers, answers)
        return answers
