"""JSON Lines, and JSON documents that hold a list of records. Nested fields are columns, named by dotted path."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.read.columns import named_columns
from iae_fast.read.cutoff import end_of_whole_json_lines
from iae_fast.read.files import MIB, InputFile
from iae_fast.read.formats.arrow import flatten
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions

Keys = tuple[str, ...]
_LINE = re.compile(rb"[^\r\n]+")
_SAMPLED = 200
# Numbers stay text, so that long ids keep their digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)


def recognises(file: InputFile) -> bool:
    return re.match(rb'\s*(\[\s*)?\{\s*["}]', file.text[:4096]) is not None


class JsonRows(Rows):
    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        self.file = file
        self.types: dict[Keys, pa.DataType] = {}
        super().__init__(file.name, [])
        for record in self.sample:
            _collect_types(record, (), self.types)
        if not self.types:
            raise InputError(f"{file.name} has no records with fields.")
        known = {".".join(keys) for keys in self.types}
        for name in named_columns(options).values():
            # A field that the caller names may be too rare for the sample.
            if name not in known and file.text.find(f'"{name.rpartition(".")[2]}"'.encode()) >= 0:
                self.types[tuple(name.split("."))] = pa.string()
        self.columns = [".".join(keys) for keys in self.types]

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
        table = flatten(self.parse(_nest(wanted)))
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
        except pa.ArrowException:
            self.file.check_encoding()
        with self.located():
            rows = [_as_text(record, fields, place) for place, record in self.records()]
        try:
            return pa.Table.from_struct_array(pa.array(rows, _text_type(fields)))
        except UnicodeError as error:
            raise InputError(f"{self.origin} holds text that is not Unicode: {error}") from None

    def locate(self, row: int) -> str:
        return next(islice(self.records(), row, None), (self.origin, None))[0]

    def records(self) -> Iterator[tuple[str, Any]]:
        """Each record with its place, the slow way."""
        self.file.check_encoding()
        content = self.file.text[:]
        lines = [content] if self._is_document else content.splitlines()
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                value = _DECODER.decode(line.decode())
            except (json.JSONDecodeError, RecursionError) as error:
                if 1 < number == len(lines) and self.file.ends_mid_line:
                    self.dropped["cut_off_records"] = 1
                    return
                number += getattr(error, "lineno", 1) - 1
                cause = getattr(error, "msg", "nested too deeply")
                raise InputError(f"{self.origin}, line {number}: not valid JSON ({cause}).") from None
            if self._is_document and isinstance(value, list):
                yield from ((f"{self.origin}, record {i}", record) for i, record in enumerate(value, 1))
            else:
                yield f"{self.origin}, line {number}", value

    @cached_property
    def _is_document(self) -> bool:
        return re.match(rb"\s*(\[|\{[ \t]*[\r\n])", self.file.text[:4096]) is not None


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


def _nest(types: dict[Keys, pa.DataType]) -> pa.StructType:
    fields = {}
    for key in dict.fromkeys(keys[0] for keys in types):
        below = {keys[1:]: kind for keys, kind in types.items() if keys[0] == key}
        fields[key] = below[()] if () in below else _nest(below)
    return pa.struct(fields)


def _text_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _text_type(field.type) for field in kind})
    return pa.list_(_text_type(kind.value_type)) if pa.types.is_list(kind) else pa.string()


def _as_text(value: Any, kind: pa.DataType, place: str) -> Any:
    if value is None:
        return None
    if isinstance(kind, pa.StructType) and isinstance(value, dict):
        return {field.name: _as_text(value.get(field.name), field.type, place) for field in kind}
    if isinstance(kind, pa.ListType) and isinstance(value, list | dict):
        return [_as_text(item, kind.value_type, place) for item in (value if isinstance(value, list) else [value])]
    if pa.types.is_nested(kind) or not isinstance(value, str):
        expected = "a record" if pa.types.is_nested(kind) else "text or a number"
        raise InputError(f"{place}: expected {expected}, found {json.dumps(value)[:60]}.")
    return value
