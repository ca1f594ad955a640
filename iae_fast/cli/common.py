"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from iae_fast.errors import InputError

if TYPE_CHECKING:
    from iae_fast.read import Log, ReadOptions

ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that fit wrote.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option(help="Seed for every random choice.")]
Threads = Annotated[int | None, typer.Option(help="Threads to use.  [default: every core]")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler.")]
Graph = Annotated[Path | None, typer.Option(help="A social graph's edge list, for topo-lstm and dce.")]


def chosen_log(inputs: list[str] | None, dataset: str | None, part: str, options: "ReadOptions") -> "Log":
    """The files, or one part of a named data set. `options` have already been applied to the latter."""
    if bool(inputs) == bool(dataset):
        raise InputError("Give either input files or --dataset NAME.")
    if inputs:
        from iae_fast.read import read

        return read(inputs, options).cascades
    from iae_fast.data.datasets import load_dataset

    assert dataset is not None
    log: Log = getattr(load_dataset(dataset, options), part)
    return log
