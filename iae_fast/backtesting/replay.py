"""Replaying a log: at each of some moments, update a model and put the same questions to it and to simple rules."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.errors import InputError, argument
from iae_fast.evaluation.tasks import HeldOutQueries, queries_at
from iae_fast.methods import find_method
from iae_fast.methods.base import Arrays, Job, Learned, Ranker
from iae_fast.methods.baselines.counting import CooccurrenceRanker, ExposureRanker, OwnRanker, PopularityRanker
from iae_fast.methods.baselines.size_regression import REGRESSION, regression_forecast
from iae_fast.prediction.ranking import RankingRequest, Rows, top_rows
from iae_kernels.support.arrays import Float64s

FIRST_SHARE, LAST_SHARE = 0.75, 0.98
"""Of the cascades: the moments lie between the starts of these two."""
LATEST_CASCADES, TOP = 30, 100
COUNTING_RANKERS: dict[str, Callable[[History, Arrays], Ranker]] = {
    "popularity": PopularityRanker,
    "own": OwnRanker,
    "cooccurrence": CooccurrenceRanker,
    "exposure": ExposureRanker,
}

_DELAY = 1 / 144  # from a cascade's start to the moment, in horizons; for a day, it is ten minutes
_ROUNDS_IN_MEMORY = 2  # each holds a copy of the log, and its indexes


class Round(NamedTuple):
    """The questions of one moment, and each method's answers."""

    moment: float
    cascades: Cascades
    """Those that were asked about, with all of their events."""
    users: pa.Array
    """The ids of those whom the methods knew."""
    held_out: HeldOutQueries
    rankings: dict[str, Rows]
    forecasts: dict[str, Arrays]


def training_part(log: Cascades) -> Cascades:
    return log.before(float(log.starts[int(FIRST_SHARE * len(log))]))


def choose_moments(log: Cascades, horizon: float, count: int) -> Float64s:
    """Each is shortly after a cascade starts, and early enough for the log to show its whole horizon."""
    moments = log.starts[: int(LAST_SHARE * len(log)) + 1] + _DELAY * horizon
    moments = moments[int(FIRST_SHARE * len(log)) :]
    moments = moments[moments + horizon <= log.end]
    if not len(moments):
        raise InputError(
            "The last quarter of the log's cascades start less than one horizon before its end, so no answer could be "
            f"checked. Choose a shorter {argument('within')}."
        )
    return np.unique(moments[np.linspace(0, len(moments) - 1, count).astype(np.int64)])


class _Task(NamedTuple):
    method: str
    history: History
    arrays: Arrays
    moment: float
    horizon: float


def replay(job: Job, learned: Learned, log: Cascades, moments: Float64s, horizon: float) -> Iterator[Round]:
    """What was learned must come from the job's events, which lie before the first moment. It is only updated.

    Each update needs the one before it, and stays on this machine. The workers put the questions meanwhile.
    """
    name, workers = job.settings.method, job.workers

    def tasks(job: Job, learned: Learned) -> Iterator[_Task]:
        for moment in moments.tolist():
            old_history = job.history
            job = job._replace(history=History.to_train_on(log.before(np.nextafter(moment, np.inf))))
            learned = find_method(name).brought_up_to_date(job, old_history, learned)
            yield _Task(name, job.history, learned.arrays, moment, horizon)

    ahead = None if workers.client else min(workers.threads, _ROUNDS_IN_MEMORY)
    return workers.map(_ask, log, tasks(job._replace(workers=workers.local()), learned), ahead=ahead)


def _ask(log: Cascades, task: _Task) -> Round:
    name, history, arrays, moment, horizon = task
    latest = np.arange(len(history.log))[-LATEST_CASCADES:]
    cascades = log.take(latest)
    held_out = queries_at(history, cascades, np.arange(len(latest)), np.full(len(latest), moment), horizon)
    queries = held_out.queries._replace(logged=latest.astype(np.int32))
    request = RankingRequest("audience", min(TOP, history.users), explain=False)
    rankers = {name: find_method(name).ranker(history, arrays)}
    rankers |= {rule: make(history, {}) for rule, make in COUNTING_RANKERS.items() if rule != name}
    rankings = {rule: top_rows(ranker, queries, request) for rule, ranker in rankers.items()}
    forecasts = {name: rankers[name].forecast(queries)} if find_method(name).forecasts else {}
    forecasts[REGRESSION] = regression_forecast(history.log, queries)
    return Round(moment, cascades, history.log.users, held_out, rankings, forecasts)
