"""FOREST: `user,time user,time`."""

import numpy as np
import pyarrow as pa

from iae_fast.read import lines
from iae_fast.read.events import Events
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER


def recognises(file: InputFile, options: ReadOptions) -> bool:
    entry = rf"[^\s,]+,{NUMBER}"
    several = any(len(line.split()) > 1 for line in file.head)
    return several and lines.mostly(file, rf"{entry}($|\s+{entry}(\s|$))")


def read(file: InputFile, options: ReadOptions) -> Events:
    return lines.read_lines(file, _parse)


def _parse(text: pa.Array) -> lines.Parsed:
    entries, offsets = lines.split(text)
    words, bounds = lines.split(entries, ",")
    lines.check(np.diff(bounds) != 2, entries, offsets, "expected `user,time` between spaces, found {}")
    times = lines.numbers(words.take(bounds[:-1] + 1), offsets)
    return lines.Parsed(np.diff(offsets), lines.names(words.take(bounds[:-1]), offsets), times)
