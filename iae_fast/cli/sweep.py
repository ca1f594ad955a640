"""`iae-fast sweep`."""

from typing import Annotated, Literal

import typer

from iae_fast.cli import study_options as shared
from iae_fast.cli.common import Graph, Json, Seed, Threads
from iae_fast.cli.inputs import Dataset, Inputs, with_read_options
from iae_fast.cli.terminal import note, print_json, print_rows, progress_bars
from iae_fast.errors import IaeError, InputError
from iae_fast.read.options import ReadOptions
from iae_fast.settings import DEFAULT_METHOD, Settings, Task


@with_read_options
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
    task: Annotated[Task, typer.Option(help="Whose main metric to show.")] = "audience",
    seeds: shared.Seeds = 1,
    solver: shared.FixedSolver = None,
    dim: shared.FixedCount = None,
    epochs: shared.FixedCount = None,
    learning_rate: shared.FixedRate = None,
    sample: shared.FixedCount = None,
    graph: Graph = None,
    output: shared.Output = None,
    report: shared.Report = None,
    seed: Seed = 0,
    threads: Threads = None,
    deterministic: shared.Deterministic = False,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Score methods at each value of one setting, on validation cascades.

    \b
    Examples:
      iae-fast sweep --dataset twitter-569 --setting dim
      iae-fast sweep shares.csv --setting learning-rate --values 0.001,0.01,0.1 --methods iae,pae
      iae-fast sweep shares.csv --setting epochs --report convergence.html
    """
    from iae_fast.storage.tables import write_tables
    from iae_fast.study import sweeps
    from iae_fast.study.report.page import write_report

    try:
        numbers = list(map(float, shared.listed(values)))
    except ValueError:
        raise InputError(f"--values takes numbers with commas between them, not {values!r}.") from None
    fixed = Settings(DEFAULT_METHOD, solver, dim, epochs, learning_rate, sample, seed, deterministic)
    shared.check_study_outputs(output, report, [*(inputs or ()), valid, graph])
    with progress_bars():
        parts = shared.chosen_parts(inputs, dataset, (valid, None), split, seed, graph, options)
        name, chosen = setting.replace("-", "_"), shared.listed(methods)
        swept = sweeps.sweep(parts, name, numbers, chosen, task=task, seeds=seeds, fixed=fixed, threads=threads)
    if not len(swept.results):
        raise IaeError("No run gave a result.")
    if json:
        print_json(swept.summary())
    else:
        print_rows(swept.results.to_pylist())
    if output:
        write_tables([swept.results], output)
        note(f"Saved {output}.")
    if report:
        write_report(report, parts, None, [swept], shared.command_line())
        note(f"Saved {report}.")
