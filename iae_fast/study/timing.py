"""Timing without the compiler."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core.event import install_timer


class Stopwatch:
    """Adds up the wall time of its `running` blocks, less what Numba spent there compiling or loading kernels."""

    def __init__(self) -> None:
        self.seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        compiling: list[float] = []
        started = time.perf_counter()
        with install_timer("numba:compiler_lock", compiling.append):
            yield
        self.seconds += time.perf_counter() - started - sum(compiling)
