"""Folds: held-out cascades as queries, beside an index of the rest of the log. No cascade is evidence about itself."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades, offsets_of
from iae_fast.core.history import History
from iae_fast.core.queries import whole_cascades
from iae_fast.methods.plus.censoring import probability_finished
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.methods.plus.splits import FoldSplit, plan_splits, remaining_log
from iae_fast.runtime.workers import Workers
from iae_fast.settings import NEXT_STEPS
from iae_kernels.plus.index import IndexedQueries
from iae_kernels.support.arrays import Float32s, Int64s

_UNTIMED_SHARE = 0.2  # of the queries about late cascades are asked without their times, as `--source` is
_LATE_STEP_THINNING = 50  # past the steps that `next` is judged on, one step in so many is asked about


class Fold(NamedTuple):
    evidence: Index
    """The rest of the log."""
    held_out: Cascades
    queries: IndexedQueries
    """In random order, since a limit on work may cut the list short. Their events are those of `held_out`."""
    cascade_stop: Int64s
    """Per query: where its cascade's events stop."""
    size_weight: Float32s
    """Per query: how far to trust its number of further adopters, which the log's end may have cut short."""
    random: np.random.Generator


class _Plan(NamedTuple):
    log: Cascades
    finished: Float32s
    config: Config
    source_query_share: float
    running_queries: int


def make_folds(log: Cascades, config: Config, workers: Workers) -> list[Fold]:
    splits = plan_splits(log, np.random.default_rng(config.settings.seed))
    held_out = sum(len(split.held_out) for split in splits)
    plan = _Plan(
        log,
        probability_finished(log),
        config,
        source_query_share=min(1, config.budget.source_queries / max(1, held_out)),
        running_queries=config.budget.running_queries // len(splits),
    )
    return list(workers.map(_make_fold, plan, splits))


def _make_fold(plan: _Plan, split: FoldSplit) -> Fold:
    random, history = np.random.default_rng(split.seed), History.of(remaining_log(plan.log, split))
    cascade, given = _choose_queries(plan, split.held_out, random)
    # A query without times is asked at the end of the log, which says nothing about the log's own period.
    untimed = (random.random(len(given)) < _UNTIMED_SHARE) & (split.kind != "random")
    # A cascade that is asked about both with and without its times is laid out twice.
    copies, copy = np.unique(2 * cascade + untimed, return_inverse=True)
    held_out = plan.log.take(copies // 2)
    whole = whole_cascades(history, held_out)
    whole.time[np.repeat(copies % 2 == 1, held_out.sizes)] = np.nan

    sources = np.unique(whole.user[whole.start])
    slots, _ = train_spaces(history, plan.config.settings, Workers(), sources[sources >= 0])
    index = Index(history, slots, plan.config.short_wait)
    queries = index.locate(whole._replace(start=whole.start[copy], stop=whole.start[copy] + given))
    return Fold(index, held_out, queries, whole.stop[copy], split.weight * plan.finished[cascade], random)


def _choose_queries(plan: _Plan, held_out: Int64s, random: np.random.Generator) -> tuple[Int64s, Int64s]:
    """Each query's cascade, and how many of its users are given."""
    alone = random.choice(held_out, int(np.ceil(plan.source_query_share * len(held_out))), replace=False)
    adopters = plan.log.sizes[held_out] - 1
    late_steps = np.minimum(adopters // _LATE_STEP_THINNING, NEXT_STEPS)
    offsets = offsets_of(np.minimum(adopters, NEXT_STEPS + late_steps))
    chosen = random.choice(offsets[-1], min(offsets[-1], plan.running_queries), replace=False)
    owner = np.searchsorted(offsets, chosen, "right") - 1
    step = chosen - offsets[owner] + 1
    step = np.where(step > NEXT_STEPS, random.integers(step, adopters[owner] + 1), step)
    cascade, given = np.append(alone, held_out[owner]), np.append(np.ones(len(alone), np.int64), 1 + step)
    # Queries about a source alone are fewer and as important, so they are spread over the first half.
    order = np.argsort(random.random(len(given)) / np.where(given == 1, 2, 1))
    return cascade[order], given[order]
