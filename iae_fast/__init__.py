"""Predict who will share a message, and in what order."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from iae_fast.data.datasets import dataset_tables as dataset_tables
    from iae_fast.data.profile import profile_log as profile_log
    from iae_fast.data.simulation import simulate as simulate
    from iae_fast.data.split import split_log as split_log
    from iae_fast.errors import IaeError as IaeError
    from iae_fast.evaluation.scoring import Evaluation as Evaluation
    from iae_fast.evaluation.scoring import evaluate as evaluate
    from iae_fast.fitting import fit as fit
    from iae_fast.model import Model as Model
    from iae_fast.prediction.forecasting import forecast as forecast
    from iae_fast.prediction.ranking import rank as rank
    from iae_fast.prediction.ranking import rank_batches as rank_batches
    from iae_fast.read.log import prepare as prepare
    from iae_fast.read.options import ReadOptions as ReadOptions
    from iae_fast.storage.model_file import load as load
    from iae_fast.study.comparison import compare as compare
    from iae_fast.study.parts import Parts as Parts
    from iae_fast.study.report.page import write_report as write_report
    from iae_fast.study.sweeps import sweep as sweep

# Names load on first use, so that `iae-fast --help` does not wait for Numba and Arrow.
_HOMES = {
    "IaeError": "errors",
    "Evaluation": "evaluation.scoring",
    "Model": "model",
    "evaluate": "evaluation.scoring",
    "fit": "fitting",
    "forecast": "prediction.forecasting",
    "load": "storage.model_file",
    "rank": "prediction.ranking",
    "rank_batches": "prediction.ranking",
    "simulate": "data.simulation",
    "dataset_tables": "data.datasets",
    "profile_log": "data.profile",
    "prepare": "read.log",
    "ReadOptions": "read.options",
    "split_log": "data.split",
    "Parts": "study.parts",
    "compare": "study.comparison",
    "sweep": "study.sweeps",
    "write_report": "study.report.page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
