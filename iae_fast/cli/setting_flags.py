"""The flags that say what to train with: one for each field of `Settings` but the method."""

from typing import Annotated

import typer

from iae_fast.cli.flags import Command, Seed, with_flag_group
from iae_fast.settings import Settings, Solver

_FLAGS = {
    "solver": Annotated[Solver | None, typer.Option(help="For iae and iae-full.  [default: vector]")],
    "dim": Annotated[int | None, typer.Option(help="Dimensions of a vector.  [default: the method's own]")],
    "epochs": Annotated[int | None, typer.Option(help="Passes over the data.  [default: the method's own]")],
    "learning_rate": Annotated[float | None, typer.Option(help="Below 0.5.  [default: the method's own]")],
    "sample": Annotated[
        int | None, typer.Option(help="For iae, iae-full, cdk and pae: triples to draw per event and epoch.")
    ],
    "seed": Seed,
    "deterministic": Annotated[
        bool, typer.Option("--deterministic", help="Never let threads race: the same model at any thread count.")
    ],
}


def with_settings(command: Command) -> Command:
    """Replace a command's parameter `settings` by these flags."""
    return with_flag_group(command, "settings", Settings, _FLAGS)
