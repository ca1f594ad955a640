"""Compiling on a second core. Numba compiles one kernel at a time in a process, but processes share its cache."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from iae_fast.runtime.workers import usable_cores
from iae_kernels.support import compiling


@contextmanager
def compiled_meanwhile(program: list[str], threads: int | None) -> Iterator[None]:
    """Once a kernel turns out to be missing, run a module with its arguments. If that fails, only time is lost."""
    started: list[subprocess.Popen[bytes]] = []

    def start(kernel: str) -> AbstractContextManager[None]:
        if not started and (threads or usable_cores()) > 1:
            # With -P, no file in the working folder can stand in for a module.
            command, nowhere = [sys.executable, "-P", "-m", *program], subprocess.DEVNULL
            with suppress(OSError):
                started.append(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))
        return nullcontext()

    try:
        with compiling.listening(start):
            yield
    finally:
        for process in started:
            process.kill()
            process.wait()
