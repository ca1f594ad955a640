"""Folds: held-out cascades as queries, beside an index of the rest of the log. No cascade is evidence about itself."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import offsets_of
from iae_fast.core.history import popularity_in
from iae_fast.core.queries import plain_queries
from iae_fast.methods.plus.censoring import probability_finished
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.index import Index, LogPart
from iae_fast.methods.plus.replay import Delays, Questions, time_of_last, visibility
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.methods.plus.splits import FoldSplit, evidence_sizes, plan_splits
from iae_fast.methods.plus.timeline import OrderedLog, OrderedPart
from iae_fast.runtime.workers import Workers
from iae_fast.settings import NEXT_STEPS
from iae_kernels.plus.index import IndexedQueries
from iae_kernels.support.arrays import Bools, Float32s, Float64s, Int32s, Int64s

_UNTIMED_SHARE = 0.2  # of the queries about late cascades are asked without their times, as `--after` is
_LATE_STEP_THINNING = 50  # past the steps that `next` is judged on, one step in so many is asked about
_FRESH_SHARE, _FRESH_LIVE_SHARE = 0.3, 0.85  # of a replay's queries read the log up to their own moment
_LIVE_DRAWS, _LIVE_PER_CASCADE = 3, 4  # a live query is kept only if somebody is still to come
_LOG_LIVE_AGE_SURPLUS = -1  # cascades are asked about most while they are young


class Fold(NamedTuple):
    evidence: Index
    """The rest of the log."""
    queries: IndexedQueries
    """In random order, since a limit on work may cut the list short."""
    questions: Questions
    """The same, in the whole log."""
    cascade_stop: Int64s
    """Per query: where its cascade's events stop in the whole log."""
    is_live: Bools
    """Per query: whether it is asked at some age of its cascade, and not at one of its events."""
    end_weight: Float32s
    """Per query: how far to trust that its cascade ended where the log says so."""
    weight: float
    is_replay: bool
    random: np.random.Generator


class _Plan(NamedTuple):
    ordered: OrderedLog
    delays: Delays
    finished: Float32s
    config: Config
    source_query_share: float
    running_queries: int
    live_queries: int


def make_folds(ordered: OrderedLog, delays: Delays, config: Config, workers: Workers) -> list[Fold]:
    log, budget = ordered.history.log, config.budget
    splits = plan_splits(log, np.random.default_rng(config.settings.seed))
    plan = _Plan(
        ordered,
        delays,
        probability_finished(log),
        config,
        source_query_share=min(1, budget.source_queries / max(1, sum(len(split.held_out) for split in splits))),
        running_queries=budget.running_queries // len(splits),
        live_queries=budget.live_queries // max(1, sum(split.kind == "replay" for split in splits)),
    )
    return list(workers.map(_make_fold, plan, splits))


