"""`iae-fast rank` and `iae-fast forecast`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import iae_fast
from iae_fast.cli.common import Cluster, ModelPath, Threads
from iae_fast.cli.inputs import with_read_options
from iae_fast.cli.terminal import note, print_rows, progress_bars
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.files import check_outputs
from iae_fast.settings import DEFAULT_TOP

if TYPE_CHECKING:
    import pyarrow as pa

Source = Annotated[str | None, typer.Option(metavar="USER", help="The user who starts the message.")]
After = Annotated[list[str] | None, typer.Option(metavar="USER", help="An adopter so far. Repeat it, in order.")]
Running = Annotated[str | None, typer.Option(metavar="FILE", help="Running cascades, in any input layout.")]
AllSources = Annotated[bool, typer.Option("--all-sources", help="Every source that the model knows.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write .parquet, .csv or .jsonl; do not print.")]


@with_read_options
def rank(
    model: ModelPath,
    *,
    source: Source = None,
    after: After = None,
    cascades: Running = None,
    all_sources: AllSources = False,
    task: Annotated[Literal["audience", "next"], typer.Option(help="Who shares it at all, or next.")] = "audience",
    top: Annotated[
        int | None, typer.Option(help=f"Rows per query.  [default: {DEFAULT_TOP}, or all candidates]")
    ] = None,
    candidates: Annotated[Path | None, typer.Option(metavar="FILE", help="Rank only these users, one a line.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add each row's main evidence in words.")] = False,
    output: Output = None,
    threads: Threads = None,
    cluster: Cluster = None,
    options: ReadOptions,
) -> None:
    """List the users who are likeliest to share a message.

    \b
    Examples:
      iae-fast rank model.iae --source alice --explain
      iae-fast rank model.iae --source alice --after bob --after carol --task next
      iae-fast rank model.iae --all-sources --top 100 -o audiences.parquet
    """
    _check_output(output, [model, cascades, candidates])
    listed = None
    if candidates:
        from iae_fast.read import read_user_list

        listed = read_user_list(candidates)
    tables = iae_fast.rank_batches(
        iae_fast.load(model),
        source,
        after=after or (),
        cascades=cascades,
        all_sources=all_sources,
        task=task,
        top=top,
        candidates=listed,
        explain=explain,
        threads=threads,
        cluster=cluster,
        options=options,
    )
    _emit(tables, output)


@with_read_options
def forecast(
    model: ModelPath,
    *,
    source: Source = None,
    after: After = None,
    cascades: Running = None,
    all_sources: AllSources = False,
    output: Output = None,
    threads: Threads = None,
    options: ReadOptions,
) -> None:
    """Predict how many more users will share each message, the furthest-going first.

    \b
    Examples:
      iae-fast forecast model.iae --cascades today.csv
      iae-fast forecast model.iae --all-sources -o reach.csv
    """
    _check_output(output, [model, cascades])
    with progress_bars():
        table = iae_fast.forecast(
            iae_fast.load(model),
            source,
            after=after or (),
            cascades=cascades,
            all_sources=all_sources,
            threads=threads,
            options=options,
        )
    _emit([table], output)


def _check_output(output: Path | None, inputs: list[Path | str | None]) -> None:
    if output:
        from iae_fast.storage.tables import check_format

        check_format(output)
        check_outputs([output], inputs)


def _emit(tables: Iterable["pa.Table"], output: Path | None) -> None:
    if output is None:
        for number, table in enumerate(tables):
            print_rows(table.to_pylist(), header=number == 0)
        return
    from iae_fast.storage.tables import write_tables

    with progress_bars():
        write_tables(tables, output)
    note(f"Saved {output}.")
