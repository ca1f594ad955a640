"""From events in row order to cascades: group, sort, settle each source, select, and drop repeats."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.cascades import Cascades, offsets_of
from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read.events import Events, marks
from iae_fast.read.options import ReadOptions, read_option
from iae_fast.read.summary import Summary
from iae_fast.read.times import Times, parse_moment
from iae_kernels.logs import arranging
from iae_kernels.support.arrays import Bools, Float64s, Int32s, Int64s


@dataclass
class _Grouped:
    """Each cascade's source, and its other rows in order. A cascade that is left out has source -1."""

    offsets: Int64s
    user: Int32s
    key: Float64s
    source: Int32s
    source_key: Float64s
    own_row: Bools
    """Whether the cascade's first row is its source's, and so no repeat."""

    def first_keys(self) -> Float64s:
        filled = np.diff(self.offsets) > 0
        keys = np.full(len(filled), np.nan)
        keys[filled] = self.key[self.offsets[:-1][filled]]
        return keys

    def starts(self) -> Float64s:
        starts: Float64s = np.fmin(self.source_key, self.first_keys())
        return starts

    def events(self) -> int:
        return len(self.user) + int(np.sum((self.source >= 0) & ~self.own_row))

    def keep(self, cascades: Bools, rows: Bools) -> int:
        """Leave out the other cascades and rows. Returns how many events that was."""
        before, sizes = self.events(), np.diff(self.offsets)
        rows = rows & np.repeat(cascades, sizes)
        self.own_row[self.own_row] = rows[self.offsets[:-1][self.own_row]]
        self.offsets = offsets_of(rows.astype(np.int32))[self.offsets]
        self.user, self.key = self.user[rows], self.key[rows]
        self.source = np.where(cascades, self.source, np.int32(-1))
        return before - self.events()


def arrange(events: Events, options: ReadOptions, excluded: pa.Array) -> tuple[Cascades, Summary]:
    """`events` must code users and authors by the same names. Its arrays are sorted in place."""
    counts = Counter(events.dropped)
    grouped, named = _group(events)
    records_of_source = np.bincount(events.authors.cascade[events.authors.is_record], minlength=len(named))
    counts["implied_sources"] = int(np.sum(named & ~grouped.own_row & (records_of_source == 0)))
    counts["repeats"] += int(records_of_source.sum() - np.count_nonzero(records_of_source[~grouped.own_row]))
    if options.since is not None or options.until is not None:
        counts["outside_window"] = _keep_window(grouped, events, options)
    if len(excluded):
        allowed = np.append(~marks(pc.is_in(events.user.names, excluded)), False)
        counts["excluded"] = grouped.keep(allowed[grouped.source], allowed[grouped.user])
    order = np.flatnonzero(grouped.source >= 0)
    if events.time is not None or events.ordered_by_ids:
        order = order[np.argsort(grouped.starts()[order], kind="stable")]
    cascades = _to_cascades(grouped, order, events)
    shared = cascades.sizes > 1
    first, guessed = cascades.offsets[:-1], ~named[order]
    counts["ties_for_first"] = int(np.sum(guessed & shared & (cascades.time[first] == cascades.time[first + shared])))
    counts["without_author"] = int(guessed.sum()) if named.any() or events.reposts else 0
    counts["named_sources"] = int(named[order].sum())
    counts["repeats"] += grouped.events() - len(cascades.user)
    if events.time is None:
        cascades.time.fill(np.nan)
    kept = len(cascades.user), len(cascades), len(cascades.users), int(np.sum(~shared))
    return cascades, Summary(*kept, records=events.records, unused_columns=events.unused_columns, **counts)


def _group(events: Events) -> tuple[_Grouped, Bools]:
    """Also returns which cascades have their source named."""
    cascade, user = events.cascade.codes, events.user.codes
    assert min(cascade.min(initial=0), user.min(initial=0)) >= 0, "kernels do not check their indices"
    key = events.position if events.time is None else events.time
    key = np.arange(len(user), dtype=np.float64) if key is None else key
    offsets = np.zeros(len(events.cascade.names) + 1, np.int64)
    if not arranging.count_rows(cascade, offsets):
        scattered = np.empty_like(user), np.empty_like(key)
        arranging.group_rows(cascade, user, key, offsets[:-1].copy(), *scattered)
        user, key = scattered
    longest = int(np.diff(offsets).max(initial=0))
    arranging.sort_rows(offsets, user, key, np.empty(longest, np.int32), np.empty(longest))

    source, source_key = _named_sources(events)
    named = source >= 0
    filled = np.flatnonzero(np.diff(offsets))
    first_user = np.full(len(source), -1, np.int32)
    first_user[filled] = user[offsets[filled]]
    source = np.where(named, source, first_user)
    grouped = _Grouped(offsets, user, key, source, source_key, (source == first_user) & (source >= 0))
    grouped.source_key = np.where(grouped.own_row, grouped.starts(), source_key)
    return grouped, named


def _named_sources(events: Events) -> tuple[Int32s, Float64s]:
    cascade, (user, names), time, _ = events.authors
    source = np.full(len(events.cascade.names), -1, np.int32)
    source[cascade] = user
    if (clash := source[cascade] != user).any():
        row = clash.argmax()
        both = " and ".join(quote(names[code].as_py()) for code in (user[row], source[cascade[row]]))
        raise InputError(
            f"{events.origin}: cascade {quote(events.cascade.names[cascade[row]].as_py())} has two sources, {both}. "
            "If different cascades share an id, rename them. If the author column holds whom each user "
            f"reposted from, add {read_option('author_column', 'none')}."
        )
    source_time = np.full(len(source), np.nan)
    np.fmin.at(source_time, cascade, time)
    return source, source_time


def _keep_window(grouped: _Grouped, events: Events, options: ReadOptions) -> int:
    """A cascade that began before the window goes as a whole: without its head, it would teach the wrong order."""
    starts = grouped.starts()
    log = Times(starts if events.time is not None else np.empty(0), events.dated)
    since_option, until_option = read_option("since"), read_option("until")
    since = -np.inf if options.since is None else parse_moment(options.since, since_option, log, options.day_first)
    until = np.inf if options.until is None else parse_moment(options.until, until_option, log, options.day_first)
    if since >= until:
        raise InputError(f"{since_option} {options.since} must be earlier than {until_option} {options.until}.")
    return grouped.keep((starts >= since) & (starts < until), grouped.key < until)


def _to_cascades(grouped: _Grouped, order: Int64s, events: Events) -> Cascades:
    room = grouped.events()
    offsets = np.zeros(len(order) + 1, np.int64)
    user, position, time = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    seen = np.full((len(events.user.names), 2), -1, np.int32)
    vocabulary = np.empty(len(seen), np.int32)
    rows = arranging.Rows(grouped.offsets, grouped.user, grouped.key)
    laid = arranging.Rows(offsets, user, time)
    users = arranging.write_cascades(order, rows, grouped.source, grouped.source_key, seen, laid, position, vocabulary)
    end = offsets[-1]
    names = events.user.names.take(vocabulary[:users])
    ids = events.cascade.names.take(order)
    columns = user[:end], position[:end], time[:end]
    return Cascades(ids, names, offsets, *columns, events.dated, events.made_up_ids, events.reposts)
