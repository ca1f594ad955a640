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


def replay(job: Job, learned: Learned, log: Cascades, moments: Float64s, horizon: float) -> Iterator[Round]:
    """What was learned must come from the job's events, which lie before the first moment. It is only updated."""
    method = find_method(job.settings.method)
    for moment in moments.tolist():
        old_history, job = (
            job.history,
            job._replace(history=History.to_train_on(log.before(np.nextafter(moment, np.inf)))),
        )
        learned = method.brought_up_to_date(job, old_history, learned)
        yield _ask(job, method.ranker(job.history, learned.arrays), log, moment, horizon)


def _ask(job: Job, ranker: Ranker, log: Cascades, moment: float, horizon: float) -> Round:
    history, name = job.history, job.settings.method
    latest = np.arange(len(history.log))[-LATEST_CASCADES:]
    cascades = log.take(latest)
    held_out = queries_at(history, cascades, np.arange(len(latest)), np.full(len(latest), moment), horizon)
    queries = held_out.queries._replace(logged=latest.astype(np.int32))
    request = RankingRequest("audience", min(TOP, history.users), explain=False)

    def of_model() -> tuple[dict[str, Rows], dict[str, Arrays]]:
        forecasts = {name: ranker.forecast(queries)} if find_method(name).forecasts else {}
        return {name: top_rows(ranker, queries, request)}, forecasts

    def of_rules() -> tuple[dict[str, Rows], dict[str, Arrays]]:
        rankers = {rule: make(history, {}) for rule, make in COUNTING_RANKERS.items() if rule != name}
        rankings = {rule: top_rows(counting, queries, request) for rule, counting in rankers.items()}
        return rankings, {REGRESSION: regression_forecast(history.log, queries)}

    (ranking, forecast), (rankings, forecasts) = job.workers.run(of_model, of_rules)
    return Round(moment, cascades, history.log.users, held_out, ranking | rankings, forecast | forecasts)
