"""Examples for the scorer: held-out cascades, asked about against the evidence of the rest."""

from typing import NamedTuple

import numpy as np

from iae_fast.cascades import Cascades, offsets_of
from iae_fast.history import History
from iae_fast.methods.plus.folds import Fold, chance_finished, evidence_for
from iae_fast.methods.plus.index import TUNING, Index
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.metrics import NEXT_STEPS
from iae_fast.queries import whole_cascades
from iae_fast.settings import Settings
from iae_fast.workers import Workers
from iae_kernels.arrays import Bools, Floats, Ints, Longs
from iae_kernels.features import ROW
from iae_kernels.ranking import Queries
from iae_kernels.scoring import Drawn, draw_examples

ROWS_PER_QUERY = 40
_TIMELESS_SHARE = 0.2
_ADOPTIONS_PER_FOLD = 10_000


class Course(NamedTuple):
    """What all folds share."""

    log: Cascades
    settings: Settings
    finished: Floats
    time_unit: float
    lone_share: float
    """Of held-out cascades, the share that is asked about from the source alone."""
    running_queries: int
    """Per fold."""


class Lessons(NamedTuple):
    # Per query; its rows are the first `count` of ROWS_PER_QUERY.
    context: Floats
    remaining: Longs  # adopters still to come
    finished: Floats
    count: Longs
    rows: Floats
    log_cheap: Floats
    chance: Floats
    step: Ints
    # Per held-out adoption, whether drawn or not.
    traits: Floats
    known: Bools
    lateness: Floats
    lateness_weight: Floats


def rehearse(course: Course, fold: Fold) -> Lessons:
    random = np.random.default_rng(fold.seed)
    history = History.of(evidence_for(course.log, fold))
    cascade, given = _choose_queries(course, fold, random)
    timeless = (random.random(len(cascade)) < _TIMELESS_SHARE) & (fold.kind != "amid")
    # A cascade that is asked about both with and without its times is laid out twice.
    copies, copy = np.unique(2 * cascade + timeless, return_inverse=True)
    held = course.log.take(copies // 2)
    whole = whole_cascades(history, held)
    whole.time[np.repeat(copies % 2 == 1, held.sizes)] = np.nan
    queries = Queries(whole.start[copy], whole.start[copy] + given, whole.user, whole.time)

    sources = np.unique(whole.user[whole.start])
    spaces, _ = train_spaces(history, chance_finished(history.log), course.settings, Workers(), sources[sources >= 0])
    index = Index(history, spaces)
    asked, contexts = index.read(queries, course.time_unit)
    shape = len(cascade), ROWS_PER_QUERY
    drawn = Drawn(
        count=np.zeros(len(cascade), np.int64),
        rows=np.zeros((*shape, ROW), np.float32),
        log_cheap=np.zeros(shape, np.float32),
        chance=np.ones(shape, np.float32),
        step=np.full(shape, -1, np.int32),
    )
    state = random.integers(0, 2**63, 1, np.uint64)
    draw_examples(index.evidence, asked, whole.stop[copy], TUNING, index.desk(), contexts, drawn, state)

    adopters = np.repeat(held.sizes - 1, held.sizes)
    events = np.flatnonzero((held.position > 0) & (adopters > 1))
    events = random.choice(events, min(len(events), _ADOPTIONS_PER_FOLD), replace=False)
    return Lessons(
        contexts,
        whole.stop[copy] - queries.stop,
        course.finished[cascade],
        *drawn,
        traits=index.evidence.traits[whole.user[events]],
        known=whole.user[events] >= 0,
        lateness=((held.position[events] - 0.5) / adopters[events]).astype(np.float32),
        lateness_weight=(1 / adopters[events]).astype(np.float32),
    )


def _choose_queries(course: Course, fold: Fold, random: np.random.Generator) -> tuple[Longs, Longs]:
    """Each query's cascade, and how many of its users are given. Both are drawn evenly from the fold."""
    lone = random.choice(fold.held, int(np.ceil(course.lone_share * len(fold.held))), replace=False)
    adopters = course.log.sizes[fold.held] - 1
    # Past the steps that `next` is judged on, a cascade's further steps are thinned.
    steps = np.minimum(adopters, NEXT_STEPS + adopters // 50)
    offsets = offsets_of(steps)
    chosen = np.sort(random.choice(offsets[-1], min(offsets[-1], course.running_queries), replace=False))
    owner = np.searchsorted(offsets, chosen, "right") - 1
    step = chosen - offsets[owner] + 1
    step = np.where(step > NEXT_STEPS, random.integers(np.minimum(step, adopters[owner]), adopters[owner] + 1), step)
    return np.append(lone, fold.held[owner]), np.append(np.ones(len(lone), np.int64), 1 + step)
