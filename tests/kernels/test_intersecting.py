import numpy as np

from iae_kernels.support.intersecting import count_common


def test_common_items_are_counted_as_sets_would():
    random = np.random.default_rng(0)
    for _ in range(300):
        short, long = sorted((np.unique(random.integers(0, 300, random.choice([0, 3, 400]))) for _ in "ab"), key=len)
        items, counts = np.append(short, long).astype(np.int32), np.empty(1, np.int64)
        count_common(items, np.array([[0, len(short), len(short), len(items)]]), counts)
        assert counts[0] == len(set(short) & set(long))
