"""`iae-fast compare`."""

import os
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from iae_fast.cli import study_options as shared
from iae_fast.cli.common import Graph, Json, Seed, Threads
from iae_fast.cli.inputs import Dataset, Inputs, with_read_options
from iae_fast.cli.terminal import note, print_json, print_rows, progress_bars
from iae_fast.errors import InputError
from iae_fast.methods import METHODS, NEURAL, QUICK
from iae_fast.read.options import ReadOptions
from iae_fast.settings import DEFAULT_METHOD, Settings


@with_read_options
def compare(
    inputs: Inputs = None,
    *,
    valid: shared.Valid = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="Test cascades.  [default: split from INPUT]")
    ] = None,
    dataset: Dataset = None,
    split: shared.Split = None,
    methods: Annotated[
        str | None,
        typer.Option(metavar="A,B", help=f"Of {', '.join(METHODS)}; or all, or none.  [default: all but the neural]"),
    ] = None,
    tasks: Annotated[str, typer.Option(metavar="A,B", help="To score, and to tune for.")] = "audience,order,next",
    predictions: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="Also score rankings made elsewhere, in rank's format. Repeat it."),
    ] = None,
    seeds: shared.Seeds = 3,
    tune: Annotated[bool, typer.Option(help="Choose settings and stopping epochs on validation cascades.")] = True,
    solver: shared.FixedSolver = None,
    dim: shared.FixedCount = None,
    epochs: shared.FixedCount = None,
    learning_rate: shared.FixedRate = None,
    sample: shared.FixedCount = None,
    graph: Graph = None,
    output: shared.Output = None,
    report: shared.Report = None,
    sweeps: Annotated[bool, typer.Option(help="With --report: also run the paper's three sweeps.")] = True,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the split, the queries and each cascade's scores.")
    ] = None,
    export_format: Annotated[Literal["parquet", "csv", "jsonl"], typer.Option(help="Of those files.")] = "parquet",
    seed: Seed = 0,
    threads: Threads = None,
    deterministic: shared.Deterministic = False,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Tune, fit and score several methods on one split, with intervals and a paired test against the best.

    \b
    Examples:
      iae-fast compare shares.csv --report study.html
      iae-fast compare --dataset twitter-569 --methods all -o results.csv
      iae-fast compare shares.csv --methods none --export exam
      iae-fast compare shares.csv --predictions mine=rankings.csv
    """
    from iae_fast.data.datasets import graph_path
    from iae_fast.storage.tables import write_tables
    from iae_fast.study import comparison, exports, tables
    from iae_fast.study.report.page import write_report
    from iae_fast.study.request import check_request
    from iae_fast.study.sweeps import paper_sweeps

    chosen = QUICK if methods is None else {"all": METHODS, "none": ()}.get(methods, shared.listed(methods))
    fixed = Settings(DEFAULT_METHOD, solver, dim, epochs, learning_rate, sample, seed, deterministic)
    check_request(chosen, shared.listed(tasks), seeds, fixed)
    outside = _files_by_name(predictions or [])
    if not (chosen or outside or export):
        raise InputError("There is nothing to compare; give --methods, --predictions or --export.")
    if valid and not (test or dataset):
        raise InputError("--valid needs --test.")
    read = [*(inputs or ()), valid, test, graph, str(options.exclude_users), *chain(*outside.values())]
    shared.check_study_outputs(output, report, read, exports.paths_in(export, export_format) if export else ())

    with progress_bars():
        if dataset and not graph and set(chosen) & set(NEURAL):
            graph = graph_path(dataset)
        parts = shared.chosen_parts(inputs, dataset, (valid, test), split, seed, graph, options)
        compared = comparison.compare(
            parts,
            chosen,
            tasks=shared.listed(tasks),
            seeds=seeds,
            tuned=tune,
            fixed=fixed,
            predictions=outside,
            threads=threads,
        )
    if json:
        print_json(compared.summary())
    elif compared.by_method:
        for title, rows, remark in tables.shown_tables(compared):
            print(f"{title}\n")
            print_rows(rows)
            print(f"\n{remark}\n")
        print(tables.LEGEND)
    if output:
        write_tables([compared.results], output)
        note(f"Saved {output}.")
    if export:
        note(f"Saved {', '.join(path.name for path in exports.export(compared, export, export_format))} in {export}.")
    if report:
        with progress_bars():
            swept = paper_sweeps(parts, list(compared.by_method), fixed, threads) if sweeps else []
        write_report(report, parts, compared, swept, shared.command_line())
        note(f"Saved {report}.")
    if compared.failures:
        note(f"No results for {', '.join(compared.failures)}; the reason is above.")


def _files_by_name(predictions: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for given in predictions:
        name, _, file = given.partition("=")
        if not (name and file):
            raise InputError(f"--predictions takes NAME=FILE, such as mine=rankings.csv, not {given!r}.")
        # A shell does not expand ~ after the equals sign.
        files.setdefault(name, []).append(os.path.expanduser(file))
    return files
