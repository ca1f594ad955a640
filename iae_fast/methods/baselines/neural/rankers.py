"""Ranking from the neural methods' weights, in NumPy. One step at a time, so that no score depends on its batch."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.methods.base import MAX_WEIGHT
from iae_fast.methods.baselines.dense import DenseRanker, distances_from, simd_aligned
from iae_fast.methods.baselines.neural.links import ends_of, linked
from iae_fast.methods.logistic import sigmoid
from iae_fast.methods.vectors import vector_table
from iae_fast.settings import Settings
from iae_fast.storage.checks import ANY_LENGTH, ArrayChecker, require
from iae_kernels.support.arrays import Float32s, Int32s, Int64s


class _NeuralRanker(DenseRanker):
    def vectors(self) -> pa.Table:
        ids = self.history.log.users
        return vector_table("shared", pa.nulls(len(ids), ids.type), ids, self.arrays["embedding"])


class TopoLstmRanker(_NeuralRanker):
    """A score is the logit of the softmax over the next user."""

    def scores_after(self, users: Int32s, counts: Int64s) -> Iterator[Float32s]:
        weights, wanted = self.arrays, set(counts.tolist())
        states = np.zeros((len(users), 2, weights["embedding"].shape[1]), np.float32)
        hidden_sum = np.zeros_like(weights["embedding"][0])
        for at, user in enumerate(users):
            before = linked(weights["links"], users[at : at + 1], users[:at])
            before[-1:] = True
            hidden, cell = states[:at][before].sum(axis=0) / max(1, int(before.sum()))
            gates = _times(weights["gates"], np.append(weights["embedding"][user], hidden)) + weights["gate_bias"]
            enter, forget, fresh, leave = gates.reshape(4, -1)
            cell = sigmoid(forget) * cell + sigmoid(enter) * np.tanh(fresh)
            states[at] = sigmoid(leave) * np.tanh(cell), cell
            hidden_sum += states[at, 0]
            if at + 1 in wanted:
                yield _times(weights["output"], hidden_sum / (at + 1)) + weights["output_bias"]


class DceRanker(_NeuralRanker):
    """Ranks by P = 1 - prod(1 - p) over the given users. A score is log(-log(1 - P)), which never rounds to a tie."""

    basis = "space"

    @cached_property
    def _table(self) -> Float32s:
        return simd_aligned(self.arrays["embedding"])

    def scores_after(self, users: Int32s, counts: Int64s) -> Iterator[Float32s]:
        wanted, hazard = set(counts.tolist()), np.full(self.history.users, np.finfo(np.float64).tiny)
        for count, user in enumerate(users, 1):
            # -log(1 - p), for p = 1 / (1 + exp(distance))
            hazard += np.log1p(np.exp(-distances_from(user, self._table, self._table), dtype=np.float64))
            if count in wanted:
                yield np.log(hazard).astype(np.float32)


def check_topo_lstm(checker: ArrayChecker, history: History, settings: Settings) -> None:
    assert settings.dim
    users, dim = history.users, settings.dim
    shapes: dict[str, tuple[int, ...]] = {
        "embedding": (users, dim),
        "gates": (4 * dim, 2 * dim),
        "gate_bias": (4 * dim,),
        "output": (users, dim),
        "output_bias": (users,),
    }
    for name, shape in shapes.items():
        checker.numbers(name, np.float32, shape, -MAX_WEIGHT, MAX_WEIGHT)
    links = checker.numbers("links", np.int64, (ANY_LENGTH,), lowest=0)
    valid = np.all(links[1:] > links[:-1]) and np.max(ends_of(links), initial=0) < users
    require(valid, "its graph is out of order, or links users that its log does not have")


def check_dce(checker: ArrayChecker, history: History, settings: Settings) -> None:
    assert settings.dim
    checker.numbers("embedding", np.float32, (history.users, settings.dim), -MAX_WEIGHT, MAX_WEIGHT)


def _times(matrix: Float32s, vector: Float32s) -> Float32s:
    # Not `@`: BLAS would start threads of its own under each of the caller's.
    product: Float32s = np.einsum("ij,j->i", matrix, vector)
    return product
