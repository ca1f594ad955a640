"""Training the second stage: for each task, a small network that corrects the retrieval score on the shortlist."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.examples import ROWS_PER_QUERY, TrainingExamples
from iae_fast.methods.plus.parameters import TASKS
from iae_fast.methods.plus.position import periods
from iae_fast.methods.plus.schedule import learning_rates, new_adam
from iae_fast.settings import RankTask
from iae_kernels.plus.columns import CANDIDATE, USER_STATS
from iae_kernels.plus.mlp import BIAS, INPUTS, WEIGHT_ROWS, RankingLists, activations, descend
from iae_kernels.plus.sampling import SILENT
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s

_LEARNING_RATES = {"audience": 0.003, "next": 0.008}
_PASSES = {"audience": 6, "next": 12}
_BATCH_QUERIES, _MAX_STEPS = 8, 10_000
_STEPS_PER_CALL = 500  # Ctrl-C waits for the running call
# Weight decay is the first over the second plus the queries: the less there is to learn from, the nearer to counting.
_DECAY_SCALE, _DECAY_QUERIES = 1500, 300

_SCALING_QUERIES = 1000
_CONSTANT_BELOW, _LEAST_SPREAD = 1e-3, 0.05  # of an input

_RUNNING_QUERY_WEIGHT = 0.3  # for `audience`, beside a source alone
# Average precision counts each cascade once, yet rewards a right user more where there are many.
_AUDIENCE_SIZE_EXPONENT = 0.6
_MEAN_AUDIENCE_TARGET = 1 / 3  # per query
_POSITION_LOSS_WEIGHT = 4.0
# For `next`, by step: users who came soon after were nearly right, and steady the learning on small logs.
_NEXT_LABELS = np.array([1, 0.3, 0.11, 0.06, 0.04, 0.03], np.float32)
_LEAST_NEXT_TARGET = 0.2  # of a query that is worth training on


class InputScaling(NamedTuple):
    """Of the candidate features followed by the query features. An input whose scale is 0 gets no weight."""

    mean: Float32s
    scale: Float32s


class RerankerData(NamedTuple):
    """What the re-rankers of both tasks are trained from."""

    examples: TrainingExamples
    scaling: InputScaling
    position: Float32s
    position_intercepts: Float32s
    config: Config


def fit_scaling(examples: TrainingExamples, hidden_features: Collection[str] = ()) -> InputScaling:
    """Inputs that never vary are left out, and so are the candidate features named in `hidden_features`."""
    queries = len(examples.size)
    query, row = examples.rows_of(np.arange(0, queries, 1 + queries // _SCALING_QUERIES))
    if not len(query):
        return InputScaling(np.zeros(INPUTS, np.float32), np.zeros(INPUTS, np.float32))
    samples = examples.candidate_features[examples.block[query], row], examples.query_features
    mean, spread = (np.concatenate([measure(sample, axis=0) for sample in samples]) for measure in (np.mean, np.std))
    scale = np.where(spread < _CONSTANT_BELOW, 0, 1 / np.maximum(spread, _LEAST_SPREAD))
    scale[[CANDIDATE.column_of[name] for name in hidden_features]] = 0
    mean[BIAS], scale[BIAS] = 0, 1
    return InputScaling(mean, scale)


class TrainedNetwork(NamedTuple):
    weights: Float32s
    loss: Float64s
    """As training went on."""
    lists: RankingLists
    random: np.random.Generator


def fit_reranker(data: RerankerData, task: RankTask) -> TrainedNetwork:
    examples, random = data.examples, np.random.default_rng([data.config.settings.seed, TASKS.index(task)])
    if task == "audience":
        adopted = examples.step != SILENT
        lists = _audience_lists(data, adopted)
        # About as many queries at a cascade's later events are kept as there are at its start.
        at_start = examples.source_alone & ~examples.is_live
        kept = random.random(len(at_start)) < at_start.sum() / max(int(np.sum(~examples.is_live)), 1)
        useful = adopted.any(axis=1) & (at_start | examples.is_live | kept)
    else:
        lists = _next_lists(data)
        useful = lists.target.sum(axis=1) > _LEAST_NEXT_TARGET
    queries = np.flatnonzero(useful & data.config.can_learn).astype(np.int32)
    return TrainedNetwork(*_train_network(lists, queries, task, random), lists, random)


def _ranking_lists(data: RerankerData, target: Float32s, position: Float32s, position_weight: Float32s) -> RankingLists:
    examples = data.examples
    return RankingLists(
        block=examples.block,
        size=examples.size,
        query_features=examples.query_features,
        candidate_features=examples.candidate_features,
        # A sampled user stands for all those who were as likely to be drawn, and were not.
        base=examples.log_retrieval_score - np.log(examples.inclusion),
        target=target,
        position=position,
        position_weight=position_weight,
        mean=data.scaling.mean,
        scale=data.scaling.scale,
    )


def _audience_lists(data: RerankerData, adopted: Bools) -> RankingLists:
    """The network also learns how far each adopter's position is from their usual one."""
    examples, first_stat = data.examples, CANDIDATE.start(USER_STATS)
    adopters = np.maximum(examples.further_adopters, 1)[:, None].astype(np.float32)
    target = adopted.astype(np.float32) / examples.inclusion
    target[~examples.source_alone & ~examples.is_live] *= _RUNNING_QUERY_WEIGHT

    query, row = np.nonzero(adopted)
    stats = examples.candidate_features[examples.block[query], row, first_stat : first_stat + USER_STATS.width]
    position = np.zeros_like(target)
    usual = np.einsum("us,us->u", stats, data.position[periods(examples.query_features)[query], :-1])
    usual += data.position_intercepts[query]
    position[query, row] = (examples.step[query, row] + 0.5) / adopters[query, 0] - usual
    position_weight = np.where(adopters > 1, _POSITION_LOSS_WEIGHT * target / adopters, np.float32(0))

    target /= adopters**_AUDIENCE_SIZE_EXPONENT
    if len(query):
        target *= _MEAN_AUDIENCE_TARGET * len(target) / target.sum()
    return _ranking_lists(data, target, position, position_weight)


def _next_lists(data: RerankerData) -> RankingLists:
    step = data.examples.step
    soon = (step != SILENT) & (step < len(_NEXT_LABELS))
    target = _NEXT_LABELS.take(step, mode="clip") * soon / data.examples.inclusion
    return _ranking_lists(data, target, np.zeros_like(target), np.zeros_like(target))


def _train_network(
    lists: RankingLists, queries: Int32s, task: RankTask, random: np.random.Generator
) -> tuple[Float32s, Float64s]:
    """Untrained, the network adds nothing to the retrieval score, so a log of few cascades is ranked by counting."""
    steps = min(_PASSES[task] * len(queries) // _BATCH_QUERIES, _MAX_STEPS)
    adam, decay = new_adam(WEIGHT_ROWS, INPUTS, random), _DECAY_SCALE / (len(queries) + _DECAY_QUERIES)
    order = np.concatenate([random.permutation(queries) for _ in range(_PASSES[task])])
    batches = order[: steps * _BATCH_QUERIES].reshape(steps, _BATCH_QUERIES)
    rates = learning_rates(_LEARNING_RATES[task], steps)
    weights, scratch = np.zeros_like(adam.scaled), activations(ROWS_PER_QUERY)
    calls = [slice(start, start + _STEPS_PER_CALL) for start in range(0, steps, _STEPS_PER_CALL)]
    loss = [descend(weights, lists, batches[at], rates[at], decay, adam, scratch) / batches[at].size for at in calls]
    return weights, np.array(loss)
