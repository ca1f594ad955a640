"""JSON Lines, and documents that are records or lists of them. Nested fields are columns, named by dotted path."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.errors import InputError
from iae_fast.read.columns import named_columns
from iae_fast.read.cutoff import end_of_whole_json_lines
from iae_fast.read.files import MIB, InputFile
from iae_fast.read.formats.arrow import flatten
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions
from iae_kernels.support.arrays import Int64s

Keys = tuple[str, ...]
_LINE = re.compile(rb"[^\r\n]+")
_BLANK = r"(?:\s|(?:#|//|```)[^\r\n]*)*+"  # with comment lines
_BEFORE_VALUE, _LINE_END = re.compile(_BLANK), re.compile(r"\r\n?|\n")
_SAMPLED = 200
# Numbers stay text, so that long ids keep their digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)


def recognises(file: InputFile) -> bool:
    return re.match(_BLANK.encode() + rb'(\[[\s\[\]]*)?\{\s*["}]', file.text[:4096]) is not None


class JsonRows(Rows):
    record_of_row: Int64s | None = None
    """Where records hold several rows."""

    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        super().__init__(file.name, [])
        self.file, self.joined = file, file.joined
        self.types = field_types(self.sample)
        if not self.types:
            raise InputError(f"{file.name} has no records with fields.")
        known = {".".join(keys) for keys in self.types}
        rare = [name for name in named_columns(options).values() if name not in known and self.mentions(name)]
        self.types |= {tuple(name.split(".")): pa.string() for name in rare}
        self.columns = [".".join(keys) for keys in self.types]

    def mentions(self, column: str) -> bool:
        return self.file.holds(f'"{column.rpartition(".")[2]}"'.encode())

    def skip_lines_without(self, values: Sequence[str]) -> None:
        """Empty the records that hold none of these strings. Their fields may have other types, which Arrow refuses."""
        if values and not self._is_document:
            text = np.frombuffer(self.file.text, np.uint8)
            offsets = np.concatenate([[0], np.flatnonzero(text == ord("\n")) + 1, [len(text)]])
            lines = pa.Array.from_buffers(
                pa.large_binary(), len(offsets) - 1, [None, *map(pa.py_buffer, (offsets, text))]
            )
            other = pc.and_not(pc.ends_with(lines, "}\n"), pc.match_substring_regex(lines, f'"({"|".join(values)})"'))
            kept = pc.if_else(other, pa.scalar(b"{}\n", lines.type), lines)
            self.file = InputFile(self.origin, kept.buffers()[2][: pc.sum(pc.binary_length(kept)).as_py()].to_pybytes())

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """Records from the start of the file and from all through it."""
        text = self.file.text
        starts = (text.find(b"\n", start) + 1 for start in range(0, len(text), max(4096, len(text) // _SAMPLED)))
        lines = [*islice(_LINE.finditer(text), _SAMPLED), *(_LINE.search(text, start) for start in starts if start)]
        records = []
        for line in [] if self._is_document else filter(None, lines):
            with suppress(ValueError, RecursionError):
                records.append(json.loads(line[0]))
        records = records or [record for _, record in self.records()]
        return [record for record in records if isinstance(record, dict)]

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        paths = list(self.types)
        wanted = {paths[i]: self.types[paths[i]] for i in columns}
        table = flatten(self.parse(nest(wanted)))
        return [table[self.columns[i]] for i in columns]

    def parse(self, fields: pa.StructType) -> pa.Table:
        """The given fields of every record. Where Arrow refuses, as with ids of mixed types, all are read as text."""
        import pyarrow.json

        self.dropped.clear()
        text = self.file.text
        end = end_of_whole_json_lines(text) if self.file.ends_mid_line and not self._is_document else len(text)
        parsing = pyarrow.json.ParseOptions(pa.schema(fields), unexpected_field_behavior="ignore")
        try:
            if not self._is_document:
                reading = pyarrow.json.ReadOptions(block_size=4 * MIB)
                table = pyarrow.json.read_json(pa.py_buffer(text)[:end], reading, parsing)
                table.validate(full=True)
                self.dropped["cut_off_records"] += end < len(text)
                return table
        except pa.ArrowInvalid:
            self.file.check_encoding()
        with self.located():
            rows = [_as_text(record, fields, place) for place, record in self.records()]
        try:
            return pa.Table.from_struct_array(pa.array(rows, _text_type(fields)))
        except UnicodeError as error:
            raise InputError(f"{self.origin} holds text that is not Unicode: {error}") from None

    def locate(self, row: int) -> str:
        record = row if self.record_of_row is None else int(self.record_of_row[row])
        return next(islice(self.records(), record, None), (self.origin, None))[0]

    def records(self) -> Iterator[tuple[str, Any]]:
        """Each record with its place, the slow way."""
        self.file.check_encoding()
        text, at, line, listed = str(self.file.text, "utf-8"), 0, 1, 0
        while (blank := _BEFORE_VALUE.match(text, at)) and (start := blank.end()) < len(text):
            line += len(_LINE_END.findall(text, at, start))
            try:
                value, at = _DECODER.raw_decode(text, start)
            except (json.JSONDecodeError, RecursionError) as error:
                if at and not _LINE_END.search(text, start):
                    self.dropped["cut_off_records"] = 1
                    return
                line = getattr(error, "lineno", line) if self._is_document else line
                cause = getattr(error, "msg", "nested too deeply")
                raise InputError(f"{self.origin}, line {line}: not valid JSON ({cause}).") from None
            if self._is_document and isinstance(value, list):
                yield from ((f"{self.origin}, record {i}", record) for i, record in enumerate(value, listed + 1))
                listed += len(value)
            else:
                yield f"{self.origin}, line {line}", value
            line += text.count("\n", start, at)

    @cached_property
    def _is_document(self) -> bool:
        return re.match(_BLANK.encode() + rb"(\[|\{[ \t]*[\r\n])", self.file.text[:4096]) is not None


def field_types(records: Sequence[dict[str, Any]]) -> dict[Keys, pa.DataType]:
    types: dict[Keys, pa.DataType] = {}
    for record in records:
        _collect_types(record, (), types)
    return types


def _collect_types(record: dict[str, Any], above: Keys, types: dict[Keys, pa.DataType]) -> None:
    for key, value in record.items():
        keys = (*above, key)
        if not key.isprintable():
            continue
        if isinstance(value, dict) and len(keys) < 8:
            types.pop(keys, None)
            _collect_types(value, keys, types)
        elif isinstance(value, float):
            types[keys] = pa.float64()
        elif isinstance(value, bool):
            types[keys] = pa.bool_()
        elif isinstance(value, int) and abs(value) >= 1 << 63:
            types[keys] = pa.decimal128(38)
        elif isinstance(value, int) and types.get(keys, pa.null()) == pa.null():
            types[keys] = pa.int64()
        elif isinstance(value, list) and value:
            types[keys] = pa.list_(pa.float64() if isinstance(value[0], int | float) else pa.string())
        elif isinstance(value, str):
            types[keys] = pa.string()
        elif value is None and keys not in types and not any(known[: len(keys)] == keys for known in types):
            types[keys] = pa.null()


def nest(types: dict[Keys, pa.DataType]) -> pa.StructType:
    fields = {}
    for key in dict.fromkeys(keys[0] for keys in types):
        below = {keys[1:]: kind for keys, kind in types.items() if keys[0] == key}
        fields[key] = below[()] if () in below else nest(below)
    return pa.struct(fields)


def _text_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _text_type(field.type) for field in kind})
    return pa.list_(_text_type(kind.value_type)) if pa.types.is_list(kind) else pa.string()


def _as_text(value: Any, kind: pa.DataType, place: str) -> Any:
    if value is None:
        return None
    if isinstance(kind, pa.StructType) and isinstance(value, dict):
        # A field that is a record in most places may be plain text in records of other kinds.
        fields = (one for one in kind if not (pa.types.is_nested(one.type) and isinstance(value.get(one.name), str)))
        return {one.name: _as_text(value.get(one.name), one.type, place) for one in fields}
    if isinstance(kind, pa.ListType) and isinstance(value, list | dict):
        return [_as_text(item, kind.value_type, place) for item in (value if isinstance(value, list) else [value])]
    if pa.types.is_nested(kind) or not isinstance(value, str):
        expected = "a record" if pa.types.is_nested(kind) else "text or a number"
        raise InputError(f"{place}: expected {expected}, found {json.dumps(value)[:60]}.")
    return value
