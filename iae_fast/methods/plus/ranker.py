"""Ranking and forecasting with a trained iae-plus."""

import numpy as np

from iae_fast.core.history import History
from iae_fast.methods.base import Arrays, Goal, Ranker, Scored
from iae_fast.methods.plus.blend import tuning_for
from iae_fast.methods.plus.effort import MAX_SLOTS, effort_for
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.regression import predict, usual_lateness
from iae_kernels.plus.features import ROW
from iae_kernels.plus.mlp import activations
from iae_kernels.plus.retrieval import RECENT_EVENTS, WINDOW
from iae_kernels.plus.scoring import POPULAR, SURE_DEPTH, Answers, Scorer, Workings, score_queries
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
        self.tuning = tuning_for(effort_for(len(history.log.user)), arrays["blends"])
        self.index = Index(history, arrays, float(arrays["time_unit"][0]))
        usual = usual_lateness(arrays["lateness"], self.index.evidence.traits)
        # An unknown user, numbered -1, finds the last entry.
        self._usual_lateness: Float32s = np.append(usual, arrays["unknown_lateness"])

    def room(self, queries: Queries, depth: int) -> Int64s:
        pool = POPULAR + self.tuning.event_budget + 2 * WINDOW + MAX_SLOTS + RECENT_EVENTS
        room = min(self.history.users, self.tuning.shortlist if depth <= SURE_DEPTH else pool)
        return np.full(len(queries.start), room + 1)  # one more for the cascade's end

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        scored, contexts = self._score(queries, "audience" if goal == "audience" else "next", depth)
        if goal == "next-or-end":
            heads = scored.heads
            heads.user[heads.stop], heads.score[heads.stop] = self.history.users, self._chance_of_end(contexts)
            heads.stop[:] += 1
        return scored

    def _score(self, queries: Queries, network: str, depth: int) -> tuple[Scored, Float32s]:
        heads, size = self.empty_heads(self.room(queries, depth)), self.tuning.shortlist
        lateness = np.empty(len(heads.user), np.float32)
        given, contexts = self.index.read(queries)
        scorer = Scorer(self.arrays[f"{network}_weights"], self.arrays[f"{network}_calibration"], self._usual_lateness)
        workings = Workings(np.empty((size, ROW), np.float32), np.empty(size, np.float32), activations(size))
        answers = Answers(heads, lateness, contexts, depth > SURE_DEPTH)
        score_queries(self.index.evidence, given, self.tuning, scorer, self.index.desk(), workings, answers)
        return Scored(heads, lateness), contexts

    def usual_lateness(self, users: Int32s) -> Float32s:
        return self._usual_lateness[users]

    def forecast(self, queries: Queries) -> dict[str, Float32s]:
        _, contexts = self._score(queries, "audience", 1)
        expected = np.expm1(np.maximum(predict(self.arrays["size"], contexts), 0))
        return {"expected_audience": expected, "chance_ended": self._chance_of_end(contexts)}

    def _chance_of_end(self, contexts: Float32s) -> Float32s:
        chance: Float32s = (1 + np.tanh(predict(self.arrays["end"], contexts) / 2)) / 2
        return chance
