"""`user,user,user:time,time,time`."""

import numpy as np
import pyarrow as pa

from iae_fast.read import lines
from iae_fast.read.events import Events, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER


def recognises(file: InputFile, options: ReadOptions) -> bool:
    halves = [line.split(":") for line in file.head if line.strip()]
    balanced = sum(len(parts) == 2 and parts[0].count(",") == parts[1].count(",") for parts in halves)
    return 2 * balanced >= len(halves) and lines.mostly(file, rf"[^:]+(: *{NUMBER} *(,|$)|$)")


def read(file: InputFile, options: ReadOptions) -> Events:
    # A cut takes the times of every user after it, so the whole line goes.
    return lines.read_lines(file, _parse, cut_line="")


def _parse(text: pa.Array) -> lines.Parsed:
    halves, bounds = lines.split(text, ":")
    refuse(np.diff(bounds) != 2, text, "expected `users:times` with one colon, found {}")
    users, offsets = lines.split(halves.take(bounds[:-1]), ",")
    times, time_offsets = lines.split(halves.take(bounds[:-1] + 1), ",")
    refuse(offsets[1:] != time_offsets[1:], text, "there are not as many times as users in {}")
    return lines.Parsed(np.diff(offsets), lines.names(users, offsets), lines.numbers(times, offsets))
