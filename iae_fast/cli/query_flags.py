"""What `rank` and `forecast` share: the flags that ask a question, and how the answer is given."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write .parquet, .csv or .jsonl in place of the printed table.")
]


def give_answer(tables: Iterable["pa.Table"], output: Path | None, as_json: bool) -> None:
    """Tables are passed on one at a time, so that a long answer never has to fit in memory."""
    if as_json:
        tables = _printed_as_json(tables)
    if output:
        save_tables(tables, output)
        return
    for number, table in enumerate(tables):
        if not as_json:
            print_rows(table.to_pylist(), header=number == 0)


def _printed_as_json(tables: Iterable["pa.Table"]) -> Iterator["pa.Table"]:
    opening, begun = '{"results": [', False
    for table in tables:
        if len(table):
            rows = json.dumps(table.to_pylist(), allow_nan=False)[1:-1]
            print(", " if begun else opening, rows, sep="", end="")
            begun = True
        yield table
    print("]}" if begun else opening + "]}")
