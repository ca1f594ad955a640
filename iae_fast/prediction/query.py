"""The three ways to ask about cascades: chosen sources, a log of running cascades, or every known source."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import offsets_of
from iae_fast.core.history import History
from iae_fast.core.queries import whole_cascades
from iae_fast.core.text import texts_of
from iae_fast.core.wording import count
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.read.options import ReadOptions, read_option
from iae_fast.runtime.arguments import boolean, check_type
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools

if TYPE_CHECKING:
    from iae_fast.read.log import Log

UserIds: TypeAlias = str | int | Iterable[Any]
"""One user's id, or a list, array or Series of them."""

logger = logging.getLogger(__name__)

_UNKNOWN_EXAMPLES = 5


class LabelledQueries(NamedTuple):
    queries: Queries
    labels: dict[str, pa.Array]
    """The output columns that name each query."""


def resolve_queries(
    history: History,
    source: UserIds | None,
    after: UserIds | None,
    cascades: "Log | None",
    all_sources: bool,
    options: ReadOptions,
) -> LabelledQueries:
    check_type("options", options, ReadOptions)
    if (source is not None) + (cascades is not None) + boolean("all_sources", all_sources) != 1:
        ways = argument("source"), argument("cascades"), argument("all_sources")
        raise InputError("Give exactly one of {}, {} and {}.".format(*ways))
    adopters = [] if after is None else distinct_ids("after", after)
    if adopters and source is None:
        raise bad_argument("after", f"goes with {argument('source')}.")
    if cascades is not None:
        return _running_cascades(history, cascades, options)
    if options.excludes_users or options.since is not None or options.until is not None:
        raise InputError(
            f"{read_option('since')}, {read_option('until')} and {read_option('exclude_users')} select from a log: "
            f"give them to fit, or with {argument('cascades')}."
        )
    return (
        _all_sources(history) if source is None else _chosen_sources(history, distinct_ids("source", source), adopters)
    )


def distinct_ids(parameter: str, ids: UserIds) -> list[str]:
    """An argument's ids as text, each once and in order."""
    if isinstance(ids, str):
        return [ids]
    if isinstance(ids, list | tuple) and all(isinstance(one, str) for one in ids):
        return list(dict.fromkeys(ids))
    # Imported late: a query in plain text is answered sooner without the readers.
    from iae_fast.read.memory import ids_in_argument

    return ids_in_argument(parameter, ids)


def report_unknown(ids: pa.Array, unknown: Bools, where: str) -> None:
    if unknown.any():
        missing = np.flatnonzero(unknown)
        examples = [repr(ids[int(at)].as_py()) for at in missing[:_UNKNOWN_EXAMPLES]]
        examples += ["..."] * (len(missing) > _UNKNOWN_EXAMPLES)
        logger.info(f"Unknown to the model: {count(len(missing), 'user')} {where} ({', '.join(examples)}).")


def _all_sources(history: History) -> LabelledQueries:
    start = np.arange(len(history.sources))
    queries = Queries(start, start + 1, history.sources, np.full(len(start), np.nan))
    return LabelledQueries(queries, {"source": history.log.users.take(history.sources)})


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
    queries = Queries(offsets[:-1], offsets[1:], user, np.full(len(user), np.nan))
    return LabelledQueries(queries, {"source": ids[: len(sources)]})


def _running_cascades(history: History, cascades: "Log", options: ReadOptions) -> LabelledQueries:
    from iae_fast.read.log import read

    running = read(cascades, options, need_adopters=False).cascades
    queries = whole_cascades(history, running)
    unknown = np.zeros(len(running.users), np.bool_)
    unknown[running.user[queries.user < 0]] = True
    report_unknown(running.users, unknown, "in the cascades")
    return LabelledQueries(queries, {"cascade": running.ids, "source": running.users.take(running.sources)})
