"""The linear parts of iae-plus: how far a cascade will go, and how late a user usually comes."""

import numpy as np

from iae_fast.methods.base import Arrays
from iae_fast.methods.plus.lessons import Lessons
from iae_fast.methods.plus.regression import regress
from iae_kernels.plus.features import ALONE, CONSTANT, CONTEXT, OWN_SIZE
from iae_kernels.plus.index import PLACE, TRAITS


def fit_outlook(lessons: Lessons) -> Arrays:
    """Log further audience, and log odds that there is none: for running cascades, then for lone sources."""
    size, end = np.zeros((2, 2, CONTEXT), np.float32)
    prior, ridge = np.zeros(CONTEXT), np.full(CONTEXT, 10.0)
    prior[OWN_SIZE], ridge[CONSTANT] = 1, 0.1
    for alone in (0, 1):
        chosen = np.flatnonzero(lessons.context[:, ALONE] == alone)
        context, remaining, weight = lessons.context[chosen], lessons.remaining[chosen], lessons.trust[chosen]
        size[alone] = regress(context, np.log1p(remaining), weight, "identity", prior, ridge)
        end[alone] = regress(context, remaining == 0, weight, "logit", -prior, ridge)
    return {"size": size, "end": end}


def fit_usual_lateness(lessons: Lessons) -> Arrays:
    known, prior = lessons.known, np.zeros(TRAITS + 1)
    prior[PLACE], prior[-1] = 1, 0.5
    inputs = np.column_stack([lessons.traits[known], np.ones(known.sum(), np.float32)])
    lateness = regress(inputs, lessons.lateness[known], lessons.lateness_weight[known], "identity", prior, 0.3)
    weight = lessons.lateness_weight[~known]
    unknown = (np.sum(weight * lessons.lateness[~known]) + 0.5) / (weight.sum() + 1)
    return {"lateness": lateness, "unknown_lateness": np.array([unknown], np.float32)}
