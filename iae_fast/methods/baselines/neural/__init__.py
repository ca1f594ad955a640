"""The paper's two neural baselines. Training needs PyTorch; the models are plain arrays, and rank without it."""

import os
from collections.abc import Iterator
from functools import partial
from importlib import import_module

from iae_fast.methods.base import Job, Learned, Method
from iae_fast.methods.baselines.neural.limits import check_size
from iae_fast.methods.baselines.neural.rankers import DceRanker, TopoLstmRanker, check_dce, check_topo_lstm
from iae_fast.methods.stepwise import InStages
from iae_fast.runtime.extras import require_extra


def _stages(job: Job, module: str) -> Iterator[Learned]:
    check_size(job)
    # Read when PyTorch loads. Threads that spin while they wait make a fit ten times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    require_extra("neural", job.settings.method)
    from iae_fast.methods.baselines.neural.training import train

    return train(job, import_module(f"{__name__}.{module}").Network)


TOPO_LSTM = Method(
    InStages(partial(_stages, module="topo_lstm")),
    TopoLstmRanker,
    check_topo_lstm,
    {"dim": 128, "epochs": 10, "learning_rate": 0.01},
    uses_graph=True,
)
DCE = Method(
    InStages(partial(_stages, module="dce")),
    DceRanker,
    check_dce,
    {"dim": 64, "epochs": 100, "learning_rate": 0.03},
    uses_graph=True,
)
