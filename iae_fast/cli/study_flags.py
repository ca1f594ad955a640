"""What `compare`, `sweep` and `backtest` share."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import iae_fast
from iae_fast.cli.input_flags import check_files_or_dataset
from iae_fast.cli.outputs import check_table_outputs, refuse_replacing_logs
from iae_fast.read.options import ReadOptions

if TYPE_CHECKING:
    from iae_fast.study.parts import Parts


Valid = Annotated[
    str | None, typer.Option(metavar="FILE", help="Cascades to choose settings on.  [default: carved from INPUT]")
]
Split = Annotated[
    str | None,
    typer.Option(metavar="moment|start|random", help="How to hold out a fifth of INPUT.  [default: moment]"),
]
Seeds = Annotated[int, typer.Option(help="Fit each method so many times, from --seed up.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write .csv, .parquet, .jsonl or .xlsx.")
]
Report = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write one page with the tables and plots.")]


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def check_study_outputs(
    output: Path | None,
    report: Path | None,
    inputs: list[str] | None,
    options: ReadOptions,
    other_inputs: Iterable[str | Path | None] = (),
    other_outputs: Iterable[Path] = (),
) -> None:
    check_table_outputs([output], [*(inputs or ()), *other_inputs], [report, *other_outputs])
    refuse_replacing_logs([output], report, inputs, options)


def chosen_parts(
    inputs: list[str] | None,
    dataset: str | None,
    held_out: tuple[str | None, str | None],
    split: str | None,
    seed: int,
    graph: Path | None,
    options: ReadOptions,
) -> Parts:
    check_files_or_dataset(inputs, dataset, chooses_split=any(held_out) or bool(split))
    if not dataset:
        return iae_fast.Parts(inputs or [], *held_out, split=split, seed=seed, graph=graph, options=options)
    return iae_fast.Parts.of_dataset(dataset, seed=seed, graph=graph, options=options)


def command_line() -> str:
    return shlex.join(["iae-fast", *sys.argv[1:]])
