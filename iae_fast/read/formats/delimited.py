"""CSV and its relatives: any common separator, with or without a header, under any title."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from iae_fast.errors import InputError
from iae_fast.read.columns import headings, named_columns, simplify
from iae_fast.read.files import LINE_END, MAX_LINE, MIB, InputFile
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions

SEPARATORS = "\t;,| "
_TITLE_LINES = 40


class Shape(NamedTuple):
    separator: str
    columns: list[str]
    skipped: int
    """Lines above the first row of data."""


def cells_of(line: str, separator: str) -> list[str]:
    """The cells of one line, to judge a file's shape by."""
    return [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])]


def find_header(file: InputFile, options: ReadOptions, least_known: int = 2) -> Shape | None:
    """The line with the most known column names, if one has enough."""
    known = headings(options)
    best, shape = least_known - 1, None
    for number, line in enumerate(file.head[:_TITLE_LINES]):
        for separator in filter(line.__contains__, SEPARATORS):
            # Simplified as a whole, since the line may be a cascade of thousands of users.
            simplified = re.sub(f"[^\\w{separator}]|_", "", line[:20_000].casefold())
            if (found := len(known.intersection(simplified.split(separator)))) > best:
                cells = cells_of(line, separator)
                if separator != " " or _width(file.head[number + 1 :], " ") in (0, len(cells)):
                    best, shape = found, Shape(separator, cells, number + 1)
    return shape and _widened(shape, file.head[shape.skipped :], known)


def _widened(shape: Shape, lines: Sequence[str], known: frozenset[str]) -> Shape:
    """Rows may all be wider than the header, if they end in empty cells or the last heading stands for a list."""
    rows = [cells_of(line, shape.separator) for line in lines[:_TITLE_LINES] if line.strip()]
    extra, last = len(rows[0]) - len(shape.columns) if rows else 0, simplify(shape.columns[-1])
    if extra <= 0 or any(len(cells) != len(rows[0]) for cells in rows[:-1]):
        return shape
    # One cell more may instead be a row's name in front, which R leaves out of the header.
    is_list = last not in known and (extra > 1 or re.search("list|feat", last))
    if is_list or not any(any(cells[len(shape.columns) :]) for cells in rows):
        return shape._replace(columns=shape.columns + [""] * extra)
    return shape


def find_shape(file: InputFile, options: ReadOptions, least_known: int) -> Shape:
    """Where the names are not known, the table starts at the first line that is as wide as most are."""
    if header := find_header(file, options, least_known):
        return header
    separator = next((separator for separator in SEPARATORS if _width(file.head, separator) > 1), ",")
    width = _width(file.head, separator)
    for number, line in enumerate(file.head):
        cells = cells_of(line, separator)
        if (
            any(cells)
            and len(cells) == width
            and sum(map(bool, cells)) >= min(2, width)
            and not line.startswith(("#", "%"))
        ):
            if _is_data(cells, options):
                return Shape(separator, [str(i + 1) for i in range(width)], number)
            return Shape(separator, cells, number + 1)
    raise InputError(f"{file.name} has no rows.")


def _width(lines: Sequence[str], separator: str) -> int:
    widths = Counter(len(cells_of(line, separator)) for line in lines if line.strip())
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_data(cells: list[str], options: ReadOptions) -> bool:
    """Columns given by position mean that there is no header, unless the first row reads like one."""
    named = {role: name for role, name in named_columns(options).items() if name != "none"}
    if not named or not all(name.isdecimal() for name in named.values()):
        return False
    time = int(named.get("time", 0))
    if 1 <= time <= len(cells) and not any(map(str.isdecimal, cells)):
        return not cells[time - 1][:1].isalpha() or len(re.findall(r"\d", cells[time - 1])) > 3
    return any(map(str.isdecimal, cells)) or headings(options).isdisjoint(map(simplify, cells))


