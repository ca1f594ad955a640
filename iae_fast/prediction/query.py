"""The three ways to ask about cascades: one source, a log of running cascades, or every known source."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.core.queries import whole_cascades
from iae_fast.core.text import texts_of
from iae_fast.errors import InputError
from iae_fast.read.options import ReadOptions
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools

if TYPE_CHECKING:
    from iae_fast.read import Log

logger = logging.getLogger(__name__)


class Asked(NamedTuple):
    queries: Queries
    labels: dict[str, pa.Array]
    """The output columns that name each query."""


def ask(
    history: History,
    source: str | None,
    after: Sequence[str],
    cascades: "Log | None",
    all_sources: bool,
    options: ReadOptions,
) -> Asked:
    if (source is not None) + (cascades is not None) + all_sources != 1:
        raise InputError("Give exactly one of --source, --cascades and --all-sources.")
    if after and source is None:
        raise InputError("--after goes with --source.")
    if cascades is None and (options.exclude_users or options.since is not None or options.until is not None):
        raise InputError(
            "--since, --until and --exclude-users select from a log: give them to fit, or with --cascades."
        )
    if all_sources:
        start = np.arange(len(history.sources))
        queries = Queries(start, start + 1, history.sources, np.full(len(start), np.nan))
        return Asked(queries, {"source": history.log.users.take(history.sources)})
    if cascades is None:
        ids = texts_of(list(dict.fromkeys(map(str, [source, *([after] if isinstance(after, str) else after)]))))
        user = history.vocabulary.numbers(ids)
        report_unknown(ids, user < 0, "in the query")
        queries = Queries(np.zeros(1, np.int64), np.full(1, len(ids)), user, np.full(len(ids), np.nan))
        return Asked(queries, {"source": ids[:1]})

    from iae_fast.read import read

    running = read(cascades, options, need_adopters=False).cascades
    queries = whole_cascades(history, running)
    unknown = np.zeros(len(running.users), np.bool_)
    unknown[running.user[queries.user < 0]] = True
    report_unknown(running.users, unknown, "in the cascades")
    return Asked(queries, {"cascade": running.ids, "source": running.users.take(running.sources)})


def report_unknown(ids: pa.Array, unknown: Bools, where: str) -> None:
    if unknown.any():
        missing = np.flatnonzero(unknown)
        examples = ", ".join(repr(ids[int(at)].as_py()) for at in missing[:5]) + ", ..." * (len(missing) > 5)
        counted = "1 user" if len(missing) == 1 else f"{len(missing):,} users"
        logger.info(f"Unknown to the model: {counted} {where} ({examples}).")
