"""Small logs for tests."""

import functools

import numpy as np
import pyarrow as pa

import iae_fast
from iae_fast.core.history import History
from iae_fast.data.split import split_cascades
from iae_fast.read.log import read


def table_of(cascades, prefix="c"):
    """From lists of (user, time)."""
    rows = [(f"{prefix}{n}", str(user), float(time)) for n, cascade in enumerate(cascades) for user, time in cascade]
    return pa.table(dict(zip(("cascade", "user", "time"), zip(*rows, strict=True), strict=True)))


def random_log(seed, cascades=30, users=40, sources=3, longest=25, prefix="c"):
    """With tied times, users who repeat within a cascade, and cascades of one."""
    random = np.random.default_rng(seed)
    log = []
    for number in range(cascades):
        size, start = random.integers(0, longest), 10_000 * number + seed
        times = start + 1 + np.sort(random.integers(0, 2 * size + 1, size))
        log.append([(random.integers(sources), start), *zip(random.integers(users, size=size), times, strict=True)])
    return table_of(log, prefix)


def as_lists(log):
    """The form that `naive` takes."""
    cascades = {}
    for row in iae_fast.prepare(log).to_pylist():
        cascades.setdefault(row["cascade"], []).append((row["user"], row["position"]))
    return list(cascades.values())


def history_of(log):
    return History.of(read(log).cascades)


@functools.cache
def simulated_split():
    return split_cascades(read(iae_fast.simulate(700, 900, 60, 10, seed=3)).cascades)


@functools.cache
def simulated_model(method="iae-plus"):
    return iae_fast.fit(simulated_split().train, method, deterministic=True)
