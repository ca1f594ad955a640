"""File formats that hold a table. A format knows how rows are stored, and nothing about cascades."""

from iae_fast.read.formats import arrow, delimited, json_lines
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions
from iae_fast.read.sources import Source


def open_rows(source: Source, options: ReadOptions, least_known: int = 2) -> Rows:
    """In delimited text, a line with `least_known` recognised names is the header."""
    if arrow.recognises(source):
        return arrow.open_rows(source)
    if json_lines.recognises(source):
        return json_lines.JsonRows(source, options)
    return delimited.DelimitedRows(source, delimited.find_shape(source, options, least_known))
