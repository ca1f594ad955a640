"""Teaching a network to rank a shortlist, and turning its scores into probabilities."""

from typing import Literal, NamedTuple

import numpy as np

from iae_fast.methods.plus.lessons import ROWS_PER_QUERY, Lessons
from iae_fast.methods.plus.regression import regress, usual_lateness
from iae_kernels.plus.features import ALONE, CONSTANT, CONTEXT, FIRST_TRAIT, OWN_SIZE, ROW
from iae_kernels.plus.index import TRAITS
from iae_kernels.plus.mlp import HIDDEN, TO_SCORE, WEIGHT_ROWS, Adam, Examples, activations, descend, log_shares
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s, Int64s

Network = Literal["audience", "next"]

_BATCH, _PASSES, _MAX_STEPS = 8, 12, 10_000
_RATES = {"audience": 0.003, "next": 0.008}
_DECAY = 1500  # divided by the number of queries: the less there is to learn from, the nearer to counting
_STEPS_PER_CALL = 500
_WARM_UP = 200
_RUNNING_WEIGHT = 0.3
_ORDER_WEIGHT = 4.0
_SOON = np.array([0, 0.3, 0.11, 0.06, 0.04, 0.03, 0], np.float32)  # by step; a silent user's -1 finds the last
_CALIBRATION_QUERIES = 1000


class Syllabus(NamedTuple):
    lessons: Lessons
    rows: Float32s
    lateness: Float32s  # see regression.usual_lateness
    mean: Float32s  # of a row's inputs followed by a context's
    spread: Float32s
    seed: int
    enough: bool  # whether the log has enough cascades to teach a network anything


class Taught(NamedTuple):
    weights: Float32s
    calibration: Float32s
    loss: Float64s


def input_scaling(lessons: Lessons, rows: Float32s) -> tuple[Float32s, Float32s]:
    """Each input's mean and spread. An input that never varied gets an infinite spread, and so no weight."""
    query, row = _drawn(lessons, np.arange(0, len(lessons.size), 1 + len(lessons.size) // 1000))
    if not len(query):
        return np.zeros(TO_SCORE, np.float32), np.ones(TO_SCORE, np.float32)
    samples = rows[lessons.block[query], row], lessons.context
    mean, spread = (np.concatenate([measure(sample, axis=0) for sample in samples]) for measure in (np.mean, np.std))
    spread = np.where(spread < 1e-3, np.inf, np.maximum(spread, 0.05))
    mean[ROW + CONSTANT], spread[ROW + CONSTANT] = 0, 1
    return mean, spread


def teach(syllabus: Syllabus, network: Network) -> Taught:
    lessons, random = syllabus.lessons, np.random.default_rng([syllabus.seed, network == "next"])
    right = lessons.step >= 0 if network == "audience" else lessons.step == 0
    examples = _examples(syllabus, network, right)
    useful, alone = examples.target.sum(axis=1) > 0.2 * (network == "next"), lessons.context[:, ALONE] == 1
    useful &= syllabus.enough
    if network == "audience":
        useful &= alone | (random.random(len(alone)) < alone.sum() / max(len(alone), 1))
    weights, loss = _fit(examples, np.flatnonzero(useful).astype(np.int32), _RATES[network], random)
    calibration = [
        _calibrate(lessons, examples, weights, right, random.permutation(np.flatnonzero(chosen)), network)
        for chosen in (~alone, alone)
    ]
    return Taught(weights, np.array(calibration), loss)


def _examples(syllabus: Syllabus, network: Network, right: Bools) -> Examples:
    lessons = syllabus.lessons
    remaining = np.maximum(lessons.remaining, 1)[:, None].astype(np.float32)
    target = right.astype(np.float32) / lessons.chance
    lateness, lateness_weight = np.zeros((2, *target.shape), np.float32)
    if network == "audience":
        target *= np.where(lessons.context[:, [ALONE]] == 1, 1, _RUNNING_WEIGHT)
        query, row = np.nonzero(right)
        traits = syllabus.rows[lessons.block[query], row, FIRST_TRAIT : FIRST_TRAIT + TRAITS]
        place = (lessons.step[query, row] + 0.5) / remaining[query, 0]
        lateness[query, row] = place - usual_lateness(syllabus.lateness, traits)
        lateness_weight = _ORDER_WEIGHT * target / remaining * (remaining > 1)
        # Average precision counts each cascade once, yet rewards a right user more where there are many.
        target /= remaining**0.6
        target /= 3 * target.sum() / max(len(target), 1) + 1e-9
    else:
        # Users who came soon after were nearly right, and steady the learning on small logs.
        target += _SOON[np.minimum(lessons.step, len(_SOON) - 1)] / lessons.chance
    return Examples(
        block=lessons.block,
        size=lessons.size,
        context=lessons.context,
        rows=syllabus.rows,
        base=lessons.log_cheap - np.log(lessons.chance),
        target=target,
        lateness=lateness,
        lateness_weight=lateness_weight,
        mean=syllabus.mean,
        scale=np.reciprocal(syllabus.spread),
    )


def _fit(examples: Examples, queries: Int32s, rate: float, random: np.random.Generator) -> tuple[Float32s, Float64s]:
    """Untrained, the network adds nothing to the cheap score, so a log of few cascades is ranked by counting."""
    steps = min(_PASSES * len(queries) // _BATCH, _MAX_STEPS)
    adam = Adam._make([*np.zeros((4, WEIGHT_ROWS, HIDDEN), np.float32), _DECAY / (len(queries) + 300)])
    adam.scaled[:TO_SCORE] = random.normal(0, 0.5 / np.sqrt(TO_SCORE), (TO_SCORE, HIDDEN))
    order = np.concatenate([random.permutation(queries) for _ in range(_PASSES)])
    batches = order[: steps * _BATCH].reshape(steps, _BATCH)
    # Warming up stands in for Adam's bias correction.
    rates = (rate * np.minimum(1, np.arange(1, steps + 1) / _WARM_UP) * np.linspace(1, 0, steps)).astype(np.float32)
    weights, scratch = np.zeros_like(adam.scaled), activations(ROWS_PER_QUERY)
    calls = [slice(start, start + _STEPS_PER_CALL) for start in range(0, steps, _STEPS_PER_CALL)]
    loss = [descend(weights, examples, batches[at], rates[at], adam, scratch) / batches[at].size for at in calls]
    return weights, np.array(loss)


def _calibrate(
    lessons: Lessons, examples: Examples, weights: Float32s, right: Bools, queries: Int64s, network: Network
) -> Float32s:
    """Log odds from a context and a log share. The context only shifts a query, so the order of users stands."""
    queries = queries[:_CALIBRATION_QUERIES]
    shares = np.zeros(right.shape, np.float32)
    log_shares(weights, examples, queries.astype(np.int32), activations(ROWS_PER_QUERY), shares)
    query, row = _drawn(lessons, queries)
    chance = lessons.chance[query, row]
    inputs = np.column_stack([lessons.context[query], shares[query, row] + np.log(chance)])
    prior, ridge = np.zeros(CONTEXT + 1), np.full(CONTEXT + 1, 30.0)
    prior[OWN_SIZE], prior[-1], ridge[CONSTANT] = network == "audience", 1, 0.1
    fitted = regress(inputs, right[query, row], lessons.trust[query] / chance, "logit", prior, ridge)
    fitted[-1] = max(fitted[-1], 0.1)
    return fitted


def _drawn(lessons: Lessons, queries: Int64s) -> tuple[Int64s, Int64s]:
    query, row = np.nonzero(np.arange(ROWS_PER_QUERY) < lessons.size[queries, None])
    return queries[query], row
