"""The default method, a two-stage recommender: retrieval, features, a re-ranker and calibration.

`training.train` shows how the stages are fitted, and `iae_kernels.plus.scoring` how they answer a query.
"""

from iae_fast.core.history import History
from iae_fast.methods.base import Job, Learned, Method
from iae_fast.methods.plus.parameters import check_arrays
from iae_fast.methods.plus.ranker import PlusRanker
from iae_kernels.plus.columns import CANDIDATE, QUERY
from iae_kernels.plus.size.columns import SIZE

REVISION = 4
"""Raise it with any change to a feature, to retrieval or to the stored arrays. CONTRIBUTING.md has the steps."""


def _train(job: Job) -> Learned:
    # Imported late: ranking starts sooner without the training code.
    from iae_fast.methods.plus.training import train

    return train(job)


def _update(job: Job, old_history: History, learned: Learned) -> Learned:
    from iae_fast.methods.plus.config import FEWEST_CASCADES_TO_LEARN
    from iae_fast.methods.plus.updating import update

    # A log that was too small to learn from left no re-ranker to keep.
    return _train(job) if len(old_history.log) < FEWEST_CASCADES_TO_LEARN else update(job, old_history, learned)


IAE_PLUS = Method(
    _train,
    PlusRanker,
    check_arrays,
    update=_update,
    forecasts=True,
    defaults={"epochs": 2, "learning_rate": 0.05},
    revision=REVISION,
    features={table.name: list(table.column_of) for table in (CANDIDATE, QUERY, SIZE)},
)
