"""`iae-fast update`."""

import time
from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json, ModelPath, Threads
from iae_fast.cli.input_flags import with_read_options
from iae_fast.cli.outputs import check_model_output
from iae_fast.cli.terminal import note, print_json
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.files import locked


@with_read_options
def update(
    model: ModelPath,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NEW...", help="Files or folders of new events; - is standard input.", show_default=False
        ),
    ] = None,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model to write. It may be MODEL.")
    ],
    refit: Annotated[bool, typer.Option("--refit", help="Train everything again on the joined log.")] = False,
    keep: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="Drop the cascades that have been silent for longer than this."),
    ] = None,
    threads: Threads = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Add new events to a model, in far less time than a fit. Events that it already has change nothing.

    \b
    Examples:
      iae-fast update model.iae today.csv -o model.iae
      iae-fast update model.iae exports/ -o model.iae --keep 90d --refit
      iae-fast update model.iae --exclude-users erase.txt -o model.iae
    """
    check_model_output(output, inputs or ())
    # From reading to writing, or the later of two updates would undo the earlier.
    with locked(output), progress_bars():
        started = time.perf_counter()
        updated = iae_fast.load(model).update(inputs or None, refit=refit, keep=keep, threads=threads, options=options)
        seconds = time.perf_counter() - started
        updated.save(output)
    facts = updated.info()
    note(f"Updated in {seconds:.1f} s to {facts['events']:,} events in {facts['cascades']:,} cascades. Saved {output}.")
    if json:
        print_json(facts | {"update_seconds": seconds})
