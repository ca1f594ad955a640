"""From the chosen columns of a table to events."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import quote
from iae_fast.read.columns import column_option
from iae_fast.read.cutoff import last_cell_is_shorter, last_time_is_cut
from iae_fast.read.events import Authors, BadRow, Events, Ids, in_threads, no_authors, refuse
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import encode_ids, unite
from iae_fast.read.options import ReadOptions, read_option
from iae_fast.read.times import Times, parse_plain, parse_times, refuse_grouping_points
from iae_kernels.support.arrays import Bools, Float64s

_WORTH_THREADS = 50_000


class Cells:
    """A table's columns by role, parsed step by step. Rows keep their places to the end, for messages."""

    def __init__(self, rows: Rows, chosen: dict[str, int]) -> None:
        self.rows, self.chosen = rows, chosen
        self.columns = dict(zip(chosen, rows.load(list(chosen.values())), strict=True))
        self.kept: Bools = np.ones(len(self.columns["user"]), np.bool_)
        self.dropped = Counter(rows.dropped)
        self.ids: dict[str, Ids] = {}
        self.times: dict[str, Times] = {}
        self.untimed_row = ""

    def heading(self, role: str) -> str:
        return self.rows.columns[self.chosen[role]]

    def drop(self, rows: Bools, cause: str) -> None:
        self.dropped[cause] += int(np.count_nonzero(rows & self.kept))
        self.kept &= ~rows

    def values(self, role: str) -> Float64s:
        return self.times[role].values if role in self.times else np.full(len(self.kept), np.nan)


def missing_order(role: str) -> str:
    return f"the {role} is missing. Fill it in, or order by rows with {read_option('ignore_times', True)}"


def events_of(cells: Cells, options: ReadOptions) -> Events:
    _join_date_and_clock(cells.columns)
    _parse_quickly(cells, options)
    _drop_unusable_rows(cells)
    for role in filter(cells.columns.__contains__, ("time", "position", "author_time")):
        _parse_carefully(cells, role, options)
    _check_times(cells, options)
    if "position" in cells.times and np.isnan(cells.values("time")).all():
        cells.times.pop("time", None)
    order = None if options.ignore_times else next((role for role in ("time", "position") if role in cells.times), None)
    authors, moved = _authors(cells, order)
    cascade, user = cells.ids["cascade"], cells.ids["user"]
    kept = cells.kept & ~moved
    rows = slice(None) if kept.all() else kept
    return Events(
        cells.rows.origin,
        Ids(cascade.codes[rows], cascade.names),
        Ids(user.codes[rows], user.names),
        time=cells.values("time")[rows] if order == "time" else None,
        position=cells.values("position")[rows] if order == "position" else None,
        authors=authors,
        dated=order == "time" and cells.times["time"].dated,
        made_up_ids="cascade" not in cells.columns,
        dropped=cells.dropped,
        untimed_row=cells.untimed_row,
    )


def _join_date_and_clock(columns: dict[str, pa.ChunkedArray]) -> None:
    """Spreadsheets often keep the date in one column and the time of day in the next."""
    if "date" in columns and any(re.match(r"\s*\d\d?:\d\d", str(time)) for time in columns["time"][:100].to_pylist()):
        date, clock = (pc.utf8_trim_whitespace(columns[role].cast(pa.string())) for role in ("date", "time"))
        columns["time"] = pc.binary_join_element_wise(date, clock, " ")


def _parse_quickly(cells: Cells, options: ReadOptions) -> None:
    """Code the ids, and meanwhile try the times in their plain spellings."""

    def encode(role: str) -> None:
        cells.ids[role] = encode_ids(cells.columns[role], cells.rows.typed)

    def try_times() -> None:
        if times := parse_plain(cells.columns["time"], options):
            cells.times["time"] = times

    jobs: list[Callable[[], None]] = [partial(encode, r) for r in ("user", "cascade", "author") if r in cells.columns]
    if "time" in cells.columns:
        jobs.append(try_times)
    in_threads(lambda job: job(), jobs, len(cells.kept) > _WORTH_THREADS)


