"""MS-HGAT: `user time,user time,`. The first entry may be `source user time`, where the source has no time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read import lines
from iae_fast.read.events import Events
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER


def recognises(file: InputFile, options: ReadOptions) -> bool:
    entry = rf"[^\s,]+ +{NUMBER} *"
    return any("," in line for line in file.head) and lines.mostly(file, rf"([^\s,]+ +)?{entry}(,?$|, *{entry})")


def read(file: InputFile, options: ReadOptions) -> Events:
    return lines.read_lines(file, _parse)


def _parse(text: pa.Array) -> lines.Parsed:
    entries, offsets = lines.split(pc.ascii_rtrim(text, ", "), ",")
    words, bounds = lines.split(pc.ascii_trim_whitespace(entries))
    counts = np.diff(bounds)
    named = counts[offsets[:-1]] == 3
    counts[offsets[:-1]] -= named
    lines.check(counts != 2, entries, offsets, "expected `user time` between commas, found {}")
    sources = words.take(pa.array(bounds[offsets[:-1]], mask=~named))
    times = lines.numbers(words.take(bounds[1:] - 1), offsets)
    return lines.Parsed(np.diff(offsets), words.take(bounds[1:] - 2), times, sources)
