"""Training iae-plus: the spaces on the whole log, and everything else on out-of-fold examples."""

from collections.abc import Collection

from iae_fast.methods.base import Job, Learned
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.examples import out_of_fold_examples
from iae_fast.methods.plus.folds import make_folds
from iae_fast.methods.plus.parameters import TASKS, Parameters
from iae_fast.methods.plus.position import fit_position_model
from iae_fast.methods.plus.reranker import RerankerData, fit_reranker, fit_scaling
from iae_fast.methods.plus.retrieval import fit_retrieval_weights
from iae_fast.methods.plus.size import fit_size_model
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.runtime import progress

_STAGES = 3


def train(job: Job, hidden_features: Collection[str] = ()) -> Learned:
    """`hidden_features` names candidate features to keep from the re-rankers, to measure what they add."""
    config, threads = Config.of(job.history.log, job.settings), job.workers.local()
    with progress.step("Training", _STAGES) as advance:
        folds = make_folds(job.history.log, config, threads)
        retrieval_weights = fit_retrieval_weights(folds, config, threads)
        examples = out_of_fold_examples(folds, retrieval_weights, config, threads)
        position = fit_position_model(folds)
        del folds  # each stage's memory is freed before the next one needs its own
        advance(1)

        size = fit_size_model(examples)
        data = RerankerData(examples, fit_scaling(examples, hidden_features), position, config)
        rerankers, losses = zip(*threads.map(fit_reranker, data, TASKS), strict=True)
        report = {"rehearsed_queries": len(examples.size), "scorer_loss": losses[TASKS.index("next")].tolist()}
        del examples, data
        advance(1)

        slots, triples = train_spaces(job.history, job.settings, job.workers)
    by_task = dict(zip(TASKS, rerankers, strict=True))
    parameters = Parameters(config.short_wait, slots, retrieval_weights, by_task, size, position)
    return Learned(parameters.to_arrays(), {"triples": triples, "slots": len(slots.user), **report})
