import numpy as np
import pytest

from iae_kernels.support.indexing import pick
from iae_kernels.support.radix import order_of


@pytest.mark.parametrize("highest", [3, 2**12, 2**32])
@pytest.mark.parametrize("count", [0, 1, 5000, 70_000])
def test_keys_sort_as_a_stable_argsort_does(count, highest):
    keys = np.random.default_rng(count).integers(0, highest, count, np.uint32)
    index = order_of(keys.copy())
    assert index.tolist() == np.argsort(keys, kind="stable").tolist()
    assert pick(keys.view(np.int32), index).tolist() == keys.view(np.int32)[index].tolist()
