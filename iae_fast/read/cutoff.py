"""Telling whether a file's last record was cut off, as by a download that broke or an export still being written."""

import json
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read.archives import Data
from iae_fast.read.times import Times
from iae_kernels.support.arrays import Float64s

_SEPARATORS = ",; \t"
_LEAST_CLOCK_READING = 1e5  # smaller times are counts or delays, which may well differ tenfold
_LOST_DIGIT_FACTOR = 5
_MOST_WORDS_IN_A_RECORD = 2


def last_number_is_cut(times: Float64s) -> bool:
    """Whether the last of some clock readings has lost digits, which would make its user a source."""
    if len(times) <= 2:
        return False
    least = np.fmin.reduce(times[:-1])
    return bool(least >= _LEAST_CLOCK_READING and times[-1] * _LOST_DIGIT_FACTOR < least)


def last_cell_is_shorter(cells: pa.ChunkedArray) -> bool:
    lengths = pc.binary_length(cells).to_numpy()
    return len(lengths) > 1 and bool(lengths[-1] < lengths[:-1].max())


def last_time_is_cut(cells: pa.ChunkedArray, times: Times, may_be_empty: bool) -> bool:
    """A time that lost its end is often still a time: an empty cell, a much smaller number, or a shorter date."""
    lengths = pc.binary_length(cells).to_numpy()
    if len(lengths) < 2:
        return False
    last, others = lengths[-1], lengths[:-1]
    if not last:
        return not may_be_empty and bool(others.all())
    if times.dated:
        return len(others) > 1 and bool(last < others.min() == others.max() > len("2024-03-01 14:30"))
    return last_number_is_cut(times.values)


def end_of_whole_json_lines(text: Data) -> int:
    """Where text that ends inside a line stops, without that line if it is not valid JSON."""
    last = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
    if not (last and text[last:].strip()):
        return len(text)
    with suppress(ValueError, RecursionError):
        json.loads(text[last:])
        return len(text)
    return last


def readings_of_last_line(line: str, lost_whole: str, ends_mid_line: bool) -> list[str]:
    """A cascade's line as it is, and then as it would be without a record that may have been cut off.

    A line that matches the pattern `lost_whole` is of no use in part.
    """
    if re.match(lost_whole, line):
        return [line, ""] if ends_mid_line else [line]
    readings = [line]
    for _ in range(_MOST_WORDS_IN_A_RECORD):
        text = readings[-1].rstrip(_SEPARATORS)
        readings.append(text[: max(0, *map(text.rfind, _SEPARATORS))].rstrip())
    if ends_mid_line:
        return readings
    # An editor may have ended the line after the cut, so a last user without a time is still taken as cut off.
    return readings[: 1 if ":" in line[len(readings[1]) :] else 2]
