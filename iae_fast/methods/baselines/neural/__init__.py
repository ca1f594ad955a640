"""The paper's two neural baselines. Training needs PyTorch; the models are plain arrays, and rank without it."""

import os
from collections.abc import Iterator
from functools import partial
from importlib import import_module

from iae_fast.errors import IaeError
from iae_fast.methods.base import Job, Learned, Method
from iae_fast.methods.baselines.neural.limits import check_size
from iae_fast.methods.baselines.neural.rankers import DceRanker, TopoLstmRanker
from iae_fast.methods.stepwise import InStages


def _stages(job: Job, module: str) -> Iterator[Learned]:
    check_size(job)
    # Read when PyTorch loads. Threads that spin while they wait make a fit ten times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        import_module("torch")
    except ImportError as error:
        advice = 'In a clone of iae-fast, run: pip install ".[neural]"'
        raise IaeError(f"{job.settings.method} needs PyTorch. {advice}") from error
    from iae_fast.methods.baselines.neural.training import train

    return train(job, import_module(f"{__name__}.{module}").Network)


TOPO_LSTM = Method(
    InStages(partial(_stages, module="topo_lstm")),
    TopoLstmRanker,
    {"dim": 128, "epochs": 10, "learning_rate": 0.01},
    uses_graph=True,
)
DCE = Method(
    InStages(partial(_stages, module="dce")),
    DceRanker,
    {"dim": 64, "epochs": 100, "learning_rate": 0.03},
    uses_graph=True,
)
