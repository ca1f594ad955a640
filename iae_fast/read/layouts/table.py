"""A table with one event a row. Without a cascade column, the whole file is one cascade."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read import formats
from iae_fast.read.cells import Cells, events_of
from iae_fast.read.columns import choose_columns, listing, missing_columns, named_columns, simplify, unused_columns
from iae_fast.read.events import BadRow, Events, plainly_typed
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow, delimited, json_lines
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import encode_ids
from iae_fast.read.options import ReadOptions, read_option

ONE_FILE_EACH = "one-file-each"
logger = logging.getLogger(__name__)


def recognises(file: InputFile, options: ReadOptions) -> bool:
    return bool(
        named_columns(options)
        or arrow.recognises(file)
        or json_lines.recognises(file)
        or delimited.find_header(file, options)
    )


def read(file: InputFile, options: ReadOptions) -> Events:
    return read_rows(formats.open_rows(file, options), options)


def read_rows(rows: Rows, options: ReadOptions) -> Events:
    chosen = choose_columns(rows.origin, rows.columns, options)
    if options.layout == ONE_FILE_EACH:
        chosen.pop("cascade", None)
    unused = unused_columns(rows.columns, chosen)
    _check_roles(rows, chosen, unused, options)
    how = _describe(rows, chosen)
    beside = {simplify(rows.columns[i]): i for i in unused}
    if "date" in beside and "time" in chosen:
        chosen["date"] = beside["date"]
    if "source" in beside and "author" not in chosen and options.author_column is None:
        chosen["source"] = beside["source"]
    cells = Cells(rows, chosen)
    with rows.located():
        events = events_of(cells, options)
    if "source" in chosen:
        _check_source_column(cells)
    if "cascade" not in chosen and options.layout != ONE_FILE_EACH and not _is_one_cascade(rows, unused, events):
        error = missing_columns(rows.origin, rows.columns, ["cascade"])
        raise InputError(f"{error} If each file is one cascade, add {read_option('layout', ONE_FILE_EACH)}.")
    events.how = how
    return events


def _describe(rows: Rows, chosen: dict[str, int]) -> str:
    used = (role if rows.columns[i] == role else f"{role} = {rows.columns[i]}" for role, i in chosen.items())
    return f"{'one event a row' if 'cascade' in chosen else 'one cascade a file'} ({', '.join(used)})"


def _check_roles(rows: Rows, chosen: dict[str, int], unused: list[int], options: ReadOptions) -> None:
    ordered = {"time", "position"} & chosen.keys() or options.ignore_times or options.time_column == "none"
    missing = [role for role in ("cascade", "user") if role not in chosen]
    if "user" in missing or (missing and unused and not ordered and options.layout != ONE_FILE_EACH):
        timeless = not ordered and len(unused) > len(missing)
        raise missing_columns(rows.origin, rows.columns, missing + ["time"] * timeless)
    if unused and not ordered:
        raise InputError(
            f"{rows.origin}: no time column was recognised among {listing([rows.columns[i] for i in unused])}. "
            f"Add {read_option('time_column', 'NAME')}, or {read_option('ignore_times', True)} "
            "if the rows are in order of sharing."
        )


def _is_one_cascade(rows: Rows, unused: list[int], events: Events) -> bool:
    """Another column might hold the cascade, unless times count from one row and each column sets that row apart."""
    if not unused:
        return True
    if events.time is None or np.sum(events.time <= 0) != 1:
        return False
    for column in rows.load(unused):
        if not pa.types.is_nested(column.type):
            counts = pc.value_counts(plainly_typed(column)).field("counts")
            if counts[0].as_py() > 1 or len(counts) < len(column) / 4:
                return False
    return True


def _check_source_column(cells: Cells) -> None:
    """A column called `source` may hold the author, or the posting app. Ask if it behaves like an author."""
    origin, name = cells.rows.origin, cells.heading("source")
    try:
        values = encode_ids(cells.columns["source"], cells.rows.typed)
    except BadRow:
        return
    filled = cells.kept & (values.codes >= 0)
    cascade, value = cells.ids["cascade"].codes[filled], values.codes[filled]
    one_each = np.zeros(len(cells.ids["cascade"].names), np.int32)
    one_each[cascade] = value
    names_users = pc.any(pc.is_in(values.names, cells.ids["user"].names)).as_py()
    if (one_each[cascade] == value).all() and (len(values.names) > 1 or names_users):
        raise InputError(
            f"{origin}: the column {quote(name)} may name each cascade's author. "
            f"Add {read_option('author_column', name)} if it does, or {read_option('author_column', 'none')} "
            "if it does not."
        )
    advice = f"{read_option('author_column')} would do that"
    logger.info("%s: the column %s is not taken for the author; %s.", origin, quote(name), advice)
