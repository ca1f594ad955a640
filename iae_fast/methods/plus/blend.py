"""The cheap score: a blend of counts, whose weights are fitted to each log."""

import numpy as np

from iae_fast.methods.plus.effort import Effort
from iae_kernels.plus import neighbours as matching
from iae_kernels.plus.features import FIRST_TRACE, FIRST_TRAIT, FLOOR, OWN_RATE
from iae_kernels.plus.index import POPULARITY
from iae_kernels.plus.retrieval import BLEND, KIN_BLEND, OWN_BLEND, PRIOR_BLEND, Tuning
from iae_kernels.plus.scoring import Drawn
from iae_kernels.support.arrays import Float32s

# Where fitting starts.
_FIRST_WEIGHTS = {
    matching.SOURCE: 0.4,
    matching.SOURCE_RECENT: 0.2,
    matching.SOURCE_JUST_NOW: 0.2,
    matching.LATEST_FEW: 0.5,
    matching.SIMILAR: 0.5,
    matching.TWIN: 0.5,
    matching.ANY_JUST_NOW: 0.3,
    OWN_BLEND: 1.0,
    KIN_BLEND: 0.3,
    PRIOR_BLEND: 1.0,
}
_CAUTIONS = {
    matching.SOURCE: 1,
    matching.LAST: 1,
    matching.SOURCE_SMALL: 0.1,
    matching.SIMILAR: 0.1,
    matching.TWIN: 0.05,
    matching.AFTER_TWIN: 0.05,
    matching.BELOW_TWIN: 0.1,
    matching.SIMILAR_LATELY: 0.1,
}
_CAUTION = np.array([_CAUTIONS.get(way, 0.5) for way in range(matching.WAYS)], np.float32)
_PARTS = list(_FIRST_WEIGHTS)
_COLUMNS = [*_PARTS[:-3], OWN_RATE, FIRST_TRACE + matching.KINDRED, FIRST_TRAIT + POPULARITY]
_ROUNDS = 100
_PRIOR_QUERIES = 4

FIRST_BLENDS = np.array([[_FIRST_WEIGHTS.get(part, 0) for part in range(BLEND)]] * 2, np.float32)
# For a lone source in a log too small to learn from: the three counting methods, and nothing that depends on age.
COUNTING_BLEND = np.zeros(BLEND, np.float32)
COUNTING_BLEND[[OWN_BLEND, matching.SOURCE, PRIOR_BLEND]] = 1, 0.1, 0.3


def tuning_for(effort: Effort, blends: Float32s) -> Tuning:
    return Tuning(effort.shortlist, effort.event_budget, blends, _CAUTION)


def blend_examples(drawn: Drawn, cascades: int) -> tuple[Float32s, Float32s, Float32s]:
    """Per drawn user: the blend's parts, how many users they stand for, and their share of the right answers."""
    real = np.arange(drawn.step.shape[1]) < drawn.size[:, None]
    parts = np.exp2(np.where(real[..., None], drawn.rows[: len(real), :, _COLUMNS], 0))
    parts[..., :-1] = np.maximum(parts[..., :-1] - 1.1 * FLOOR, 0)
    parts[..., -1] /= cascades
    stands_for = real.astype(np.float32) / drawn.chance
    right = (drawn.step >= 0) * stands_for
    return parts, stands_for, right / np.maximum(right.sum(axis=1, keepdims=True), np.float32(1))


def fit_blend(parts: Float32s, stands_for: Float32s, right: Float32s) -> Float32s:
    """Make the right users' share of the cheap score large, by multiplicative steps, which keep weights positive."""
    first = FIRST_BLENDS[0, _PARTS]
    weights, answered = first, right.sum(axis=1)
    mass = np.einsum("qrp,qr->pq", parts, stands_for).copy() + 1e-9
    query, row = np.nonzero(right)
    parts, right = parts[query, row].T.copy(), right[query, row]
    for _ in range(_ROUNDS):
        found, expected = (
            np.einsum("pr,r->p", amounts, counted / np.einsum("pr,p->r", amounts, weights))
            for amounts, counted in ((parts, right), (mass, answered))
        )
        caution = _PRIOR_QUERIES / first.sum()
        weights = (weights * found + caution * first) / (expected + caution)
        weights *= first.sum() / weights.sum()
    blend = np.zeros(BLEND, np.float32)
    blend[_PARTS] = weights
    return blend
