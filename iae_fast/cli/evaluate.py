"""`iae-fast evaluate`."""

from typing import TYPE_CHECKING, Annotated

import typer

import iae_fast
from iae_fast.cli.common import Json, ModelPath, Threads, chosen_log
from iae_fast.cli.inputs import Dataset, Inputs, with_read_options
from iae_fast.cli.terminal import print_json, print_rows, progress_bars
from iae_fast.read.options import ReadOptions
from iae_fast.settings import Task

if TYPE_CHECKING:
    from iae_fast.evaluation.scoring import Evaluation


@with_read_options
def evaluate(
    model: ModelPath,
    inputs: Inputs = None,
    *,
    dataset: Dataset = None,
    task: Annotated[Task, typer.Option(help="Who shares it, who comes early, or who shares it next.")] = "audience",
    given: Annotated[int, typer.Option(help="Adopters to reveal, for audience and order.")] = 0,
    end_token: Annotated[
        bool, typer.Option("--end-token", help="For next: count a cascade's end as a target, as published tables do.")
    ] = False,
    baselines: Annotated[bool, typer.Option(help="Score the counting methods too.")] = True,
    threads: Threads = None,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Score a model on cascades that it was not trained on, beside the counting methods.

    \b
    Examples:
      iae-fast evaluate model.iae test.parquet
      iae-fast evaluate model.iae --dataset twitter --task next --json
    """
    loaded = iae_fast.load(model)
    with progress_bars():
        test = chosen_log(inputs, dataset, "test", options)
        result = iae_fast.evaluate(
            loaded, test, task, given=given, end_token=end_token, baselines=baselines, threads=threads
        )
    if json:
        print_json(result.summary())
    else:
        print_evaluation(result)


def print_evaluation(result: "Evaluation") -> None:
    print_rows(result.scores.to_pylist())
    facts = result.facts
    print(
        f"\n{facts['cascades']:,} test cascades, {facts['new_source_share']:.0%} from new sources. "
        f"{facts['unknown_share']:.0%} of test adoptions are by users unknown to the model, which caps every score."
    )
    if facts["cascades_without_targets"]:
        print(f"{facts['cascades_without_targets']:,} more cascades have nothing to predict in this task.")
    if facts["overlap_share"]:
        print(f"{facts['overlap_share']:.0%} of training events come after the first test cascade starts.")
