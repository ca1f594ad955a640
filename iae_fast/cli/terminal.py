"""What the terminal shows. Results go to standard output, notes and progress to standard error."""

import json
import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from iae_fast.core.wording import format_rows, plain
from iae_fast.runtime import progress


def note(message: str) -> None:
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr)


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def print_rows(rows: Sequence[Mapping[str, Any]], header: bool = True) -> None:
    for line in format_rows(rows)[not header :]:
        print(line)


def describe_training(facts: dict[str, Any]) -> str:
    text = f"Trained {facts['method']} on {facts['cascades']:,} cascades of {facts['sources']:,} sources"
    details = [f"{facts['triples']:,} triples"] if facts["triples"] else []
    if facts.get("loss"):
        details.append(f"loss {facts['loss'][0]:.3g} to {facts['loss'][-1]:.3g}")
    return f"{text} ({', '.join(details)})" if details else text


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
