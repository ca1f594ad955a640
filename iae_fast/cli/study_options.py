"""What `compare` and `sweep` share."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from iae_fast.errors import InputError
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.files import check_outputs
from iae_fast.settings import Solver

if TYPE_CHECKING:
    from iae_fast.study.parts import Parts

_FIXED = "Fix this for every method that has it."

Valid = Annotated[
    str | None, typer.Option(metavar="FILE", help="Cascades to choose settings on.  [default: carved from INPUT]")
]
Split = Annotated[
    str | None,
    typer.Option(metavar="moment|start|random", help="How to hold out a fifth of INPUT.  [default: moment]"),
]
Seeds = Annotated[int, typer.Option(help="Fit each method so many times, from --seed up.")]
FixedSolver = Annotated[Solver | None, typer.Option(help=_FIXED)]
FixedCount = Annotated[int | None, typer.Option(help=_FIXED)]
FixedRate = Annotated[float | None, typer.Option(help=_FIXED)]
Deterministic = Annotated[bool, typer.Option("--deterministic", help="Never let threads race, so that runs repeat.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the results as .csv, .parquet or .jsonl.")
]
Report = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write one page with the tables and plots.")]


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def check_study_outputs(
    output: Path | None, report: Path | None, inputs: Iterable[str | Path | None], more: Iterable[Path] = ()
) -> None:
    check_outputs([output, report, *more], inputs)
    if output:
        from iae_fast.storage.tables import check_format

        check_format(output)
    if report:
        from iae_fast.study.report.page import check_report_extra

        check_report_extra()


def chosen_parts(
    inputs: list[str] | None,
    dataset: str | None,
    held_out: tuple[str | None, str | None],
    split: str | None,
    seed: int,
    graph: Path | None,
    options: ReadOptions,
) -> "Parts":
    from iae_fast.study.parts import Parts

    if bool(inputs) == bool(dataset):
        raise InputError("Give either input files or --dataset NAME.")
    if not dataset:
        return Parts(inputs or [], *held_out, split=split, seed=seed, graph=graph, options=options)
    if any(held_out) or split:
        raise InputError("A named data set has its own split; leave out the flags that choose one.")
    return Parts.of_dataset(dataset, seed=seed, graph=graph, options=options)


def command_line() -> str:
    return shlex.join(["iae-fast", *sys.argv[1:]])
