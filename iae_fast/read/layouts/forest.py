"""FOREST: `user,time user,time`. The first entry may be a source alone, without a time."""

import numpy as np
import pyarrow as pa

from iae_fast.cascades import offsets_of
from iae_fast.read import lines
from iae_fast.read.events import Events
from iae_fast.read.options import ReadOptions
from iae_fast.read.sources import Source
from iae_fast.read.times import NUMBER


def recognises(source: Source, options: ReadOptions) -> bool:
    entry = rf"[^\s,]+,{NUMBER}"
    several = any(len(line.split()) > 1 for line in source.head)
    return several and lines.mostly(source, rf"([^\s,]+\s+)?{entry}($|\s+{entry}(\s|$))")


def read(source: Source, options: ReadOptions) -> Events:
    return lines.read_lines(source, _parse)


def _parse(text: pa.Array) -> lines.Parsed:
    entries, offsets = lines.split(text)
    words, bounds = lines.split(entries, ",")
    counts = np.diff(bounds)
    named = counts[offsets[:-1]] == 1
    bad = counts != 2
    bad[offsets[:-1]] &= ~named
    lines.check(bad, entries, offsets, "expected `user,time` between spaces, found {}")
    sizes = np.diff(offsets) - named
    users, events = bounds[:-1][counts == 2], offsets_of(sizes)
    sources = words.take(pa.array(bounds[offsets[:-1]], mask=~named))
    times = lines.numbers(words.take(users + 1), events)
    return lines.Parsed(sizes, lines.names(words.take(users), events), times, sources)
