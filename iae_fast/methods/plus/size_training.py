"""Training the size model on questions from all through the log, each of which reads the log as it stood then."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.units import length_of_day
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.parameters import MAX_HORIZONS, SizeModel
from iae_fast.methods.plus.replay import Delays, Questions, as_size_queries, further_adopters, time_of_last
from iae_fast.methods.plus.schedule import learning_rates, new_adam
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.runtime.workers import Workers, batches
from iae_kernels.plus.dense import HIDDEN
from iae_kernels.plus.size import network
from iae_kernels.plus.size.columns import CONTEXT_GROUPS, SIZE, SIZE_COLUMN
from iae_kernels.plus.size.forecast import describe_queries
from iae_kernels.plus.size.norms import DAY_STEPS, DELAY_STEP, DELAY_STEPS, Norms
from iae_kernels.plus.size.past import new_matches
from iae_kernels.plus.timeline import Timeline
from iae_kernels.support.arrays import Float32s, Float64s

_SEED_STREAM = 7
_EXAMPLES_PER_CASCADE, _FEWEST_EXAMPLES = 100, 4000
_EXAMPLES_PER_TASK = 5000
_DRAWS, _SIZE_EXPONENT = 2, 0.5
_RECENCY = 2  # the latest cascades are asked about e to this power times as often as the first ones
# The shares of the questions that are asked at the start, at an event, and at any later moment of the log.
_AT_START, _AT_EVENT, _ANY_TIME = 0.2, 0.2, 0.15
_UNTIMED_SHARE = 0.4  # of those at an event
_STALE_SHARE, _MOST_STALE = 0.35, 0.35  # of the questions read a log that lacks up to this share of its cascades

_LARGE_QUANTILE, _BEYOND_LARGEST = 0.999, 2
_DAY_EVENTS, _DAY_PRIOR, _DAY_SMOOTHING = 200_000, 0.2, (1, 2, 3, 2, 1)
_HORIZON_RATIO = 3  # between two of the horizons at which the network is asked

_BATCH, _PASSES, _FEWEST_STEPS, _LEARNING_RATE = 64, 5, 1000, 0.005
_DECAY_CASCADES, _MOST_DECAY, _CONTEXT_DECAY = 100, 1, 5  # weight decay is the first over the log's cascades
_LEAST_SPREAD = 0.05  # added to a feature's


class SizeExamples(NamedTuple):
    norms: Norms
    inputs: Float32s
    counts: Float32s
    random: np.random.Generator


def size_examples(ordered: OrderedLog, delays: Delays, config: Config, workers: Workers) -> SizeExamples:
    log, random = ordered.history.log, np.random.default_rng([config.settings.seed, _SEED_STREAM])
    norms = _norms(log, delays, config.short_wait)
    examples = min(config.budget.size_examples, max(_EXAMPLES_PER_CASCADE * len(log), _FEWEST_EXAMPLES))
    questions = _favouring_large(log, draw_questions(log, delays, _DRAWS * examples, random), random)
    horizons = delays.horizons(questions.now, random)
    inputs, counts = np.empty((len(horizons), SIZE.width), np.float32), np.empty(len(horizons), np.float32)

    def describe(timeline: Timeline, run: slice) -> None:
        queries = as_size_queries(ordered, questions.take(run), horizons[run])
        describe_queries(timeline, norms, queries, new_matches(), inputs[run])
        counts[run] = further_adopters(log, questions.take(run), horizons[run])

    list(workers.map(describe, ordered.timeline, batches(np.ones(len(horizons)), _EXAMPLES_PER_TASK)))
    return SizeExamples(norms, inputs, counts, random)


def fit_size_model(examples: SizeExamples, log: Cascades, delays: Delays) -> SizeModel:
    norms, inputs, counts, random = examples
    scaling = _standardise(inputs)
    weights = _train_network(inputs, counts, min(_DECAY_CASCADES / len(log), _MOST_DECAY), random)
    most_adopters = _BEYOND_LARGEST * int(log.sizes.max())
    return SizeModel(norms, weights, scaling, _asked_horizons(delays, norms.day), most_adopters)


def _norms(log: Cascades, delays: Delays, short_wait: float) -> Norms:
    day, per_step = length_of_day(log) or 0.0, np.ones(DAY_STEPS)
    if day:
        times = log.time[-_DAY_EVENTS:]
        counts, _ = np.histogram(times[~np.isnan(times)] / day % 1, DAY_STEPS, (0, 1))
        around_midnight = np.tile(counts + _DAY_PRIOR * counts.mean() + 1, 3)
        per_step = np.convolve(around_midnight, _DAY_SMOOTHING, "same")[DAY_STEPS:-DAY_STEPS]
    steps = np.expm1(DELAY_STEP * np.arange(DELAY_STEPS + 1))
    by_delay = np.searchsorted(delays.sorted / short_wait, steps, "right") / len(delays.sorted)
    return Norms(
        short_wait,
        day,
        large_size=float(np.quantile(log.sizes, _LARGE_QUANTILE)),
        mean_log_size=float(np.log(log.sizes).mean()),
        by_time_of_day=np.append(0, np.cumsum(per_step)) / np.cumsum(per_step)[-1],
        by_delay=by_delay.astype(np.float32),
    )


def draw_questions(log: Cascades, delays: Delays, count: int, random: np.random.Generator) -> Questions:
    """Nothing about a question may depend on how its cascade goes on, or the answers would be biased."""
    evenly = (np.arange(count) + 0.5) / count
    cascade = (len(log) * np.log1p(evenly * np.expm1(_RECENCY)) / _RECENCY).astype(np.int64)
    start, kind = log.starts[cascade], random.random(count)
    now = start + delays.ages(count, random)
    if log.shares_a_clock:
        later = random.random(count)
        now = np.where(kind > 1 - _ANY_TIME, (1 - later) * start + later * log.end, now)
    # The number of given users comes from another cascade's size, and a cascade that never had so many is dropped.
    given = np.where(kind < _AT_START, 1, (random.choice(log.sizes, count) + 1.0) ** random.random(count))
    at_event = (kind < _AT_START + _AT_EVENT) | (not log.timed)
    stop = np.where(at_event, log.offsets[cascade] + given.astype(np.int64), log.stops_at(cascade, now))
    reached = stop <= log.offsets[cascade + 1]
    now = np.where(at_event, time_of_last(log, cascade, np.minimum(stop, log.offsets[cascade + 1])), now)
    timed = log.timed & ~(at_event & (random.random(count) < _UNTIMED_SHARE))
    hidden = (cascade * (1 - _MOST_STALE * random.random(count))).astype(np.int64)
    questions = Questions(cascade, stop, timed, now, np.where(random.random(count) < _STALE_SHARE, hidden, -1))
    followed = reached & (now < log.end) if log.shares_a_clock else reached & (log.timed != np.isnan(now))
    return questions.take(followed if followed.any() else reached & ~np.isnan(now))


def _favouring_large(log: Cascades, questions: Questions, random: np.random.Generator) -> Questions:
    """One in `_DRAWS`. The few cascades that are large already are the ones whose forecasts people read."""
    weights = np.cumsum((questions.stop - log.offsets[questions.cascade]) ** _SIZE_EXPONENT)
    kept = max(len(weights) // _DRAWS, 1)
    return questions.take(np.searchsorted(weights, weights[-1] * (np.arange(kept) + random.random()) / kept))


def _standardise(inputs: Float32s) -> Float32s:
    """In place. Returns the rows of `SizeNetwork.scaling`."""
    sample = inputs[:: 1 + len(inputs) // _FEWEST_EXAMPLES]
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(_LEAST_SPREAD))
    mean[SIZE_COLUMN.constant], scale[SIZE_COLUMN.constant] = 0, 1
    scaling = np.array([inputs.min(axis=0), inputs.max(axis=0), mean, scale])
    inputs -= mean
    inputs *= scale
    return scaling


def _train_network(inputs: Float32s, counts: Float32s, decay: float, random: np.random.Generator) -> Float32s:
    adam = new_adam(network.WEIGHT_ROWS, SIZE.width, random)
    # The components start a factor of e apart, from the usual count up.
    log_scales = np.arange(network.COMPONENTS, dtype=np.float32)
    log_scales[0] = np.log(counts + 0.5).mean()
    adam.scaled[network.BIASES, network.LOG_SCALE : network.SHAPE] = log_scales
    decays = np.full(network.WEIGHT_ROWS, decay, np.float32)
    decays[network.BIASES] = 0
    for group in CONTEXT_GROUPS:
        decays[SIZE.start(group) : SIZE.start(group) + group.width] *= _CONTEXT_DECAY
    steps = max(_PASSES * len(counts) // _BATCH, _FEWEST_STEPS)
    order = np.concatenate([random.permutation(len(counts)) for _ in range(1 + steps * _BATCH // len(counts))])
    examples = order[: steps * _BATCH].reshape(steps, _BATCH).astype(np.int32)
    scratch = network.new_batch(_BATCH), np.empty((_BATCH, HIDDEN), np.float32)
    network.descend(inputs, counts, examples, learning_rates(_LEARNING_RATE, steps), decays, adam, *scratch)
    return adam.scaled


def _asked_horizons(delays: Delays, day: float) -> Float64s:
    """Up to the longest that a cascade ran. A day is one of them, since it is the commonest horizon."""
    anchor = day or delays.longest
    most = np.ceil(np.log(delays.longest / anchor) / np.log(_HORIZON_RATIO))
    horizons = anchor * _HORIZON_RATIO ** np.arange(most + 1 - MAX_HORIZONS, most)
    return np.append(horizons[(horizons >= delays.shortest) & (horizons < delays.longest)], delays.longest)
