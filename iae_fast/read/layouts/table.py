"""A table with one event a row. Without a cascade column, the whole file is one cascade."""

import logging
import re
from collections import Counter
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.errors import InputError
from iae_fast.read import formats
from iae_fast.read.columns import choose_columns, listing, missing_columns, named_columns, simplify, unused_columns
from iae_fast.read.events import Authors, BadRow, Events, Ids, in_threads, quote
from iae_fast.read.formats import arrow, delimited, json_lines
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import decode, encode_ids, unite
from iae_fast.read.options import ReadOptions
from iae_fast.read.sources import Source
from iae_fast.read.times import Times, last_is_cut_short, parse_times
from iae_kernels.arrays import Bools

ONE_FILE_EACH = "one-file-each"
Columns = dict[str, pa.ChunkedArray]
logger = logging.getLogger(__name__)


def recognises(source: Source, options: ReadOptions) -> bool:
    return bool(
        named_columns(options)
        or arrow.recognises(source)
        or json_lines.recognises(source)
        or delimited.find_header(source, options)
    )


def read(source: Source, options: ReadOptions) -> Events:
    return read_rows(formats.open_rows(source, options), options)


def read_rows(rows: Rows, options: ReadOptions) -> Events:
    chosen = choose_columns(rows.origin, rows.columns, options)
    if options.layout == ONE_FILE_EACH:
        chosen.pop("cascade", None)
    unused = unused_columns(rows.columns, chosen)
    _check_roles(rows, chosen, unused, options)
    beside = {simplify(rows.columns[i]): i for i in unused}
    if "date" in beside and "time" in chosen:
        chosen["date"] = beside["date"]
    if "source" in beside and "author" not in chosen and options.author_column is None:
        chosen["source"] = beside["source"]
    columns = dict(zip(chosen, rows.load(list(chosen.values())), strict=True))
    with rows.located():
        events = _events(rows, chosen, columns, options)
    if "cascade" not in chosen and options.layout != ONE_FILE_EACH and not _is_one_cascade(rows, unused, events):
        error = missing_columns(rows.origin, rows.columns, ["cascade"])
        raise InputError(f"{error} If each file is one cascade, add --layout {ONE_FILE_EACH}.")
    used = (f"{role} = {rows.columns[i]}" for role, i in chosen.items() if role not in ("date", "source"))
    events.how = ("a table" if "cascade" in chosen else "one file per cascade") + f" ({', '.join(used)})"
    return events


def _check_roles(rows: Rows, chosen: dict[str, int], unused: list[int], options: ReadOptions) -> None:
    if "user" not in chosen:
        raise missing_columns(rows.origin, rows.columns, [role for role in ("cascade", "user") if role not in chosen])
    if unused and not ({"time", "position"} & set(chosen) or options.ignore_times or options.time_column == "none"):
        raise InputError(
            f"{rows.origin}: no time column was recognised among {listing([rows.columns[i] for i in unused])}. "
            "Add --time-column NAME, or --ignore-times if the rows are in order of sharing."
        )


def _is_one_cascade(rows: Rows, unused: list[int], events: Events) -> bool:
    """Other columns might hold the cascade. They do not if times count from the first row and nothing groups rows."""
    if not unused:
        return True
    if events.time is None or np.fmin.reduce(events.time, initial=np.inf) != 0:
        return False
    return all(
        not pa.types.is_nested(column.type) and len(column.unique()) > len(column) / 2 for column in rows.load(unused)
    )


def _events(rows: Rows, chosen: dict[str, int], columns: Columns, options: ReadOptions) -> Events:
    def encode(role: str) -> Ids:
        return encode_ids(columns[role], rows.typed)

    roles = [role for role in ("user", "cascade", "author") if role in columns]
    large = len(columns["user"]) > 50_000
    ids = dict(zip(roles, in_threads(encode, roles) if large else map(encode, roles), strict=True))
    user = ids["user"]
    stem = re.sub(r"(\.\w+)?(\.(gz|bz2|xz|zst|lz4))?$", "", PurePath(rows.origin).name, count=1)
    cascade = ids.get("cascade") or Ids(np.zeros(len(user.codes), np.int32), pa.array([stem]))
    dropped = Counter(rows.dropped)
    kept = _usable_rows(rows, chosen, ids, dropped)
    _join_date_and_clock(columns)
    times = {}
    for role in ("time", "position", "author_time"):
        if role in columns:
            times[role] = _parse(columns[role], kept, options, chosen[role] == rows.open_column, dropped)
    events = Events(rows.origin, cascade, user, made_up_ids="cascade" not in ids, dropped=dropped)
    _order_and_authors(events, kept, times, ids.get("author"), options)
    if "source" in columns:
        _check_source_column(rows, rows.columns[chosen["source"]], columns["source"], cascade, user)
    return events


def _usable_rows(rows: Rows, chosen: dict[str, int], ids: dict[str, Ids], dropped: Counter[str]) -> Bools:
    """Rows that have a cascade and a user, and are not the header again, as in files joined end to end."""
    no_user = ids["user"].codes < 0
    no_cascade = ids["cascade"].codes < 0 if "cascade" in ids else no_user
    kept: Bools = ~(no_user | no_cascade)
    if not kept.all():
        dropped["empty_rows"] += int(np.sum(no_user & no_cascade))
        dropped["rows_without_cascade"] += int(np.sum(no_cascade & ~no_user))
        dropped["rows_without_user"] += int(np.sum(no_user & ~no_cascade))
    headings = {role: pc.index(ids[role].names, rows.columns[chosen[role]]).as_py() for role in ids}
    if not rows.typed and min(headings.values()) >= 0 and not rows.columns[chosen["user"]].isdecimal():
        again = np.logical_and.reduce([ids[role].codes == code for role, code in headings.items()])
        dropped["repeated_headers"] += int(again.sum())
        kept &= ~again
    return kept


