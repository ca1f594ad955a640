"""`iae-fast fit`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Cluster, Graph, Json, Threads
from iae_fast.cli.input_flags import Dataset, Inputs, chosen_log, with_read_options
from iae_fast.cli.outputs import check_model_output
from iae_fast.cli.setting_flags import with_settings
from iae_fast.cli.startup import late_kernels_compiled
from iae_fast.cli.terminal import describe_training, note, print_json
from iae_fast.methods import METHODS, find_method
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.arguments import check_choice
from iae_fast.settings import DEFAULT_METHOD, Settings


@with_read_options
@with_settings
def fit(
    inputs: Inputs = None,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    dataset: Dataset = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    settings: Settings,
    graph: Graph = None,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Train a model on a log of who shared which message when.

    \b
    Examples:
      iae-fast fit shares.csv -o model.iae
      iae-fast fit --dataset twitter-569 --method iae --solver radial -o paper.iae
    """
    check_choice("method", method, METHODS)
    settings = replace(settings, method=method)
    check_model_output(output, [*(inputs or ()), graph])
    with progress_bars(), late_kernels_compiled(method, threads):
        log = chosen_log(inputs, dataset, "train", options)
        if dataset and graph is None and find_method(method).uses_graph:
            from iae_fast.data.datasets import graph_path

            graph = graph_path(dataset)
        started = time.perf_counter()
        model = iae_fast.fit(log, **vars(settings), graph=graph, threads=threads, cluster=cluster)
    seconds = time.perf_counter() - started
    model.save(output)
    facts = model.info()
    note(f"{describe_training(facts)} in {seconds:.1f} s. Saved {output}.")
    if json:
        print_json(facts | {"fit_seconds": seconds})
