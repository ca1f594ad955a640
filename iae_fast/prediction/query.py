"""The four ways to ask: about chosen sources, every known source, given cascades, or the log's running ones."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades, offsets_of, spans
from iae_fast.core.durations import Duration
from iae_fast.core.history import History
from iae_fast.core.matching import find_queried
from iae_fast.core.queries import moments_of, plain_queries
from iae_fast.core.running import running_cascades
from iae_fast.core.text import texts_of
from iae_fast.core.units import in_units_of
from iae_fast.core.vocabulary import Vocabulary
from iae_fast.core.wording import count
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.prediction.when import When, parse_when, require_shared_clock
from iae_fast.read.options import Moment, ReadOptions, read_option
from iae_fast.runtime.arguments import boolean, check_type
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools, Float64s, Int32s, Int64s

if TYPE_CHECKING:
    from iae_fast.read.log import Log

type UserIds = str | int | Iterable[Any]
"""One user's id, or a list, array or Series of them."""

logger = logging.getLogger(__name__)

_UNKNOWN_EXAMPLES = 5


class Question(NamedTuple):
    """The arguments that `rank` and `forecast` share, as they were given."""

    source: UserIds | None
    after: UserIds | None
    cascades: Log | None
    all_sources: bool
    running: bool
    at: Moment | None
    age: Duration | None
    within: Duration | None
    options: ReadOptions


class LabelledQueries(NamedTuple):
    queries: Queries
    labels: dict[str, pa.Array]
    """The output columns that name each query."""
    last_event: Float64s
    """Its time, or NaN."""


def resolve_queries(history: History, question: Question) -> LabelledQueries:
    source, after, cascades, all_sources, running, at, age, within, options = question
    check_type("options", options, ReadOptions)
    flags = boolean("all_sources", all_sources), boolean("running", running)
    if (source is not None) + (cascades is not None) + sum(flags) != 1:
        ways = map(argument, ("source", "cascades", "all_sources", "running"))
        raise InputError("Give exactly one of {}, {}, {} and {}.".format(*ways))
    adopters = [] if after is None else distinct_ids("after", after)
    if adopters and source is None:
        raise bad_argument("after", f"goes with {argument('source')}.")
    if cascades is None and (options.excludes_users or options.since is not None or options.until is not None):
        raise InputError(
            f"{read_option('since')}, {read_option('until')} and {read_option('exclude_users')} select from a log: "
            f"give them to fit, or with {argument('cascades')}."
        )
    when = parse_when(history.log, at, age, within, options.day_first)
    if cascades is not None:
        asked = _given_cascades(history, cascades, when, options)
    elif running:
        asked = _running_cascades(history, when)
    else:
        asked = (
            _all_sources(history)
            if source is None
            else _chosen_sources(history, distinct_ids("source", source), adopters)
        )
        asked.queries.now[:] = when.of_new_messages(history.log)
    start, stop, _, time, now, horizon, _ = asked.queries
    horizon[:] = when.horizon
    # A source that has neither a time nor an adopter posts now.
    posts_now = np.flatnonzero((stop == start + 1) & np.isnan(time[start]))
    time[start[posts_now]] = now[posts_now]
    return asked


def distinct_ids(parameter: str, ids: UserIds) -> list[str]:
    """An argument's ids as text, each once and in order."""
    if isinstance(ids, str):
        return [ids]
    if isinstance(ids, list | tuple) and all(isinstance(one, str) for one in ids):
        return list(dict.fromkeys(ids))
    # Imported late: a query in plain text is answered sooner without the readers.
    from iae_fast.read.memory import ids_in_argument

    return ids_in_argument(parameter, ids)


def listed_ids(parameter: str, ids: UserIds | os.PathLike[str]) -> pa.Array:
    """The same, where a `Path` names a file that lists them."""
    if isinstance(ids, os.PathLike):
        from iae_fast.read.lists import read_user_list

        texts = read_user_list(ids)
    else:
        texts = texts_of(distinct_ids(parameter, ids))
    if not len(texts):
        raise bad_argument(parameter, "is empty.")
    return texts


def report_unknown(ids: pa.Array, unknown: Bools, where: str) -> None:
    if unknown.any():
        missing = np.flatnonzero(unknown)
        examples = [repr(ids[int(at)].as_py()) for at in missing[:_UNKNOWN_EXAMPLES]]
        examples += ["..."] * (len(missing) > _UNKNOWN_EXAMPLES)
        logger.info(f"Unknown to the model: {count(len(missing), 'user')} {where} ({', '.join(examples)}).")


def _all_sources(history: History) -> LabelledQueries:
    start = np.arange(len(history.sources))
    queries = plain_queries(start, start + 1, history.sources, np.full(len(start), np.nan))
    return LabelledQueries(queries, {"source": history.log.users.take(history.sources)}, np.full(len(start), np.nan))


