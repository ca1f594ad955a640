"""What the terminal shows. Results go to standard output, notes and progress to standard error."""

import json
import logging
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from iae_fast.runtime import progress


def plain(text: str) -> str:
    """Spell out control characters, so that an id cannot act as an escape code."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def note(message: str) -> None:
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr)


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def print_rows(rows: Sequence[Mapping[str, Any]], header: bool = True) -> None:
    """Print rows as aligned columns under their keys, with numbers to the right."""
    columns = []
    for name in dict.fromkeys(key for row in rows for key in row):
        values = [row.get(name) for row in rows]
        cells = [name, *map(_cell, values)]
        width = max(map(_width, cells))
        numeric = any(isinstance(value, int | float) for value in values)
        gaps = [" " * (width - _width(cell)) for cell in cells]
        columns.append([gap + cell if numeric else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    for line in list(zip(*columns, strict=True))[not header :]:
        print("  ".join(line).rstrip())


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.2e}"
    return "" if value is None else plain(str(value))


def _width(cell: str) -> int:
    return len(cell) if cell.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in cell)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Draw the library's long steps as bars, if standard error is a terminal."""
    with progress.shown_by(_bar if sys.stderr.isatty() else None):
        yield


@contextmanager
def _bar(label: str, total: float) -> Iterator[progress.Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(escape(plain(label)), total=total or None)
        yield lambda amount: bars.advance(task, amount)
