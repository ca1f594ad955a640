"""Reading the default method's features for one query."""

import numpy as np

from iae_fast.methods.plus.config import SMALL
from iae_fast.methods.plus.examples import empty_sample
from iae_fast.methods.plus.signals import SIGNALS, retrieval_params, weights_of
from iae_kernels.plus.columns import CANDIDATE
from iae_kernels.plus.sampling import SamplingPlan, draw_sample
from iae_kernels.plus.size.columns import SIZE
from iae_kernels.plus.size.forecast import describe_queries
from iae_kernels.plus.size.past import new_matches
from iae_kernels.ranks.heads import Queries

EVERY_CANDIDATE = 4000
"""So many rows that a small log's users are all drawn."""


def one_query(users, times, given, now=np.nan, horizon=np.inf, logged=-1):
    events = np.array(users, np.int32), np.array(times, float)
    return Queries(np.array([0]), np.array([given]), *events, np.array([now]), np.array([horizon]), np.int32([logged]))


def size_features(ranker, users, times, now, horizon, logged=-1):
    queries = ranker.forecaster.locate(one_query(users, times, len(users), now, horizon, logged))
    rows = np.empty((1, SIZE.width), np.float32)
    describe_queries(ranker.ordered.timeline, ranker.parameters.size.norms, queries, new_matches(), rows)
    return dict(zip(SIZE.column_of, rows[0].tolist(), strict=True))


def sample_of(index, users, times, adopters=(), rows=EVERY_CANDIDATE, now=np.nan, logged=-1, replay=None):
    """The drawn candidates, and the `Sample` of one query. Retrieval has its starting weights."""
    queries, log = index.locate(one_query(users, times, len(users), now, logged=logged)), index.arrays.log
    if replay is not None:
        queries = queries._replace(visible=replay, staleness=np.zeros(1), space=queries.user[:1])
    sample = empty_sample(np.zeros((1, rows, CANDIDATE.width), np.float32))
    # The adopters are read from the log, so they go after its last cascade.
    arrays = index.arrays._replace(log=log._replace(user=np.append(log.user, np.array(adopters, np.int32))))
    plan = SamplingPlan(np.array([len(log.user)]), np.array([len(arrays.log.user)]), 10**9, np.zeros(1, np.uint64))
    params = retrieval_params(SMALL, np.array([weights_of(SIGNALS)] * 2))
    draw_sample(arrays, queries, plan, params, index.workspace(), sample)
    return index.workspace().candidates.user[: sample.size[0]].tolist(), sample
