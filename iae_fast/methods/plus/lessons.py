"""Examples for the scorer: held-out cascades, asked about against the evidence of the rest."""

from typing import NamedTuple

import numpy as np

from iae_fast.cascades import Cascades, offsets_of
from iae_fast.history import History
from iae_fast.methods.plus.effort import Effort
from iae_fast.methods.plus.folds import Fold, chance_finished, evidence_for, plan_folds
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.metrics import NEXT_STEPS
from iae_fast.queries import whole_cascades
from iae_fast.settings import Settings
from iae_fast.workers import Workers
from iae_kernels.arrays import Bools, Floats, Ints, Longs
from iae_kernels.features import ROW
from iae_kernels.ranking import Queries
from iae_kernels.scoring import Drawing, Drawn, draw_examples

ROWS_PER_QUERY = 48
_TIMELESS_SHARE = 0.2
_ADOPTIONS_PER_FOLD = 10_000


class Course(NamedTuple):
    log: Cascades
    settings: Settings
    effort: Effort
    finished: Floats
    time_unit: float


class Lessons(NamedTuple):
    # Per query. Its examples are the first `count` of `rows[block]`, where `rows` is shared by all folds.
    block: Longs
    context: Floats
    remaining: Longs  # adopters still to come
    trust: Floats  # in `remaining`, which is too low for a cascade that the log cut short
    count: Longs
    log_cheap: Floats
    chance: Floats
    step: Ints
    # Per held-out adoption, whether drawn or not.
    traits: Floats
    known: Bools
    lateness: Floats
    lateness_weight: Floats


class _Rehearsal(NamedTuple):
    fold: Fold
    lone_queries: int
    first_block: int
    rows: Floats
    work_limit: int


def rehearse(course: Course, workers: Workers) -> tuple[Lessons, Floats]:
    """Returns the lessons of every fold, and the rows that they point into."""
    effort, folds = course.effort, plan_folds(course.log, np.random.default_rng(course.settings.seed))
    lone_share = min(1, effort.lone_queries / sum(len(fold.held) for fold in folds))
    lone = [int(np.ceil(lone_share * len(fold.held))) for fold in folds]
    blocks = offsets_of(np.array(lone) + effort.running_queries // len(folds))
    rows = np.empty((blocks[-1], ROWS_PER_QUERY, ROW), np.float32)
    rehearsals = [
        _Rehearsal(fold, lone[at], blocks[at], rows[blocks[at] : blocks[at + 1]], effort.work // len(folds))
        for at, fold in enumerate(folds)
    ]
    return Lessons(*map(np.concatenate, zip(*workers.map(_rehearse, course, rehearsals), strict=True))), rows


def _rehearse(course: Course, rehearsal: _Rehearsal) -> Lessons:
    fold, random = rehearsal.fold, np.random.default_rng(rehearsal.fold.seed)
    history = History.of(evidence_for(course.log, fold))
    cascade, given = _choose_queries(course.log, rehearsal, random)
    # A query without times is asked at the end of the log, which rehearses nothing about the log's own period.
    timeless = (random.random(len(cascade)) < _TIMELESS_SHARE) & (fold.kind != "amid")
    # A cascade that is asked about both with and without its times is laid out twice.
    copies, copy = np.unique(2 * cascade + timeless, return_inverse=True)
    held = course.log.take(copies // 2)
    whole = whole_cascades(history, held)
    whole.time[np.repeat(copies % 2 == 1, held.sizes)] = np.nan
    queries = Queries(whole.start[copy], whole.start[copy] + given, whole.user, whole.time)

    sources = np.unique(whole.user[whole.start])
    spaces, _ = train_spaces(history, chance_finished(history.log), course.settings, Workers(), sources[sources >= 0])
    index = Index(history, spaces, course.time_unit)
    asked, contexts = index.read(queries)
    shape = len(cascade), ROWS_PER_QUERY
    drawn = Drawn(
        count=np.zeros(len(cascade), np.int64),
        rows=rehearsal.rows,
        log_cheap=np.zeros(shape, np.float32),
        chance=np.ones(shape, np.float32),
        step=np.full(shape, -1, np.int32),
    )
    drawing = Drawing(whole.stop[copy], rehearsal.work_limit, random.integers(0, 2**63, 1, np.uint64))
    done = draw_examples(index.evidence, asked, drawing, course.effort.tuning, index.desk(), contexts, drawn)
    per_query = (contexts, drawing.end - queries.stop, fold.weight * course.finished[cascade], drawn.count, *drawn[2:])

    adopters = np.repeat(held.sizes - 1, held.sizes)
    events = np.flatnonzero((held.position > 0) & (adopters > 1))
    events = random.choice(events, min(len(events), _ADOPTIONS_PER_FOLD), replace=False)
    return Lessons._make(
        [
            rehearsal.first_block + np.arange(done),
            *(column[:done] for column in per_query),
            index.evidence.traits[whole.user[events]],
            whole.user[events] >= 0,
            ((held.position[events] - 0.5) / adopters[events]).astype(np.float32),
            (1 / adopters[events]).astype(np.float32),
        ]
    )


def _choose_queries(log: Cascades, rehearsal: _Rehearsal, random: np.random.Generator) -> tuple[Longs, Longs]:
    """Each query's cascade and how many of its users are given, shuffled: the work limit may cut the list short."""
    held = rehearsal.fold.held
    lone = random.choice(held, rehearsal.lone_queries, replace=False)
    adopters = log.sizes[held] - 1
    # Past the steps that `next` is judged on, a cascade's further steps are thinned.
    offsets = offsets_of(np.minimum(adopters, NEXT_STEPS + np.minimum(adopters // 50, NEXT_STEPS)))
    chosen = random.choice(offsets[-1], min(offsets[-1], len(rehearsal.rows) - len(lone)), replace=False)
    owner = np.searchsorted(offsets, chosen, "right") - 1
    step = chosen - offsets[owner] + 1
    step = np.where(step > NEXT_STEPS, random.integers(step, adopters[owner] + 1), step)
    cascade, given = np.append(lone, held[owner]), np.append(np.ones(len(lone), np.int64), 1 + step)
    # Lone sources are fewer and as important, so they are spread over the first half.
    order = np.argsort(random.random(len(given)) * np.where(given == 1, 0.5, 1))
    return cascade[order], given[order]
