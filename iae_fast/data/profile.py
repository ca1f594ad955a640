"""The shape of a log, in the figures that decide how well it can be learned from."""

from dataclasses import dataclass

import numpy as np

from iae_fast.core.moments import describe_moment
from iae_fast.core.wording import count
from iae_fast.read.log import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions


@dataclass(frozen=True)
class Profile:
    """The result of `profile_log`. A cascade's size counts its source.

    Attributes:
        median_size: The median size of a cascade.
        mean_size: The mean size of a cascade.
        largest_size: The size of the largest cascade.
        lone_sources: The number of cascades that have no adopter.
        sources: The number of users who started a cascade.
        repeat_sources: The number of users who started more than one.
        repeat_source_share: The share of the cascades that those started.
        tied_share: The share of adopters who have the same position as another in their cascade.
        first_time: The earliest time, or None in a log without times.
        last_time: The latest time, or None in a log without times.
    """

    median_size: float
    mean_size: float
    largest_size: int
    lone_sources: int
    sources: int
    repeat_sources: int
    repeat_source_share: float
    tied_share: float
    first_time: str | None
    last_time: str | None

    def describe(self) -> str:
        """Give the figures as the sentences that the command `prepare` prints."""
        lines = [
            f"Sizes: median {self.median_size:,.10g}, mean {self.mean_size:,.1f}, largest {self.largest_size:,}; "
            f"{count(self.lone_sources, 'cascade')} with no adopter.",
            f"Sources: {self.sources:,}, of which {self.repeat_sources:,} repeat and start "
            f"{self.repeat_source_share:.0%} of the cascades.",
            f"Ties: {self.tied_share:.1%} of adopters share their position with another.",
            f"Times: {self.first_time} to {self.last_time}." if self.first_time else "Times: none.",
        ]
        return "\n".join(lines)


def profile_log(log: Log, options: ReadOptions = DEFAULTS) -> Profile:
    """Measure a log's cascade sizes, repeat sources, ties and span of time.

    Example:
        >>> iae_fast.profile_log([["ann", "bob", "cy"], ["ann", "bob"]]).repeat_sources
        1
    """
    cascades = read(log, options, need_adopters=False).cascades
    started = np.bincount(cascades.sources)
    same = (cascades.position[1:] == cascades.position[:-1]) & (cascades.position[1:] > 0)
    tied = np.count_nonzero(np.append(same, False) | np.append(False, same))
    first, last = (
        describe_moment(extreme(cascades.time), cascades.dated) if cascades.timed else None
        for extreme in (np.nanmin, np.nanmax)
    )
    return Profile(
        median_size=float(np.median(cascades.sizes)),
        mean_size=float(cascades.sizes.mean()),
        largest_size=int(cascades.sizes.max()),
        lone_sources=int(np.sum(cascades.sizes == 1)),
        sources=int(np.count_nonzero(started)),
        repeat_sources=int(np.sum(started > 1)),
        repeat_source_share=float(started[started > 1].sum() / len(cascades)),
        tied_share=float(tied / max(1, len(cascades.user) - len(cascades))),
        first_time=first,
        last_time=last,
    )
