"""How much of a log the neural methods take on."""

import numpy as np

from iae_fast.errors import TrainingError, argument
from iae_fast.methods.base import Job

CUT = 100
"""Both train on each cascade's first so many users."""

MAX_LOGITS = 2e10  # topo-lstm scores every user at every step of an epoch
MAX_WEIGHTS = 5e7  # each is held four times: itself, its gradient and Adam's two moments
MAX_PAIRS = 5e7  # dce holds every cascade's context matrix


def check_size(job: Job) -> None:
    sizes, users, dim = np.minimum(job.history.log.sizes, CUT), job.history.users, job.settings.dim or 0
    events = int(sizes.sum())
    if job.settings.method == "dce":
        needs = [(2 * events * dim, MAX_WEIGHTS, "weights"), (int(sizes @ sizes), MAX_PAIRS, "pairs of users")]
    else:
        needs = [(2 * dim * (users + 4 * dim), MAX_WEIGHTS, "weights"), (events * users, MAX_LOGITS, "scores an epoch")]
    for needed, limit, what in needs:
        if needed > limit:
            lower_dim = f"a lower {argument('dim')}, " if what == "weights" else ""
            raise TrainingError(
                f"{job.settings.method} would need {needed:,} {what} for this log, past its limit of {limit:,.0f}. "
                f"Use {lower_dim}a later part of the log or another method."
            )
