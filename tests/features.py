"""Reading the default method's features for one query."""

import numpy as np

from iae_fast.methods.plus.config import SMALL
from iae_fast.methods.plus.examples import empty_sample
from iae_fast.methods.plus.signals import SIGNALS, retrieval_params, weights_of
from iae_kernels.plus.columns import CANDIDATE
from iae_kernels.plus.sampling import SamplingPlan, draw_sample
from iae_kernels.ranks.heads import Queries

EVERY_CANDIDATE = 4000
"""So many rows that a small log's users are all drawn."""


def sample_of(index, users, times, adopters=(), rows=EVERY_CANDIDATE):
    """The drawn candidates, and the `Sample` of one query. Retrieval has its starting weights."""
    user = np.array([*users, *adopters], np.int32)
    time = np.append(times, np.full(len(adopters), np.nan))
    queries = index.locate(Queries(np.array([0]), np.array([len(users)]), user, time))
    sample = empty_sample(np.zeros((1, rows, CANDIDATE.width), np.float32))
    plan = SamplingPlan(np.array([len(user)]), 10**9, np.zeros(1, np.uint64))
    params = retrieval_params(SMALL, np.array([weights_of(SIGNALS)] * 2))
    draw_sample(index.arrays, queries, plan, params, index.workspace(), sample)
    return index.workspace().candidates.user[: sample.size[0]].tolist(), sample
