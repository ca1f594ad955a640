"""Where a user usually comes among a cascade's adopters: a regression on the user statistics.

Only differences within a cascade are fitted. Its mean position is always a half, however many strangers it has.
"""

from typing import TYPE_CHECKING

import numpy as np

from iae_fast.core.cascades import offsets_of
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.regression import identity, regress
from iae_kernels.logs.counting import sum_over_users
from iae_kernels.plus.columns import QUERY_COLUMN, USER_STAT, USER_STATS
from iae_kernels.plus.scoring import LATEST_KNOWN
from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s

if TYPE_CHECKING:
    from iae_fast.methods.plus.folds import Fold

_ADOPTIONS_PER_FOLD = 10_000
_RIDGE, _LEAST_VARIANCE = 20, 1e-3
_MIDDLE = 0.5
_AFTER_LOG = 1
_TRUST_CASCADES, _PER_DOUBLED_POPULARITY = 6000, -0.05


def fit_position_model(folds: list[Fold]) -> Float32s:
    """Per period, coefficients of the statistics and, last, of being unknown.

    After a log's end, users who were active lately come first. Within its period that matters less.
    """
    adoptions = [_held_out_adoptions(fold) for fold in folds]
    replayed = [found for found, fold in zip(adoptions, folds, strict=True) if fold.is_replay]
    # Without data, a user comes where they came before.
    prior = np.zeros(USER_STATS.width + 1)
    prior[USER_STAT.mean_position] = 1
    fitted = []
    for chosen in (adoptions, replayed or adoptions):
        inputs, position, weight = map(np.concatenate, zip(*chosen, strict=True))
        variance = np.einsum("ai,ai,a->i", inputs, inputs, weight) / max(weight.sum(), 1)
        fitted.append(regress(inputs, position, weight, identity, prior, _RIDGE * (variance + _LEAST_VARIANCE)))
    return np.array(fitted)


def usual_positions(coefficients: Float32s, index: Index) -> Float32s:
    """Per period and user, with one more entry for an unknown user. The log's average adopter is in the middle."""
    positions = np.empty((len(coefficients), len(index.popularity) + 1), np.float32)
    positions[:, :-1] = np.einsum("us,ps->pu", index.arrays.user_stats, coefficients[:, :-1])
    positions[:, :-1] += _MIDDLE - np.einsum("s,ps->p", index.mean_user_stats, coefficients[:, :-1])[:, None]
    positions[:, np.append(index.popularity == 0, True)] = _MIDDLE + coefficients[:, -1:]
    return positions


def trust_after_log(folds: list[Fold], cascades: int) -> float:
    """From 0 to 1. Where strangers soon replace a small log's users, what was learned about order does not last."""
    strangers, events = 0, 1
    for index in (fold.evidence for fold in folds if fold.is_replay):
        log = index.ordered.history.log
        later = log.user[log.offsets[index.arrays.summed_cascades] :]
        strangers, events = strangers + int(np.sum(index.popularity[later] == 0)), events + len(later)
    return 1 / (1 + (_TRUST_CASCADES * (strangers / events) ** 2 / cascades) ** 2)


def positions_to_predict(coefficients: Float32s, trust: float, index: Index) -> Float32s:
    """After the log's end, popularity makes up for the lack of `trust`, and strangers come last.

    The longer a cascade runs the more strangers it gets, which a log that was cut off cannot show.
    """
    coefficients = coefficients.copy()
    coefficients[_AFTER_LOG] *= trust
    coefficients[_AFTER_LOG, USER_STAT.popularity] += (1 - trust) * _PER_DOUBLED_POPULARITY
    positions = np.clip(usual_positions(coefficients, index), 0, LATEST_KNOWN)
    positions[_AFTER_LOG, -1] = 1
    return positions


def position_intercepts(coefficients: Float32s, fold: Fold) -> Float32s:
    """Per period and query: what to add to a user's weighted statistics, so that the adopters average a half."""
    start, stop, sums = fold.questions.stop, fold.cascade_stop, np.zeros((len(coefficients), len(fold.cascade_stop)))
    for positions, period_sums in zip(usual_positions(coefficients, fold.evidence), sums, strict=True):
        sum_over_users(fold.evidence.arrays.log.user, start, stop, positions, period_sums)
    centre = np.einsum("s,ps->p", fold.evidence.mean_user_stats, coefficients[:, :-1])
    intercepts: Float32s = (2 * _MIDDLE - sums / np.maximum(stop - start, 1) - centre[:, None]).astype(np.float32)
    return intercepts


def periods(query_features: Float32s) -> Int64s:
    """0 within the log's period, and 1 after it."""
    return query_features[:, QUERY_COLUMN.after_log].astype(np.int64)


def _held_out_adoptions(fold: Fold) -> tuple[Float64s, Float64s, Float64s]:
    """Per adoption: the inputs and the relative position, both less their cascade's means, and a weight."""
    log = fold.evidence.ordered.history.log
    # A replay's index is as good for every later cascade, and strangers matter most in the latest.
    later = np.arange(fold.evidence.arrays.summed_cascades, len(log))
    cascades = later if fold.is_replay else np.unique(fold.questions.cascade)
    offsets = offsets_of(log.sizes[cascades])
    drawn = np.sort(fold.random.choice(offsets[-1], min(offsets[-1], _ADOPTIONS_PER_FOLD), replace=False))
    owner = np.searchsorted(offsets, drawn, "right") - 1
    is_adoption = drawn > offsets[owner]
    cascade = cascades[owner[is_adoption]]
    events = log.offsets[cascade] + (drawn - offsets[owner])[is_adoption]
    adopters = log.sizes[cascade] - 1
    columns: Float64s = np.column_stack([_inputs(fold.evidence, log.user[events]), log.position[events] / adopters])
    _, drawn = np.unique(cascade, return_counts=True)
    columns -= np.repeat(np.add.reduceat(columns, offsets_of(drawn)[:-1]) / drawn[:, None], drawn, axis=0)
    return columns[:, :-1], columns[:, -1], 1 / np.repeat(drawn, drawn)


def _inputs(index: Index, user: Int32s) -> Float32s:
    unknown = index.popularity[user] == 0
    return np.column_stack([(index.arrays.user_stats[user] - index.mean_user_stats) * ~unknown[:, None], unknown])
