"""Progress bars on standard error. They appear only when a step is slow, so a quick command never loads rich."""

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING

from iae_fast.core.wording import plain
from iae_fast.runtime import progress

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

_SECONDS_UNSEEN = 0.3
_BAR_WIDTH = 30


@dataclass(eq=False)
class _Step:
    label: str
    total: float
    started: float
    done: float = 0

    def advance(self, amount: float) -> None:
        self.done += amount


class _Bars:
    """A row for each step that is under way, on any thread."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._live: Live | None = None
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()

    @contextmanager
    def row(self, label: str, total: float) -> Iterator[progress.Advance]:
        step = _Step(label, total, monotonic())
        with self._lock:
            self._steps.append(step)
            if self._timer is None:
                self._timer = threading.Timer(_SECONDS_UNSEEN, self._show)
                self._timer.start()
        try:
            yield step.advance
        finally:
            with self._lock:
                self._steps.remove(step)
                if not self._steps:
                    self.erase()

    def erase(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._live:
                self._live.stop()
            self._timer = self._live = None

    def _show(self) -> None:
        from rich.console import Console
        from rich.live import Live

        with self._lock:
            if self._timer is threading.current_thread():
                console = Console(stderr=True)
                self._live = Live(console=console, get_renderable=self._table, transient=True, redirect_stdout=False)
                self._live.start(refresh=True)

    def _table(self) -> Table:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 1))
        for step in self._steps.copy():
            bar = ProgressBar(step.total or None, step.done, _BAR_WIDTH)
            share = f"{step.done / step.total:4.0%}" if step.total else ""
            table.add_row(bar, share, f"{monotonic() - step.started:3.0f} s", Text(plain(step.label), no_wrap=True))
        return table


_BARS = _Bars()
erase_bars = _BARS.erase


def progress_bars() -> AbstractContextManager[None]:
    """Draw the library's long steps as bars, if standard error is a terminal."""
    return progress.shown_by(_BARS.row) if sys.stderr.isatty() else nullcontext()
