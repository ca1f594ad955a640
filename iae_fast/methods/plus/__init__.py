"""The default method: IAE's spaces with silent users, pooled evidence, and a small scorer that joins them."""

from iae_fast.methods.base import Job, Learned, Method
from iae_fast.methods.plus.ranker import PlusRanker


def _train(job: Job) -> Learned:
    # Imported late: ranking starts sooner without the training kernels.
    from iae_fast.methods.plus.training import train

    return train(job)


IAE_PLUS = Method(_train, PlusRanker, {"epochs": 2, "learning_rate": 0.05})
