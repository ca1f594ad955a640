"""File formats that hold a table. A format knows how rows are stored, and nothing about cascades."""

from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow, delimited, json_lines
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions


def open_rows(file: InputFile, options: ReadOptions, least_known: int = 2) -> Rows:
    """In delimited text, a line with `least_known` recognised names is the header."""
    if arrow.recognises(file):
        return arrow.open_rows(file)
    if json_lines.recognises(file):
        return json_lines.JsonRows(file, options)
    return delimited.DelimitedRows(file, delimited.find_shape(file, options, least_known))
