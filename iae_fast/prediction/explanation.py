"""Each ranked user's main evidence in plain words. Every number is an exact count in the training log."""

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.core.wording import count
from iae_fast.methods.base import Ranker
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools, Int32s, Int64s
from iae_kernels.support.intersecting import count_common

_RECENT_ADOPTERS = 3
_SHRINKAGE = 2  # in cascades
_OWN, _SOURCE, _FIRST_ADOPTER = range(3)
_NO_CLUE = -1


def explain_rows(ranker: Ranker, queries: Queries, query: Int64s, user: Int32s, has_evidence: Bools) -> pa.Array:
    """One sentence for each row. It cites the list of cascades of which the user has shared the largest part."""
    history = ranker.history
    clues = np.where((has_evidence & (user >= 0))[:, None], _clues(ranker, queries)[query], _NO_CLUE)
    offsets = history.cascade_lists.offsets
    shared, sizes = _shared(history, clues, user), np.maximum(offsets[clues + 1] - offsets[clues], 0)
    kinds = np.argmax(shared / (sizes + _SHRINKAGE), axis=1)
    best = np.arange(len(user)), kinds
    names = history.log.users.take(clues[best] % history.users).to_pylist()
    reasons = []
    for one, kind, name, held, size in zip(user, kinds, names, shared[best], sizes[best], strict=True):
        if one < 0:
            reasons.append("never seen in training")
        elif not held:
            reasons.append(f"shared {history.popularity[one]:,} of all {count(len(history.log), 'message')}")
        elif kind == _OWN:
            reasons.append(f"shared {held:,} of this source's {count(size, 'message')}")
        else:
            who = "this source" if kind == _SOURCE else name
            reasons.append(f"shared {held:,} of the {count(size, 'message')} that {who} posted or shared")
    return pa.array(reasons, pa.string())


def _clues(ranker: Ranker, queries: Queries) -> Int64s:
    """Per query, numbers in `History.cascade_lists`. Only what the method looks at is ever cited."""
    clues = np.full((len(queries.start), _FIRST_ADOPTER + _RECENT_ADOPTERS), _NO_CLUE)
    source = queries.user[queries.start]
    if "own" in ranker.looks_at:
        clues[:, _OWN] = np.where(source >= 0, ranker.history.users + source, _NO_CLUE)
    if "source" in ranker.looks_at:
        clues[:, _SOURCE] = source
    if "adopters" in ranker.looks_at:
        known = np.append(-1, np.flatnonzero(queries.user >= 0))
        latest = known[np.maximum(np.searchsorted(known, queries.stop)[:, None] + np.arange(-_RECENT_ADOPTERS, 0), 0)]
        clues[:, _FIRST_ADOPTER:] = np.where(latest > queries.start[:, None], queries.user[latest], _NO_CLUE)
    return clues


def _shared(history: History, clues: Int64s, user: Int32s) -> Int64s:
    """How many of each clue's cascades hold the row's user. A pair that many queries have is counted once."""
    row, kind = np.nonzero(clues != _NO_CLUE)
    pairs, pair = np.unique(clues[row, kind] * history.users + user[row], return_inverse=True)
    offsets, cascades = history.cascade_lists
    lists = np.column_stack(np.divmod(pairs, history.users))
    lists = np.take_along_axis(lists, np.argsort(offsets[lists + 1] - offsets[lists], axis=1), axis=1)
    counts, shared = np.empty(len(pairs), np.int64), np.zeros(clues.shape, np.int64)
    count_common(cascades, offsets[np.repeat(lists, 2, axis=1) + np.array([0, 1, 0, 1])], counts)
    shared[row, kind] = counts[pair]
    return shared
