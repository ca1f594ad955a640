import numpy as np

import iae_fast
from iae_fast.read.log import read


def test_the_log_is_seeded_clean_and_heavy_tailed():
    table = iae_fast.simulate(seed=1)
    assert table == iae_fast.simulate(seed=1)
    assert table != iae_fast.simulate(seed=2)
    log = read(table).cascades
    assert (len(log), len(log.user), len(set(log.sources))) == (2000, len(table), 300)
    assert log.sizes.max() > 10 * np.median(log.sizes)
    started = np.bincount(log.sources)
    assert started.max() > 10 * np.median(started[started > 0])
