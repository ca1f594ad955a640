"""From the chosen columns of a table to events."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import quote
from iae_fast.read.columns import REPOST_OF_NAMES, column_option, simplify
from iae_fast.read.cutoff import last_cell_is_shorter, last_time_is_cut
from iae_fast.read.events import Authors, BadRow, Events, Ids, in_threads, no_authors, plainly_typed, refuse
from iae_fast.read.files import cascade_of_each_row
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import NONE, encode_ids, unite, without
from iae_fast.read.options import ReadOptions, read_option
from iae_fast.read.posts import Posts, hashed_posts, link_posts, without_none
from iae_fast.read.times import Times, from_spreadsheet_days, parse_plain, parse_times, refuse_grouping_points
from iae_kernels.support.arrays import Bools, Float64s

_WORTH_THREADS = 50_000
_NOBODY = ("[deleted]", "[removed]")


class Cells:
    """A table's columns by role, parsed step by step. Rows keep their places to the end, for messages."""

    def __init__(self, rows: Rows, headings: dict[str, str], columns: dict[str, pa.ChunkedArray]) -> None:
        self.rows, self.headings, self.columns = rows, headings, columns
        self.kept: Bools = np.ones(len(columns["user"]), np.bool_)
        self.dropped = Counter(rows.dropped)
        self.ids: dict[str, Ids] = {}
        self.times: dict[str, Times] = {}
        self.posts: Posts | None = None
        self.untimed_row = ""

    @classmethod
    def load(cls, rows: Rows, chosen: dict[str, int]) -> Cells:
        columns = dict(zip(chosen, rows.load(list(chosen.values())), strict=True))
        return cls(rows, {role: rows.columns[column] for role, column in chosen.items()}, columns)

    def drop(self, rows: Bools, cause: str) -> None:
        self.dropped[cause] += int(np.count_nonzero(rows & self.kept))
        self.kept &= ~rows

    def values(self, role: str | None) -> Float64s:
        return self.times[role].values if role in self.times else np.broadcast_to(np.nan, len(self.kept))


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
    order = next((role for role in ("time", "position") if role in cells.times), None)
    order = None if options.ignore_times and not cells.posts else order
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
        made_up_ids=cells.rows.made_up_ids or cells.columns.keys().isdisjoint(("cascade", "post")),
        ordered_by_ids=order == "position" and cells.posts is not None,
        reposts=cells.posts.reposts(user) if cells.posts else None,
        records=len(kept) + cells.rows.dropped.total(),
        dropped=cells.dropped,
        untimed_row=cells.untimed_row,
    )


def _join_date_and_clock(columns: dict[str, pa.ChunkedArray]) -> None:
    """Spreadsheets often keep the date in one column and the time of day in the next."""
    if "date" in columns and any(re.match(r"\s*\d\d?:\d\d", str(time)) for time in columns["time"][:100].to_pylist()):
        date, clock = (pc.utf8_trim_whitespace(columns[role].cast(pa.string())) for role in ("date", "time"))
        columns["time"] = pc.binary_join_element_wise(date, clock, " ")
    else:
        columns.pop("date", None)


def _parse_quickly(cells: Cells, options: ReadOptions) -> None:
    """Code the ids, and meanwhile try the times in their plain spellings."""
    columns, typed = cells.columns, cells.rows.typed

    def encode(role: str) -> None:
        ids = encode_ids(columns[role], typed)
        cells.ids[role] = ids if role == "cascade" else without(ids, _NOBODY)

    def try_times() -> None:
        if times := parse_plain(plainly_typed(columns["time"]), options):
            cells.times["time"] = times

    jobs: dict[str, Callable[[], Any]] = {
        "post": lambda: hashed_posts(columns["post"], typed),
        "repost_of": lambda: encode_ids(columns["repost_of"], typed),
        **{role: partial(encode, role) for role in ("user", "cascade", "author")},
        "time": try_times,
    }
    roles = [role for role in jobs if role in columns]
    results = dict(
        zip(roles, in_threads(lambda role: jobs[role](), roles, len(cells.kept) > _WORTH_THREADS), strict=True)
    )
    if "post" in columns:
        post, hashes = results["post"]
        cells.posts = link_posts(post, hashes, results["repost_of"])
        cells.ids["cascade"] = cells.posts.cascade


