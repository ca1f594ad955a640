"""The three tasks, as queries about held-out cascades and their right answers."""

from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades, spans
from iae_fast.core.history import History
from iae_fast.core.queries import whole_cascades
from iae_fast.errors import InputError
from iae_fast.methods.base import Goal
from iae_fast.settings import NEXT_STEPS, Task
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Int32s, Int64s


class HeldOutQueries(NamedTuple):
    """Query q is about test cascade `cascade[q]`, and its answers are `target[offsets[q]:offsets[q + 1]]`."""

    task: Task
    goal: Goal
    queries: Queries
    cascade: Int64s
    offsets: Int64s
    target: Int32s  # -1 for a user that the model does not know
    position: Int32s  # per target


def held_out_queries(
    history: History, test: Cascades, task: Task, given: int = 0, end_token: bool = False
) -> HeldOutQueries:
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
        held_out = HeldOutQueries(
            task, goal, queries, cascade, np.arange(len(stop) + 1), target.astype(np.int32), position
        )
    else:
        first_hidden = np.minimum(whole.start + 1 + given, whole.stop - 1)
        answerable = test.sizes > 1 + given
        if task == "order":
            answerable &= test.position[first_hidden] < test.position[whole.stop - 1]
        cascade = np.flatnonzero(answerable)
        queries = whole._replace(start=whole.start[cascade], stop=first_hidden[cascade])
        offsets, events = spans(queries.stop, whole.stop[cascade] - queries.stop)
        held_out = HeldOutQueries(
            task, "audience", queries, cascade, offsets, whole.user[events], test.position[events]
        )
    if not len(cascade):
        needed = "two adopters at different times" if task == "order" else "an adopter"
        raise InputError(f"No test cascade has {needed} to predict.")
    return held_out
