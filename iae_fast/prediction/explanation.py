"""Each ranked user's main evidence in plain words. Every number is an exact count in the training log."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import spans
from iae_fast.core.history import History
from iae_fast.methods.base import Ranker
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Bools, Int32s, Int64s

_RECENT_ADOPTERS = 3


class _Clue(NamedTuple):
    cascades: Int32s
    wording: str
    """What follows "shared N of"."""


def explain(ranker: Ranker, queries: Queries, query: Int64s, user: Int32s, scored: Bools) -> pa.Array:
    """One sentence for each row. Rows are grouped by query."""
    rows = np.searchsorted(query, np.arange(len(queries.start) + 1))
    reasons: list[str] = []
    for number, (start, stop) in enumerate(zip(queries.start, queries.stop, strict=True)):
        own = slice(rows[number], rows[number + 1])
        reasons += _reasons(ranker.history, _clues(ranker, queries.user[start:stop]), user[own], scored[own])
    return pa.array(reasons, pa.string())


def _clues(ranker: Ranker, given: Int32s) -> list[_Clue]:
    """Only what the method looks at, so that an explanation is never evidence that it ignored."""
    history, source = ranker.history, given[0]
    clues = []
    if source >= 0 and "own" in ranker.looks_at:
        own = history.by_source.of(source)
        clues.append(_Clue(own, f"this source's {_messages(len(own))}"))
    if source >= 0 and "source" in ranker.looks_at:
        joined = history.cascade_of[history.by_user.of(source)]
        clues.append(_Clue(joined, f"the {_messages(len(joined))} that this source posted or shared"))
    for adopter in given[1:][given[1:] >= 0][-_RECENT_ADOPTERS:] if "adopters" in ranker.looks_at else ():
        joined = history.cascade_of[history.by_user.of(adopter)]
        name = history.log.users[adopter].as_py()
        clues.append(_Clue(joined, f"the {_messages(len(joined))} that {name} posted or shared"))
    return clues


def _reasons(history: History, clues: list[_Clue], users: Int32s, scored: Bools) -> list[str]:
    log = history.log
    count = history.popularity[users]
    wording = np.full(len(users), f"all {_messages(len(log))}", object)
    strength = np.zeros(len(users))
    for clue in clues:
        members = np.sort(log.user[spans(log.offsets[clue.cascades], log.sizes[clue.cascades])[1]])
        held = np.searchsorted(members, users, "right") - np.searchsorted(members, users)
        # The share of the clue's cascades that hold the user, shrunk where they are few.
        share = held * scored / (len(clue.cascades) + 2)
        better = share > strength
        count[better], wording[better], strength[better] = held[better], clue.wording, share[better]
    return [
        f"shared {shared:,} of {words}" if user >= 0 else "never seen in training"
        for user, shared, words in zip(users, count, wording, strict=True)
    ]


def _messages(count: int) -> str:
    return "1 message" if count == 1 else f"{count:,} messages"
