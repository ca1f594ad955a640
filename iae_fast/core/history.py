"""The training log, with the indexes that methods look things up in. Each index is built on first use."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.reposts import reposts_among
from iae_fast.core.vocabulary import Vocabulary
from iae_fast.errors import InputError
from iae_fast.runtime.lazy import computed_once
from iae_kernels.logs.counting import count_users
from iae_kernels.support.arrays import Int32s, Int64s
from iae_kernels.support.grouping import group_by
from iae_kernels.support.indexing import pick

MAX_EVENTS = 2**31 - 1


class Groups(NamedTuple):
    """Key k has `members[offsets[k]:offsets[k + 1]]`, in rising order."""

    offsets: Int64s
    members: Int32s

    def of(self, key: int) -> Int32s:
        return self.members[self.offsets[key] : self.offsets[key + 1]]


def groups(key: Int32s, keys: int) -> Groups:
    grouped = Groups(np.zeros(keys + 1, np.int64), np.empty(len(key), np.int32))
    group_by(key, *grouped)
    return grouped


class Popularity(NamedTuple):
    counts: Int64s
    """Per user."""
    order: Int32s
    """The users who have an event, from the most popular down. Ties go by first appearance."""


def popularity_in(log: Cascades, sizes: Int64s) -> Popularity:
    """Among so many first events of each cascade."""
    counts, first = np.zeros(len(log.users), np.int64), np.zeros(len(log.users), np.int32)
    count_users(log.user, log.offsets[:-1], log.offsets[:-1] + sizes, counts, first)
    return Popularity(counts, np.argsort(first - counts * len(log.user))[: np.count_nonzero(counts)].astype(np.int32))


class History:
    """Users are numbered from the most popular down, so "everyone else, by popularity" needs no list."""

    def __init__(self, log: Cascades, popularity: Int64s, vocabulary: Vocabulary | None = None) -> None:
        """`popularity` says how many cascades hold each user."""
        self.popularity = popularity
        self.log = log
        self.users = len(log.users)
        self.vocabulary = vocabulary or Vocabulary(log.users)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the indexes, which a cluster's worker builds sooner than it receives them."""
        return History, (self.log, self.popularity)

    @classmethod
    def of(cls, log: Cascades) -> History:
        """Number the users who have events, and keep nothing of the others."""
        # Numba would compile every kernel again for the read-only arrays that Arrow hands out.
        names = "offsets", "user", "position", "time"
        own: dict[str, Any] = {name: np.require(getattr(log, name), requirements=["C", "W"]) for name in names}
        log = replace(log, **own)
        counts, order = popularity_in(log, log.sizes)
        number = np.empty(len(counts), np.int32)
        number[order] = np.arange(len(order), dtype=np.int32)
        users = log.users.take(order)
        reposts = reposts_among([log.reposts], log.ids, users)
        log = replace(log, users=users, user=pick(number, log.user), reposts=reposts.distinct() if reposts else None)
        return cls(log, counts[order])

    @classmethod
    def to_train_on(cls, log: Cascades) -> History:
        if not len(log) < len(log.user) <= MAX_EVENTS:
            raise InputError(f"A log to train on needs at least one adopter, and at most {MAX_EVENTS:,} events.")
        return cls.of(log)

    @computed_once
    def cascade_of(self) -> Int32s:
        return np.repeat(np.arange(len(self.log), dtype=np.int32), self.log.sizes)

    @computed_once
    def by_source(self) -> Groups:
        """Each user's own cascades."""
        return groups(self.log.sources, self.users)

    @computed_once
    def by_user(self) -> Groups:
        """Each user's events, in any role."""
        return groups(self.log.user, self.users)

    @computed_once
    def cascade_lists(self) -> Groups:
        """For each user the cascades that hold them, and then for each user those that they started."""
        joined, own = self.by_user, self.by_source
        offsets = np.append(joined.offsets[:-1], len(joined.members) + own.offsets)
        return Groups(offsets, np.append(self.cascade_of[joined.members], own.members))

    @computed_once
    def sources(self) -> Int32s:
        """The users who started a cascade, in rising order."""
        return np.flatnonzero(np.diff(self.by_source.offsets)).astype(np.int32)
