"""The program `iae-fast`: its commands, and how it starts and ends."""

import io
import logging
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from iae_fast.cli.backtest import backtest
from iae_fast.cli.compare import compare
from iae_fast.cli.datasets import datasets
from iae_fast.cli.demo import demo
from iae_fast.cli.evaluate import evaluate
from iae_fast.cli.fit import fit
from iae_fast.cli.flags import as_flag
from iae_fast.cli.forecast import forecast
from iae_fast.cli.info import info
from iae_fast.cli.interrupts import INTERRUPTED, end_now, end_promptly_on_interrupt
from iae_fast.cli.prepare import prepare
from iae_fast.cli.rank import rank
from iae_fast.cli.report import report
from iae_fast.cli.seeds import seeds
from iae_fast.cli.startup import start_quickly
from iae_fast.cli.sweep import sweep
from iae_fast.cli.terminal import NoteHandler, note
from iae_fast.cli.update import update
from iae_fast.cli.watch import watch
from iae_fast.errors import IaeError, spell_arguments
from iae_fast.version import __version__


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            # Typer passes on the wording of pydantic, which checks its flags.
            error.message = error.message.removeprefix("Value error, ")
            raise


app = typer.Typer(
    cls=_Commands,
    help="Predict who will share a message, and in what order. Start with: iae-fast demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo,
    prepare,
    fit,
    update,
    rank,
    forecast,
    seeds,
    watch,
    report,
    evaluate,
    backtest,
    compare,
    sweep,
    info,
    datasets,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"iae-fast {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    end_promptly_on_interrupt()
    spell_arguments(as_flag)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for ids that the terminal's encoding lacks
    for name in ("iae_fast", "iae_kernels"):
        logging.getLogger(name).setLevel(logging.INFO)
        logging.getLogger(name).addHandler(NoteHandler())
    try:
        start_quickly()
        app(prog_name="iae-fast")
    except (IaeError, OSError, MemoryError) as error:
        note(f"Error: {'out of memory.' if isinstance(error, MemoryError) else error}")
        sys.exit(1)
    except KeyboardInterrupt:
        end_now()
    except SystemExit as ending:
        if ending.code == INTERRUPTED:
            end_now()
        raise
