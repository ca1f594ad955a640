"""File formats that hold a table. A format knows how rows are stored, and nothing about cascades."""

import os
from collections.abc import Iterable, Iterator

from iae_fast.read.archives import is_workbook
from iae_fast.read.files import InputFile, open_files
from iae_fast.read.formats import arrow, delimited, json_lines, workbook
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions


def open_inputs(paths: Iterable[str | os.PathLike[str]], options: ReadOptions) -> Iterator[InputFile]:
    """Each file, and each sheet of a workbook."""
    for file in open_files(paths, options.encoding):
        yield from workbook.sheets(file, options) if is_workbook(file.data) else [file]


def open_rows(file: InputFile, options: ReadOptions, least_known: int = 2) -> Rows:
    """In delimited text, a line with `least_known` recognised names is the header."""
    if arrow.recognises(file):
        return arrow.open_rows(file)
    if json_lines.recognises(file):
        return json_lines.JsonRows(file, options)
    return delimited.DelimitedRows(file, delimited.find_shape(file, options, least_known))
