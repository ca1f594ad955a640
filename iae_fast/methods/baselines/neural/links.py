"""The social graph, as the sorted keys of its pairs of known users. An edge links both ways."""

import logging

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.errors import InputError
from iae_kernels.support.arrays import Bools, Int32s, Int64s

logger = logging.getLogger(__name__)


def links_of(graph: pa.Table | None, history: History) -> Int64s:
    if graph is None:
        return np.zeros(0, np.int64)
    if graph.num_columns < 2:
        raise InputError("A graph needs two columns of users.")
    ends = (column.cast(pa.string()).combine_chunks() for column in graph.select([0, 1]).drop_null().columns)
    first, second = map(history.vocabulary.numbers, ends)
    known = (first >= 0) & (second >= 0) & (first != second)
    if not known.any():
        logger.info(f"None of the graph's {len(graph):,} edges joins two users of the log, so it is not used.")
    first, second = first[known], second[known]
    return np.union1d(_keys(first, second), _keys(second, first))


def ends_of(links: Int64s) -> tuple[Int64s, Int64s]:
    return links >> 32, links & 0xFFFFFFFF


def linked(links: Int64s, first: Int32s, second: Int32s) -> Bools:
    """Whether each pair, after broadcasting, is an edge."""
    keys = _keys(first, second)
    found: Bools = np.searchsorted(links, keys, "right") > np.searchsorted(links, keys)
    return found


def _keys(first: Int32s, second: Int32s) -> Int64s:
    return first.astype(np.int64) << 32 | second
