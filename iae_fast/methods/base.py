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
from iae_fast.errors import InputError, argument
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings
from iae_fast.storage.checks import ArrayChecker
from iae_fast.storage.model_file import Provenance
from iae_fast.version import __version__
from iae_kernels.ranks.heads import IN_TAIL, Heads, Queries
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s

Arrays = dict[str, NDArray[Any]]
Goal = Literal["audience", "next", "next-or-end"]
"""What a ranking is for. In "next-or-end" the cascade's end is ranked too, as one user past the last."""


MAX_WEIGHT = 1e17
"""Of a stored vector or matrix. Below it no squared distance and no product of two of them overflows float32."""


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
    expected_position: Float32s | None = None
    """Per entry, for a method that predicts order apart from adoption: the expected place, from 0 (first) to 1."""
    usual_position: Callable[[Int64s, Int32s], Float32s] | None = None
    """The same for users outside the head, from their queries and their numbers, with -1 for an unknown one."""
    has_evidence: Bools | None = None
    """Per entry, for a method whose heads also hold users that nothing links to the query."""
    probabilities: Callable[[Int64s, Float32s], Float32s] | None = None
    """For a method that has them: turns scores, with the rising numbers of their queries, into probabilities."""


class Ranker(ABC):
    """Scores queries. One ranker serves many threads at once."""

    basis = "model"
    """What the head's rows rest on, as `rank` reports it."""
    looks_at: tuple[Literal["own", "source", "adopters"], ...] = ("own",)
    """Whose cascades `--explain` may cite: those that the source started, or that it or an adopter was in."""
    gives_probability = False
    ranks_the_end = False
    reads_times = False
    """Otherwise the given users alone decide a ranking."""

    def __init__(self, history: History, arrays: Arrays) -> None:
        self.history = history
        self.arrays = arrays
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.history, self.arrays)

    @abstractmethod
    def room(self, queries: Queries, depth: int) -> Int64s:
        """The most entries that each query's head can have, when only its first `depth` ranks need to be right."""

    @abstractmethod
    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        """Score from the given events alone: the arrays also hold the events that are to be predicted."""

    def forecast(self, queries: Queries) -> Arrays:
        """Columns that say how much further each query's cascade will go."""
        raise InputError(f"Only an iae-plus model can forecast. Fit one without {argument('method')}.")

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


@dataclass(frozen=True)
class Method:
    train: Callable[[Job], Learned]
    ranker: Callable[[History, Arrays], Ranker]
    check: Callable[[ArrayChecker, History, Settings], None]
    """Checks each learned array of a model file, so that the ranker can trust them."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The optional `Settings` that the method has, with their defaults."""
    update: Callable[[Job, History, Learned], Learned] | None = None
    """Makes what was learned from an older log fit the job's. A method without it is trained again."""
    forecasts: bool = False
    """Whether its ranker forecasts sizes and gives probabilities."""
    uses_graph: bool = False
    revision: int = 1
    """Raise it whenever the ranker would read stored arrays differently. Older models are then trained again."""
    features: dict[str, list[str]] = field(default_factory=dict)
    """The names of the features that its weights apply to, by table."""

    @property
    def provenance(self) -> Provenance:
        return Provenance(__version__, self.revision, self.features)

    def brought_up_to_date(self, job: Job, old_history: History, learned: Learned) -> Learned:
        return self.train(job) if self.update is None else self.update(job, old_history, learned)

    def can_read(self, stored: Provenance) -> bool:
        return stored.revision == self.revision and stored.features == self.features
