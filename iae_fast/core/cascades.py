"""Cascades as flat arrays: the form that readers produce and every method consumes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from iae_fast.core.reposts import Reposts
from iae_kernels.logs.cutting import find_stops
from iae_kernels.support.arrays import Bools, Float64s, Int32s, Int64s


@dataclass(frozen=True)
class Cascades:
    """Cascade c owns events `offsets[c]:offsets[c + 1]`: its source, then its adopters in order, each once.

    Readers put cascades in order of start where there are times, and in order of first row where there are none.
    """

    ids: pa.Array
    """One string per cascade."""
    users: pa.Array
    """The vocabulary: distinct strings that `user` points into. It may hold users who have no event."""
    offsets: Int64s
    user: Int32s
    position: Int32s
    """0 for the source alone. Adopters with equal times share a position: 0, 1, 2, 2, 4."""
    time: Float64s
    """NaN where unknown. In a cascade with times, only the source's may be unknown."""
    dated: bool = False
    """Whether the times were read as dates, and so are seconds since 1970 in UTC."""
    numbered: bool = False
    """Whether the ids are mere numbers that reading made up, and so mean nothing outside this log."""
    reposts: Reposts | None = None
    """Of a table of posts. It may hold some whose events have been left out."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Int64s:
        """Users per cascade, the source included."""
        return np.diff(self.offsets)

    @cached_property
    def sources(self) -> Int32s:
        return self.user[self.offsets[:-1]]

    @cached_property
    def starts(self) -> Float64s:
        """The first known time of each cascade, or NaN."""
        first = self.offsets[:-1]
        starts: Float64s = np.fmin(self.time[first], self.time[first + (self.sizes > 1)])
        return starts

    @cached_property
    def timed(self) -> bool:
        return not np.isnan(self.starts).all()

    @cached_property
    def last_times(self) -> Float64s:
        """The time of each cascade's last event, or NaN."""
        return self.time[self.offsets[1:] - 1]

    @cached_property
    def end(self) -> float:
        """The latest time, or NaN."""
        return float(np.fmax.reduce(np.append(self.last_times, self.time[self.offsets[:-1]]), initial=np.nan))

    @cached_property
    def shares_a_clock(self) -> bool:
        """Whether times compare between cascades. They do not where each one counts from its own zero."""
        return self.timed and bool(np.count_nonzero(self.starts == 0) <= max(1, len(self) / 2))

    def stops_at(self, chosen: Int64s, moments: Float64s) -> Int64s:
        """Where each chosen cascade's events up to and including its moment stop. The source always counts."""
        stops = np.empty(len(chosen), np.int64)
        find_stops(self.time, self.offsets[chosen] + 1, self.offsets[chosen + 1], moments, stops)
        return stops

    def take(self, chosen: Int64s, sizes: Int64s | None = None) -> Cascades:
        """The chosen cascades, in that order; with `sizes`, only so many users from the start of each."""
        offsets, events = spans(self.offsets[chosen], self.sizes[chosen] if sizes is None else sizes)
        return replace(
            self,
            ids=self.ids.take(chosen),
            offsets=offsets,
            user=self.user[events],
            position=self.position[events],
            time=self.time[events],
        )

    def count(self, events: Bools) -> Int64s:
        """How many of each cascade's events are marked."""
        return np.add.reduceat(events, self.offsets[:-1], dtype=np.int64)

    def before(self, moment: float) -> Cascades:
        """The log as it stood just before a moment: later cascades are gone, and running ones are cut short."""
        begun = np.flatnonzero(self.starts < moment)
        adopted = self.count((self.time < moment) & (self.position > 0))
        return self.take(begun, 1 + adopted[begun])

    def to_table(self) -> pa.Table:
        """One row per event: cascade, user, position, time."""
        return pa.table(
            {
                "cascade": self.ids.take(np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)),
                "user": self.users.take(self.user),
                "position": self.position,
                "time": time_column(self.time, self.dated),
            }
        )


def time_column(time: Float64s, dated: bool) -> pa.Array:
    """Numbers or UTC timestamps, with nulls for NaN."""
    unknown = np.isnan(time)
    if not dated:
        return pa.array(time, mask=unknown)
    microseconds = np.rint(np.where(unknown, 0, time) * 1e6).astype(np.int64)
    return pa.array(microseconds, pa.timestamp("us", "UTC"), mask=unknown)


def offsets_of(sizes: Int64s | Int32s) -> Int64s:
    """Where each of several runs begins when they are laid end to end, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def spans(starts: Int64s, sizes: Int64s) -> tuple[Int64s, Int64s]:
    """Lay index ranges end to end. Returns their offsets and the indices."""
    offsets = offsets_of(sizes)
    indices = np.repeat(starts - offsets[:-1], sizes)
    indices += np.arange(offsets[-1])
    return offsets, indices
