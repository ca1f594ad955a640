"""DCE (Zhao, Yang, Lin and Yu, 2020): an autoencoder per cascade, all joined in one embedding per user."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import embedding

from iae_fast.core.cascades import Cascades
from iae_fast.methods.base import Arrays, Job
from iae_fast.methods.baselines.neural.limits import CUT
from iae_fast.methods.baselines.neural.links import ends_of
from iae_fast.methods.baselines.neural.training import Trainable, pad
from iae_kernels.support.arrays import Float64s, Int64s

ALPHA = 2.0  # the pull between two users, for each cascade that they share; chosen on validation data
BETA = 0.9  # the pull between neighbours in the graph
RHO = 2.0  # the weight of an error in a non-zero entry
OUTSIDERS = 16  # users drawn at each step to stand for all those who are not in a cascade


class Block(NamedTuple):
    """Cascades of about one size, padded alike. Only their members' rows and columns are kept."""

    user: torch.Tensor  # cascade x member
    real: torch.Tensor  # cascade x member x 1
    context: torch.Tensor  # cascade x member x member
    weight: torch.Tensor  # of each entry's error; 0 for padding


def elapsed(log: Cascades) -> Float64s:
    """Each event's time since its cascade began, in units of the median such time. Without times, positions serve."""
    since = log.time - np.repeat(log.starts, log.sizes)
    since = np.where(np.isnan(since), log.position, since)
    later = since[since > 0]
    return since / (np.median(later) if len(later) else 1)


def block_of(log: Cascades, cascades: Int64s, since: Float64s) -> Block:
    events, real = pad(log, cascades)
    both = real[:, :, None] & real[:, None, :]
    position, time = log.position[events], since[events]
    # Without the diagonal, a source's row would be all zeros, like that of a user who is not in the cascade.
    earlier = both & ((position[:, None, :] < position[:, :, None]) | np.eye(real.shape[1], dtype=np.bool_))
    context = (earlier * np.exp(-np.abs(time[:, :, None] - time[:, None, :]))).astype(np.float32)
    context[context < 1e-12] = 0  # subnormal numbers slow a processor many times over
    weight = np.where(earlier, RHO, both).astype(np.float32)
    return Block(*map(torch.from_numpy, (log.user[events], real[..., None].astype(np.float32), context, weight)))


class Network(Trainable):
    weight_decay = 0.002

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.users, dim, since = job.history.users, self.dim, elapsed(self.log)
        size_class = np.ceil(3 * np.log2(np.minimum(self.log.sizes, CUT)))
        self.blocks = [block_of(self.log, np.flatnonzero(size_class == c), since) for c in np.unique(size_class)]
        shapes = [block.user.shape for block in self.blocks]
        listed = torch.nn.ParameterList
        self.encoders = listed(self.new_weights(n, size, dim, spread=size**-0.5) for n, size in shapes)
        self.encoder_biases = listed(self.new_weights(n, 1, dim, spread=1) for n, _ in shapes)
        self.shared = self.new_weights(dim, dim, spread=4 * dim**-0.5)
        self.shared_bias = self.new_weights(dim, spread=0)
        self.decoders = listed(self.new_weights(n, dim, size, spread=dim**-0.5) for n, size in shapes)
        self.decoder_biases = listed(self.new_weights(n, 1, size, spread=0) for n, size in shapes)

    def forward(self) -> torch.Tensor:
        """Every user's embedding."""
        summed = torch.zeros(self.users, self.dim)
        for block, weights, bias in zip(self.blocks, self.encoders, self.encoder_biases, strict=True):
            # Centred, so that the cascades that a user is not in add nothing.
            code = (torch.baddbmm(bias, block.context, weights).sigmoid() - 0.5) * block.real
            summed.index_add_(0, block.user.flatten().long(), code.flatten(0, 1))
        return torch.addmm(self.shared_bias, summed, self.shared).sigmoid()

    def losses(self) -> Iterator[torch.Tensor]:
        """One step an epoch: every user's embedding rests on all of their cascades."""
        vectors = self()
        first, second = (embedding(torch.from_numpy(end), vectors) for end in ends_of(self.links))
        loss = BETA * (first - second).square().sum()
        outsiders = torch.from_numpy(self.random.integers(self.users, size=OUTSIDERS))
        for block, weights, bias in zip(self.blocks, self.decoders, self.decoder_biases, strict=True):
            members = embedding(block.user, vectors) * block.real
            error = (torch.baddbmm(bias, members, weights).sigmoid() - block.context) * block.weight
            # An outsider's row is all zeros.
            outside = (outsiders[:, None] != block.user[:, None, :]).all(2, keepdim=True) * block.real.mT
            outside_error = (embedding(outsiders, vectors) @ weights + bias).sigmoid() * outside
            # The sum of |z_u - z_v|^2 over a cascade's ordered pairs is 2 (n sum |z|^2 - |sum z|^2).
            apart = 2 * ((block.real.sum(1, keepdim=True) * members.square()).sum() - members.sum(1).square().sum())
            loss = loss + error.square().sum() + self.users / OUTSIDERS * outside_error.square().sum() + ALPHA * apart
        yield loss / len(self.log)

    def arrays(self) -> Arrays:
        return {"embedding": self().numpy()}
