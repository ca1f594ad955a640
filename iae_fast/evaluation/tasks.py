"""The tasks, as queries about held-out cascades and their right answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades, spans
from iae_fast.core.durations import Duration, default_horizon, parse_duration
from iae_fast.core.history import History
from iae_fast.core.queries import take_queries, whole_cascades
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.methods.base import Goal
from iae_fast.settings import NEXT_STEPS, Task
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float64s, Int32s, Int64s

_AGES_PER_HORIZON = 24


class SizeProtocol(NamedTuple):
    """In the unit of the training log."""

    age: float
    horizon: float


class HeldOutQueries(NamedTuple):
    """Query q is about test cascade `cascade[q]`, and its answers are `target[offsets[q]:offsets[q + 1]]`."""

    task: Task
    goal: Goal
    queries: Queries
    cascade: Int64s
    offsets: Int64s
    target: Int32s  # -1 for a user that the model does not know
    position: Int32s  # per target
    protocol: SizeProtocol | None = None


def size_protocol(
    log: Cascades, tasks: Sequence[str], age: Duration | None, within: Duration | None
) -> SizeProtocol | None:
    """None if the tasks do not include `size`."""
    if "size" not in tasks:
        if age is not None or within is not None:
            raise bad_argument("within" if age is None else "age", "goes with the task size.")
        return None
    if not log.timed:
        raise InputError("The task size needs a log with times, and this one has none.")
    horizon = default_horizon(log) if within is None else parse_duration("within", within, log)
    if age is None:
        return SizeProtocol(horizon / _AGES_PER_HORIZON, horizon)
    return SizeProtocol(parse_duration("age", age, log, may_be_zero=True), horizon)


def size_queries(history: History, test: Cascades, protocol: SizeProtocol) -> HeldOutQueries:
    """Each cascade at one age. One whose horizon ends after the test log does has no answer yet, and is left out."""
    if not test.timed:
        raise InputError("The task size needs test cascades that have times.")
    now, end = test.starts + protocol.age, max(test.end, history.log.end) if test.shares_a_clock else np.inf
    cascade = np.flatnonzero(now + protocol.horizon <= end)
    if not len(cascade):
        raise InputError(
            "The test log follows no cascade for long enough. "
            f"Choose a shorter {argument('age')} or {argument('within')}."
        )
    return queries_at(history, test, cascade, now[cascade], protocol.horizon)._replace(protocol=protocol)


def queries_at(history: History, test: Cascades, cascade: Int64s, now: Float64s, horizon: float) -> HeldOutQueries:
    """Cascades as they stood at their moments. The right answers are those who adopted within the horizon."""
    whole, stop = whole_cascades(history, test), test.stops_at(cascade, now)
    queries = take_queries(whole, cascade)._replace(stop=stop, now=now, horizon=np.full(len(now), horizon))
    offsets, events = spans(stop, test.stops_at(cascade, now + horizon) - stop)
    return HeldOutQueries("size", "audience", queries, cascade, offsets, whole.user[events], test.position[events])


def held_out_queries(
    history: History,
    test: Cascades,
    task: Task,
    given: int = 0,
    end_token: bool = False,
    protocol: SizeProtocol | None = None,
) -> HeldOutQueries:
    """`audience` and `order` give the source and its first `given` adopters; `next` gives each prefix in turn."""
    if task == "size":
        assert protocol
        return size_queries(history, test, protocol)
    whole = whole_cascades(history, test, ties_by_row=end_token)
    # A source without a time is asked about as a new message is, unless it belongs to the log's own period.
    is_new = np.isnan(whole.time[whole.start]) & (test.starts >= history.log.end) & history.log.shares_a_clock
    if task != "next" and not given:
        whole.time[whole.start[is_new]] = history.log.end
    if task == "next":
        held_out = _steps_by_row(history, test, whole) if end_token else _steps_by_position(test, whole)
    else:
        first_hidden = np.minimum(whole.start + 1 + given, whole.stop - 1)
        answerable = test.sizes > 1 + given
        if task == "order":
            answerable &= test.position[first_hidden] < test.position[whole.stop - 1]
        cascade = np.flatnonzero(answerable)
        queries = take_queries(whole, cascade)._replace(stop=first_hidden[cascade])
        offsets, events = spans(queries.stop, whole.stop[cascade] - queries.stop)
        held_out = HeldOutQueries(
            task, "audience", queries, cascade, offsets, whole.user[events], test.position[events]
        )
    if not len(held_out.cascade):
        needed = "two adopters at different times" if task == "order" else "an adopter"
        raise InputError(f"No test cascade has {needed} to predict.")
    return held_out


def _steps_by_position(test: Cascades, whole: Queries) -> HeldOutQueries:
    """Adopters who share a position are all asked for from the same prefix."""
    events = np.flatnonzero((test.position > 0) & (test.position <= NEXT_STEPS))
    cascade = np.searchsorted(test.offsets, events, "right") - 1
    first = np.flatnonzero(events == test.offsets[cascade] + test.position[events])
    queries = take_queries(whole, cascade[first])._replace(stop=events[first])
    offsets = np.append(first, len(events))
    return HeldOutQueries("next", "next", queries, cascade[first], offsets, whole.user[events], test.position[events])


def _steps_by_row(history: History, test: Cascades, whole: Queries) -> HeldOutQueries:
    """As published tables do: through ties in the order of their rows, and on to the cascade's end."""
    steps = np.minimum(test.sizes, NEXT_STEPS)
    cascade, (_, stop) = np.repeat(np.arange(len(test)), steps), spans(whole.start + 1, steps)
    target = np.where(stop == whole.stop[cascade], history.users, whole.user.take(stop, mode="clip")).astype(np.int32)
    queries = take_queries(whole, cascade)._replace(stop=stop)
    position = (stop - queries.start).astype(np.int32)
    return HeldOutQueries("next", "next-or-end", queries, cascade, np.arange(len(stop) + 1), target, position)
