"""What the terminal shows. Results go to standard output, notes to standard error."""

import json
import logging
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from iae_fast.core.wording import format_rows, plain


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
