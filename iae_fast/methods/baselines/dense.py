"""The ranker of the methods that give every user a score."""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np

from iae_fast.methods.base import Goal, Ranker, Scored
from iae_fast.methods.iae.solvers import aligned_rows
from iae_kernels.baselines.shared_space import measure_from
from iae_kernels.iae.vector import Vectors
from iae_kernels.ranks.heads import Heads, Queries
from iae_kernels.support.arrays import Float32s, Int32s, Int64s


class DenseRanker(Ranker):
    """A query's head is all users. With no given user that the model can use, it is empty, and popularity serves."""

    looks_at = ()

    def usable(self, given: Int32s) -> Int64s:
        """Where, among a cascade's given users, are those that the scores rest on."""
        return np.flatnonzero(given >= 0)

    @abstractmethod
    def scores_after(self, users: Int32s, counts: Int64s) -> Iterable[Float32s]:
        """Every user's score given `users[:count]`, for each of the rising `counts`."""

    def room(self, queries: Queries, depth: int) -> Int64s:
        return np.full(len(queries.start), self.history.users)

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        # Queries on one cascade share one pass over it, and a head too if they have the same usable users.
        rows: list[Float32s] = []
        row_of = np.full(len(queries.start), -1)
        for start in np.unique(queries.start):
            asking = np.flatnonzero(queries.start == start)
            given = queries.user[start : queries.stop[asking].max()]
            usable = self.usable(given)
            counts = np.searchsorted(usable, queries.stop[asking] - start)
            distinct, which = np.unique(counts[counts > 0], return_inverse=True)
            row_of[asking[counts > 0]] = len(rows) + which
            rows.extend(self.scores_after(given[usable], distinct))

        users = self.history.users
        score = np.array(rows, np.float32).reshape(len(rows), users)
        floor = np.append(score.min(axis=1) - 1, np.float32(0))[row_of]
        user = np.tile(np.arange(users, dtype=np.int32), len(rows))
        slope = self.empty_heads(0 * row_of).slope
        return Scored(Heads(np.maximum(row_of, 0) * users, (row_of + 1) * users, user, score.ravel(), floor, slope))


def simd_aligned(rows: Float32s) -> Float32s:
    """A copy in the layout that the vector kernels take."""
    table = aligned_rows(*rows.shape)
    table[:, : rows.shape[1]] = rows
    return table


def distances_from(source: int, influence: Float32s, susceptibility: Float32s) -> Float32s:
    """Squared, to every user. Both tables are `simd_aligned`."""
    distances = np.empty(len(susceptibility), np.float32)
    measure_from(Vectors(influence, susceptibility, np.float32(0), np.float32(0)), int(source), distances)
    return distances