def _drop_unusable_rows(cells: Cells) -> None:
    no_user = cells.ids["user"].codes < 0
    no_cascade = cells.ids["cascade"].codes < 0 if "cascade" in cells.ids else no_user
    if no_user.any() or no_cascade.any():
        cells.drop(no_user & no_cascade, "empty_rows")
        cells.drop(no_cascade, "rows_without_cascade")
        cells.drop(no_user, "rows_without_user")
    if not cells.rows.typed and not cells.heading("user").isdecimal():
        # Files joined end to end repeat their header.
        headings = {role: pc.index(ids.names, cells.heading(role)).as_py() for role, ids in cells.ids.items()}
        if min(headings.values()) >= 0:
            again = np.logical_and.reduce([cells.ids[role].codes == code for role, code in headings.items()])
            cells.drop(again, "repeated_headers")
    if "cascade" not in cells.ids:
        stem = re.sub(r"(?<=.)(\.\w+)?(\.(gz|bz2|xz|zst|lz4))?$", "", PurePath(cells.rows.origin).name, count=1)
        cells.ids["cascade"] = Ids(
            np.zeros(len(cells.kept), np.int32), pa.array([stem.encode(errors="replace")], pa.string())
        )


def _parse_carefully(cells: Cells, role: str, options: ReadOptions) -> None:
    """Parse the kept rows' times, and drop the last row if the file ends halfway through its time."""
    column, last = cells.columns[role], len(cells.kept) - 1

    def parse() -> Times:
        shown = column if cells.kept.all() else pc.if_else(cells.kept, column, None)
        return parse_times(shown, options)

    open_ended = cells.chosen[role] == cells.rows.open_column and last > 0 and cells.kept[last]
    try:
        cells.times[role] = cells.times.get(role) or parse()
        if not (open_ended and role == "time"):
            return
        if not last_time_is_cut(column.filter(cells.kept), cells.times[role], "position" in cells.columns):
            return
    except BadRow as error:
        if not (open_ended and error.row == last and last_cell_is_shorter(column.filter(cells.kept))):
            if role == "time":
                raise
            leaving_out = column_option(role, "none")
            advice = f"That is in the column {quote(cells.heading(role))}, which {leaving_out} would leave out"
            raise BadRow(error.row, f"{error.cause}. {advice}") from None
    cells.drop(np.arange(last + 1) == last, "cut_off_records")
    cells.times[role] = parse()


def _check_times(cells: Cells, options: ReadOptions) -> None:
    if "time" not in cells.times:
        return
    if cells.rows.comma_for_decimals and options.decimal_comma is None:
        refuse_grouping_points(cells.columns["time"], cells.times["time"])
    given = ~np.isnan(cells.values("author_time")) if "author_time" in cells.times else None
    if given is not None and cells.times["author_time"].dated != cells.times["time"].dated:
        cause = "the author's time {} and the row's time must both be numbers or both be dates"
        refuse(given, cells.columns["author_time"], cause)


def _authors(cells: Cells, order: str | None) -> tuple[Authors, Bools]:
    """The sources that rows name, and the rows that say nothing else."""
    cascade, user, kept = cells.ids["cascade"], cells.ids["user"], cells.kept
    blank = kept & np.isnan(cells.values(order)) if order else np.zeros(len(kept), np.bool_)
    if "author" in cells.ids:
        user, author = unite([user, cells.ids["author"]])
        time = cells.values("author_time")
        moved = blank & (author.codes == user.codes)
    elif "position" in cells.times and order != "position":
        # Position 0 marks the source, whatever its time.
        moved = kept & (cells.values("position") == 0)
        author, time = Ids(np.where(moved, user.codes, -1), user.names), cells.values("time")
    elif blank.any():
        author, time = Ids(np.full(len(kept), -1, np.int32), user.names), cells.values("author_time")
        moved = np.zeros(len(kept), np.bool_)
    else:
        return no_authors(), blank
    if (blank := blank & ~moved).any():
        # Only a source can do without a time, and the only row of a cascade is one.
        rows = np.bincount(cascade.codes[kept], minlength=len(cascade.names))
        if (bad := blank & ((rows[cascade.codes] > 1) | (author.codes >= 0))).any():
            raise BadRow(int(bad.argmax()), missing_order(order or ""))
        cells.untimed_row = cells.rows.locate(int(blank.argmax()))
        author, moved = Ids(np.where(blank, user.codes, author.codes), user.names), moved | blank
    named = kept & (author.codes >= 0)
    return Authors(cascade.codes[named], author.take(named), time[named]), moved
