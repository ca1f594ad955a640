"""Questions that could have been asked while a log was being written, drawn without a look at their answers."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.methods.plus.timeline import OrderedLog
from iae_kernels.plus.size.forecast import SizeQueries
from iae_kernels.support.arrays import Bools, Float64s, Int64s

_SAMPLED_ADOPTIONS = 100_000
_SHORTEST_QUANTILE = 0.02
_LONGEST = 1e290
_EVEN_SHARE = 0.2  # of the drawn lengths of time are spread evenly on a log scale, and not like the log's delays
_LOG_HORIZON_SURPLUS = 1  # over an age
_UNTIL_THE_END_SHARE = 0.15  # of the horizons


class Questions(NamedTuple):
    """Each is about one of a log's own cascades."""

    cascade: Int64s
    stop: Int64s
    """Of the given events."""
    timed: Bools
    """Whether their times are given too."""
    now: Float64s
    first_hidden: Int64s
    """The log is read up to the start of this cascade, as by a model that was not updated. -1 reads it up to now."""

    def take(self, chosen: Int64s | Bools | slice) -> Questions:
        return Questions._make(column[chosen] for column in self)


class Delays:
    """How long after their cascade's start a log's adoptions come."""

    def __init__(self, log: Cascades, short_wait: float) -> None:
        self._log, self._short_wait = log, short_wait
        events = np.arange(0, len(log.user), 1 + len(log.user) // _SAMPLED_ADOPTIONS)
        events = events[log.position[events] > 0]
        delays = log.time[events] / 2 - log.starts[np.searchsorted(log.offsets, events, "right") - 1] / 2
        # Halves, whose difference cannot overflow, of at most a size that can still be added to a time.
        self.sorted: Float64s = np.sort(2 * np.clip(np.nan_to_num(np.append(delays, 0)), 0, _LONGEST))
        durations = np.nan_to_num(log.last_times / 2 - log.starts / 2)
        self.longest = max(2 * min(float(durations.max()), _LONGEST), short_wait)
        self.shortest = max(float(np.quantile(self.sorted, _SHORTEST_QUANTILE)), short_wait)

    def ages(self, count: int, random: np.random.Generator, log_surplus: float = 0) -> Float64s:
        like_delays = (random.choice(self.sorted, count) + self._short_wait) * random.lognormal(log_surplus, 1, count)
        even = self.shortest * (self.longest / self.shortest) ** random.random(count)
        return np.where(random.random(count) < _EVEN_SHARE, even, like_delays)

    def horizons(self, now: Float64s, random: np.random.Generator) -> Float64s:
        """A horizon is cut short where the log ends. That is all that censoring needs: each answer is then complete."""
        horizons = np.minimum(self.ages(len(now), random, _LOG_HORIZON_SURPLUS), self.longest)
        horizons[(random.random(len(now)) < _UNTIL_THE_END_SHARE) | (not self._log.timed)] = self.longest
        return np.fmin(horizons, self._log.end - now) if self._log.shares_a_clock else horizons


def time_of_last(log: Cascades, cascade: Int64s, stop: Int64s) -> Float64s:
    """Of the events up to `stop`. For a source alone, that is the cascade's start."""
    return np.where(stop == log.offsets[cascade] + 1, log.starts[cascade], log.time[stop - 1])


def further_adopters(log: Cascades, questions: Questions, horizons: Float64s) -> Int64s:
    stops = (
        log.stops_at(questions.cascade, questions.now + horizons) if log.timed else log.offsets[questions.cascade + 1]
    )
    further: Int64s = np.maximum(stops - questions.stop, 0)
    return further


def visibility(ordered: OrderedLog, questions: Questions) -> tuple[Int64s, Float64s]:
    """How many events each question may read, and up to what time. An event at that very time could be its answer."""
    log, timeline, is_fresh = ordered.history.log, ordered.timeline, questions.first_hidden < 0
    if not log.shares_a_clock:
        visible = log.offsets[np.where(is_fresh, questions.cascade, questions.first_hidden)]
        return visible, np.full(len(visible), np.inf)
    until = np.where(is_fresh, questions.now, timeline.start_time[questions.first_hidden])
    return ordered.events_before(until).astype(np.int64), until


def as_size_queries(ordered: OrderedLog, questions: Questions, horizons: Float64s) -> SizeQueries:
    log, (visible, until) = ordered.history.log, visibility(ordered, questions)
    start = log.offsets[questions.cascade]
    # Where each cascade counts from its own zero, now would give its age away.
    now = np.where(questions.timed | log.shares_a_clock, questions.now, np.nan)
    timed = log.timed & (questions.timed | (questions.stop == start + 1))
    logged = questions.cascade.astype(np.int32)
    return SizeQueries(
        start, questions.stop, log.user, log.time, timed, now, horizons, visible.astype(np.int32), until, logged
    )
