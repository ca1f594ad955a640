"""The flags that several commands share, and how the library's arguments are spelled as flags."""

import functools
import inspect
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]

ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that fit wrote.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option(help="Seed for every random choice.")]
Threads = Annotated[int | None, typer.Option(help="Threads to use.  [default: every core]")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler.")]
Age = Annotated[
    str | None, typer.Option(metavar="DURATION", help="Ask about each cascade as it stood this long after its start.")
]
Graph = Annotated[Path | None, typer.Option(help="A social graph's edge list, for topo-lstm and dce.")]

_WHEN_FALSE = {"day_first": "month_first", "decimal_comma": "decimal_point"}


def within_flag(default: str) -> Any:
    help = f"The horizon: 30m, 24h, 7d, or a number in the log's unit.  [default: {default}]"
    return typer.Option(metavar="DURATION", help=help)


ScoredWithin = Annotated[str | None, within_flag("24h, or as long as cascades usually last")]


def as_flag(name: str, value: object, owner: str | None, renamed: Mapping[str, str] | None = None) -> str:
    """An `errors.Spelling` for the command line. A flag has its argument's name, unless a command has `renamed` it."""
    if value is False:
        name = _WHEN_FALSE.get(name, f"no_{name}")
    flag = f"--{(renamed or {}).get(name, name).replace('_', '-')}"
    return flag if value is None or isinstance(value, bool) else f"{flag} {shlex.quote(str(value))}"


def with_flag_group(command: Command, parameter: str, record: type, flags: Mapping[str, Any]) -> Command:
    """Replace one parameter of a command, a dataclass, by a flag for each field that `flags` annotates."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
        command(**arguments, **{parameter: record(**given)})

    signature = inspect.signature(command)
    parameters = []
    for old in signature.parameters.values():
        if old.name != parameter:
            parameters.append(old)
            continue
        for name, annotation in flags.items():
            # A field whose default is an empty collection is a flag that is absent.
            default = None if getattr(record, name) == () else getattr(record, name)
            parameters.append(old.replace(name=name, annotation=annotation, default=default))
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run