def _make_fold(plan: _Plan, split: FoldSplit) -> Fold:
    log, random = plan.ordered.history.log, np.random.default_rng(split.seed)
    questions, is_live = _choose_questions(plan, split, random)
    # A cascade that is asked about both with and without its times is laid out twice.
    copies, copy = np.unique(2 * questions.cascade + questions.timed, return_inverse=True)
    given, longest = questions.stop - log.offsets[questions.cascade], np.zeros(len(copies), np.int64)
    np.maximum.at(longest, copy, given)
    held_out = log.take(copies // 2, longest)
    time = np.where(np.repeat(copies % 2 == 1, held_out.sizes), held_out.time, np.nan)
    if split.kind == "replay":
        time[held_out.offsets[:-1]] = np.where(copies % 2 == 1, log.starts[copies // 2], np.nan)
    index = index_evidence(plan.ordered, plan.config, split, np.unique(held_out.sources))

    start = held_out.offsets[copy]
    asked = plain_queries(start, start + given, held_out.user, time)
    queries = index.locate(asked._replace(now=np.where(is_live, questions.now, np.nan)))
    if split.kind == "replay":
        visible, until = visibility(plan.ordered, questions)
        queries = queries._replace(
            now=visible.astype(np.int32),
            visible=visible.astype(np.int32),
            staleness=queries.moment - until,
            logged=questions.cascade.astype(np.int32),
        )
    end_weight = split.weight * plan.finished[questions.cascade] * ~is_live
    return Fold(
        index,
        queries,
        questions,
        log.offsets[questions.cascade + 1],
        is_live,
        end_weight,
        split.weight,
        split.kind == "replay",
        random,
    )


def index_evidence(ordered: OrderedLog, config: Config, split: FoldSplit, sources: Int32s) -> Index:
    """Only these sources get their spaces. A replay has the whole log's timeline, and reads it as of each moment."""
    history, sizes = ordered.history, evidence_sizes(ordered.history.log, split)
    part = LogPart(sizes, popularity_in(history.log, sizes))
    # Half of the folds begin with the timeline and half with the spaces, so that no thread waits for the sorting.
    timeline = ordered if split.kind == "replay" else OrderedPart(ordered, sizes > 0, part.popularity.counts)
    slots, _ = train_spaces(history, config.settings, Workers(), sources, sizes)
    return Index(timeline, slots, config.short_wait, part)


def _choose_questions(plan: _Plan, split: FoldSplit, random: np.random.Generator) -> tuple[Questions, Bools]:
    """Also returns which of them are live."""
    log = plan.ordered.history.log
    cascade, given = _choose_steps(plan, split.held_out, random)
    stop = log.offsets[cascade] + given
    now, is_live = time_of_last(log, cascade, stop), np.zeros(len(cascade), np.bool_)
    if split.kind == "replay" and log.timed:
        live_cascade, live_stop, live_now = _choose_ages(plan, split.held_out, random)
        cascade, stop, now = np.append(cascade, live_cascade), np.append(stop, live_stop), np.append(now, live_now)
        is_live = np.arange(len(cascade)) >= len(given)
    # A query without times is asked at the end of the log, which says nothing about the log's own period.
    timed = is_live | (split.kind == "random") | (random.random(len(cascade)) >= _UNTIMED_SHARE)
    first_hidden = np.full(len(cascade), -1)
    if split.kind == "replay":
        is_stale = random.random(len(cascade)) >= np.where(is_live, _FRESH_LIVE_SHARE, _FRESH_SHARE)
        first_hidden[is_stale] = split.held_out[0]
    # Queries about a source alone are fewer and as important, so they are spread over the first half.
    order = np.argsort(random.random(len(cascade)) / np.where(stop == log.offsets[cascade] + 1, 2, 1))
    return Questions(cascade, stop, timed, now, first_hidden).take(order), is_live[order]


def _choose_steps(plan: _Plan, held_out: Int64s, random: np.random.Generator) -> tuple[Int64s, Int64s]:
    """Queries at an event: each one's cascade, and how many of its users are given."""
    alone = random.choice(held_out, int(np.ceil(plan.source_query_share * len(held_out))), replace=False)
    adopters = plan.ordered.history.log.sizes[held_out] - 1
    late_steps = np.minimum(adopters // _LATE_STEP_THINNING, NEXT_STEPS)
    offsets = offsets_of(np.minimum(adopters, NEXT_STEPS + late_steps))
    chosen = random.choice(offsets[-1], min(offsets[-1], plan.running_queries), replace=False)
    owner = np.searchsorted(offsets, chosen, "right") - 1
    step = chosen - offsets[owner] + 1
    step = np.where(step > NEXT_STEPS, random.integers(step, adopters[owner] + 1), step)
    return np.append(alone, held_out[owner]), np.append(np.ones(len(alone), np.int64), 1 + step)


def _choose_ages(plan: _Plan, held_out: Int64s, random: np.random.Generator) -> tuple[Int64s, Int64s, Float64s]:
    """Live queries: each one's cascade, where its given events stop, and its moment."""
    log = plan.ordered.history.log
    # The cascades up to the next replay, which another kind of fold holds out, serve too.
    cascades = np.arange(held_out[0], min(held_out[0] + 2 * len(held_out), len(log)))
    count = min(plan.live_queries, _LIVE_PER_CASCADE * len(cascades))
    cascade = random.choice(cascades, _LIVE_DRAWS * count)
    now = log.starts[cascade] + plan.delays.ages(len(cascade), random, _LOG_LIVE_AGE_SURPLUS)
    stop = log.stops_at(cascade, now)
    kept = np.flatnonzero(stop < log.offsets[cascade + 1])[:count]
    return cascade[kept], stop[kept], now[kept]