def _drop_unusable_rows(cells: Cells) -> None:
    headings = cells.headings | ({"cascade": cells.headings["repost_of"]} if cells.posts else {})
    if not cells.posts and simplify(headings.get("cascade", "")) in REPOST_OF_NAMES:
        cells.ids["cascade"] = without(cells.ids["cascade"], NONE)
    no_user = cells.ids["user"].codes < 0
    no_cascade = cells.ids["cascade"].codes < 0 if "cascade" in cells.ids else no_user
    if no_user.any() or no_cascade.any():
        cells.drop(no_user & no_cascade, "other_records" if cells.rows.typed and cells.posts else "empty_rows")
        cells.drop(no_cascade, "rows_without_cascade")
        cells.drop(no_user, "rows_without_user")
    if not cells.rows.typed and not headings["user"].isdecimal():
        # Files joined end to end repeat their header.
        codes = {role: pc.index(ids.names, headings[role]).as_py() for role, ids in cells.ids.items()}
        if min(codes.values()) >= 0:
            again = np.logical_and.reduce([cells.ids[role].codes == code for role, code in codes.items()])
            cells.drop(again, "repeated_headers")
    if "cascade" not in cells.ids:
        cells.ids["cascade"] = cascade_of_each_row(cells.rows.origin, cells.rows.joined, len(cells.kept))


def _parse_carefully(cells: Cells, role: str, options: ReadOptions) -> None:
    """Parse the kept rows' times, and drop the last row if the file ends halfway through its time."""
    column, last = cells.columns[role], len(cells.kept) - 1

    def parse() -> Times:
        shown = column if cells.kept.all() else pc.if_else(cells.kept, column, None)
        return parse_times(shown, options)

    open_ended = cells.headings[role] == cells.rows.open_column and last > 0 and cells.kept[last]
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
            advice = f"That is in the column {quote(cells.headings[role])}, which {leaving_out} would leave out"
            raise BadRow(error.row, f"{error.cause}. {advice}") from None
    cells.drop(np.arange(last + 1) == last, "cut_off_records")
    cells.times[role] = parse()


def _check_times(cells: Cells, options: ReadOptions) -> None:
    if "time" not in cells.times:
        return
    if cells.rows.comma_for_decimals and options.decimal_comma is None:
        refuse_grouping_points(cells.columns["time"], cells.times["time"])
    if not (cells.rows.typed or options.trust_times):
        for role in cells.times.keys() & {"time", "author_time"}:
            # Whole numbers could as well be steps, unless the column says that it holds dates.
            if re.search("date|at$", simplify(cells.headings[role])) or (cells.values(role)[:100] % 1 > 0).any():
                cells.times[role] = from_spreadsheet_days(cells.times[role])
    given = ~np.isnan(cells.values("author_time")) if "author_time" in cells.times else None
    if given is not None and cells.times["author_time"].dated != cells.times["time"].dated:
        cause = "the author's time {} and the row's time must both be numbers or both be dates"
        refuse(given, cells.columns["author_time"], cause)


def _authors(cells: Cells, order: str | None) -> tuple[Authors, Bools]:
    """The sources that rows name, and the rows that say nothing else."""
    cascade, user, kept = cells.ids["cascade"], cells.ids["user"], cells.kept
    blank = kept & np.isnan(cells.values(order)) if order else np.zeros(len(kept), np.bool_)
    by_position = "position" in cells.times and order != "position" and "author" not in cells.ids
    if not (cells.posts or "author" in cells.ids or by_position or blank.any()):
        return no_authors(), blank
    user, author = unite([user, cells.ids.get("author", Ids(np.full(len(kept), -1, np.int32), user.names))])
    if cells.posts:
        author, is_source = without_none(author, cells.ids["user"].names), kept & cells.posts.is_original
    else:
        # Position 0 marks the source, whatever its time.
        is_source = kept & (cells.values("position") == 0) if by_position else blank & (author.codes == user.codes)
    if (blank := blank & ~is_source).any():
        is_source |= _lone_untimed_rows(cells, blank, author, order or "")
    named = np.flatnonzero(is_source | (cells.kept & (author.codes >= 0)))
    own = is_source[named]
    time = np.fmin(np.where(own, cells.values(order)[named], np.nan), cells.values("author_time")[named])
    author = Ids(np.where(own, user.codes[named], author.codes[named]), user.names)
    return Authors(cascade.codes[named], author, time, own), is_source


def _lone_untimed_rows(cells: Cells, blank: Bools, author: Ids, order: str) -> Bools:
    """A repeat can do without a time, and is dropped. So can a source, which the only row of a cascade is."""
    cascade, user = cells.ids["cascade"], cells.ids["user"]
    pair = cascade.codes.astype(np.int64) * len(user.names) + user.codes
    cells.drop(blank & np.isin(pair, pair[cells.kept & ~blank]), "repeats")
    lone: Bools = blank & cells.kept
    rows = np.bincount(cascade.codes[cells.kept], minlength=len(cascade.names))
    if (bad := lone & ((rows[cascade.codes] > 1) | (author.codes >= 0) | bool(cells.posts))).any():
        raise BadRow(int(bad.argmax()), missing_order(order))
    cells.untimed_row = cells.rows.locate(int(lone.argmax())) if lone.any() else ""
    return lone
