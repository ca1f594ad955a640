"""The training log, with the indexes that methods look things up in. Each index is built on first use."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.vocabulary import Vocabulary
from iae_fast.errors import InputError
from iae_kernels.support.arrays import Int32s, Int64s
from iae_kernels.support.grouping import group_by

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
    def of(cls, log: Cascades) -> "History":
        """Number the users who have events. Ties go by first appearance here, never in held-out data."""
        events = len(log.user)
        counts = np.bincount(log.user, minlength=len(log.users))
        first = np.full(len(counts), events, np.int32)
        np.minimum.at(first, log.user, np.arange(events, dtype=np.int32))
        order = np.argsort(first - counts * events)[: np.count_nonzero(counts)]
        number = np.empty(len(counts), np.int32)
        number[order] = np.arange(len(order), dtype=np.int32)
        # Numba would compile every kernel again for the read-only arrays that Arrow hands out.
        own: dict[str, Any] = {
            name: np.require(getattr(log, name), requirements=["C", "W"]) for name in ("offsets", "position", "time")
        }
        return cls(replace(log, users=log.users.take(order), user=number[log.user], **own), counts[order])

    @classmethod
    def to_train_on(cls, log: Cascades) -> "History":
        if not len(log) < len(log.user) <= MAX_EVENTS:
            raise InputError(f"A log to train on needs at least one adopter, and at most {MAX_EVENTS:,} events.")
        return cls.of(log)

    @cached_property
    def cascade_of(self) -> Int32s:
        return np.repeat(np.arange(len(self.log), dtype=np.int32), self.log.sizes)

    @cached_property
    def by_source(self) -> Groups:
        """Each user's own cascades."""
        return groups(self.log.sources, self.users)

    @cached_property
    def by_user(self) -> Groups:
        """Each user's events, in any role."""
        return groups(self.log.user, self.users)

    @cached_property
    def cascade_lists(self) -> Groups:
        """For each user the cascades that hold them, and then for each user those that they started."""
        joined, own = self.by_user, self.by_source
        offsets = np.append(joined.offsets[:-1], len(joined.members) + own.offsets)
        return Groups(offsets, np.append(self.cascade_of[joined.members], own.members))

    @cached_property
    def sources(self) -> Int32s:
        """The users who started a cascade, in rising order."""
        return np.flatnonzero(np.diff(self.by_source.offsets)).astype(np.int32)
