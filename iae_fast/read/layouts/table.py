"""A table with one event or one post a row. Without a cascade column, the whole file is one cascade."""

import logging
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import listing, quote
from iae_fast.errors import InputError
from iae_fast.read import formats
from iae_fast.read.cells import Cells, events_of
from iae_fast.read.columns import (
    REPOST_OF_NAMES,
    choose_columns,
    choose_post_columns,
    column_option,
    missing_columns,
    named_columns,
    simplify,
    unused_columns,
)
from iae_fast.read.events import BadRow, Events, plainly_typed
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow, delimited, json_lines
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import encode_ids
from iae_fast.read.layouts import platforms
from iae_fast.read.options import ReadOptions, read_option
from iae_fast.read.posts import are_posts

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
    with rows.located():
        if export := platforms.load(rows, options):
            return replace(events_of(export.cells, options), how=export.title, unused_columns=export.unused_columns)
        cells, chosen = _load_posts(rows, options) or _load_events(rows, options)
        events = events_of(cells, options)
    used = {role: column for role, column in chosen.items() if role in cells.columns and role != "source"}
    unused = unused_columns(rows.columns, used.values())
    if "source" in chosen:
        _check_source_column(cells)
    shape = "one post a row" if cells.posts else "one event a row" if "cascade" in chosen else "one cascade a file"
    if shape == "one cascade a file" and options.layout != ONE_FILE_EACH and not _is_one_cascade(rows, unused, events):
        error = missing_columns(rows.origin, rows.columns, ["cascade"])
        raise InputError(
            f"{error} {posts_advice()} If each file is one cascade, add {read_option('layout', ONE_FILE_EACH)}."
        )
    if cells.dropped["rows_without_cascade"] and unused and not (cells.posts or "author" in chosen):
        _refuse_lost_originals(cells, options)
    roles = (role if rows.columns[i] == role else f"{role} = {rows.columns[i]}" for role, i in used.items())
    return replace(events, how=f"{shape} ({', '.join(roles)})", unused_columns=tuple(rows.columns[i] for i in unused))


def posts_advice() -> str:
    return f"If each row is a post, add {column_option('post', 'NAME')} {column_option('repost_of', 'NAME')}."


def _load_posts(rows: Rows, options: ReadOptions) -> tuple[Cells, dict[str, int]] | None:
    chosen = {} if options.layout == ONE_FILE_EACH else choose_post_columns(rows.origin, rows.columns, options)
    if not chosen:
        return None
    cells = _load(rows, chosen, options)
    is_named = options.post_column and options.repost_of_column
    return (cells, chosen) if is_named or are_posts(cells.columns, rows.typed) else None


def _load_events(rows: Rows, options: ReadOptions) -> tuple[Cells, dict[str, int]]:
    chosen = choose_columns(rows.origin, rows.columns, options)
    if options.layout == ONE_FILE_EACH:
        chosen.pop("cascade", None)
    return _load(rows, chosen, options), chosen


def _load(rows: Rows, chosen: dict[str, int], options: ReadOptions) -> Cells:
    """Adds to `chosen` the columns that may turn out to matter."""
    unused = unused_columns(rows.columns, chosen.values())
    _check_roles(rows, chosen, unused, options)
    beside = {simplify(rows.columns[i]): i for i in unused}
    if "date" in beside and "time" in chosen:
        chosen["date"] = beside["date"]
    if "source" in beside and chosen.keys().isdisjoint(("author", "post")) and options.author_column is None:
        chosen["source"] = beside["source"]
    return Cells.load(rows, chosen)


def _check_roles(rows: Rows, chosen: dict[str, int], unused: list[int], options: ReadOptions) -> None:
    ordered = {"time", "position"} & chosen.keys() or options.ignore_times or options.time_column == "none"
    missing = [role for role in ("post" if "post" in chosen else "cascade", "user") if role not in chosen]
    if "user" in missing or (missing and unused and not ordered and options.layout != ONE_FILE_EACH):
        timeless = not ordered and len(unused) > len(missing)
        raise missing_columns(rows.origin, rows.columns, missing + ["time"] * timeless)
    if unused and not ordered:
        raise InputError(
            f"{rows.origin}: no time column was recognised among {listing([rows.columns[i] for i in unused])}. "
            f"Add {read_option('time_column', 'NAME')}, or {read_option('ignore_times', True)} "
            "if the rows are in order of sharing."
        )


def _refuse_lost_originals(cells: Cells, options: ReadOptions) -> None:
    heading = cells.headings.get("cascade", "")
    if simplify(heading) in REPOST_OF_NAMES and options.post_column is None and options.cascade_column is None:
        raise InputError(
            f"{cells.rows.origin}: the rows without a {quote(heading)} look like the originals, and no column of their "
            f"own ids was recognised. Add {column_option('post', 'NAME')}, or {column_option('post', 'none')} to drop "
            "them and take each first reposter for the source."
        )


def _is_one_cascade(rows: Rows, unused: list[int], events: Events) -> bool:
    """Another column might hold the cascade, unless times count from one row and each column sets that row apart."""
    if not unused:
        return True
    if events.time is None or np.sum(events.time <= 0) != len(events.cascade.names):
        return False
    if rows.joined:  # the first of these files has been checked alone
        return True
    for column in rows.load(unused):
        if not pa.types.is_nested(column.type):
            counts = pc.value_counts(plainly_typed(column)).field("counts")
            if counts[0].as_py() > 1 or len(counts) < len(column) / 4:
                return False
    return True


def _check_source_column(cells: Cells) -> None:
    """A column called `source` may hold the author, or the posting app. Ask if it behaves like an author."""
    origin, name = cells.rows.origin, cells.headings["source"]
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
