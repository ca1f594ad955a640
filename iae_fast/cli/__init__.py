"""The command line: a thin shell over the public API. Commands import the library late, to keep `--help` quick."""

import atexit
import gc
import logging
import os
import sys

import typer

from iae_fast.cli.compare import compare
from iae_fast.cli.datasets import datasets
from iae_fast.cli.demo import demo
from iae_fast.cli.evaluate import evaluate
from iae_fast.cli.fit import fit, info
from iae_fast.cli.prepare import prepare
from iae_fast.cli.rank import forecast, rank
from iae_fast.cli.sweep import sweep
from iae_fast.cli.terminal import NoteHandler, note
from iae_fast.errors import IaeError

_INTERRUPTED = 130

app = typer.Typer(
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
    rank,
    forecast,
    evaluate,
    compare,
    sweep,
    info,
    datasets,
):
    app.command()(command)


def main() -> None:
    # Looking for cycles among Numba's objects, while they load and again at exit, slows every short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for name in ("iae_fast", "iae_kernels"):
        logging.getLogger(name).setLevel(logging.INFO)
        logging.getLogger(name).addHandler(NoteHandler())
    try:
        app(prog_name="iae-fast")
    except (IaeError, OSError, MemoryError) as error:
        note(f"Error: {str(error) or 'out of memory.'}")
        sys.exit(1)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            # Files are already cleaned up, and an ordinary exit would wait for every thread's current task.
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        raise
