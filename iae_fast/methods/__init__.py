"""The table of methods. Each is a `Method` in a module that is imported only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING

from iae_fast.runtime.arguments import check_choice

if TYPE_CHECKING:
    from iae_fast.methods.base import Method

_HOMES = {
    "iae-plus": "plus:IAE_PLUS",
    "iae": "iae:IAE",
    "iae-full": "iae:IAE_FULL",
    "cdk": "baselines.shared_space:CDK",
    "pae": "baselines.shared_space:PAE",
    "topo-lstm": "baselines.neural:TOPO_LSTM",
    "dce": "baselines.neural:DCE",
    "popularity": "baselines.counting:POPULARITY",
    "own": "baselines.counting:OWN",
    "cooccurrence": "baselines.counting:COOCCURRENCE",
}
METHODS = tuple(_HOMES)
COUNTING = ("popularity", "own", "cooccurrence")
NEURAL = ("topo-lstm", "dce")
QUICK = tuple(name for name in METHODS if name not in NEURAL)


def find_method(name: str) -> Method:
    check_choice("method", name, METHODS)
    module, attribute = _HOMES[name].split(":")
    method: Method = getattr(import_module(f"{__name__}.{module}"), attribute)
    return method
