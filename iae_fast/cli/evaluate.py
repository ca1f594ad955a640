"""`iae-fast evaluate`."""

from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Age, Cluster, Json, ModelPath, ScoredWithin, Threads
from iae_fast.cli.input_flags import Dataset, Inputs, chosen_log, with_read_options
from iae_fast.cli.terminal import print_json
from iae_fast.read.options import ReadOptions
from iae_fast.settings import Task


@with_read_options
def evaluate(
    model: ModelPath,
    inputs: Inputs = None,
    *,
    dataset: Dataset = None,
    task: Annotated[
        Task, typer.Option(help="Who shares it, who comes early, who is next, or how many more.")
    ] = "audience",
    given: Annotated[int, typer.Option(help="Adopters to reveal, for audience and order.")] = 0,
    age: Age = None,
    within: ScoredWithin = None,
    end_token: Annotated[
        bool, typer.Option("--end-token", help="For next: count a cascade's end as a target, as published tables do.")
    ] = False,
    baselines: Annotated[bool, typer.Option(help="Score the counting methods, or for size a regression, too.")] = True,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Score a model on cascades that it was not trained on, beside the counting methods.

    \b
    Examples:
      iae-fast evaluate model.iae test.parquet
      iae-fast evaluate model.iae --dataset twitter --task next --json
      iae-fast evaluate model.iae test.parquet --task size --age 1h --within 24h
    """
    loaded = iae_fast.load(model)
    with progress_bars():
        test = chosen_log(inputs, dataset, "test", options)
        result = loaded.evaluate(
            test,
            task,
            given=given,
            age=age,
            within=within,
            end_token=end_token,
            baselines=baselines,
            threads=threads,
            cluster=cluster,
        )
    if json:
        print_json(result.summary())
    else:
        print(result)
