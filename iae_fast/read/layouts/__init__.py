"""The ways in which files lay out cascades."""

from typing import Protocol

from iae_fast.errors import InputError
from iae_fast.read.columns import UnknownColumns
from iae_fast.read.events import Events
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow
from iae_fast.read.layouts import cascade_lines, digg, event_lines, netinf, table
from iae_fast.read.options import ReadOptions, read_option


class Layout(Protocol):
    def recognises(self, file: InputFile, options: ReadOptions) -> bool: ...

    def read(self, file: InputFile, options: ReadOptions) -> Events: ...


# The first to recognise a file reads it.
LAYOUTS: dict[str, Layout] = {
    "table": table,
    "konect": event_lines.KONECT,
    "rumour-tree": event_lines.RUMOUR_TREE,
    "digg": digg,
    "netinf": netinf,
    "infopath": netinf,
    "deephawkes": cascade_lines.DEEPHAWKES,
    "users-times": cascade_lines.USERS_TIMES,
    "ms-hgat": cascade_lines.MSHGAT,
    "forest": cascade_lines.FOREST,
    "topo-lstm": cascade_lines.TOPOLSTM,
    table.ONE_FILE_EACH: table,
    "twitter": table,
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
        if options.layout or name in (None, "table"):
            raise
        advice = f"The file was taken for the {name} layout; {read_option('layout')} chooses another."
        raise InputError(f"{error} {advice}") from None
    events.how = events.how or f"the {name} layout"
    return events
