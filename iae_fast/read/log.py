"""The way in: any log, to cascades and a summary."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.errors import InputError
from iae_fast.read.arrange import arrange
from iae_fast.read.cells import missing_order
from iae_fast.read.events import Events, no_authors
from iae_fast.read.formats import open_inputs
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import encode_ids
from iae_fast.read.layouts import table
from iae_fast.read.lists import read_user_list
from iae_fast.read.memory import column_of, rows_of
from iae_fast.read.merge import merge
from iae_fast.read.options import DEFAULTS, ReadOptions, read_option
from iae_fast.read.plausibility import refuse_implausible_times
from iae_fast.read.small_files import read_files
from iae_fast.read.summary import Summary
from iae_fast.runtime import progress
from iae_fast.runtime.arguments import check_type
from iae_fast.runtime.memory import release_freed_memory

logger = logging.getLogger(__name__)

_STAGES = 3


class Frame(Protocol):
    """An Arrow table, a pandas or polars frame, or anything else that exports Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


type Log = str | os.PathLike[str] | Frame | Cascades | Iterable[Any] | Mapping[Any, Any]
"""A path, "-", a folder, a list of paths, a table or frame, a list or dict of cascades, or `Cascades`."""


class Reading(NamedTuple):
    cascades: Cascades
    summary: Summary


def prepare(log: Log, options: ReadOptions = DEFAULTS) -> pa.Table:
    """Clean a log into one row for each event, with the columns `cascade`, `user`, `position` and `time`.

    Args:
        log: A path or a list of paths, an Arrow table, a pandas or polars frame, or a list or dict of cascades.
        options: How to read the log, and which part of it to keep.

    Example:
        >>> iae_fast.prepare({"m1": [("cy", 60), ("ann", 0), ("bob", 60)]}).select(["user", "position"]).to_pydict()
        {'user': ['ann', 'cy', 'bob'], 'position': [0, 1, 1]}
    """
    return read(log, options).cascades.to_table()


def read(
    log: Log,
    options: ReadOptions = DEFAULTS,
    *,
    need_adopters: bool = True,
    may_be_empty: bool = False,
    quiet: bool = False,
) -> Reading:
    """Read a log. Without `need_adopters` it may hold nothing but sources, as queries do."""
    check_type("options", options, ReadOptions)
    if isinstance(log, Cascades):
        if not options.selects:
            counts = len(log.user), len(log), len(log.users), int(np.sum(log.sizes == 1))
            return Reading(log, Summary(*counts, records=len(log.user)))
        selection = replace(options.selection(), trust_times=True)
        selected, summary = read(
            log.to_table(), selection, need_adopters=need_adopters, may_be_empty=may_be_empty, quiet=quiet
        )
        return Reading(replace(selected, numbered=log.numbered, reposts=log.reposts), summary)
    excluded = excluded_users(options)
    with progress.step("Reading", _STAGES) as advance:
        parts = [_without_times(part) if options.ignore_times else part for part in _parts(log, options, may_be_empty)]
        advance(1)
        events = merge(parts)
        if not options.trust_times:
            refuse_implausible_times(events, parts)
        del parts
        release_freed_memory(events.records)
        if need_adopters and events.untimed_row:
            raise InputError(f"{events.untimed_row}: {missing_order('time')}.")
        advance(1)
        cascades, summary = arrange(events, options, excluded)
    if not (len(cascades) or may_be_empty) or (need_adopters and summary.lone_sources == len(cascades)):
        raise _nothing_to_learn(events, summary)
    if not quiet:
        logger.info("%s", f"Taking {events.origin} as {events.how}.\n{summary.describe()}")
    return Reading(cascades, summary)


def _parts(log: Log, options: ReadOptions, may_be_empty: bool) -> list[Events]:
    paths = [log] if isinstance(log, str | os.PathLike) else log
    if not (isinstance(paths, list | tuple) and paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        return [table.read_rows(rows_of(log), options)]
    # An empty file is a day without events.
    files = (file for file in open_inputs(paths, options) if not file.is_blank)
    parts = list(read_files(files, options))
    if not parts and may_be_empty:
        nobody = no_authors().user
        return [Events(str(paths[0]), nobody, nobody, how="empty")]
    if not parts:
        raise InputError(f"{', '.join(str(path) if path != '-' else 'Standard input' for path in paths)} is empty.")
    return parts


def _without_times(events: Events) -> Events:
    if events.time is None:
        return events
    authors = events.authors._replace(time=np.full(len(events.authors.time), np.nan))
    return replace(events, time=None, dated=False, authors=authors)


def excluded_users(options: ReadOptions) -> pa.Array:
    if isinstance(options.exclude_users, str | os.PathLike):
        return read_user_list(options.exclude_users, options.encoding)
    with Rows("exclude_users", []).located():
        return encode_ids(column_of(list(options.exclude_users))).names


def _nothing_to_learn(events: Events, summary: Summary) -> InputError:
    problem = "no cascade has an adopter" if summary.cascades else "there are no events"
    advice = ""
    if summary.outside_window or summary.excluded:
        advice = f" Check {read_option('since')}, {read_option('until')} and {read_option('exclude_users')}."
    elif "event a row" in events.how and (
        summary.cascades or summary.rows_without_cascade or summary.rows_without_user
    ):
        advice = (
            f" Check {read_option('cascade_column')}, which must name the shared message and not each share, "
            f"and {read_option('user_column')}. {table.posts_advice()}"
        )
    elif events.reposts and summary.cascades:
        advice = f" It has no reposts. To follow links or the like, name them with {read_option('cascade_column')}."
    return InputError(f"Taking {events.origin} as {events.how}, {problem}.{advice}\n{summary.describe()}")
