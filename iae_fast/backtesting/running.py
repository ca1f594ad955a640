"""Running a backtest."""

from typing import Any

import numpy as np
import pyarrow as pa

from iae_fast.backtesting.decisions import score_decisions
from iae_fast.backtesting.replay import choose_moments, replay, training_part
from iae_fast.backtesting.result import Backtest
from iae_fast.backtesting.round_tables import question_table, ranking_table
from iae_fast.core.cascades import Cascades
from iae_fast.core.durations import Duration, check_duration, default_horizon, describe_duration, parse_duration
from iae_fast.core.history import History
from iae_fast.core.units import describe_as_date
from iae_fast.errors import InputError, bad_argument
from iae_fast.methods import METHODS, NEURAL, find_method
from iae_fast.methods.base import Job
from iae_fast.methods.defaults import with_defaults
from iae_fast.read.log import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime import progress
from iae_fast.runtime.arguments import check_choice, whole_number
from iae_fast.runtime.workers import Workers, open_workers
from iae_fast.settings import DEFAULT_METHOD, DEFAULT_MOMENTS, MAX_SEED, Settings

MAX_MOMENTS = 10_000


def backtest(
    log: Log,
    method: str = DEFAULT_METHOD,
    *,
    within: Duration | None = None,
    moments: int = DEFAULT_MOMENTS,
    seed: int = 0,
    threads: int | None = None,
    cluster: Any = None,
    options: ReadOptions = DEFAULTS,
) -> Backtest:
    """Replay a log as it grew, and score a model that is kept up to date beside simple rules that are just as fresh.

    The model is fitted once, on the events before the last quarter of the cascades, and is then only updated. At each
    moment it ranks 100 users for each of the 30 latest cascades, and forecasts their further adopters. The seeds and
    the watch list that it would have chosen at first are scored on all the later cascades.

    Args:
        log: A log whose cascades share a clock, in any form that `fit` reads.
        method: The method to test. The neural ones cannot be updated, and so cannot be tested.
        within: The horizon. The default is a day, or about as long as the log's cascades usually last.
        moments: How many moments to ask at.
        seed: The seed of the fit.
        threads: How many threads to use. The default is one for each core.
        cluster: A Dask client, or the address of a Dask scheduler, to spread the moments over.
        options: How to read the log, and which part of it to keep.

    Example:
        >>> iae_fast.backtest(iae_fast.simulate(), moments=5).scores["method"].to_pylist()
        ['iae-plus', 'popularity', 'own', 'cooccurrence', 'exposure', 'regression']
    """
    check_choice("method", method, METHODS)
    if method in NEURAL:
        raise bad_argument("method", f"cannot be {method!r} here, because that method cannot be updated.")
    moments, seed = whole_number("moments", moments, 1, MAX_MOMENTS), whole_number("seed", seed, 0, MAX_SEED)
    if within is not None:
        check_duration("within", within)
    with open_workers(threads, cluster) as workers:
        return run_backtest(
            read(log, options).cascades, with_defaults(Settings(method, seed=seed)), within, moments, workers
        )


def run_backtest(
    log: Cascades, settings: Settings, within: Duration | None, moments: int, workers: Workers
) -> Backtest:
    if not log.shares_a_clock:
        lack = "each of these counts from its own zero" if log.timed else "this log has no times"
        raise InputError(f"A backtest needs cascades that share a clock, and {lack}. Use compare instead.")
    first_part, name, method = training_part(log), settings.method, find_method(settings.method)
    if len(first_part) == len(first_part.user):
        raise InputError("Nobody adopts before the last quarter of the cascades, so there is nothing to train on.")
    horizon = default_horizon(first_part) if within is None else parse_duration("within", within, log)
    chosen, job = choose_moments(log, horizon, moments), Job(History.to_train_on(first_part), settings, workers)
    learned, later = method.train(job), log.take(np.arange(len(first_part), len(log)))
    decisions = score_decisions(method.ranker(job.history, learned.arrays), later, workers)
    with progress.step("Replaying", len(chosen)) as advance:
        tables = []
        for answers in replay(job, learned, log, chosen, horizon):
            tables.append((question_table(answers), ranking_table(answers, name)))
            advance(1)
    questions, rankings = (pa.concat_tables(parts) for parts in zip(*tables, strict=True))
    asked = questions.filter(pa.array(questions["method"].to_numpy() == name))["adopters"].to_numpy()
    has_probabilities, adoptions = method.forecasts, int(np.sum(rankings["adopted"].to_numpy()))
    summed = float(np.sum(rankings["score"].to_numpy(), dtype=np.float64))
    facts = {
        "within": describe_duration(horizon, log),
        "moments": len(chosen),
        "first_moment": describe_as_date(chosen[0], log),
        "last_moment": describe_as_date(chosen[-1], log),
        "questions": len(asked),
        "questions_with_adopters": int(np.count_nonzero(asked)),
        "has_probabilities": has_probabilities,
        "probabilities_over_actual": summed / adoptions if has_probabilities and adoptions else None,
    }
    return Backtest(name, questions, rankings, facts, decisions)