def _chosen_sources(history: History, sources: list[str], adopters: list[str]) -> LabelledQueries:
    """One query for each source, followed by the same adopters."""
    if not sources:
        raise bad_argument("source", "is empty.")
    place_of = {name: place for place, name in enumerate(dict.fromkeys(sources + adopters))}
    ids = texts_of(list(place_of))
    numbers = history.vocabulary.numbers(ids)
    report_unknown(ids, numbers < 0, "in the query")
    members = [[source, *(adopter for adopter in adopters if adopter != source)] for source in sources]
    offsets = offsets_of(np.array(list(map(len, members))))
    user = numbers[[place_of[name] for cascade in members for name in cascade]]
    queries = plain_queries(offsets[:-1], offsets[1:], user, np.full(len(user), np.nan))
    return LabelledQueries(queries, {"source": ids[: len(sources)]}, np.full(len(sources), np.nan))


def _running_cascades(history: History, when: When) -> LabelledQueries:
    require_shared_clock("running", history.log)
    chosen = running_cascades(history.log)
    logger.info(f"{count(len(chosen), 'cascade')} of the log's {len(history.log):,} may still be running.")
    moments = when.of_cascades(history.log, history.log.take(chosen), history.log.end)
    return logged_queries(history.log, chosen, moments)


def logged_queries(log: Cascades, chosen: Int64s, moments: Float64s) -> LabelledQueries:
    """About some of the cascades in a model's own log."""
    cascades = log.take(chosen)
    return _at_moments(cascades, cascades.user, moments, chosen.astype(np.int32))


def _given_cascades(history: History, given: Log, when: When, options: ReadOptions) -> LabelledQueries:
    from iae_fast.read.log import read

    log = history.log
    cascades = in_units_of(log, read(given, options, need_adopters=False).cascades)
    moments, logged = when.of_cascades(log, cascades, cascades.end), find_queried(history, cascades)
    if log.shares_a_clock and cascades.timed:
        cascades = _completed_from_log(log, cascades, moments, logged)
    if len(later := np.flatnonzero(cascades.starts > moments)):
        if len(later) == len(cascades):
            raise bad_argument("at", "is before the start of every cascade in the query.")
        logger.info(f"Left out {count(len(later), 'cascade')} that had not started by then.")
        begun = np.delete(np.arange(len(cascades)), later)
        cascades, moments, logged = cascades.take(begun), moments[begun], logged[begun]

    numbers = history.vocabulary.numbers(cascades.users)
    asked = _at_moments(cascades, numbers[cascades.user], moments, logged)
    _report_strangers(cascades, numbers, asked.queries)
    if log.shares_a_clock and cascades.timed and not cascades.shares_a_clock:
        return asked._replace(queries=_moved_to(log.end, asked.queries))
    return asked


def _completed_from_log(log: Cascades, cascades: Cascades, moments: Float64s, logged: Int32s) -> Cascades:
    """A cascade is one cascade, so the query gets whatever else the log knows of it up to now."""
    from iae_fast.data.join import join

    known = np.flatnonzero(logged >= 0)
    until, in_log = np.where(np.isnan(moments), cascades.last_times, moments)[known], logged[known].astype(np.int64)
    sizes = log.stops_at(in_log, until) - log.offsets[in_log]
    fuller = np.flatnonzero(sizes > cascades.stops_at(known, until) - cascades.offsets[known])
    if not len(fuller):
        return cascades
    # The log's reposts could merge two cascades of the query, each of which needs its own answer.
    completions = replace(log.take(in_log[fuller], sizes[fuller]), reposts=None)
    joined, _ = join(cascades, completions, known[fuller].astype(np.int32))
    return joined.take(Vocabulary(joined.ids).numbers(cascades.ids).astype(np.int64))


def _at_moments(cascades: Cascades, user: Int32s, moments: Float64s, logged: Int32s) -> LabelledQueries:
    start, stop = cascades.offsets[:-1].copy(), cascades.offsets[1:].copy()
    if cascades.timed:
        stop = np.where(np.isnan(moments), stop, cascades.stops_at(np.arange(len(cascades)), moments))
    queries = plain_queries(start, stop, user, np.array(cascades.time))._replace(now=moments, logged=logged)
    labels = {"cascade": cascades.ids, "source": cascades.users.take(cascades.sources)}
    return LabelledQueries(queries, labels, cascades.time[stop - 1])


def _moved_to(moment: float, queries: Queries) -> Queries:
    """Cascades that count from their own zero are asked about as if it were this moment for each of them."""
    now = moments_of(queries)
    shift = np.repeat(moment - np.nan_to_num(now), np.diff(queries.start, append=len(queries.time)))
    return queries._replace(time=queries.time + shift, now=np.full(len(now), moment))


def _report_strangers(cascades: Cascades, numbers: Int32s, queries: Queries) -> None:
    if logger.isEnabledFor(logging.INFO):
        unknown = np.zeros(len(cascades.users), np.bool_)
        unknown[cascades.user[spans(queries.start, queries.stop - queries.start)[1]]] = True
        report_unknown(cascades.users, unknown & (numbers < 0), "in the cascades")
