"""Out-of-fold training examples: each fold's queries, with a sample of their shortlists."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import offsets_of
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.folds import Fold
from iae_fast.methods.plus.replay import Questions
from iae_fast.methods.plus.signals import retrieval_params
from iae_fast.runtime.memory import release_freed_memory
from iae_fast.runtime.workers import Workers
from iae_fast.settings import MAX_SEED
from iae_kernels.plus.columns import CANDIDATE, QUERY, QUERY_COLUMN
from iae_kernels.plus.retrieval import RetrievalParams
from iae_kernels.plus.sampling import SILENT, Sample, SamplingPlan, draw_sample
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s

ROWS_PER_QUERY = 48
_FEWEST_QUERIES = 20  # of a fold, in a sample that takes only a share of them


class TrainingExamples(NamedTuple):
    """Query q has `size[q]` sampled candidates, whose features are in `candidate_features[block[q]]`.

    The blocks are not packed, which would copy most of a fit's memory. The other arrays have a row for each query.
    """

    candidate_features: Float32s
    questions: Questions
    block: Int64s
    size: Int64s
    query_features: Float32s
    further_adopters: Int64s
    is_live: Bools
    weight: Float32s
    end_weight: Float32s
    evidence_cascades: Int64s
    # With a column for each candidate; see `Sample`.
    log_retrieval_score: Float32s
    inclusion: Float32s
    step: Int32s

    @property
    def source_alone(self) -> Bools:
        alone: Bools = self.query_features[:, QUERY_COLUMN.source_alone] == 1
        return alone

    def by_query_kind(self) -> list[Int64s]:
        """The queries about running cascades, and then those about a source alone."""
        return [np.flatnonzero(~self.source_alone), np.flatnonzero(self.source_alone)]

    def rows_of(self, queries: Int64s) -> tuple[Int64s, Int64s]:
        """The query and the row of each candidate that these queries have."""
        query, row = np.nonzero(np.arange(ROWS_PER_QUERY) < self.size[queries, None])
        return queries[query], row


def out_of_fold_examples(
    folds: list[Fold], retrieval_weights: Float32s, config: Config, workers: Workers, share: float = 1
) -> TrainingExamples:
    """From a `share` of each fold's queries, and of the work that the budget allows.

    It empties the list, so that the folds' memory is freed as the examples fill theirs.
    """
    counts = [min(len(fold.cascade_stop), int(share * len(fold.cascade_stop)) + _FEWEST_QUERIES) for fold in folds]
    blocks = offsets_of(np.array(counts))
    features = np.empty((blocks[-1], ROWS_PER_QUERY, CANDIDATE.width), np.float32)
    params, work_limit = (
        retrieval_params(config.budget, retrieval_weights),
        int(share * config.budget.work / len(folds)),
    )

    def examples_of(_: None, task: tuple[int, Fold]) -> TrainingExamples:
        number, fold = task
        release_freed_memory(int(share * fold.evidence.ordered.events))
        sample = _draw(fold, params, work_limit, features[blocks[number] : blocks[number + 1]])
        drawn = len(sample.size)
        return TrainingExamples(
            candidate_features=features,
            questions=fold.questions.take(slice(drawn)),
            block=blocks[number] + np.arange(drawn),
            size=sample.size,
            query_features=sample.query_features,
            further_adopters=(fold.cascade_stop - fold.questions.stop)[:drawn],
            is_live=fold.is_live[:drawn],
            weight=np.full(drawn, fold.weight, np.float32),
            end_weight=fold.end_weight[:drawn],
            evidence_cascades=np.full(drawn, fold.evidence.arrays.summed_cascades),
            log_retrieval_score=sample.log_retrieval_score,
            inclusion=sample.inclusion,
            step=sample.step,
        )

    tasks = ((number, folds.pop(0)) for number in range(len(counts)))
    _, questions, *per_query = zip(*workers.map(examples_of, None, tasks), strict=True)
    return TrainingExamples(
        features, Questions._make(map(np.concatenate, zip(*questions, strict=True))), *map(np.concatenate, per_query)
    )


def empty_sample(candidate_features: Float32s) -> Sample:
    """Around the features' array, which has a block of rows for each query."""
    queries, rows, _ = candidate_features.shape
    return Sample(
        size=np.zeros(queries, np.int64),
        query_features=np.zeros((queries, QUERY.width), np.float32),
        candidate_features=candidate_features,
        log_retrieval_score=np.zeros((queries, rows), np.float32),
        inclusion=np.ones((queries, rows), np.float32),
        step=np.full((queries, rows), SILENT, np.int32),
    )


def _draw(fold: Fold, params: RetrievalParams, work_limit: int, features: Float32s) -> Sample:
    sample, state = empty_sample(features), fold.random.integers(0, MAX_SEED + 1, 1, np.uint64)
    plan = SamplingPlan(fold.questions.stop, fold.cascade_stop, work_limit, state)
    drawn = draw_sample(fold.evidence.arrays, fold.queries, plan, params, fold.evidence.workspace(), sample)
    return Sample._make(column[:drawn] for column in sample)
