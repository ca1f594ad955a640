"""Where a user usually comes among a cascade's adopters: a regression on the user statistics."""

from typing import TYPE_CHECKING

import numpy as np

from iae_fast.methods.plus.parameters import PositionModel
from iae_fast.methods.plus.regression import regress
from iae_kernels.plus.columns import USER_STAT, USER_STATS
from iae_kernels.support.arrays import Bools, Float32s, Float64s

if TYPE_CHECKING:
    from iae_fast.methods.plus.folds import Fold

_ADOPTIONS_PER_FOLD = 10_000
_RIDGE = 0.3
_MIDDLE = 0.5


def fit_position_model(folds: "list[Fold]") -> PositionModel:
    stats, known, position, weight = map(np.concatenate, zip(*map(_held_out_adoptions, folds), strict=True))
    # Without data, a user comes where they came before.
    prior = np.zeros(USER_STATS.width + 1)
    prior[USER_STAT.mean_position], prior[-1] = 1, _MIDDLE
    inputs = np.column_stack([stats[known], np.ones(known.sum(), np.float32)])
    coefficients = regress(inputs, position[known], weight[known], "identity", prior, _RIDGE)
    of_unknown_users = (np.sum(weight[~known] * position[~known]) + _MIDDLE) / (weight[~known].sum() + 1)
    return PositionModel(coefficients, np.array([of_unknown_users], np.float32))


def usual_position(model: PositionModel, user_stats: Float32s) -> Float32s:
    position: Float32s = np.einsum("us,s->u", user_stats, model.coefficients[:-1]) + model.coefficients[-1]
    return np.clip(position, 0, 1)


def _held_out_adoptions(fold: "Fold") -> tuple[Float32s, Bools, Float64s, Float64s]:
    """Per adoption: the user's statistics, whether the user is known, the relative position and a weight."""
    log = fold.held_out
    adopters = np.repeat(log.sizes - 1, log.sizes)
    events = np.flatnonzero((log.position > 0) & (adopters > 1))
    events = fold.random.choice(events, min(len(events), _ADOPTIONS_PER_FOLD), replace=False)
    user, position = fold.queries.user[events], (log.position[events] - _MIDDLE) / adopters[events]
    return fold.evidence.arrays.user_stats[user], user >= 0, position, 1 / adopters[events]
