"""Long steps report their progress here, and whoever runs them decides whether it is shown."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from iae_kernels.support import compiling

Advance = Callable[[float], None]
Display = Callable[[str, float], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Each kernel that has to be compiled is a step too, of unknown length."""
    with _displayed(display), compiling.listening(lambda kernel: display(f"Compiling {kernel}", 0)):
        yield


@contextmanager
def _displayed(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def step(label: str, total: float) -> Iterator[Advance]:
    """Yield a function to call with each amount of work done. Steps inside a step are not shown."""
    display = _display.get()
    if display is None:
        yield lambda amount: None
    else:
        with display(label, total) as advance, _displayed(None):
            yield advance
