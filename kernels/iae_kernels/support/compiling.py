"""Telling the user that kernels are being compiled, which is the longest wait of a first run."""

import functools
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Display = Callable[[str], AbstractContextManager[object]]

_displays: list[Display] = [nullcontext]  # for all threads, since any of them may be the first to call a kernel


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    _displays.append(display)
    try:
        yield
    finally:
        _displays.pop()


def shown(kernel: str) -> AbstractContextManager[object]:
    _announce()
    return _displays[-1](kernel)


@functools.cache
def _announce() -> None:
    logging.getLogger("iae_kernels").info("Compiling kernels for this machine; later runs reuse them.")
