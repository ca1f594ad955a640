"""The paper's two embedding baselines, in which all sources share one space. Both take the same step as `iae`.

`cdk` has one vector per user and a margin of 1. `pae` has two, influence and susceptibility, and the position margin.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.errors import TrainingError, argument
from iae_fast.methods.base import MAX_WEIGHT, Job, Learned, Method
from iae_fast.methods.baselines.dense import DenseRanker, distances_from, simd_aligned
from iae_fast.methods.iae.solvers import check_finite
from iae_fast.methods.iae.training import MAX_VECTOR_BYTES
from iae_fast.methods.stepwise import InStages
from iae_fast.methods.vectors import vector_table
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings
from iae_fast.storage.checks import ArrayChecker
from iae_kernels.baselines.shared_space import TripleSampling, train_cascades
from iae_kernels.iae.vector import Vectors
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s

ABSENT_GAP = 10.0
"""The margin of `pae` between a cascade's end and a user who is not in it. Chosen on validation data."""


class Variant(NamedTuple):
    asymmetric: bool
    start_distance: float
    """The typical squared distance of a vector from the origin. Chosen on validation data."""

    @property
    def tables(self) -> tuple[str, ...]:
        return ("influence", "susceptibility") if self.asymmetric else ("influence",)


def plan_sampling(log: Cascades, asymmetric: bool, sample: int) -> TripleSampling:
    """An epoch has `sample` draws per adoption, shared equally among the cascades that have an adopter."""
    draws = round(sample * (len(log.user) - len(log)) / np.count_nonzero(log.sizes > 1))
    level = np.log2(1 + log.position, dtype=np.float32)
    absent_level = (np.log2(log.sizes) + ABSENT_GAP).astype(np.float32)
    return TripleSampling(log.offsets, log.user, level, absent_level, draws, not asymmetric)


def stages(job: Job, variant: Variant) -> Iterator[Learned]:
    settings, users = job.settings, job.history.users
    dim, rate = settings.dim, settings.learning_rate
    assert dim is not None
    assert rate is not None
    assert settings.sample is not None
    assert settings.epochs is not None
    names = variant.tables
    if 4 * dim * users * len(names) > MAX_VECTOR_BYTES:
        raise TrainingError(
            f"{users:,} users in {dim} dimensions are past the limit of {MAX_VECTOR_BYTES >> 30} GiB for vectors. "
            f"Use a lower {argument('dim')}."
        )
    random = np.random.default_rng(settings.seed)
    scale = np.float32(np.sqrt(12 * variant.start_distance / dim))
    tables = [simd_aligned((random.random((users, dim), np.float32) - 0.5) * scale) for _ in names]
    vectors = Vectors(tables[0], tables[-1], np.float32(2 * rate), np.float32(2 * rate))
    arrays = {name: table[:, :dim] for name, table in zip(names, tables, strict=True)}
    sampling = plan_sampling(job.history.log, variant.asymmetric, settings.sample)
    cascades = np.flatnonzero(job.history.log.sizes > 1)
    workers = Workers(1, stop=job.workers.stop) if settings.deterministic else job.workers.local()

    losses: list[float] = []
    triples = 0
    yield Learned(arrays, {"triples": 0, "loss": []})
    for epoch in range(1, settings.epochs + 1):
        shares = np.array_split(random.permutation(cascades), min(workers.threads, len(cascades)))
        parts = [(share, int(random.integers(2**63))) for share in shares]
        loss, drawn = np.sum(list(workers.map(_train_part, (vectors, sampling, workers.stop), parts)), axis=0)
        check_finite(rate, loss, *(tables if epoch == settings.epochs else ()))
        losses.append(float(loss / max(drawn, 1)))
        triples += int(drawn)
        yield Learned(arrays, {"triples": round(triples / epoch), "loss": losses.copy()})


def _train_part(shared: tuple[Vectors, TripleSampling, Bools], part: tuple[Int64s, int]) -> tuple[float, int]:
    (vectors, sampling, stop), (cascades, seed) = shared, part
    # The state sits in the middle of its array, so that no other thread's state is in its cache line.
    state = np.full(17, seed, np.uint64)[8:9]
    return train_cascades(vectors, sampling, cascades, np.full(len(vectors.influence), np.inf, np.float32), state, stop)


class SharedSpaceRanker(DenseRanker):
    """Ranks all users by distance from the source. A score is minus the squared distance."""

    basis = "space"

    @cached_property
    def _tables(self) -> list[Float32s]:
        return [simd_aligned(self.arrays[name]) for name in ("influence", "susceptibility") if name in self.arrays]

    @cached_property
    def _trained(self) -> Bools:
        """Whose influence vector has been trained. The extra entry is what an unknown source, numbered -1, finds."""
        log, trained = self.history.log, np.zeros(self.history.users + 1, np.bool_)
        trained[log.sources[log.sizes > 1] if "susceptibility" in self.arrays else slice(-1)] = True
        return trained

    def usable(self, given: Int32s) -> Int64s:
        return np.flatnonzero(self._trained[given[:1]])

    def scores_after(self, users: Int32s, counts: Int64s) -> list[Float32s]:
        return [-distances_from(source, self._tables[0], self._tables[-1]) for source in users]

    def vectors(self) -> pa.Table:
        ids, anyone = self.history.log.users, pa.nulls(self.history.users, self.history.log.users.type)
        if "susceptibility" not in self.arrays:
            return vector_table("shared", anyone, ids, self.arrays["influence"])
        sources = np.flatnonzero(self._trained)
        influence = vector_table("influence", ids.take(sources), ids.take(sources), self.arrays["influence"][sources])
        return pa.concat_tables([influence, vector_table("susceptibility", anyone, ids, self.arrays["susceptibility"])])


_DEFAULTS = {"dim": 75, "epochs": 50, "learning_rate": 0.003, "sample": 2}


def _method(variant: Variant) -> Method:
    def check(checker: ArrayChecker, history: History, settings: Settings) -> None:
        assert settings.dim
        for name in variant.tables:
            checker.numbers(name, np.float32, (history.users, settings.dim), -MAX_WEIGHT, MAX_WEIGHT)

    return Method(InStages(partial(stages, variant=variant)), SharedSpaceRanker, check, _DEFAULTS)


CDK = _method(Variant(asymmetric=False, start_distance=0.5))
PAE = _method(Variant(asymmetric=True, start_distance=0.2))
