"""The ways in which files lay out cascades. A new layout is one module and one line of `LAYOUTS`."""

from typing import Protocol

from iae_fast.errors import InputError
from iae_fast.read.columns import UnknownColumns
from iae_fast.read.events import Events
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow
from iae_fast.read.layouts import (
    deephawkes,
    digg,
    forest,
    konect,
    mshgat,
    netinf,
    table,
    topolstm,
    twitter,
    users_times,
)
from iae_fast.read.options import ReadOptions, read_option


class Layout(Protocol):
    def recognises(self, file: InputFile, options: ReadOptions) -> bool: ...

    def read(self, file: InputFile, options: ReadOptions) -> Events: ...


# The first to recognise a file reads it.
LAYOUTS: dict[str, Layout] = {
    "twitter": twitter,
    "table": table,
    "konect": konect,
    "digg": digg,
    "netinf": netinf,
    "infopath": netinf,
    "deephawkes": deephawkes,
    "users-times": users_times,
    "ms-hgat": mshgat,
    "forest": forest,
    "topo-lstm": topolstm,
    table.ONE_FILE_EACH: table,
}


def read_events(file: InputFile, options: ReadOptions) -> Events:
    if options.layout is not None and options.layout not in LAYOUTS:
        raise InputError(f"There is no layout {options.layout!r}. Choose from {', '.join(LAYOUTS)}.")
    if arrow.recognises(file):
        return table.read(file, options)
    name = options.layout or next((name for name, layout in LAYOUTS.items() if layout.recognises(file, options)), None)
    try:
        events = LAYOUTS[name or "table"].read(file, options)
    except UnknownColumns as error:
        others = ", ".join(other for other, layout in LAYOUTS.items() if layout is not table)
        advice = "" if name else f" If it is no table, add {read_option('layout')}: {others}."
        raise InputError(f"{error}{advice}") from None
    except InputError as error:
        if options.layout or name in (None, "table", "twitter"):
            raise
        advice = f"The file was taken for the {name} layout; {read_option('layout')} chooses another."
        raise InputError(f"{error} {advice}") from None
    events.how = events.how or f"the {name} layout"
    return events
