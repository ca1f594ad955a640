"""DeepHawkes: id, source, time, count and paths, between tabs. In the path `a/b/c:60`, c shared 60 seconds later."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read import lines
from iae_fast.read.events import Events, marks, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER

_FIELDS = 4


def recognises(file: InputFile, options: ReadOptions) -> bool:
    return lines.mostly(file, rf"\S+\s+(\S+)\s+\S+\s+\d+\s+\1(/[^\s:]+)*:{NUMBER}(\s|$)")


def read(file: InputFile, options: ReadOptions) -> Events:
    return lines.read_lines(file, _parse, cut_line="[^:]*$")


def _parse(text: pa.Array) -> lines.Parsed:
    words, bounds = lines.split(text)
    sizes = np.diff(bounds) - _FIELDS
    refuse(sizes < 0, text, "expected an id, a source, a time, a count and paths, found {}")
    counts = words.take(bounds[:-1] + 3)
    refuse(~marks(pc.ascii_is_decimal(counts)), counts, "expected a count in the fourth field, found {}")
    is_path = np.ones(len(words), np.bool_)
    is_path[bounds[:-1, None] + np.arange(_FIELDS)] = False
    paths, offsets = words.filter(is_path), bounds - _FIELDS * np.arange(len(bounds))
    halves, parts = lines.split(paths, ":")
    lines.check(np.diff(parts) != 2, paths, offsets, "expected a path like `a/b:60`, found {}")
    steps = pc.split_pattern(halves.take(parts[:-1]), "/")
    users = lines.names(steps.values.take(steps.offsets.to_numpy()[1:] - 1), offsets)
    posted = lines.numbers(words.take(bounds[:-1] + 2), np.arange(len(bounds)))
    times = np.repeat(posted, sizes) + lines.numbers(halves.take(parts[:-1] + 1), offsets)
    return lines.Parsed(sizes, users, times, words.take(bounds[:-1] + 1), posted, words.take(bounds[:-1]))
