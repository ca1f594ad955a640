"""`iae-fast seeds`."""

from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json, ModelPath, Threads
from iae_fast.cli.outputs import check_table_outputs
from iae_fast.cli.query_flags import Output, Within, give_answer
from iae_fast.cli.terminal import note
from iae_fast.core.wording import SEEDS_CAVEAT
from iae_fast.settings import DEFAULT_SEEDS


def seeds(
    model: ModelPath,
    top: Annotated[int | None, typer.Option(help=f"How many accounts to choose.  [default: {DEFAULT_SEEDS}]")] = None,
    candidates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Choose only among these accounts.  [default: past sources]")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(help="In place of --top: the most to spend, by the candidates' column `cost`.")
    ] = None,
    targets: Annotated[Path | None, typer.Option(metavar="FILE", help="Count only these users.")] = None,
    within: Within = None,
    output: Output = None,
    json: Json = False,
    threads: Threads = None,
) -> None:
    """Choose the accounts whose one post each would reach the most distinct people.

    This is a prediction from past posts, not a measured effect of paying someone.

    \b
    Examples:
      iae-fast seeds model.iae --top 10
      iae-fast seeds model.iae --candidates prices.csv --budget 5000 --targets customers.txt
    """
    check_table_outputs([output], [model, candidates, targets])
    with progress_bars():
        table = iae_fast.load(model).seeds(
            top, candidates=candidates, targets=targets, budget=budget, within=within, threads=threads
        )
    note(f"gain and total count distinct people. {SEEDS_CAVEAT}")
    give_answer([table], output, json)
