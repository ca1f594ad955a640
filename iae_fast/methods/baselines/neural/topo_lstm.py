"""Topo-LSTM (Wang, Zheng, Liu and Chang, ICDM 2017): an LSTM whose cell pools the states of a user's predecessors."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import cross_entropy, embedding, linear

from iae_fast.methods.base import Arrays, Job
from iae_fast.methods.baselines.neural.limits import CUT
from iae_fast.methods.baselines.neural.links import linked
from iae_fast.methods.baselines.neural.training import Trainable, pad
from iae_fast.runtime.workers import batches
from iae_kernels.support.arrays import Int32s

BATCH_EVENTS = 512
DROPOUT = 0.3


class Network(Trainable):
    weight_decay = 0.05

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        users, dim = job.history.users, self.dim
        self.embedding = self.new_weights(users, dim, spread=0.1)
        self.gates = self.new_weights(4 * dim, 2 * dim, spread=(2 * dim) ** -0.5)
        self.gate_bias = self.new_weights(4 * dim, spread=0)
        self.output = self.new_weights(users, dim, spread=0.1)
        self.output_bias = torch.nn.Parameter(torch.from_numpy(np.log(job.history.popularity, dtype=np.float32)))

    def forward(self, users: Int32s) -> torch.Tensor:
        """For cascades as rows of users: the mean hidden state of each prefix."""
        count, length = users.shape
        before = np.tril(linked(self.links, users[:, :, None], users[:, None, :]), -1)
        before |= np.eye(length, k=-1, dtype=np.bool_)
        predecessors = before.sum(axis=2, keepdims=True)
        pooling = torch.from_numpy((before / np.maximum(predecessors, 1)).astype(np.float32))
        from_user, from_hidden = self.gates.chunk(2, dim=1)
        inputs = linear(self._thinned(embedding(torch.from_numpy(users), self.embedding)), from_user, self.gate_bias)
        pooled, states = torch.zeros(count, 2 * self.dim), list[torch.Tensor]()
        for at, entering in enumerate(inputs.unbind(1)):
            if predecessors[:, at].max() > 1:
                pooled = (pooling[:, at : at + 1, :at] @ torch.stack(states, 1))[:, 0]
            hidden, cell = pooled.chunk(2, dim=1)
            enter, forget, fresh, leave = torch.addmm(entering, hidden, from_hidden.T).chunk(4, dim=1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * fresh.tanh()
            pooled = torch.cat([leave.sigmoid() * cell.tanh(), cell], 1)
            states.append(pooled)
        return torch.stack(states, 1)[..., : self.dim].cumsum(1) / torch.arange(1, length + 1)[:, None]

    def losses(self) -> Iterator[torch.Tensor]:
        # A batch holds cascades of about one length, so that little of it is padding.
        cascades = np.flatnonzero(self.log.sizes > 1)
        steps = np.minimum(self.log.sizes, CUT) - 1
        cascades = cascades[np.argsort(steps[cascades] * self.random.uniform(1, 1.5, len(cascades)))]
        runs = batches(steps[cascades], BATCH_EVENTS)
        for run in self.random.permutation(len(runs)):
            events, real = pad(self.log, cascades[runs[run]])
            users, asked = self.log.user[events], real[:, 1:]
            prefixes = self._thinned(self(users[:, :-1])[torch.from_numpy(asked)])
            following = torch.from_numpy(users[:, 1:][asked]).long()
            yield cross_entropy(linear(prefixes, self.output, self.output_bias), following)

    def arrays(self) -> Arrays:
        return {name: weights.numpy() for name, weights in self.state_dict().items()} | {"links": self.links}

    def _thinned(self, values: torch.Tensor) -> torch.Tensor:
        if not self.training:
            return values
        return values * torch.from_numpy(self.random.random(tuple(values.shape), np.float32) >= DROPOUT) / (1 - DROPOUT)
