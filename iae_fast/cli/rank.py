"""`iae-fast rank`."""

from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Age, Cluster, Json, ModelPath, Threads
from iae_fast.cli.input_flags import with_read_options
from iae_fast.cli.outputs import check_table_outputs
from iae_fast.cli.query_flags import After, AllSources, At, CascadeFiles, Output, Running, Sources, Within, give_answer
from iae_fast.read.options import ReadOptions
from iae_fast.settings import DEFAULT_TOP, RankTask


@with_read_options
def rank(
    model: ModelPath,
    *,
    source: Sources = None,
    after: After = None,
    cascades: CascadeFiles = None,
    all_sources: AllSources = False,
    running: Running = False,
    at: At = None,
    age: Age = None,
    within: Within = None,
    task: Annotated[RankTask, typer.Option(help="Who shares it at all, or next.")] = "audience",
    top: Annotated[
        int | None, typer.Option(help=f"Rows per query.  [default: {DEFAULT_TOP}, or all candidates]")
    ] = None,
    candidates: Annotated[Path | None, typer.Option(metavar="FILE", help="Rank only these users, one a line.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add each row's main evidence in words.")] = False,
    output: Output = None,
    json: Json = False,
    threads: Threads = None,
    cluster: Cluster = None,
    options: ReadOptions,
) -> None:
    """List the users who are likeliest to share a message.

    \b
    Examples:
      iae-fast rank model.iae --source alice --explain
      iae-fast rank model.iae --source alice --after bob --after carol --task next
      iae-fast rank model.iae --running --within 24h --top 5
      iae-fast rank model.iae --all-sources --top 100 -o audiences.parquet
    """
    check_table_outputs([output], [model, *(cascades or ()), candidates])
    with progress_bars():
        tables = iae_fast.load(model).rank_batches(
            source or None,
            after=after or (),
            cascades=cascades or None,
            all_sources=all_sources,
            running=running,
            at=at,
            age=age,
            within=within,
            task=task,
            top=top,
            candidates=candidates,
            explain=explain,
            threads=threads,
            cluster=cluster,
            options=options,
        )
    give_answer(tables, output, json)
