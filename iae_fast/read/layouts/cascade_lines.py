"""Layouts with one cascade a line. Each is a way to recognise a file and a way to parse its lines."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.cascades import offsets_of
from iae_fast.read import lines
from iae_fast.read.events import marks, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.lines import LineLayout
from iae_fast.read.times import NUMBER

_DEEPHAWKES_FIELDS = 4


def _is_topolstm(file: InputFile) -> bool:
    widths = [len(line.split()) for line in file.head if line.strip()]
    inner = widths[1:-1] if len(widths) > 3 else widths
    # Lines of one width could as well be a table without a header, perhaps with a title or a cut-off end.
    if len(set(inner)) == 1 and (inner[0] <= 3 or len(inner) > 3):
        return False
    return max(widths, default=0) > 2 and lines.mostly(file, rf"[^\s,]+($|\s+[^\s,]+\s+{NUMBER}(\s|$))")


def _parse_topolstm(text: pa.Array) -> lines.Parsed:
    """`source user time user time`. The source has no time."""
    words, offsets = lines.split(text)
    counts = np.diff(offsets)
    refuse(counts % 2 == 0, text, "expected `source user time user time`, but a user has no time in {}")
    sizes = counts // 2
    users = 2 * np.arange(sizes.sum()) + np.repeat(np.arange(1, len(sizes) + 1), sizes)
    times = lines.numbers(words.take(users + 1), offsets_of(sizes))
    return lines.Parsed(sizes, words.take(users), times, sources=words.take(offsets[:-1]))


def _is_mshgat(file: InputFile) -> bool:
    entry = rf"[^\s,]+ +{NUMBER} *"
    return any("," in line for line in file.head) and lines.mostly(file, rf"([^\s,]+ +)?{entry}(,?$|, *{entry})")


def _parse_mshgat(text: pa.Array) -> lines.Parsed:
    """`user time,user time,`. The first entry may be `source user time`, where the source has no time."""
    entries, offsets = lines.split(pc.ascii_rtrim(text, ", "), ",")
    words, bounds = lines.split(pc.ascii_trim_whitespace(entries))
    counts = np.diff(bounds)
    named = counts[offsets[:-1]] == 3
    counts[offsets[:-1]] -= named
    lines.check(counts != 2, entries, offsets, "expected `user time` between commas, found {}")
    sources = words.take(pa.array(bounds[offsets[:-1]], mask=~named))
    times = lines.numbers(words.take(bounds[1:] - 1), offsets)
    return lines.Parsed(np.diff(offsets), words.take(bounds[1:] - 2), times, sources)


def _is_forest(file: InputFile) -> bool:
    entry = rf"[^\s,]+,{NUMBER}"
    several = any(len(line.split()) > 1 for line in file.head)
    return several and lines.mostly(file, rf"{entry}($|\s+{entry}(\s|$))")


def _parse_forest(text: pa.Array) -> lines.Parsed:
    """`user,time user,time`."""
    entries, offsets = lines.split(text)
    words, bounds = lines.split(entries, ",")
    lines.check(np.diff(bounds) != 2, entries, offsets, "expected `user,time` between spaces, found {}")
    times = lines.numbers(words.take(bounds[:-1] + 1), offsets)
    return lines.Parsed(np.diff(offsets), lines.names(words.take(bounds[:-1]), offsets), times)


def _is_users_times(file: InputFile) -> bool:
    halves = [line.split(":") for line in file.head if line.strip()]
    balanced = sum(len(parts) == 2 and parts[0].count(",") == parts[1].count(",") for parts in halves)
    return 2 * balanced >= len(halves) and lines.mostly(file, rf"[^:]+(: *{NUMBER} *(,|$)|$)")


def _parse_users_times(text: pa.Array) -> lines.Parsed:
    """`user,user,user:time,time,time`."""
    halves, bounds = lines.split(text, ":")
    refuse(np.diff(bounds) != 2, text, "expected `users:times` with one colon, found {}")
    users, offsets = lines.split(halves.take(bounds[:-1]), ",")
    times, time_offsets = lines.split(halves.take(bounds[:-1] + 1), ",")
    refuse(offsets[1:] != time_offsets[1:], text, "there are not as many times as users in {}")
    return lines.Parsed(np.diff(offsets), lines.names(users, offsets), lines.numbers(times, offsets))


def _is_deephawkes(file: InputFile) -> bool:
    return lines.mostly(file, rf"\S+\s+(\S+)\s+\S+\s+\d+\s+\1(/[^\s:]+)*:{NUMBER}(\s|$)")


def _parse_deephawkes(text: pa.Array) -> lines.Parsed:
    """Id, source, time, count and paths, between tabs. In the path `a/b/c:60`, c shared 60 seconds later."""
    words, bounds = lines.split(text)
    sizes = np.diff(bounds) - _DEEPHAWKES_FIELDS
    refuse(sizes < 0, text, "expected an id, a source, a time, a count and paths, found {}")
    counts = words.take(bounds[:-1] + 3)
    refuse(~marks(pc.ascii_is_decimal(counts)), counts, "expected a count in the fourth field, found {}")
    is_path = np.ones(len(words), np.bool_)
    is_path[bounds[:-1, None] + np.arange(_DEEPHAWKES_FIELDS)] = False
    paths, offsets = words.filter(is_path), bounds - _DEEPHAWKES_FIELDS * np.arange(len(bounds))
    halves, parts = lines.split(paths, ":")
    lines.check(np.diff(parts) != 2, paths, offsets, "expected a path like `a/b:60`, found {}")
    steps = pc.split_pattern(halves.take(parts[:-1]), "/")
    users = lines.names(steps.values.take(steps.offsets.to_numpy()[1:] - 1), offsets)
    starts = words.take(bounds[:-1] + 2)
    # The delays after a date have no stated unit, so such a cascade counts from its own zero.
    starts = pc.if_else(pc.match_substring_regex(starts, r"^\d{4}-\d\d-\d\d"), "0", starts)
    posted = lines.numbers(starts, np.arange(len(bounds)))
    times = np.repeat(posted, sizes) + lines.numbers(halves.take(parts[:-1] + 1), offsets)
    return lines.Parsed(sizes, users, times, words.take(bounds[:-1] + 1), posted, words.take(bounds[:-1]))


TOPOLSTM = LineLayout(_is_topolstm, _parse_topolstm, in_order=True)
MSHGAT = LineLayout(_is_mshgat, _parse_mshgat, in_order=True)
FOREST = LineLayout(_is_forest, _parse_forest, in_order=True)
# A cut takes the times of every user after it, so the whole line goes.
USERS_TIMES = LineLayout(_is_users_times, _parse_users_times, in_order=True, cut_line="")
DEEPHAWKES = LineLayout(_is_deephawkes, _parse_deephawkes, cut_line="[^:]*$")
