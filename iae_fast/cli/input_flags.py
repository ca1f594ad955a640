"""The arguments and flags that say what to read, defined once for every command."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from iae_fast.cli.flags import Command, with_flag_group
from iae_fast.errors import InputError
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.files import check_outputs

if TYPE_CHECKING:
    from iae_fast.read.log import Log


Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT...", help="Log files or folders; - is standard input.", show_default=False),
]
Dataset = Annotated[
    str | None,
    typer.Option("--dataset", metavar="NAME", help="A public data set in place of files; see `iae-fast datasets`."),
]


def _text(metavar: str, help: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=help)]


def _switch(names: str, help: str, kind: Any = bool | None) -> Any:
    return Annotated[kind, typer.Option(names, help=help, show_default=False)]


_FLAGS = {
    "layout": _text(
        "NAME",
        "table, one-file-each, twitter, topo-lstm, ms-hgat, forest, users-times, deephawkes, netinf, infopath, digg, "
        "konect or rumour-tree. Recognised by default.",
    ),
    "cascade_column": _text("COLUMN", "The shared message: a name, a dotted path in JSON, or a position from 1."),
    "user_column": _text("COLUMN", "Who shared it."),
    "time_column": _text("COLUMN", "When they shared it."),
    "position_column": _text("COLUMN", "Their place in the cascade, where there are no times."),
    "author_column": _text("COLUMN", "Who first posted it, or `none`. Without one, the earliest user is the source."),
    "author_time_column": _text("COLUMN", "When it was first posted."),
    "post_column": _text("COLUMN", "In a table of posts: each post's own id."),
    "repost_of_column": _text("COLUMN", "In a table of posts: the id of what it reposts, empty for an original."),
    "ignore_times": _switch("--ignore-times", "Order each cascade by its rows.", bool),
    "trust_times": _switch("--trust-times", "Take times as they stand, also if they look wrong.", bool),
    "day_first": _switch("--day-first/--month-first", "How to read 01/02/2024."),
    "decimal_comma": _switch("--decimal-comma/--decimal-point", "How to read a time such as 1,234."),
    "encoding": _text("NAME", "Of text files, such as cp1252. UTF-8 by default."),
    "since": _text("TIME", "Keep the cascades that start at or after this date or number."),
    "until": _text("TIME", "Keep the events before this date or number."),
    "exclude_users": _text("FILE", "Drop the users listed there, one a line, and the cascades that they started."),
}


def with_read_options(command: Command) -> Command:
    """Replace a command's parameter `options` by one flag for each field of `ReadOptions`."""

    @functools.wraps(command)
    def guarded(options: ReadOptions, **arguments: Any) -> None:
        # Two inputs that no command lists among its own: the excluded users, and a file piped in with `<`.
        outputs = [Path(path) for name, path in arguments.items() if name.endswith(("output", "report")) and path]
        check_outputs(outputs, [str(options.exclude_users) if options.excludes_users else None, "/dev/stdin"])
        command(**arguments, options=options)

    return with_flag_group(guarded, "options", ReadOptions, _FLAGS)


def check_files_or_dataset(inputs: list[str] | None, dataset: str | None, chooses_split: bool = False) -> None:
    if bool(inputs) == bool(dataset):
        raise InputError("Give either input files or --dataset NAME.")
    if dataset and chooses_split:
        raise InputError("A named data set has its own split; leave out the flags that choose one.")


def chosen_log(inputs: list[str] | None, dataset: str | None, part: str, options: ReadOptions) -> Log:
    """The files, or one part of a named data set, with `options` already applied."""
    check_files_or_dataset(inputs, dataset)
    if not dataset:
        from iae_fast.read.log import read

        return read(inputs or [], options).cascades
    from iae_fast.data.datasets import load_dataset

    log: Log = getattr(load_dataset(dataset, options), part)
    return log
