"""`iae-fast sweep`."""

from typing import Annotated, Literal

import typer

import iae_fast
from iae_fast.cli import study_flags as shared
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Graph, Json, Threads
from iae_fast.cli.input_flags import Dataset, Inputs, with_read_options
from iae_fast.cli.outputs import save_tables
from iae_fast.cli.setting_flags import with_settings
from iae_fast.cli.terminal import note, print_json, print_rows
from iae_fast.errors import IaeError, InputError
from iae_fast.read.options import ReadOptions
from iae_fast.settings import Settings, UserTask


@with_read_options
@with_settings
def sweep(
    inputs: Inputs = None,
    *,
    setting: Annotated[Literal["dim", "learning-rate", "epochs", "sample"], typer.Option(help="What to vary.")],
    values: Annotated[str, typer.Option(metavar="A,B", help="Its values.  [default: a range around the usual]")] = "",
    methods: Annotated[
        str, typer.Option(metavar="A,B", help="[default: iae; for epochs also iae-full, cdk and pae]")
    ] = "",
    valid: shared.Valid = None,
    dataset: Dataset = None,
    split: shared.Split = None,
    task: Annotated[UserTask, typer.Option(help="Whose main metric to show.")] = "audience",
    seeds: shared.Seeds = 1,
    settings: Settings,
    graph: Graph = None,
    output: shared.Output = None,
    report: shared.Report = None,
    threads: Threads = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Score methods at each value of one setting, on validation cascades.

    A setting such as --dim is fixed for every method that has it.

    \b
    Examples:
      iae-fast sweep --dataset twitter-569 --setting dim
      iae-fast sweep shares.csv --setting learning-rate --values 0.001,0.01,0.1 --methods iae,pae
      iae-fast sweep shares.csv --setting epochs --report convergence.html
    """

    try:
        numbers = list(map(float, shared.listed(values)))
    except ValueError:
        raise InputError(f"--values takes numbers with commas between them, not {values!r}.") from None
    shared.check_study_outputs(output, report, inputs, options, [valid, graph])
    with progress_bars():
        parts = shared.chosen_parts(inputs, dataset, (valid, None), split, settings.seed, graph, options)
        name, chosen = setting.replace("-", "_"), shared.listed(methods)
        swept = iae_fast.sweep(parts, name, numbers, chosen, task=task, seeds=seeds, fixed=settings, threads=threads)
    if not len(swept.results):
        raise IaeError("No run gave a result.")
    if json:
        print_json(swept.summary())
    else:
        print_rows(swept.results.to_pylist())
    if output:
        save_tables([swept.results], output)
    if report:
        iae_fast.write_report(report, parts, None, [swept], shared.command_line())
        note(f"Saved {report}.")