def _join_date_and_clock(columns: Columns) -> None:
    """Spreadsheets often keep the date in one column and the time of day in the next."""
    if "date" in columns and re.match(r"\s*\d\d?:\d\d", str(columns["time"][:100].drop_null()[:1].to_pylist())[2:]):
        date, clock = (pc.utf8_trim_whitespace(columns[role].cast(pa.string())) for role in ("date", "time"))
        columns["time"] = pc.binary_join_element_wise(date, clock, " ")


def _parse(
    column: pa.ChunkedArray, kept: Bools, options: ReadOptions, open_ended: bool, dropped: Counter[str]
) -> Times:
    """Parse the times of the kept rows. The last row is no longer kept if the file ends halfway through its time."""

    def parse() -> Times:
        shown = column if kept.all() else column.take(pa.array(np.arange(len(kept)), mask=~kept))
        return parse_times(shown, options)

    if not (open_ended and len(kept) > 1 and kept[-1]):
        return parse()
    try:
        times = parse()
        # A shortened date is often still a date, so it is told by its length.
        lengths = pc.binary_length(column.filter(kept)).to_numpy()
        short_date = times.dated and len(lengths) > 2 and lengths[-1] < lengths[:-1].min() == lengths[:-1].max() > 18
        empty = lengths[-1] == 0 and lengths[:-1].all()
        if not (empty or short_date or (not times.dated and last_is_cut_short(times.values))):
            return times
    except BadRow as error:
        if error.row != len(kept) - 1:
            raise
    kept[-1] = False
    dropped["cut_off_records"] += 1
    return parse()


def _order_and_authors(
    events: Events, kept: Bools, times: dict[str, Times], author: Ids | None, options: ReadOptions
) -> None:
    """Fill in what orders the events and who started each cascade, then leave out the rows that are not kept."""
    time, position = (times[role].values if role in times else None for role in ("time", "position"))
    unknown = np.full(len(kept), np.nan) if author or position is not None else np.empty(0)
    author_time = times["author_time"].values if "author_time" in times else unknown
    if time is not None and position is not None and np.isnan(time).all():
        time = None
    events.dated = any(times[role].dated for role in ("time", "author_time") if role in times)
    named = None if author is None else kept & (author.codes >= 0)
    if author is None and position is not None and (time is not None or options.ignore_times):
        # Position 0 marks the source, whatever its time.
        author, named = events.user, kept & (position == 0)
        author_time = unknown if time is None else time
        kept = kept & ~named
    if author is not None and named is not None:
        events.authors = Authors(events.cascade.codes[named], author.take(named), author_time[named])
    order, word = (time, "time") if time is not None else (None if options.ignore_times else position, "position")
    if order is not None and (blank := kept & np.isnan(order)).any():
        kept = kept & ~_sources_among(blank, kept, events, author, word)
    rows = slice(None) if kept.all() else kept
    events.cascade = Ids(events.cascade.codes[rows], events.cascade.names)
    events.user = Ids(events.user.codes[rows], events.user.names)
    if order is not None:
        setattr(events, word, order[rows])


def _sources_among(blank: Bools, kept: Bools, events: Events, author: Ids | None, word: str) -> Bools:
    """Only a source can do without a time: the author's own row, or the only row of a cascade."""
    cascade, count = events.cascade.codes, len(events.cascade.names)
    rows = np.bincount(cascade[kept], minlength=count) + np.bincount(events.authors.cascade, minlength=count)
    alone = blank & (rows[cascade] == 1)
    own = False
    if author is not None and author is not events.user:
        own = pc.equal(decode(author), decode(events.user)).fill_null(False).to_numpy(zero_copy_only=False)
    if (bad := blank & ~alone & ~np.asarray(own)).any():
        raise BadRow(int(bad.argmax()), f"the {word} is missing. Fill it in, or order by rows with --ignore-times")
    known, lone = unite([events.authors.user, events.user.take(alone)])
    events.authors = Authors(
        np.append(events.authors.cascade, cascade[alone]),
        Ids(np.append(known.codes, lone.codes), lone.names),
        np.append(events.authors.time, np.full(alone.sum(), np.nan)),
    )
    return blank


def _check_source_column(rows: Rows, name: str, column: pa.ChunkedArray, cascade: Ids, user: Ids) -> None:
    """A column called `source` may hold the author, or the posting app. Ask if it behaves like an author."""
    try:
        source = encode_ids(column, rows.typed)
    except BadRow:
        return
    filled = (source.codes >= 0) & (cascade.codes >= 0)
    one_each = np.zeros(len(cascade.names), np.int32)
    one_each[cascade.codes[filled]] = source.codes[filled]
    steady = (one_each[cascade.codes[filled]] == source.codes[filled]).all()
    if steady and (len(source.names) > 1 or pc.any(pc.is_in(source.names, user.names)).as_py()):
        raise InputError(
            f"{rows.origin}: the column {quote(name)} may name each cascade's author. "
            f"Add --author-column {name} if it does, or --author-column none if it does not."
        )
    events_note = "%s: the column %s is not used, since it does not name one author for each cascade."
    logger.info(events_note, rows.origin, quote(name))
