"""Layouts with one event a line and no header."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read import lines
from iae_fast.read.events import Events, marks, refuse
from iae_fast.read.files import InputFile, cascade_of_each_row
from iae_fast.read.lines import LineLayout
from iae_fast.read.options import ReadOptions

_TREE_EDGE = r"^\['(?P<parent>[^']*)'.*\] *-> *\['(?P<user>[^']+)', *'[^']*', *'(?P<time>[^']*)'\]$"


def _is_konect(file: InputFile) -> bool:
    first = next(filter(str.strip, file.head), "")
    one_mode = re.match(r"\s*%\s*a?sym\b", first)
    return first.lstrip().startswith("%") and not one_mode and lines.mostly(file, r"%|\d+\s+\d+\s+\S+\s+\S+$")


def _parse_konect(text: pa.Array) -> lines.Parsed:
    """`user item weight time`. A negative weight removes an edge or marks a dislike, and is no share."""
    words, bounds = lines.split(text)
    refuse(np.diff(bounds) != 4, text, "expected `user item weight time`, found {}")
    first = bounds[:-1]
    shared = ~marks(pc.starts_with(words.take(first + 2), "-"))
    times = lines.numbers(words.take(first + 3), np.arange(len(bounds)))[shared]
    return lines.Parsed(shared.astype(np.int64), words.take(first[shared]), times, ids=words.take(first + 1))


def _parse_tree(text: pa.Array) -> lines.Parsed:
    """`['parent', 'post', 'delay']->['user', 'post', 'delay']`. The source's parent is ROOT."""
    edges = pc.extract_regex(text, _TREE_EDGE)
    refuse(marks(edges.is_null()), text, "expected `['user', 'post', 'delay']->['user', 'post', 'delay']`, found {}")
    parent, user, delay = edges.flatten()
    times, is_root = lines.numbers(delay, np.arange(len(text) + 1)), marks(pc.equal(parent, "ROOT"))
    return lines.Parsed(np.ones(len(text), np.int64), user, times, pc.if_else(is_root, user, None), times)


class _OneCascade(LineLayout):
    def read(self, file: InputFile, options: ReadOptions) -> Events:
        events = super().read(file, options)
        cascade = cascade_of_each_row(file.name, file.joined, len(events.cascade.codes))
        authors = events.authors._replace(cascade=cascade.codes[events.authors.cascade])
        return replace(events, cascade=cascade, authors=authors)


KONECT = LineLayout(_is_konect, _parse_konect, cut_line="", comments=rb"(?:\s*%[^\r\n]*(?:\r\n?|\n|$))*")
RUMOUR_TREE = _OneCascade(lambda file: lines.mostly(file, _TREE_EDGE), _parse_tree, cut_line="")
