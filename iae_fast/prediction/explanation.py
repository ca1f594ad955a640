"""Each ranked user's main evidence in plain words. Every number is an exact count in the training log."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import spans
from iae_fast.core.history import History
from iae_fast.core.wording import count
from iae_fast.methods.base import Ranker
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools, Int32s, Int64s

_RECENT_ADOPTERS = 3
_SHRINKAGE = 2  # in cascades


class _Clue(NamedTuple):
    cascades: Int32s
    wording: str
    """What follows "shared N of"."""


def explain_rows(ranker: Ranker, queries: Queries, query: Int64s, user: Int32s, has_evidence: Bools) -> pa.Array:
    """One sentence for each row. Rows are grouped by query."""
    rows = np.searchsorted(query, np.arange(len(queries.start) + 1))
    reasons: list[str] = []
    for number, (start, stop) in enumerate(zip(queries.start, queries.stop, strict=True)):
        own = slice(rows[number], rows[number + 1])
        reasons += _reasons(ranker.history, _clues(ranker, queries.user[start:stop]), user[own], has_evidence[own])
    return pa.array(reasons, pa.string())


def _clues(ranker: Ranker, given: Int32s) -> list[_Clue]:
    """Only what the method looks at, so that an explanation is never evidence that it ignored."""
    history, source = ranker.history, given[0]
    clues = []
    if source >= 0 and "own" in ranker.looks_at:
        own = history.by_source.of(source)
        clues.append(_Clue(own, f"this source's {count(len(own), 'message')}"))
    if source >= 0 and "source" in ranker.looks_at:
        joined = history.cascade_of[history.by_user.of(source)]
        clues.append(_Clue(joined, f"the {count(len(joined), 'message')} that this source posted or shared"))
    for adopter in given[1:][given[1:] >= 0][-_RECENT_ADOPTERS:] if "adopters" in ranker.looks_at else ():
        joined = history.cascade_of[history.by_user.of(adopter)]
        name = history.log.users[adopter].as_py()
        clues.append(_Clue(joined, f"the {count(len(joined), 'message')} that {name} posted or shared"))
    return clues


def _reasons(history: History, clues: list[_Clue], users: Int32s, has_evidence: Bools) -> list[str]:
    log = history.log
    shared_in = history.popularity[users]
    wording = np.full(len(users), f"all {count(len(log), 'message')}", object)
    strength = np.zeros(len(users))
    for clue in clues:
        members = np.sort(log.user[spans(log.offsets[clue.cascades], log.sizes[clue.cascades])[1]])
        held = np.searchsorted(members, users, "right") - np.searchsorted(members, users)
        # The share of the clue's cascades that hold the user, shrunk where they are few.
        share = held * has_evidence / (len(clue.cascades) + _SHRINKAGE)
        better = share > strength
        shared_in[better], wording[better], strength[better] = held[better], clue.wording, share[better]
    return [
        f"shared {shared:,} of {words}" if user >= 0 else "never seen in training"
        for user, shared, words in zip(users, shared_in, wording, strict=True)
    ]
