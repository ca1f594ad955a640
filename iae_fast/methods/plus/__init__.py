"""The default method: IAE's spaces with silent users, pooled evidence, and a small scorer that joins them."""

from iae_fast.methods.base import Method
from iae_fast.methods.plus.ranker import PlusRanker
from iae_fast.methods.plus.training import train

IAE_PLUS = Method(train, PlusRanker, {"epochs": 2, "learning_rate": 0.05})
