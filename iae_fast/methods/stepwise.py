"""Methods that show their model after each epoch, so that one run can find the best epoch to stop at."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from iae_fast.methods.base import Job, Learned, Method
from iae_fast.runtime import progress

Stages = Callable[[Job], Iterator[Learned]]
"""Yields the untrained model, then the model after each epoch. Its arrays change when the next one is asked for."""


@dataclass(frozen=True)
class InStages:
    """A `Method.train` that runs its stages to the end."""

    stages: Stages

    def __call__(self, job: Job) -> Learned:
        with progress.step("Training", (job.settings.epochs or 0) + 1) as advance:
            for learned in self.stages(job):  # noqa: B007
                advance(1)
        return learned


def stages_of(method: Method) -> Stages | None:
    return method.train.stages if isinstance(method.train, InStages) else None
