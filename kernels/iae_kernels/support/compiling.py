"""Telling the user that kernels are being compiled, which is the longest wait of a first run."""

import functools
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

Listener = Callable[[str], AbstractContextManager[object]]

_listeners: list[Listener] = []  # for all threads, since any of them may be the first to call a kernel


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """The listener is given the name of each kernel that has to be compiled, and is entered meanwhile."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def reported(kernel: str) -> Iterator[None]:
    _announce()
    with ExitStack() as stack:
        for listener in _listeners.copy():
            stack.enter_context(listener(kernel))
        yield


@functools.cache
def _announce() -> None:
    logging.getLogger("iae_kernels").info("Compiling kernels for this machine; later runs reuse them.")
