"""The paper's method: `iae` trains on merged dominant triples, `iae-full` on every pair of every cascade."""

from functools import partial

from iae_fast.methods.base import Method
from iae_fast.methods.iae.ranker import SpaceRanker, check_arrays
from iae_fast.methods.iae.training import train
from iae_fast.methods.iae.updating import update

_DEFAULTS = {"solver": "vector", "dim": 75, "epochs": 10, "learning_rate": 0.01, "sample": None}
IAE, IAE_FULL = (
    Method(partial(train, merge=merge), SpaceRanker, check_arrays, _DEFAULTS, partial(update, merge=merge))
    for merge in (True, False)
)
