"""The counting methods, which learn nothing and are hard to beat. All break ties by popularity."""

from abc import abstractmethod

import numpy as np

from iae_fast.core.cascades import offsets_of, spans
from iae_fast.core.history import Groups, History
from iae_fast.methods.base import Goal, Job, Learned, Method, Ranker, Scored
from iae_fast.runtime.lazy import computed_once
from iae_fast.settings import Settings
from iae_fast.storage.checks import ArrayChecker
from iae_kernels.baselines.counting import count_members
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Int64s


class PopularityRanker(Ranker):
    """Counts the cascades that hold a user."""

    def room(self, queries: Queries, depth: int) -> Int64s:
        return np.zeros(len(queries.start), np.int64)

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        heads = self.empty_heads(self.room(queries, depth))
        heads.slope[:] = 1
        return Scored(heads)


class _MemberCounter(Ranker):
    @abstractmethod
    def _list_cascades(self) -> Groups:
        """The cascades to count in, for each source."""

    @computed_once
    def _lists(self) -> tuple[Groups, Int64s]:
        listed = self._list_cascades()
        events = np.diff(offsets_of(self.history.log.sizes[listed.members])[listed.offsets])
        # The extra zero is what an unknown source, numbered -1, finds.
        return listed, np.append(events, 0)

    def _counted(self, queries: Queries) -> Groups:
        """For each query, the users whose cascades are counted in."""
        return Groups(np.arange(len(queries.start) + 1), queries.user[queries.start])

    def room(self, queries: Queries, depth: int) -> Int64s:
        offsets, users = self._counted(queries)
        return np.minimum(np.add.reduceat(self._lists[1][users], offsets[:-1]), self.history.users) + 1

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        heads, log = self.empty_heads(self.room(queries, depth)), self.history.log
        count_members(*self._counted(queries), *self._lists[0], log.offsets, log.user, self.entry_of(), heads)
        return Scored(heads)


class OwnRanker(_MemberCounter):
    """Counts the source's own cascades that hold a user."""

    basis = "own"

    def _list_cascades(self) -> Groups:
        return self.history.by_source


class CooccurrenceRanker(_MemberCounter):
    """Counts the cascades that hold both a user and the source, in any role."""

    basis = "cooccurrence"
    looks_at = ("source",)

    def _list_cascades(self) -> Groups:
        offsets, events = self.history.by_user
        return Groups(offsets, self.history.cascade_of[events])


class ExposureRanker(OwnRanker):
    """Counts a user's adoptions from any of the given users, as sources. It is a baseline of the backtest alone."""

    basis = "exposure"

    def _counted(self, queries: Queries) -> Groups:
        offsets, events = spans(queries.start, queries.stop - queries.start)
        return Groups(offsets, queries.user[events])


def _train(job: Job) -> Learned:
    return Learned({}, {})


def _check(checker: ArrayChecker, history: History, settings: Settings) -> None:
    """There are no learned arrays."""


POPULARITY = Method(_train, PopularityRanker, _check)
OWN = Method(_train, OwnRanker, _check)
COOCCURRENCE = Method(_train, CooccurrenceRanker, _check)
