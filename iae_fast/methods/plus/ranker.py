"""Ranking and forecasting with a trained iae-plus."""

import numpy as np

from iae_fast.history import History
from iae_fast.methods.base import Arrays, Goal, Ranker, Scored
from iae_fast.methods.plus.index import TUNING, Index
from iae_fast.methods.plus.scorer import activations
from iae_fast.methods.plus.spaces import MAX_SLOTS
from iae_kernels.arrays import Floats, Ints, Longs
from iae_kernels.features import ALONE, ROW
from iae_kernels.ranking import Queries
from iae_kernels.scoring import SURE_DEPTH, Scorer, Workings, score_queries
from iae_kernels.shortlist import RECENT_EVENTS, WINDOW


class PlusRanker(Ranker):
    """A score is the probability that the user adopts before the cascade ends or, for `next`, adopts next."""

    basis = "evidence"
    looks_at = ("own", "source", "adopters")
    gives_probability = True
    ranks_the_end = True

    def __init__(self, history: History, arrays: Arrays) -> None:
        super().__init__(history, arrays)
        self.index = Index(history, arrays)
        usual = (self.index.evidence.traits * arrays["lateness"][:-1]).sum(axis=1) + arrays["lateness"][-1]
        # An unknown user, numbered -1, finds the last entry.
        self._usual_lateness: Floats = np.clip(np.append(usual, arrays["unknown_lateness"]), 0, 1)

    def room(self, queries: Queries, depth: int) -> Longs:
        pool = TUNING.shortlist + TUNING.event_budget + WINDOW + MAX_SLOTS + RECENT_EVENTS
        room = min(self.history.users, TUNING.shortlist if depth <= SURE_DEPTH else pool)
        return np.full(len(queries.start), room + 1)  # one more for the cascade's end

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        scored, contexts = self._score(queries, "audience" if goal == "audience" else "next", depth)
        if goal == "next-or-end":
            heads = scored.heads
            heads.user[heads.stop], heads.score[heads.stop] = self.history.users, self._chance_of_end(contexts)
            heads.stop[:] += 1
        return scored

    def _score(self, queries: Queries, network: str, depth: int) -> tuple[Scored, Floats]:
        heads, size = self.empty_heads(self.room(queries, depth)), TUNING.shortlist
        heads.stop[:] -= 1
        lateness = np.empty(len(heads.user), np.float32)
        given, contexts = self.index.read(queries, float(self.arrays["time_unit"][0]))
        scorer = Scorer(self.arrays[f"{network}_weights"], self.arrays[f"{network}_calibration"], self._usual_lateness)
        workings = Workings(np.empty((size, ROW), np.float32), np.empty(size, np.float32), activations(size))
        score_queries(
            self.index.evidence, given, TUNING, scorer, self.index.desk(), workings, contexts, heads, lateness
        )
        return Scored(heads, lateness), contexts

    def usual_lateness(self, users: Ints) -> Floats:
        return self._usual_lateness[users]

    def forecast(self, queries: Queries) -> dict[str, Floats]:
        _, contexts = self._score(queries, "audience", 1)
        expected = np.expm1(np.maximum(self._linear("size", contexts), 0))
        return {"expected_audience": expected, "chance_ended": self._chance_of_end(contexts)}

    def _chance_of_end(self, contexts: Floats) -> Floats:
        return (1 + np.tanh(self._linear("end", contexts) / 2)) / 2

    def _linear(self, name: str, contexts: Floats) -> Floats:
        linear: Floats = (self.arrays[name][contexts[:, ALONE].astype(int)] * contexts).sum(axis=1)
        return linear
