"""Cascades as queries: the users and times that a ranker is given."""

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_kernels.ranks.heads import Queries


def whole_cascades(history: History, cascades: Cascades) -> Queries:
    """One query per cascade, given all of its events."""
    user = history.vocabulary.numbers(cascades.users)[cascades.user]
    return Queries(cascades.offsets[:-1].copy(), cascades.offsets[1:].copy(), user, np.array(cascades.time))


def slice_queries(queries: Queries, chosen: slice) -> Queries:
    """A run of queries, with only the events that they span."""
    start, stop = queries.start[chosen], queries.stop[chosen]
    first, last = start.min(), stop.max()
    return Queries(start - first, stop - first, queries.user[first:last], queries.time[first:last])
