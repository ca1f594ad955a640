"""The three tasks: what each asks about test cascades, and how the answers are scored."""

from typing import NamedTuple

import numpy as np

from iae_fast.cascades import Cascades, spans
from iae_fast.errors import InputError
from iae_fast.history import History
from iae_fast.methods.base import Goal
from iae_fast.queries import Standings, whole_cascades
from iae_fast.settings import Task
from iae_kernels.arrays import Doubles, Ints, Longs
from iae_kernels.concordance import concordance
from iae_kernels.ranking import Queries

CUTOFFS = (10, 50, 100)
NEXT_STEPS = 199
HEADLINE = {"audience": "map", "order": "order", "next": "map@10"}


class Exam(NamedTuple):
    """Query q is about test cascade `cascade[q]`, and its answers are `target[offsets[q]:offsets[q + 1]]`."""

    task: Task
    goal: Goal
    queries: Queries
    cascade: Longs
    offsets: Longs
    target: Ints  # -1 for a user that the model does not know
    position: Ints  # per target


class Marks(NamedTuple):
    """Each metric for each test cascade that could be scored. Their mean under `weight` is the overall score."""

    cascade: Longs
    weight: Longs
    metrics: dict[str, Doubles]

    def means(self) -> dict[str, float]:
        return {name: float(np.average(values, weights=self.weight)) for name, values in self.metrics.items()}


def set_exam(history: History, test: Cascades, task: Task, given: int = 0, end_token: bool = False) -> Exam:
    """`audience` and `order` give the source and its first `given` adopters; `next` gives each prefix in turn."""
    whole = whole_cascades(history, test)
    if task == "next":
        steps = np.minimum(test.sizes - 1 + end_token, NEXT_STEPS)
        cascade = np.repeat(np.arange(len(test)), steps)
        _, stop = spans(whole.start + 1, steps)
        target = np.where(stop == whole.stop[cascade], history.users, whole.user.take(stop, mode="clip"))
        queries = whole._replace(start=whole.start[cascade], stop=stop)
        goal: Goal = "next-or-end" if end_token else "next"
        position = (stop - queries.start).astype(np.int32)
        exam = Exam(task, goal, queries, cascade, np.arange(len(stop) + 1), target.astype(np.int32), position)
    else:
        first_hidden = np.minimum(whole.start + 1 + given, whole.stop - 1)
        answerable = test.sizes > 1 + given
        if task == "order":
            answerable &= test.position[first_hidden] < test.position[whole.stop - 1]
        cascade = np.flatnonzero(answerable)
        queries = whole._replace(start=whole.start[cascade], stop=first_hidden[cascade])
        offsets, events = spans(queries.stop, whole.stop[cascade] - queries.stop)
        exam = Exam(task, "audience", queries, cascade, offsets, whole.user[events], test.position[events])
    if not len(cascade):
        needed = "two adopters at different times" if task == "order" else "an adopter"
        raise InputError(f"No test cascade has {needed} to predict.")
    return exam


def mark(exam: Exam, answers: Standings, history: History) -> Marks:
    if exam.task == "next":
        return _mark_next(exam, answers.rank)
    metrics = _audience(exam, answers.rank) if exam.task == "audience" else _order(exam, answers, history)
    return Marks(exam.cascade, np.ones(len(exam.cascade), np.int64), metrics)


def _mark_next(exam: Exam, rank: Longs) -> Marks:
    cascade, first, steps = np.unique(exam.cascade, return_index=True, return_counts=True)
    metrics = {}
    for cutoff in CUTOFFS:
        hit = (rank > 0) & (rank <= cutoff)
        metrics[f"hits@{cutoff}"] = np.add.reduceat(hit, first, dtype=np.float64) / steps
        metrics[f"map@{cutoff}"] = np.add.reduceat(hit / np.maximum(rank, 1), first) / steps
    return Marks(cascade, steps, metrics)


def _audience(exam: Exam, rank: Longs) -> dict[str, Doubles]:
    sizes = np.diff(exam.offsets)
    query = np.repeat(np.arange(len(sizes)), sizes)
    query, rank = np.divmod(np.sort((query << 32 | rank)[rank > 0]), 1 << 32)
    found = np.arange(1, len(rank) + 1) - np.searchsorted(query, np.arange(len(sizes)))[query]
    metrics = {"map": np.bincount(query, found / rank, len(sizes)) / sizes}
    for cutoff in CUTOFFS:
        hit = rank <= cutoff
        best = np.cumsum(1 / np.log2(np.arange(2, cutoff + 2)))[np.minimum(sizes, cutoff) - 1]
        metrics[f"recall@{cutoff}"] = np.bincount(query[hit], minlength=len(sizes)) / sizes
        metrics[f"ndcg@{cutoff}"] = np.bincount(query[hit], 1 / np.log2(1 + rank[hit]), len(sizes)) / best
    return metrics


def _order(exam: Exam, answers: Standings, history: History) -> dict[str, Doubles]:
    sizes = np.diff(exam.offsets)
    query = np.repeat(np.arange(len(sizes)), sizes)
    if answers.lateness is None:
        # The ranking itself, less its last resort (first appearance), which predicts nothing.
        popularity = np.where(exam.target >= 0, history.popularity[exam.target], 0)
        keys = np.array([-popularity, np.where(answers.scored, -answers.score, np.inf), query])
    else:
        keys = np.array([answers.lateness, query])
    order = np.lexsort(keys)
    keys = keys[:, order]
    differs = np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0))
    grade = np.empty(len(order), np.int64)
    grade[order] = np.maximum.accumulate(np.where(differs, np.arange(len(order)), 0)) - exam.offsets[query] + 1
    share = np.empty(len(sizes))
    concordance(exam.offsets, exam.position, grade, np.empty(sizes.max() + 1, np.int64), share)
    return {"order": share}
