"""Ranking users for sources and running cascades."""

from collections.abc import Callable, Iterator, Sequence
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, ParamSpec

import numpy as np
import pyarrow as pa

from iae_fast.core.queries import slice_queries
from iae_fast.core.text import texts_of
from iae_fast.errors import InputError
from iae_fast.methods.base import Ranker
from iae_fast.model import Model
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.query import ask, report_unknown
from iae_fast.prediction.standings import Standings, describe, place
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.workers import open_workers
from iae_fast.settings import DEFAULT_TOP, check_choice, check_range
from iae_kernels.ranks.heads import GIVEN, Queries
from iae_kernels.ranks.top import top_users
from iae_kernels.support.arrays import Int32s, Int64s

if TYPE_CHECKING:
    from iae_fast.read import Log

Arguments = ParamSpec("Arguments")

_ROW_COST = 4  # in head entries


class _Request(NamedTuple):
    queries: Queries
    task: Literal["audience", "next"]
    top: int
    candidates: Int32s | None
    explain: bool


class _Rows(NamedTuple):
    query: Int64s
    listed: Int32s
    """Into the candidates if there are any, else into the model's users."""
    user: Int32s
    standings: Standings
    reasons: pa.Array | None = None


def rank_batches(
    model: Model,
    source: str | None = None,
    *,
    after: Sequence[str] = (),
    cascades: "Log | None" = None,
    all_sources: bool = False,
    task: Literal["audience", "next"] = "audience",
    top: int | None = None,
    candidates: Sequence[str] | pa.Array | None = None,
    explain: bool = False,
    threads: int | None = None,
    cluster: Any = None,
    options: ReadOptions = DEFAULTS,
) -> Iterator[pa.Table]:
    """Rank for `source` (with the adopters `after` it), for running `cascades`, or for `all_sources`.

    Yields tables of bounded size, each with the best `top` users of whole queries. With `candidates`, only those
    users are ranked, and all of them unless `top` is given.
    """
    check_choice("task", task, ("audience", "next"))
    check_range("--top", top, 1)
    ranker, history = model.ranker, model.history
    queries, labels = ask(history, source, after, cascades, all_sources, options)
    if candidates is None:
        ids, numbers = history.log.users, None
        top = min(top or DEFAULT_TOP, history.users)
        costs = ranker.room(queries, top) + _ROW_COST * top
    else:
        listed = candidates.to_pylist() if isinstance(candidates, pa.Array | pa.ChunkedArray) else candidates
        ids = texts_of(list(dict.fromkeys(map(str, [listed] if isinstance(listed, str) else listed))))
        if not len(ids):
            raise InputError("The list of candidates is empty.")
        numbers = history.vocabulary.numbers(ids)
        report_unknown(ids, numbers < 0, "among the candidates")
        top = min(top or len(ids), len(ids))
        costs = ranker.room(queries, history.users) + _ROW_COST * len(ids)

    def request(run: slice) -> _Request:
        return _Request(slice_queries(queries, run), task, top, numbers, explain)

    with open_workers(threads, cluster) as workers:
        for run, rows in in_batches(_answer, ranker, costs, request, workers, "Ranking"):
            yield _table(ranker, {name: label[run] for name, label in labels.items()}, ids, rows)


def _joined(batches: Callable[Arguments, Iterator[pa.Table]]) -> Callable[Arguments, pa.Table]:
    def rank(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> pa.Table:
        """The tables of `rank_batches`, which takes the same arguments, as one."""
        return pa.concat_tables(batches(*arguments, **keywords))

    return update_wrapper(rank, batches, assigned=())


rank = _joined(rank_batches)


def _answer(ranker: Ranker, request: _Request) -> _Rows:
    rows = _best(ranker, request) if request.candidates is None else _among(ranker, request, request.candidates)
    if not request.explain:
        return rows
    from iae_fast.prediction.explanation import explain

    return rows._replace(reasons=explain(ranker, request.queries, rows.query, rows.user, rows.standings.scored))


def _best(ranker: Ranker, request: _Request) -> _Rows:
    queries = request.queries
    scored = ranker.score(queries, request.task, request.top)
    heads = scored.heads
    user, entry = np.empty((2, len(queries.start), request.top), np.int32)
    keys = np.empty((heads.stop - heads.start).max() + 1, np.int64)
    top_users(heads, heads.score.view(np.int32), queries, ranker.history.users, ranker.entry_of(), keys, user, entry)
    filled = entry != GIVEN
    query, column = np.nonzero(filled)
    user = user[filled]
    return _Rows(query, user, user, describe(ranker, scored, query, user, entry[filled], column + 1))


def _among(ranker: Ranker, request: _Request, candidates: Int32s) -> _Rows:
    """The candidates in the order that the full ranking has them, and then the unknown ones."""
    count, size = len(request.queries.start), len(candidates)
    user = np.tile(candidates, count)
    found = place(ranker, request.queries, request.task, np.arange(count + 1) * size, user)
    unknown, given = ranker.history.users + 1, ranker.history.users + 2
    full_rank = np.where(user < 0, unknown, np.where(found.rank == 0, given, found.rank)).reshape(count, size)
    order = np.argsort(full_rank, kind="stable")[:, : request.top]
    query, column = np.nonzero(np.take_along_axis(full_rank, order, 1) != given)
    listed = order[query, column].astype(np.int32)
    at = query * size + listed
    lateness = None if found.lateness is None else found.lateness[at]
    return _Rows(query, listed, user[at], Standings(column + 1, found.scored[at], found.score[at], lateness))


def _table(ranker: Ranker, labels: dict[str, pa.Array], ids: pa.Array, rows: _Rows) -> pa.Table:
    standings = rows.standings
    columns = {name: label.take(rows.query) for name, label in labels.items()}
    columns |= {"rank": standings.rank, "user": ids.take(rows.listed), "score": standings.score}
    if ranker.gives_probability:
        columns["probability"] = standings.score
    if standings.lateness is not None:
        columns["expected_position"] = standings.lateness
    basis = np.where(rows.user < 0, 2, standings.scored)
    columns["basis"] = pa.array(["popularity", ranker.basis, "unknown user"]).take(basis)
    if rows.reasons is not None:
        columns["explanation"] = rows.reasons
    return pa.table(columns)
