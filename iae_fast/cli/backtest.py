"""`iae-fast backtest`."""

from typing import Annotated

import typer

import iae_fast
from iae_fast.cli import study_flags as shared
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Cluster, Json, ScoredWithin, Seed, Threads
from iae_fast.cli.input_flags import with_read_options
from iae_fast.cli.startup import late_kernels_compiled
from iae_fast.cli.terminal import note, print_json
from iae_fast.methods import QUICK
from iae_fast.read.options import ReadOptions
from iae_fast.settings import DEFAULT_METHOD, DEFAULT_MOMENTS


@with_read_options
def backtest(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="LOG...", help="Log files or folders; - is standard input.", show_default=False),
    ],
    *,
    within: ScoredWithin = None,
    moments: Annotated[int, typer.Option(help="How many moments to ask at.")] = DEFAULT_MOMENTS,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(QUICK)}.")] = DEFAULT_METHOD,
    seed: Seed = 0,
    report: shared.Report = None,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Replay a log as it grew, and say whether a model that is kept up to date beats simple rules on it.

    \b
    Examples:
      iae-fast backtest shares.csv
      iae-fast backtest shares.csv --within 6h --report backtest.html
    """
    shared.check_study_outputs(None, report, inputs, options)
    with progress_bars(), late_kernels_compiled(method, threads, scoring=True):
        result = iae_fast.backtest(
            inputs, method, within=within, moments=moments, seed=seed, threads=threads, cluster=cluster, options=options
        )
    if json:
        print_json(result.summary())
    else:
        print(result)
    if report:
        iae_fast.write_backtest_report(report, result, shared.command_line())
        note(f"Saved {report}.")
