"""What every method provides: a way to train, and a ranker over what it learned."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from iae_fast.core.cascades import offsets_of
from iae_fast.core.history import History
from iae_fast.errors import InputError
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings
from iae_kernels.ranks.heads import IN_TAIL, Heads, Queries
from iae_kernels.support.arrays import Float32s, Int32s, Int64s

Arrays = dict[str, NDArray[Any]]
Goal = Literal["audience", "next", "next-or-end"]
"""What a ranking is for. In "next-or-end" the cascade's end is ranked too, as one user past the last."""


class Job(NamedTuple):
    """Everything that a method is trained from."""

    history: History
    settings: Settings
    workers: Workers
    graph: pa.Table | None = None


class Learned(NamedTuple):
    arrays: Arrays
    """Saved in the model file, and handed to the ranker."""
    report: dict[str, Any]
    """Plain values for `info` and `--json`, such as `triples` and `loss`. Nothing that differs from run to run."""


class Scored(NamedTuple):
    heads: Heads
    lateness: Float32s | None = None
    """Per entry, for a method that predicts order apart from adoption: the expected place, from 0 (first) to 1."""


class Ranker(ABC):
    """Scores queries. One ranker serves many threads at once."""

    basis = "model"
    """What the head's rows rest on, as `rank` reports it."""
    looks_at: tuple[Literal["own", "source", "adopters"], ...] = ("own",)
    """Whose cascades `--explain` may cite: those that the source started, or that it or an adopter was in."""
    gives_probability = False
    """Whether scores are probabilities."""
    ranks_the_end = False

    def __init__(self, history: History, arrays: Arrays) -> None:
        self.history = history
        self.arrays = arrays
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.history.log, self.arrays)

    @abstractmethod
    def room(self, queries: Queries, depth: int) -> Int64s:
        """The most entries that each query's head can have, when only its first `depth` ranks need to be right."""

    @abstractmethod
    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        """Score from the given events alone: the arrays also hold the events that are to be predicted."""

    def usual_lateness(self, users: Int32s) -> Float32s | None:
        """The lateness of users outside the head (-1 for unknown ones), if the method predicts it."""
        return None

    def forecast(self, queries: Queries) -> dict[str, Float32s]:
        """Columns that say how much further each query's cascade will go."""
        raise InputError("Only an iae-plus model can forecast. Fit one without --method.")

    def vectors(self) -> pa.Table:
        raise InputError("This model has no vectors. These do: iae and iae-full with the vector solver, cdk and pae.")

    def entry_of(self) -> Int32s:
        """This thread's scratch, one value per user and one for the end. Kernels find and leave it all IN_TAIL."""
        if not hasattr(self._local, "entry_of"):
            self._local.entry_of = np.full(self.history.users + 1, IN_TAIL, np.int32)
        scratch: Int32s = self._local.entry_of
        return scratch

    def empty_heads(self, room: Int64s) -> Heads:
        """Heads to fill, whose tails score between 0 and 1."""
        offsets = offsets_of(room)
        user, score = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
        slope = np.full(len(room), 1 / (self.history.popularity[0] + 1), np.float32)
        return Heads(offsets[:-1], offsets[1:].copy(), user, score, np.zeros(len(room), np.float32), slope)


def _rebuild(kind: type[Ranker], log: Any, arrays: Arrays) -> Ranker:
    return kind(History(log), arrays)


@dataclass(frozen=True)
class Method:
    train: Callable[[Job], Learned]
    ranker: Callable[[History, Arrays], Ranker]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The optional `Settings` that the method has, with their defaults."""
    uses_graph: bool = False
