"""The arguments and flags that say what to read, defined once for every command."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.files import check_outputs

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
        "table, one-file-each, twitter, topo-lstm, ms-hgat, forest, users-times, deephawkes, netinf, infopath, digg "
        "or konect. Recognised by default.",
    ),
    "cascade_column": _text("COLUMN", "The shared message: a name, a dotted path in JSON, or a position from 1."),
    "user_column": _text("COLUMN", "Who shared it."),
    "time_column": _text("COLUMN", "When they shared it."),
    "position_column": _text("COLUMN", "Their place in the cascade, where there are no times."),
    "author_column": _text("COLUMN", "Who first posted it, or `none`. Without one, the earliest user is the source."),
    "author_time_column": _text("COLUMN", "When it was first posted."),
    "ignore_times": _switch("--ignore-times", "Order each cascade by its rows.", bool),
    "day_first": _switch("--day-first/--month-first", "How to read 01/02/2024."),
    "decimal_comma": _switch("--decimal-comma/--decimal-point", "How to read a time such as 1,234."),
    "encoding": _text("NAME", "Of text files, such as cp1252. UTF-8 by default."),
    "since": _text("TIME", "Keep the cascades that start at or after this date or number."),
    "until": _text("TIME", "Keep the events before this date or number."),
    "exclude_users": _text("FILE", "Drop the users listed there, one a line, and the cascades that they started."),
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter `options: ReadOptions` by one flag for each option."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: value for name in _FLAGS if (value := arguments.pop(name)) is not None}
        # Two inputs that no command lists among its own: the excluded users, and a file piped in with `<`.
        outputs = [Path(path) for name, path in arguments.items() if name.endswith(("output", "report")) and path]
        check_outputs(outputs, [given.get("exclude_users"), "/dev/stdin"])
        command(**arguments, options=ReadOptions(**given))

    signature = inspect.signature(command, eval_str=True)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    flags = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_default(name), annotation=annotation)
        for name, annotation in _FLAGS.items()
    ]
    run.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return run


def _default(name: str) -> bool | None:
    return False if getattr(DEFAULTS, name) is False else None
