"""`iae-fast report`."""

from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json, ModelPath, ScoredWithin, Threads
from iae_fast.cli.terminal import note, print_json
from iae_fast.runtime.files import check_outputs


def report(
    model: ModelPath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.html", help="The page to write.")],
    within: ScoredWithin = None,
    json: Json = False,
    threads: Threads = None,
) -> None:
    """Write one page for an analyst: running cascades, whom to watch and to seed, and how far to trust that.

    \b
    Example:
      iae-fast report model.iae -o today.html --within 24h
    """
    check_outputs([output], [model])
    with progress_bars():
        summary = iae_fast.load(model).report(output, within=within, threads=threads)
    if json:
        print_json({"report": str(output), "summary": summary})
    else:
        print(*summary, sep="\n")
    note(f"Saved {output}.")
