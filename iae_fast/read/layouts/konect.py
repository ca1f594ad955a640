"""KONECT's two-mode networks, such as its copy of the Digg votes: `%` comments, then `user item weight time`."""

import re

import numpy as np
import pyarrow as pa

from iae_fast.read import lines
from iae_fast.read.events import Events, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.options import ReadOptions

_COMMENTS = re.compile(rb"(?:\s*%[^\r\n]*(?:\r\n?|\n|$))*")


def recognises(file: InputFile, options: ReadOptions) -> bool:
    first = next(filter(str.strip, file.head), "")
    one_mode = re.match(r"\s*%\s*a?sym\b", first)
    return first.lstrip().startswith("%") and not one_mode and lines.mostly(file, r"%|\d+\s+\d+\s+\S+\s+\S+$")


def read(file: InputFile, options: ReadOptions) -> Events:
    comments = _COMMENTS.match(file.text)
    return lines.read_lines(file, _parse, comments.end() if comments else 0, cut_line="")


def _parse(text: pa.Array) -> lines.Parsed:
    words, bounds = lines.split(text)
    refuse(np.diff(bounds) != 4, text, "expected `user item weight time`, found {}")
    first = bounds[:-1]
    times = lines.numbers(words.take(first + 3), np.arange(len(bounds)))
    return lines.Parsed(np.ones(len(text), np.int64), words.take(first), times, ids=words.take(first + 1))
