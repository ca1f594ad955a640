"""Queries and their answers. A ranking is a scored head, then every other user by number, which is by popularity."""

from typing import NamedTuple

import numpy as np

from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s
from iae_kernels.support.jit import helper

# In place of an entry: the user has none, or is one of the query's given users and so is not ranked.
IN_TAIL, EXCLUDED = -1, -2
NOT_LOGGED = -1


class Queries(NamedTuple):
    """Query q is given events `start[q]:stop[q]`, a source and its adopters so far. Queries may overlap."""

    start: Int64s
    stop: Int64s
    user: Int32s  # -1 for a user that the model does not know
    time: Float64s
    # Per query.
    now: Float64s  # NaN for the time of its last event or, if that has none, the end of the model's log
    horizon: Float64s  # from now; infinite for "until the cascade ends"
    logged: Int32s  # the cascade's number in the model's own log, or NOT_LOGGED


class Heads(NamedTuple):
    """Query q scores entries `start[q]:stop[q]`, in any order. They may include its given users.

    Every other user scores `floor[q] + slope[q] * popularity`, which is no higher.
    """

    start: Int64s
    stop: Int64s
    user: Int32s
    score: Float32s
    floor: Float32s
    slope: Float32s


@helper
def mark_entries(heads: Heads, queries: Queries, query: int, entry_of: Int32s, on: bool) -> None:
    """Record each user's entry in the query's head, or that the user is given. With `on` false, undo that."""
    for entry in range(np.uint64(heads.start[query]), np.uint64(heads.stop[query])):
        entry_of[np.uint32(heads.user[entry])] = np.int32(entry) if on else IN_TAIL
    for event in range(queries.start[query], queries.stop[query]):
        if queries.user[event] >= 0:
            entry_of[queries.user[event]] = EXCLUDED if on else IN_TAIL
