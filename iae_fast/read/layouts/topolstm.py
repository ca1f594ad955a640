"""Topo-LSTM: `source user time user time`. The source has no time."""

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import offsets_of
from iae_fast.read import lines
from iae_fast.read.events import Events, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER


def recognises(file: InputFile, options: ReadOptions) -> bool:
    widths = [len(line.split()) for line in file.head if line.strip()]
    inner = widths[1:-1] if len(widths) > 3 else widths
    # Lines of one width could as well be a table without a header, perhaps with a title or a cut-off end.
    if len(set(inner)) == 1 and (inner[0] <= 3 or len(inner) > 3):
        return False
    return max(widths, default=0) > 2 and lines.mostly(file, rf"[^\s,]+($|\s+[^\s,]+\s+{NUMBER}(\s|$))")


def read(file: InputFile, options: ReadOptions) -> Events:
    return lines.read_lines(file, _parse)


def _parse(text: pa.Array) -> lines.Parsed:
    words, offsets = lines.split(text)
    counts = np.diff(offsets)
    refuse(counts % 2 == 0, text, "expected `source user time user time`, but a user has no time in {}")
    sizes = counts // 2
    users = 2 * np.arange(sizes.sum()) + np.repeat(np.arange(1, len(sizes) + 1), sizes)
    times = lines.numbers(words.take(users + 1), offsets_of(sizes))
    return lines.Parsed(sizes, words.take(users), times, sources=words.take(offsets[:-1]))
