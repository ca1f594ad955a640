"""Scoring seeds and watch lists, beside simple rules, on the cascades that came after the training log."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.core.vocabulary import Vocabulary
from iae_fast.decisions.candidates import Known
from iae_fast.decisions.seeds import SeedRequest, choose_seeds
from iae_fast.decisions.watch import PLAIN, choose_watched, cover, coverage_gains, warnings_in
from iae_fast.errors import InputError
from iae_fast.methods.base import Ranker
from iae_fast.runtime.workers import Workers
from iae_kernels.decisions.greedy import Coverage, gains_of
from iae_kernels.support.arrays import Float64s, Int32s

SEED_COUNTS, WATCH_COUNTS = (10, 50), (20, 100)
_SCHEMA = pa.schema(
    {"decision": pa.string(), "top": pa.int64(), "rule": pa.string(), "score": pa.float64(), "expected": pa.float64()}
)
Row = dict[str, Any]


def score_decisions(ranker: Ranker, later: Cascades, workers: Workers) -> pa.Table:
    rows = [*_seed_rows(ranker, later, workers), *_watch_rows(ranker.history, later, workers)]
    return pa.Table.from_pylist(rows, _SCHEMA)


def _rows(decision: str, counts: tuple[int, ...], gains: dict[str, Float64s], expected: Float64s) -> Iterator[Row]:
    for top in sorted({min(count, len(expected)) for count in counts}):
        for rule, found in gains.items():
            promised = float(expected[:top].sum()) if rule == decision else None
            yield dict(zip(_SCHEMA.names, (decision, top, rule, float(found[:top].sum()), promised), strict=True))


def _seed_rows(ranker: Ranker, later: Cascades, workers: Workers) -> Iterator[Row]:
    """The candidates are the known users who do post again, since only they can be scored."""
    history, log = ranker.history, ranker.history.log
    sources = history.vocabulary.numbers(later.users)[later.sources]
    candidates = np.unique(sources[sources >= 0])
    if not (ranker.gives_probability and len(candidates)):
        return
    most, reach = max(SEED_COUNTS), _reach(later, sources, candidates)
    picks = choose_seeds(ranker, SeedRequest(Known(candidates, np.ones(len(candidates))), most), workers)
    posts, adopters = (
        np.bincount(log.sources, weights, history.users)[candidates] for weights in (None, log.sizes - 1)
    )
    largest = np.argsort(-adopters / np.maximum(posts, 1), kind="stable")[:most].astype(np.int32)
    gains = {"seeds": gains_of(reach, picks.candidate), "largest past size": gains_of(reach, largest)}
    yield from _rows("seeds", SEED_COUNTS, gains, picks.gain)


def _reach(later: Cascades, sources: Int32s, candidates: Int32s) -> Coverage:
    """Whom each candidate reaches by posting one of its later messages, drawn at random."""
    place, users = np.where(sources >= 0, np.searchsorted(candidates, sources), -1), len(later.users)
    of_event = np.repeat(place, later.sizes)
    pairs, times = np.unique(
        (of_event * users + later.user)[(of_event >= 0) & (later.position > 0)], return_counts=True
    )
    candidate, user = np.divmod(pairs, users)
    share = (times / np.bincount(place[place >= 0])[candidate]).astype(np.float32)
    offsets = np.searchsorted(candidate, np.arange(len(candidates) + 1))
    return Coverage(offsets, user.astype(np.int32), share, np.zeros(len(candidates)), np.ones(users), independent=True)


def _watch_rows(history: History, later: Cascades, workers: Workers) -> Iterator[Row]:
    most = max(WATCH_COUNTS)
    try:
        picks = choose_watched(history.log, most, None, workers)
    except InputError:  # the log is too short to choose from
        return
    lists = {
        "watch": picks.candidate,
        "most active": np.arange(min(most, history.users)),
        "plain cover": cover(warnings_in(history.log), PLAIN, most),
    }
    future, vocabulary = warnings_in(later), Vocabulary(later.users)
    gains = {
        rule: coverage_gains(future, vocabulary.numbers(history.log.users.take(users))) for rule, users in lists.items()
    }
    yield from _rows("watch", WATCH_COUNTS, gains, picks.gain)
