"""Examples for the scorer: held-out cascades, asked about against the evidence of the rest."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades, offsets_of
from iae_fast.core.history import History
from iae_fast.core.queries import whole_cascades
from iae_fast.methods.plus.blend import COUNTING_BLEND, FIRST_BLENDS, blend_examples, fit_blend, tuning_for
from iae_fast.methods.plus.effort import FEW_CASCADES, Effort
from iae_fast.methods.plus.folds import Fold, chance_finished, evidence_for, plan_folds
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.runtime.workers import Workers
from iae_fast.settings import NEXT_STEPS, Settings
from iae_kernels.plus.features import ALONE, ROW
from iae_kernels.plus.scoring import Drawing, Drawn, draw_examples
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s

ROWS_PER_QUERY = 48
_PILOT = 12  # one part in so many of the effort
_TIMELESS_SHARE = 0.2
_ADOPTIONS_PER_FOLD = 10_000


class Course(NamedTuple):
    log: Cascades
    settings: Settings
    effort: Effort
    finished: Float32s
    time_unit: float


class Lessons(NamedTuple):
    # Per query. Its examples are the first `size` of `rows[block]`, where `rows` is shared by all folds.
    block: Int64s
    context: Float32s
    remaining: Int64s  # adopters still to come
    trust: Float32s  # in `remaining`, which is too low for a cascade that the log cut short
    size: Int64s
    log_cheap: Float32s
    chance: Float32s
    step: Int32s
    # Per held-out adoption, whether drawn or not.
    traits: Float32s
    known: Bools
    lateness: Float32s
    lateness_weight: Float32s


class _Plan(NamedTuple):
    fold: Fold
    lone_queries: int
    first_block: int
    rows: Float32s
    work_limit: int


class _Rehearsal:
    """One fold's evidence and queries."""

    def __init__(self, course: Course, plan: _Plan) -> None:
        self.course, self.plan, self.random = course, plan, np.random.default_rng(plan.fold.seed)
        history = History.of(evidence_for(course.log, plan.fold))
        self.cascade, given = _choose_queries(course.log, plan, self.random)
        # A query without times is asked at the end of the log, which rehearses nothing about the log's own period.
        timeless = (self.random.random(len(given)) < _TIMELESS_SHARE) & (plan.fold.kind != "amid")
        # A cascade that is asked about both with and without its times is laid out twice.
        copies, copy = np.unique(2 * self.cascade + timeless, return_inverse=True)
        self.held = course.log.take(copies // 2)
        whole = whole_cascades(history, self.held)
        whole.time[np.repeat(copies % 2 == 1, self.held.sizes)] = np.nan
        self.end, sources = whole.stop[copy], np.unique(whole.user[whole.start])
        spaces, _ = train_spaces(
            history, chance_finished(history.log), course.settings, Workers(), sources[sources >= 0]
        )
        self.index = Index(history, spaces, course.time_unit)
        self.given, self.contexts = self.index.read(
            whole._replace(start=whole.start[copy], stop=whole.start[copy] + given)
        )

    def _draw(self, blends: Float32s, queries: int, work_limit: int) -> Drawn:
        shape = queries, ROWS_PER_QUERY
        drawn = Drawn(
            size=np.zeros(queries, np.int64),
            rows=self.plan.rows,
            log_cheap=np.zeros(shape, np.float32),
            chance=np.ones(shape, np.float32),
            step=np.full(shape, -1, np.int32),
        )
        drawing = Drawing(self.end[:queries], work_limit, self.random.integers(0, 2**63, 1, np.uint64))
        tuning, desk = tuning_for(self.course.effort, blends), self.index.desk()
        done = draw_examples(self.index.evidence, self.given, drawing, tuning, desk, self.contexts, drawn)
        return Drawn._make(column[:done] for column in drawn)

    def pilot(self) -> tuple[Float32s, ...]:
        """A few examples for fitting the cheap score, each marked as lone or running."""
        drawn = self._draw(
            FIRST_BLENDS, min(len(self.end), len(self.plan.rows) // _PILOT + 20), self.plan.work_limit // _PILOT
        )
        return self.contexts[: len(drawn.size), ALONE], *blend_examples(drawn, len(self.index.evidence.start_clock))

    def lessons(self, blends: Float32s) -> Lessons:
        drawn, held = self._draw(blends, len(self.end), self.plan.work_limit), self.held
        done = len(drawn.size)
        adopters = np.repeat(held.sizes - 1, held.sizes)
        events = np.flatnonzero((held.position > 0) & (adopters > 1))
        events = self.random.choice(events, min(len(events), _ADOPTIONS_PER_FOLD), replace=False)
        return Lessons(
            block=self.plan.first_block + np.arange(done),
            context=self.contexts[:done],
            remaining=(self.end - self.given.stop)[:done],
            trust=self.plan.fold.weight * self.course.finished[self.cascade[:done]],
            size=drawn.size,
            log_cheap=drawn.log_cheap,
            chance=drawn.chance,
            step=drawn.step,
            traits=self.index.evidence.traits[self.given.user[events]],
            known=self.given.user[events] >= 0,
            lateness=((held.position[events] - 0.5) / adopters[events]).astype(np.float32),
            lateness_weight=(1 / adopters[events]).astype(np.float32),
        )


def rehearse(course: Course, workers: Workers) -> tuple[Lessons, Float32s, Float32s]:
    """Returns the lessons of every fold, the rows that they point into, and the cheap score's fitted blends."""
    effort, folds = course.effort, plan_folds(course.log, np.random.default_rng(course.settings.seed))
    lone_share = min(1, effort.lone_queries / max(1, sum(len(fold.held) for fold in folds)))
    lone = [int(np.ceil(lone_share * len(fold.held))) for fold in folds]
    blocks = offsets_of(np.array(lone) + effort.running_queries // len(folds))
    rows = np.empty((blocks[-1], ROWS_PER_QUERY, ROW), np.float32)
    plans = [
        _Plan(fold, lone[at], blocks[at], rows[blocks[at] : blocks[at + 1]], effort.work // len(folds))
        for at, fold in enumerate(folds)
    ]
    rehearsals = list(workers.map(_Rehearsal, course, plans))
    pilots = workers.map(lambda _, rehearsal: rehearsal.pilot(), None, rehearsals)
    alone, *examples = map(np.concatenate, zip(*pilots, strict=True))
    blends = np.array([fit_blend(*(column[alone == lone] for column in examples)) for lone in (0, 1)])
    if len(course.log) < FEW_CASCADES:
        blends[1] = COUNTING_BLEND
    lessons = workers.map(lambda _, rehearsal: rehearsal.lessons(blends), None, rehearsals)
    return Lessons(*map(np.concatenate, zip(*lessons, strict=True))), rows, blends


def _choose_queries(log: Cascades, plan: _Plan, random: np.random.Generator) -> tuple[Int64s, Int64s]:
    """Each query's cascade and how many of its users are given, shuffled: the work limit may cut the list short."""
    held = plan.fold.held
    lone = random.choice(held, plan.lone_queries, replace=False)
    adopters = log.sizes[held] - 1
    # Past the steps that `next` is judged on, a cascade's further steps are thinned.
    offsets = offsets_of(np.minimum(adopters, NEXT_STEPS + np.minimum(adopters // 50, NEXT_STEPS)))
    chosen = random.choice(offsets[-1], min(offsets[-1], len(plan.rows) - len(lone)), replace=False)
    owner = np.searchsorted(offsets, chosen, "right") - 1
    step = chosen - offsets[owner] + 1
    step = np.where(step > NEXT_STEPS, random.integers(step, adopters[owner] + 1), step)
    cascade, given = np.append(lone, held[owner]), np.append(np.ones(len(lone), np.int64), 1 + step)
    # Lone sources are fewer and as important, so they are spread over the first half.
    order = np.argsort(random.random(len(given)) * np.where(given == 1, 0.5, 1))
    return cascade[order], given[order]
