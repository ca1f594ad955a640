"""The training loop that both networks share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from iae_fast.core.cascades import Cascades
from iae_fast.methods.base import Arrays, Job, Learned
from iae_fast.methods.baselines.neural.limits import CUT
from iae_fast.methods.baselines.neural.links import links_of
from iae_fast.methods.iae.solvers import check_finite
from iae_kernels.support.arrays import Bools, Int64s


class Trainable(torch.nn.Module, ABC):
    weight_decay: float

    def __init__(self, job: Job) -> None:
        super().__init__()
        assert job.settings.dim
        self.dim, self.log = job.settings.dim, job.history.log
        self.links = links_of(job.graph, job.history)
        # All chance comes from here: PyTorch's own generator belongs to the caller's program.
        self.random = np.random.default_rng(job.settings.seed)

    def new_weights(self, *shape: int, spread: float) -> torch.nn.Parameter:
        return torch.nn.Parameter(torch.from_numpy(self.random.standard_normal(shape, np.float32)) * spread)

    @abstractmethod
    def losses(self) -> Iterator[torch.Tensor]:
        """The loss of each step of one epoch."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """What the ranker needs."""


def train(job: Job, build: Callable[[Job], Trainable]) -> Iterator[Learned]:
    settings = job.settings
    assert settings.learning_rate is not None
    assert settings.epochs is not None
    threads = 1 if settings.deterministic else job.workers.threads
    with _on_threads(threads):
        network = build(job)
        optimiser = torch.optim.AdamW(
            network.parameters(), settings.learning_rate, weight_decay=network.weight_decay, fused=True
        )
    losses: list[float] = []
    for epoch in range(settings.epochs + 1):
        with _on_threads(threads):
            if epoch:
                losses.append(float(np.mean([_descend(optimiser, loss) for loss in network.losses()])))
            with torch.no_grad():
                arrays = network.arrays()
        check_finite(settings.learning_rate, np.array(losses), *arrays.values())
        yield Learned(arrays, {"loss": losses.copy(), "edges": len(network.links) // 2})


def pad(log: Cascades, cascades: Int64s) -> tuple[Int64s, Bools]:
    """The cascades' first events as the rows of a matrix, and which cells are real. The rest repeat the source."""
    sizes = np.minimum(log.sizes[cascades], CUT)
    steps = np.arange(sizes.max())
    real = steps < sizes[:, None]
    return log.offsets[cascades, None] + steps * real, real


def _descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> float:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    return loss.item()


@contextmanager
def _on_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
