"""`iae-fast compare`."""

import os
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

import iae_fast
from iae_fast.cli import study_flags as shared
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Age, Graph, Json, ScoredWithin, Threads
from iae_fast.cli.input_flags import Dataset, Inputs, with_read_options
from iae_fast.cli.outputs import save_tables
from iae_fast.cli.setting_flags import with_settings
from iae_fast.cli.terminal import note, print_json, print_rows
from iae_fast.errors import InputError
from iae_fast.methods import METHODS, NEURAL, QUICK
from iae_fast.read.options import ReadOptions
from iae_fast.settings import Settings


@with_read_options
@with_settings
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
    tasks: Annotated[
        str, typer.Option(metavar="A,B", help="Of audience, order, next and size: to score, and to tune for.")
    ] = "audience,order,next",
    age: Age = None,
    within: ScoredWithin = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="Also score answers made elsewhere, as rank or forecast writes them."),
    ] = None,
    seeds: shared.Seeds = 3,
    tune: Annotated[bool, typer.Option(help="Choose settings and stopping epochs on validation cascades.")] = True,
    settings: Settings,
    graph: Graph = None,
    output: shared.Output = None,
    report: shared.Report = None,
    sweeps: Annotated[bool, typer.Option(help="With --report: also run the paper's three sweeps.")] = True,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the split, the queries and each cascade's scores.")
    ] = None,
    export_format: Annotated[Literal["parquet", "csv", "jsonl"], typer.Option(help="Of those files.")] = "parquet",
    threads: Threads = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Tune, fit and score several methods on one split, with intervals and a paired test against the best.

    A setting such as --dim is fixed for every method that has it.

    \b
    Examples:
      iae-fast compare shares.csv --report study.html
      iae-fast compare --dataset twitter-569 --methods all -o results.csv
      iae-fast compare shares.csv --tasks size --age 1h --within 24h
      iae-fast compare shares.csv --methods none --export parts
      iae-fast compare shares.csv --predictions mine=rankings.csv
    """
    from iae_fast.data.datasets import graph_path
    from iae_fast.study import exports, tables
    from iae_fast.study.request import check_request
    from iae_fast.study.sweeps import paper_sweeps

    chosen = QUICK if methods is None else {"all": METHODS, "none": ()}.get(methods, shared.listed(methods))
    check_request(chosen, shared.listed(tasks), seeds, settings)
    external = _files_by_name(predictions or [])
    if not (chosen or external or export):
        raise InputError("There is nothing to compare; give --methods, --predictions or --export.")
    if valid and not (test or dataset):
        raise InputError("--valid needs --test.")
    read = [valid, test, graph, str(options.exclude_users), *chain(*external.values())]
    exported = exports.paths_in(export, export_format) if export else ()
    shared.check_study_outputs(output, report, inputs, options, read, exported)

    with progress_bars():
        if dataset and not graph and set(chosen) & set(NEURAL):
            graph = graph_path(dataset)
        parts = shared.chosen_parts(inputs, dataset, (valid, test), split, settings.seed, graph, options)
        compared = iae_fast.compare(
            parts,
            chosen,
            tasks=shared.listed(tasks),
            age=age,
            within=within,
            seeds=seeds,
            tuned=tune,
            fixed=settings,
            predictions=external,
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
        save_tables([compared.results], output)
    if export:
        note(f"Saved {', '.join(path.name for path in exports.export(compared, export, export_format))} in {export}.")
    if report:
        with progress_bars():
            swept = (
                paper_sweeps(parts, [name for name in compared.by_method if name in METHODS], settings, threads)
                if sweeps
                else []
            )
        iae_fast.write_report(report, parts, compared, swept, shared.command_line())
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
