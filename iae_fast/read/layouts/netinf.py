"""NetInf and InfoPath: `id,name` lines, a blank line, then `user,time,user,time`. InfoPath puts `cascade;` first."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.errors import InputError
from iae_fast.read import lines
from iae_fast.read.events import Events, Ids, marks, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER

_BLANK_LINE = re.compile(rb"(?:\n|\r(?!\n))[ \t]*[\r\n]")
_CASCADE = re.compile(rf"^ *([^,;\s]+;)?\d+, *{NUMBER}[,;] *\d+, *{NUMBER}".encode(), re.MULTILINE)


def recognises(file: InputFile, options: ReadOptions) -> bool:
    first = next(filter(str.strip, file.head), "")
    start = _cascades_start(file) if re.fullmatch(r" *\d+ *,[^,]*", first) else 0
    return start > 0 and _CASCADE.search(file.text[start : start + 65536].replace(b"\r", b"\n")) is not None


def read(file: InputFile, options: ReadOptions) -> Events:
    start = _cascades_start(file)
    if not start:
        raise InputError(f"{file.name}: expected a blank line between the `id,name` lines and the cascades.")
    events = lines.read_lines(file, _parse, start, cut_line="[^,]*,?[^,]*$")
    return replace(events, user=Ids(events.user.codes, _names(file, start, events.user.names)))


def _cascades_start(file: InputFile) -> int:
    first = re.search(rb"\S", file.text)
    blank = _BLANK_LINE.search(file.text, first.end() if first else 0)
    return blank.end() + (file.text[blank.end() - 1 : blank.end() + 1] == b"\r\n") if blank else 0


def _names(file: InputFile, end: int, ids: pa.Array) -> pa.Array:
    """The nodes' names, unless some are missing or shared: then only the ids tell users apart."""
    nodes, offsets, _ = lines.split_lines(file, 0, end)
    pairs = pc.split_pattern(nodes, ",", max_splits=1)
    if (bad := pc.list_value_length(pairs).to_numpy() != 2).any():
        raise InputError(f"{file.at(offsets[bad.argmax()])}: expected `id,name`.")
    numbers, labels = (pc.ascii_trim_whitespace(pc.list_element(pairs, i)) for i in (0, 1))
    names = labels.take(pc.index_in(ids, numbers))
    usable = marks(pc.not_equal(names, "")).all() and len(names.unique()) == len(names)
    return names if usable else ids


def _parse(text: pa.Array) -> lines.Parsed:
    ids, body = None, text
    if marks(pc.match_substring(text, ";")).any():
        halves, bounds = lines.split(text, ";", limit=1)
        # Early versions of NetInf put a semicolon between entries, and no id before them.
        labelled = (np.diff(bounds) == 2) & ~marks(pc.match_substring(halves.take(bounds[:-1]), ","))
        ids = pc.ascii_trim_whitespace(halves.take(pa.array(bounds[:-1], mask=~labelled)))
        refuse(marks(pc.equal(ids, "")), text, "the cascade's id is missing before the semicolon in {}")
        body = pc.replace_substring(pc.if_else(labelled, halves.take(bounds[1:] - 1), text), ";", ",")
    words, offsets = lines.split(pc.ascii_rtrim(body, ", "), ",")
    refuse(np.diff(offsets) % 2 == 1, text, "expected `user,time,user,time`, but a user has no time in {}")
    users, offsets = np.arange(0, len(words), 2), offsets // 2
    times = lines.numbers(words.take(users + 1), offsets)
    return lines.Parsed(np.diff(offsets), lines.names(words.take(users), offsets), times, ids=ids)