class DelimitedRows(Rows):
    typed = False

    def __init__(self, file: InputFile, shape: Shape) -> None:
        super().__init__(file.name, shape.columns)
        if "\ufffd" in "".join(shape.columns):
            file.check_encoding()
        self.file, self.shape, self.joined = file, shape, file.joined
        ends = [0, *(end.end() for end in islice(LINE_END.finditer(file.text), shape.skipped))]
        self.start = ends[-1] if len(ends) > shape.skipped else len(file.text)
        self.body = pa.py_buffer(file.text)[self.start :]
        self.quoted = file.holds(b'"', self.start)
        self.width = len(shape.columns)
        self.comma_for_decimals = shape.separator == ";"

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        if not self.body.size:
            return [pa.chunked_array([], pa.string()) for _ in columns]
        self.open_column = self.columns[-1] if self.file.ends_mid_line else None
        try:
            table = self._parse(columns)
        except pa.ArrowInvalid:
            self.file.check_encoding()
            table = self._parse_untidy(columns)
        if self.quoted and len(table) + self.dropped.total() < self._count_lines():
            # Some value spans lines. Arrow would let a stray quote swallow the rows after it.
            for _ in self._records(strict=True):
                pass
        self.file.release_pages()
        return list(table.columns)

    def locate(self, row: int) -> str:
        lines = (line for line, cells in self._records() if len(cells) in (0, self.width))
        return f"{self.origin}, line {next(islice(lines, row, None), self.shape.skipped + 1)}"

    def _parse(self, columns: Sequence[int], block: int = MIB, on_misfit: object = None) -> pa.Table:
        names = [str(i) for i in range(self.width)]
        return pyarrow.csv.read_csv(
            self.body,
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=on_misfit is None),
            pyarrow.csv.ParseOptions(
                delimiter=self.shape.separator,
                newlines_in_values=self.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_misfit,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), include_columns=[names[i] for i in columns]
            ),
            memory_pool=pa.system_memory_pool(),  # Arrow's own pool cannot release what its threads have held
        )

    def _parse_untidy(self, columns: Sequence[int]) -> pa.Table:
        """Parse again, letting blank rows and a cut-off last row pass, and explaining any other misfit."""
        self.dropped.clear()
        misfits = []

        def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
            if not row.text.strip(" \t" + self.shape.separator):
                self.dropped["empty_rows"] += 1
                return "skip"
            misfits.append(row)
            return "skip" if len(misfits) == 1 else "error"

        try:
            table = self._parse(columns, MAX_LINE, on_misfit)
        except pa.ArrowInvalid as error:
            raise self._misfit(str(error)) from None
        if misfits:
            row = misfits[0]
            last = row.number == len(table) + self.dropped.total() + 1 and not LINE_END.search(row.text.encode())
            if not (last and self.file.ends_mid_line and row.actual_columns < self.width):
                raise self._misfit("a row does not fit")
            self.dropped["cut_off_records"] += 1
            self.open_column = None
        return table

    def _misfit(self, otherwise: str) -> InputError:
        for line, cells in self._records(strict=self.quoted):
            if len(cells) != self.width and "".join(cells).strip():
                return InputError(f"{self.origin}, line {line}: expected {self.width} columns, found {len(cells)}.")
        return InputError(f"{self.origin} cannot be read as a table: {otherwise}")

    def _count_lines(self) -> int:
        text = np.frombuffer(self.body, np.uint8)
        end = ord("\n" if self.file.holds(b"\n", self.start) else "\r")
        blocks = (text[start : start + MIB // 4] for start in range(0, len(text), MIB // 4))
        return sum(int(np.count_nonzero(block == end)) for block in blocks) + self.file.ends_mid_line

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each record with its first line. Arrow does not tell lines, so messages take this slow way."""
        text = io.TextIOWrapper(pa.BufferReader(self.body), "utf-8", errors="replace", newline="")
        reader = csv.reader(text, delimiter=self.shape.separator, strict=strict)
        line = self.shape.skipped + 1
        limit = csv.field_size_limit(MAX_LINE)
        try:
            for cells in reader:
                yield line, cells
                line = self.shape.skipped + reader.line_num + 1
        except csv.Error:
            cut_off = self.file.ends_mid_line and line == self.shape.skipped + self._count_lines()
            if not cut_off:
                raise InputError(f"{self.origin}, line {line}: a quote opens a value and does not close it.") from None
        finally:
            csv.field_size_limit(limit)
