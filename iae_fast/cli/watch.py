"""`iae-fast watch`."""

from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json, ModelPath, Threads
from iae_fast.cli.outputs import check_table_outputs
from iae_fast.cli.query_flags import Output, give_answer
from iae_fast.cli.terminal import note
from iae_fast.settings import DEFAULT_WATCHED


def watch(
    model: ModelPath,
    top: Annotated[int, typer.Option(help="How many accounts to choose.")] = DEFAULT_WATCHED,
    candidates: Annotated[Path | None, typer.Option(metavar="FILE", help="Choose only among these accounts.")] = None,
    output: Output = None,
    json: Json = False,
    threads: Threads = None,
) -> None:
    """Choose the accounts to follow so as to hear of the most cascades, as early as possible.

    \b
    Examples:
      iae-fast watch model.iae --top 50
      iae-fast watch model.iae --candidates public-accounts.txt -o watch.csv
    """
    check_table_outputs([output], [model, candidates])
    with progress_bars():
        table = iae_fast.load(model).watch(top, candidates=candidates, threads=threads)
    note("total is the share of later adoptions to expect after a watched account has joined their cascade.")
    give_answer([table], output, json)
