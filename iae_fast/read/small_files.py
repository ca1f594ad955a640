"""Reading many small files of one kind as a single text. Each reading costs milliseconds, however few its rows."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice

import pyarrow.compute as pc

from iae_fast.errors import InputError
from iae_fast.read.events import Events, marks
from iae_fast.read.files import InputFile, Joined
from iae_fast.read.formats import arrow, delimited
from iae_fast.read.layouts import read_events
from iae_fast.read.options import ReadOptions

_SMALL_BYTES, _MOST_FILES = 1 << 18, 500
_JSON_LINES, _RUMOUR_TREE = b'{"', b"['"
_JSON_KEY = re.compile(rb'"\w+"\s*:')
_LAST_CELL = re.compile(rb"[^\t;,|]*$")


def read_files(files: Iterable[InputFile], options: ReadOptions) -> Iterator[Events]:
    """The first file of each run is read alone. If the others have any fault, so are they, which finds its place."""
    for kind, run in groupby(files, _kind):
        first = next(run)
        yield (model := read_events(first, options))
        header = _header(first, kind, options)
        while batch := list(islice(run, 1 if header is None else _MOST_FILES)):
            joined = None if header is None else _read_joined(batch, header, model, options)
            yield from [joined] if joined else (read_events(file, options) for file in batch)


def _kind(file: InputFile) -> bytes | None:
    """What files that can be joined have in common."""
    if len(file.data) > _SMALL_BYTES or arrow.recognises(file) or file.text is not file.data:
        return None
    text = bytes(file.text)
    first_line = text[: text.find(b"\n") + 1]
    if not first_line or text.endswith(b"\r") or (file.ends_mid_line and _may_be_cut(text)):
        return None
    if text.startswith(_JSON_LINES):
        return _JSON_LINES + b"".join(_JSON_KEY.findall(first_line))
    return _RUMOUR_TREE if text.startswith(_RUMOUR_TREE) else None if text.count(b'"') % 2 else first_line


def _may_be_cut(text: bytes) -> bool:
    """Any other cut leaves a row that does not fit."""
    above, last = (len(_LAST_CELL.findall(line.rstrip())[0]) for line in text.rsplit(b"\n", 2)[-2:])
    return last < above and not text.endswith((b"}", b"]"))


def _header(first: InputFile, kind: bytes | None, options: ReadOptions) -> bytes | None:
    """What each file of this kind begins with, before its rows. None if they cannot be joined."""
    if kind is None or kind.startswith((_JSON_LINES, _RUMOUR_TREE)):
        return kind and b""
    shape = delimited.find_header(first, options)
    return kind if shape and shape.skipped == 1 and shape.separator != " " else None


def _read_joined(files: list[InputFile], header: bytes, model: Events, options: ReadOptions) -> Events | None:
    bodies = [file.text[len(header) :] + b"\n" * file.ends_mid_line for file in files]
    parts = Joined([file.name for file in files], [body.count(b"\n") for body in bodies])
    text = b"".join([header, *bodies])
    with suppress(InputError):
        events = read_events(InputFile(f"{files[0].name} to {files[-1].name}", text, joined=parts), options)
        # Whether 12.0 stands for 12 is decided for each file.
        has_floats = any(marks(pc.ends_with(ids.names, ".0")).any() for ids in (events.user, events.cascade))
        if events.how == model.how and not (has_floats or events.untimed_row):
            return replace(events, files=parts.names)
    return None
