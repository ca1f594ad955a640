"""`iae-fast fit` and `iae-fast info`."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

import iae_fast
from iae_fast.cli.common import Cluster, Graph, Json, ModelPath, Seed, Threads, chosen_log
from iae_fast.cli.inputs import Dataset, Inputs, with_read_options
from iae_fast.cli.terminal import note, print_json, print_rows, progress_bars
from iae_fast.methods import METHODS, find_method
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.files import check_outputs
from iae_fast.settings import DEFAULT_METHOD, Settings, Solver, check_choice


@with_read_options
def fit(
    inputs: Inputs = None,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    dataset: Dataset = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    solver: Annotated[Solver | None, typer.Option(help="For iae and iae-full.  [default: vector]")] = None,
    dim: Annotated[int | None, typer.Option(help="Dimensions of a vector.  [default: the method's own]")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the data.  [default: the method's own]")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Below 0.5.  [default: the method's own]")] = None,
    sample: Annotated[
        int | None, typer.Option(help="For iae, iae-full, cdk and pae: triples to draw per event and epoch.")
    ] = None,
    graph: Graph = None,
    seed: Seed = 0,
    threads: Threads = None,
    cluster: Cluster = None,
    deterministic: Annotated[
        bool, typer.Option("--deterministic", help="Never let threads race: the same model at any thread count.")
    ] = False,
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
    settings = Settings(method, solver, dim, epochs, learning_rate, sample, seed, deterministic)
    check_outputs([output], [*(inputs or ()), graph])
    with progress_bars():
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


def describe_training(facts: dict[str, Any]) -> str:
    text = f"Trained {facts['method']} on {facts['cascades']:,} cascades of {facts['sources']:,} sources"
    details = [f"{facts['triples']:,} triples"] if facts["triples"] else []
    if facts.get("loss"):
        details.append(f"loss {facts['loss'][0]:.3g} to {facts['loss'][-1]:.3g}")
    return f"{text} ({', '.join(details)})" if details else text


def info(model: ModelPath, json: Json = False) -> None:
    """Show a model's settings, the dates and data that it covers, and its training loss.

    \b
    Example:
      iae-fast info model.iae --json
    """
    facts = iae_fast.load(model).info()
    if json:
        print_json(facts)
    else:
        print_rows([{"fact": name, "value": _spell(value)} for name, value in facts.items() if value not in (None, [])])


def _spell(value: Any) -> str:
    if isinstance(value, list):
        return f"{value[0]:.4g} to {value[-1]:.4g}"
    return f"{value:,}" if type(value) is int else f"{value:.15g}" if isinstance(value, float) else str(value)
