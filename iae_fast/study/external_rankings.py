"""Scoring rankings that were made elsewhere, in the format that `rank` writes."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.cascades import Cascades, spans
from iae_fast.core.history import History
from iae_fast.errors import InputError
from iae_fast.evaluation.metrics import CascadeScores, score_cascades
from iae_fast.evaluation.tasks import HeldOutQueries
from iae_fast.prediction.standings import Standings
from iae_kernels.support.arrays import Float64s, Int64s

logger = logging.getLogger(__name__)

_UNLISTED = (1 << 31) - 1


def query_ids(held_out: HeldOutQueries, test: Cascades) -> pa.Array:
    """A test cascade's id; for `next`, followed by # and the number of users given."""
    ids = test.ids.take(held_out.cascade)
    if held_out.task != "next":
        return ids
    separator = "#"
    while pc.any(pc.match_substring(test.ids, separator)).as_py():
        separator += "#"
    given = pa.array(held_out.queries.stop - held_out.queries.start).cast(pa.string())
    return pc.binary_join_element_wise(ids, given, separator)


class ExternalRankings:
    """One outside model's lists, by `cascade` where they have that column and by `source` where they do not.

    As for every method, the candidates are the users known from training. A user who is not listed is never found.
    """

    def __init__(self, name: str, tables: list[pa.Table], history: History) -> None:
        self.name, self.history = name, history
        if len({tuple(table.column_names) for table in tables}) > 1:
            raise InputError(f"The predictions of {name} are in several files, which must have the same columns.")
        columns = dict(zip(tables[0].column_names, pa.concat_tables(tables).columns, strict=True))
        columns = {name: column.combine_chunks() for name, column in columns.items()}
        self._by = "cascade" if "cascade" in columns else "source"
        self._names, ranking = _numbered(columns[self._by])
        self._sources = None
        if self._by == "cascade" and "source" in columns:
            self._sources = columns["source"].take(np.unique(ranking, return_index=True)[1])
        ids, listed = _numbered(columns["user"])
        pairs, counts = np.unique(ranking << 32 | listed, return_counts=True)
        if counts.max() > 1:
            which, twice = divmod(int(pairs[counts.argmax()]), 1 << 32)
            raise InputError(
                f"The predictions of {name} list user {ids[twice].as_py()!r} twice for {self._by} "
                f"{self._names[which].as_py()!r}. Give one ranking for each {self._by}."
            )

        user = history.vocabulary.numbers(ids)[listed]
        if (user < 0).all():
            raise InputError(f"The predictions of {name} list no user of the training log; one is {ids[0].as_py()!r}.")
        if (user < 0).any():
            logger.info(f"{name}: left out {np.sum(user < 0):,} rows whose user is not in the training log.")
        worse = columns["rank"].to_numpy() if "rank" in columns else -columns["score"].to_numpy()
        # Ties go by popularity, never by the order of rows, which may follow the answers.
        rows = np.lexsort((user, worse, ranking))
        rows = rows[user[rows] >= 0]
        place = np.arange(1, len(rows) + 1) - np.searchsorted(ranking[rows], ranking[rows])
        expected_position = columns["expected_position"].to_numpy() if "expected_position" in columns else worse
        keys = ranking[rows] << 32 | user[rows]
        order = np.argsort(keys)
        self._keys, self._place, self._expected_position = keys[order], place[order], expected_position[rows][order]

    def score_cascades(self, query_sets: Sequence[HeldOutQueries], test: Cascades) -> dict[str, CascadeScores]:
        """The scores for each task that these lists answer."""
        cascade_scores: dict[str, CascadeScores] = {}
        for held_out in query_sets:
            ranking = self._ranking_for(held_out, test)
            if missing := int(np.sum(ranking < 0)):
                fate = "it is not scored" if missing == len(ranking) else "those get no credit"
                logger.info(
                    f"{self.name} has no list for {missing:,} of {len(ranking):,} {held_out.task} queries; {fate}."
                )
            if missing < len(ranking):
                cascade_scores[held_out.task] = score_cascades(
                    held_out, self._standings(held_out, ranking), self.history
                )
        if not cascade_scores:
            raise InputError(
                f"No {self._by} in the predictions of {self.name}, such as {self._names[0].as_py()!r}, is among the "
                "test queries. Rank the queries that compare --export writes."
            )
        return cascade_scores

    def _ranking_for(self, held_out: HeldOutQueries, test: Cascades) -> Int64s:
        """Each query's list, or -1. With no lists of its own, `next` uses those made from the source alone."""
        sources = test.users.take(test.sources[held_out.cascade])
        choices = [sources] if self._by == "source" else [query_ids(held_out, test), test.ids.take(held_out.cascade)]
        for ids in choices:
            found = pc.index_in(ids, self._names)
            if found.null_count < len(found):
                break
        if (
            self._sources is not None
            and (at := pc.index(pc.equal(self._sources.take(found), sources), False).as_py()) >= 0
        ):
            raise InputError(
                f"The predictions of {self.name} are for other cascades: in the test part, the source of "
                f"{ids[at].as_py()!r} is {sources[at].as_py()!r}. Rank the queries that compare --export writes."
            )
        ranking: Int64s = found.fill_null(-1).to_numpy().astype(np.int64)
        return ranking

    def _standings(self, held_out: HeldOutQueries, ranking: Int64s) -> Standings:
        queries, numbers = held_out.queries, np.arange(len(ranking))
        asking = np.repeat(numbers, np.diff(held_out.offsets))
        place, expected_position = self._look_up(ranking[asking], held_out.target.astype(np.int64))
        # Given users are no candidates, so those that a list has ahead of a target give up their places.
        offsets, events = spans(queries.start, queries.stop - queries.start)
        giving = np.repeat(numbers, np.diff(offsets))
        vacated = np.sort(giving << 32 | self._look_up(ranking[giving], queries.user[events].astype(np.int64))[0])
        ahead = np.searchsorted(vacated, asking << 32 | place) - offsets[asking]
        listed = place != _UNLISTED
        score = -place.astype(np.float32)
        return Standings(np.where(listed, place - ahead, 0), listed, score, expected_position.astype(np.float32))

    def _look_up(self, ranking: Int64s, user: Int64s) -> tuple[Int64s, Float64s]:
        keys = ranking << 32 | user  # negative if either is missing
        at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        found = self._keys[at] == keys
        return np.where(found, self._place[at], _UNLISTED), np.where(found, self._expected_position[at], np.inf)


def _numbered(texts: pa.Array) -> tuple[pa.Array, Int64s]:
    encoded = texts.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)
