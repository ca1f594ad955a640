import pytest

import iae_fast


@pytest.fixture(scope="session")
def split():
    log = iae_fast.simulate(cascades=240, users=300, sources=60, median_size=6)
    return iae_fast.split_log(log, by="start", valid=0.15)


@pytest.fixture(scope="session")
def parts(split):
    return iae_fast.Parts(*split)
