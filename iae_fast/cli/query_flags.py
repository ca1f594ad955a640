"""What `rank` and `forecast` share: the flags that ask a question, and how the answer is given."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from iae_fast.cli.flags import within_flag
from iae_fast.cli.outputs import save_tables
from iae_fast.cli.terminal import print_rows

if TYPE_CHECKING:
    import pyarrow as pa

Sources = Annotated[
    list[str] | None, typer.Option(metavar="USER", help="The user who starts the message. Repeat it to ask about each.")
]
After = Annotated[list[str] | None, typer.Option(metavar="USER", help="An adopter so far. Repeat it, in order.")]
CascadeFiles = Annotated[
    list[str] | None, typer.Option(metavar="FILE", help="Running cascades, in any input layout. It may be repeated.")
]
AllSources = Annotated[bool, typer.Option("--all-sources", help="Every source that the model knows.")]
Running = Annotated[bool, typer.Option("--running", help="The cascades in the model's log that may still be running.")]
At = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="Now, or last-event.  [default: the query's latest time, or the end of the model's log]"
    ),
]
Within = Annotated[str | None, within_flag("until the cascade ends")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write .parquet, .csv, .jsonl or .xlsx instead of printing.")
]


def give_answer(tables: Iterable[pa.Table], output: Path | None, as_json: bool) -> None:
    """Tables are passed on one at a time, so that a long answer never has to fit in memory."""
    if as_json:
        tables = _printed_as_json(tables)
    if output:
        save_tables(tables, output)
        return
    for number, table in enumerate(tables):
        if not as_json:
            print_rows(_plain_rows(table), header=number == 0)


def _plain_rows(table: pa.Table) -> list[dict[str, Any]]:
    """With a date as text, and a time that is a whole number without a fraction."""
    if "last_event" not in table.column_names:
        return list(table.to_pylist())
    from iae_fast.core.moments import plain_moments

    moments = plain_moments(table["last_event"])
    rows = table.set_column(table.column_names.index("last_event"), "last_event", [[None] * len(table)]).to_pylist()
    return [row | {"last_event": moment} for row, moment in zip(rows, moments, strict=True)]


def _printed_as_json(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    opening, begun = '{"results": [', False
    for table in tables:
        if len(table):
            rows = json.dumps(_plain_rows(table), allow_nan=False)[1:-1]
            print(", " if begun else opening, rows, sep="", end="")
            begun = True
        yield table
    print("]}" if begun else opening + "]}")
