"""Long steps report their progress here, and whoever runs them decides whether it is shown."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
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
        with display(label, total) as advance, shown_by(None):
            yield advance
