"""Ranking with the paper's method."""

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import spans
from iae_fast.core.history import History
from iae_fast.methods.base import Goal, Ranker, Scored
from iae_fast.methods.vectors import vector_table
from iae_fast.settings import Settings
from iae_fast.storage.checks import ArrayChecker
from iae_kernels.ranks.heads import Heads, Queries
from iae_kernels.support.arrays import Int64s


class SpaceRanker(Ranker):
    """Ranks the source's space by distance. A score is minus the logarithm of the squared distance."""

    basis = "space"

    def room(self, queries: Queries, depth: int) -> Int64s:
        sources, offsets = queries.user[queries.start], self.arrays["slot_offsets"]
        return np.where(sources >= 0, offsets[sources + 1] - offsets[sources], 0)

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        room = self.room(queries, depth)
        offsets, slots = spans(self.arrays["slot_offsets"][queries.user[queries.start]], room)
        score = self.arrays["closeness"][slots]
        floor = np.zeros(len(room), np.float32)
        floor[room > 0] = np.minimum.reduceat(score, offsets[:-1][room > 0]) - 1
        slope = self.empty_heads(0 * room).slope
        return Scored(Heads(offsets[:-1], offsets[1:], self.arrays["slot_user"][slots], score, floor, slope))

    def vectors(self) -> pa.Table:
        if "influence" not in self.arrays:
            return super().vectors()
        ids, sources, sizes = self.history.log.users, self.history.sources, np.diff(self.arrays["slot_offsets"])
        slot_sources = np.repeat(np.arange(len(sizes)), sizes)
        return pa.concat_tables(
            [
                vector_table("influence", ids.take(sources), ids.take(sources), self.arrays["influence"]),
                vector_table(
                    "susceptibility",
                    ids.take(slot_sources),
                    ids.take(self.arrays["slot_user"]),
                    self.arrays["susceptibility"],
                ),
            ]
        )


def check_arrays(checker: ArrayChecker, history: History, settings: Settings) -> None:
    offsets, _ = checker.runs("slot_offsets", "slot_user", history.users, history.users)
    slots = int(offsets[-1])
    checker.numbers("closeness", np.float32, (slots,))
    if settings.solver == "vector":
        assert settings.dim
        checker.numbers("influence", np.float32, (len(history.sources), settings.dim))
        checker.numbers("susceptibility", np.float32, (slots, settings.dim))
