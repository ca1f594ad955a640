"""Topo-LSTM: `source user time user time`. The source has no time."""

import numpy as np
import pyarrow as pa

from iae_fast.cascades import offsets_of
from iae_fast.read import lines
from iae_fast.read.events import Events, refuse
from iae_fast.read.options import ReadOptions
from iae_fast.read.sources import Source
from iae_fast.read.times import NUMBER


def recognises(source: Source, options: ReadOptions) -> bool:
    widths = [len(line.split()) for line in source.head if line.strip()]
    inner = widths[1:-1] if len(widths) > 3 else widths
    # Lines of one width could as well be a table without a header, perhaps with a title or a cut-off end.
    if len(set(inner)) == 1 and (inner[0] <= 3 or len(inner) > 3):
        return False
    return max(widths, default=0) > 2 and lines.mostly(source, rf"[^\s,]+($|\s+[^\s,]+\s+{NUMBER}(\s|$))")


def read(source: Source, options: ReadOptions) -> Events:
    return lines.read_lines(source, _parse)


def _parse(text: pa.Array) -> lines.Parsed:
    words, offsets = lines.split(text)
    counts = np.diff(offsets)
    refuse(counts % 2 == 0, text, "expected `source user time user time`, but a user has no time in {}")
    sizes = counts // 2
    users = 2 * np.arange(sizes.sum()) + np.repeat(np.arange(1, len(sizes) + 1), sizes)
    times = lines.numbers(words.take(users + 1), offsets_of(sizes))
    return lines.Parsed(sizes, words.take(users), times, sources=words.take(offsets[:-1]))
