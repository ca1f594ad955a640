"""Training iae-plus: the spaces on the whole log, and everything else on out-of-fold examples."""

from collections.abc import Collection
from functools import partial

import numpy as np

from iae_fast.methods.base import Job, Learned
from iae_fast.methods.plus.calibration import SizeForecasts, calibrate
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.ending import fit_ending
from iae_fast.methods.plus.examples import out_of_fold_examples
from iae_fast.methods.plus.folds import make_folds
from iae_fast.methods.plus.parameters import TASKS, Parameters
from iae_fast.methods.plus.position import fit_position_model, periods, position_intercepts, trust_after_log
from iae_fast.methods.plus.replay import Delays
from iae_fast.methods.plus.reranker import RerankerData, fit_reranker, fit_scaling
from iae_fast.methods.plus.retrieval import fit_retrieval_weights
from iae_fast.methods.plus.size import Forecaster
from iae_fast.methods.plus.size_training import fit_size_model, size_examples
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.runtime import progress
from iae_fast.runtime.memory import release_freed_memory

_STAGES = 3


def train(job: Job, hidden_features: Collection[str] = ()) -> Learned:
    """`hidden_features` names candidate features to keep from the re-rankers, to measure what they add."""
    config, threads = Config.of(job.history.log, job.settings), job.workers.local()
    with progress.step("Training", _STAGES) as advance:
        ordered, delays = OrderedLog(job.history), Delays(job.history.log, config.short_wait)
        folds = make_folds(ordered, delays, config, threads)
        retrieval_weights = fit_retrieval_weights(folds, config, threads)
        position, trust = fit_position_model(folds), trust_after_log(folds, len(job.history.log))
        intercepts = np.hstack(list(threads.map(position_intercepts, position, folds)))
        examples = out_of_fold_examples(folds, retrieval_weights, config, threads)
        intercepts = intercepts[periods(examples.query_features), examples.block]
        release_freed_memory(ordered.events)
        advance(1)

        data = RerankerData(examples, fit_scaling(examples, hidden_features), position, intercepts, config)
        *networks, size = threads.run(
            *(partial(fit_reranker, data, task) for task in TASKS),
            partial(fit_size_model, size_examples(ordered, delays, config, threads), job.history.log, delays),
        )
        sizes = SizeForecasts(ordered, delays, Forecaster(size, ordered))

        calibrations = (partial(calibrate, examples, *pair, sizes) for pair in zip(TASKS, networks, strict=True))
        *rerankers, ending = threads.run(*calibrations, partial(fit_ending, examples))
        report = {"rehearsed_queries": len(examples.size), "scorer_loss": networks[TASKS.index("next")].loss.tolist()}
        del examples, data, networks, sizes, ordered  # each stage's memory is freed before the next one needs its own
        advance(1)

        slots, triples = train_spaces(job.history, job.settings, job.workers)
    by_task = dict(zip(TASKS, rerankers, strict=True))
    parameters = Parameters(len(job.history.log.user), slots, retrieval_weights, by_task, ending, size, position, trust)
    return Learned(parameters.to_arrays(), {"triples": triples, "slots": len(slots.user), **report})
