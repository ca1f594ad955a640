"""Ranking users for sources and running cascades."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.core.queries import slice_queries
from iae_fast.methods.base import Ranker
from iae_fast.prediction.batching import in_batches
from iae_fast.prediction.explanation import explain_rows
from iae_fast.prediction.query import LabelledQueries, UserIds, listed_ids, report_unknown
from iae_fast.prediction.standings import Standings, look_up, place
from iae_fast.runtime.arguments import boolean, check_choice, whole_number
from iae_fast.runtime.workers import open_workers
from iae_fast.settings import DEFAULT_TOP, RankTask
from iae_kernels.ranks.heads import EXCLUDED, Queries
from iae_kernels.ranks.top import top_users
from iae_kernels.support.arrays import Int32s, Int64s

_ROW_COST = 4  # of an output row, in head entries


class RankingRequest(NamedTuple):
    """What to list for each query."""

    task: RankTask
    top: int
    explain: bool
    candidates: Int32s | None = None
    """The only users to list, with -1 for an unknown one."""
    candidate_ids: pa.Array | None = None


class Rows(NamedTuple):
    query: Int64s
    listed: Int32s
    """Into the candidates if there are any, else into the model's users."""
    user: Int32s
    standings: Standings
    explanations: pa.Array | None = None


def ranking_request(
    history: History, task: RankTask, top: int | None, candidates: UserIds | os.PathLike[str] | None, explain: bool
) -> RankingRequest:
    check_choice("task", task, get_args(RankTask))
    explain = boolean("explain", explain)
    top = None if top is None else whole_number("top", top, 1)
    if candidates is None:
        return RankingRequest(task, min(top or DEFAULT_TOP, history.users), explain)
    ids = listed_ids("candidates", candidates)
    numbers = history.vocabulary.numbers(ids)
    report_unknown(ids, numbers < 0, "among the candidates")
    return RankingRequest(task, min(top or len(ids), len(ids)), explain, numbers, ids)


def ranking_tables(
    ranker: Ranker, asked: LabelledQueries, request: RankingRequest, threads: int | None, cluster: Any
) -> Iterator[pa.Table]:
    """Tables of bounded size, each with the rows of whole queries."""
    (queries, labels, _), history = asked, ranker.history
    if request.candidates is None:
        ids, costs = history.log.users, ranker.room(queries, request.top) + _ROW_COST * request.top
    else:
        ids, costs = request.candidate_ids, ranker.room(queries, history.users) + _ROW_COST * len(request.candidates)

    def task_for(run: slice) -> tuple[Queries, RankingRequest]:
        return slice_queries(queries, run), request

    with open_workers(threads, cluster) as workers:
        for run, rows in in_batches(_rank_batch, ranker, costs, task_for, workers, "Ranking"):
            yield _table(ranker, {name: label[run] for name, label in labels.items()}, ids, rows)


def _rank_batch(ranker: Ranker, batch: tuple[Queries, RankingRequest]) -> Rows:
    queries, request = batch
    if request.candidates is None:
        rows = top_rows(ranker, queries, request)
    else:
        rows = _candidate_rows(ranker, queries, request, request.candidates)
    if not request.explain:
        return rows
    return rows._replace(explanations=explain_rows(ranker, queries, rows.query, rows.user, rows.standings.has_evidence))


def top_rows(ranker: Ranker, queries: Queries, request: RankingRequest) -> Rows:
    scored = ranker.score(queries, request.task, request.top)
    heads = scored.heads
    user, entry = np.empty((2, len(queries.start), request.top), np.int32)
    keys = np.empty((heads.stop - heads.start).max() + 1, np.int64)
    top_users(heads, heads.score.view(np.int32), queries, ranker.history.users, ranker.entry_of(), keys, user, entry)
    filled = entry != EXCLUDED
    query, column = np.nonzero(filled)
    user = user[filled]
    return Rows(query, user, user, look_up(ranker, scored, query, user, entry[filled], column + 1))


def _candidate_rows(ranker: Ranker, queries: Queries, request: RankingRequest, candidates: Int32s) -> Rows:
    """The candidates in the order that the full ranking has them, and then the unknown ones."""
    count, size = len(queries.start), len(candidates)
    user = np.tile(candidates, count)
    found = place(ranker, queries, request.task, np.arange(count + 1) * size, user, with_probabilities=True)
    rank_of_unknown, rank_of_given = ranker.history.users + 1, ranker.history.users + 2
    full_rank = np.select([user < 0, found.rank == 0], [rank_of_unknown, rank_of_given], found.rank)
    full_rank = full_rank.reshape(count, size)
    order = np.argsort(full_rank, kind="stable")[:, : request.top]
    query, column = np.nonzero(np.take_along_axis(full_rank, order, 1) != rank_of_given)
    listed = order[query, column].astype(np.int32)
    at = query * size + listed
    position = None if found.expected_position is None else found.expected_position[at]
    return Rows(query, listed, user[at], Standings(column + 1, found.has_evidence[at], found.score[at], position))


def _table(ranker: Ranker, labels: dict[str, pa.Array], ids: pa.Array, rows: Rows) -> pa.Table:
    standings = rows.standings
    columns = {name: label.take(rows.query) for name, label in labels.items()}
    columns |= {"rank": standings.rank, "user": ids.take(rows.listed), "score": standings.score}
    if ranker.gives_probability:
        columns["probability"] = standings.score
    if standings.expected_position is not None:
        columns["expected_position"] = standings.expected_position
    bases = ["popularity", ranker.basis, "unknown user"]
    columns["basis"] = pa.array(bases).take(np.where(rows.user < 0, len(bases) - 1, standings.has_evidence))
    if rows.explanations is not None:
        columns["explanation"] = rows.explanations
    return pa.table(columns)
