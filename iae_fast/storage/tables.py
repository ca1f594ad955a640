"""Write tables as Parquet, CSV, JSON Lines or a workbook, a batch at a time."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.formulas import escape_formulas
from iae_fast.core.text import text_buffers
from iae_fast.errors import InputError
from iae_fast.runtime.extras import require_extra
from iae_fast.runtime.files import replacing
from iae_fast.storage.workbook import MAX_ROWS, write_workbook

_BATCH_CELLS = 1 << 20
_EXCEL_YEARS = range(1901, 10_000)


def check_format(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell which format to write to {path}; end its name in {', '.join(_WRITERS)}.")
    if Path(path).suffix.lower() == ".xlsx":
        require_extra("excel", f"Writing {path}")


def write_tables(tables: Iterable[pa.Table], path: str | os.PathLike[str]) -> None:
    """Write one or more tables of one schema to a file, which changes only once all are written."""
    check_format(path)
    remaining = iter(tables)
    with replacing(Path(path)) as scratch, pa.OSFile(str(scratch), "wb") as file:
        first = next(remaining)
        _WRITERS[Path(path).suffix.lower()](chain([first], remaining), first.schema, file)


def _batches(tables: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    width = sum(getattr(kind, "list_size", 1) for kind in schema.types)
    for table in tables:
        yield from filter(len, table.to_batches(max(1, _BATCH_CELLS // width)))


def _is_text(kind: pa.DataType) -> bool:
    tests = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view, pa.types.is_dictionary)
    return any(test(kind) for test in tests)


def _write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: pa.NativeFile) -> None:
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


def _write_csv(tables: Iterable[pa.Table], schema: pa.Schema, file: pa.NativeFile) -> None:
    from pyarrow.csv import WriteOptions, write_csv

    def cells(column: pa.Array) -> pa.Array:
        if pa.types.is_nested(column.type):
            return _json(column)
        if pa.types.is_timestamp(column.type):
            return _iso(column)
        return escape_formulas(column.cast(pa.string())) if _is_text(column.type) else column

    file.write(",".join(schema.names).encode() + b"\n")
    for batch in _batches(tables, schema):
        safe = pa.record_batch(list(map(cells, batch.columns)), schema.names)
        write_csv(safe, file, WriteOptions(include_header=False, batch_size=8192))


def _write_json_lines(tables: Iterable[pa.Table], schema: pa.Schema, file: pa.NativeFile) -> None:
    keys = [("," if i else "{") + json.dumps(name) + ":" for i, name in enumerate(schema.names)]
    for batch in _batches(tables, schema):
        pieces = chain.from_iterable(zip(keys, map(_json, batch.columns), strict=True))
        file.write(text_buffers(pc.binary_join_element_wise(*pieces, "}\n", ""))[0])


def _write_workbook(tables: Iterable[pa.Table], schema: pa.Schema, file: pa.NativeFile) -> None:
    def cells(column: pa.Array) -> list[Any]:
        if pa.types.is_timestamp(column.type):
            moments = column.cast(pa.timestamp("us"))
            in_calendar = all(year in _EXCEL_YEARS for year in pc.year(moments).drop_null().unique().to_pylist())
            column = moments if in_calendar else _iso(column)
        elif pa.types.is_nested(column.type):
            column = _json(column)
        elif pa.types.is_floating(column.type):
            # Through text, so that a float32 shows the digits that it has in CSV.
            column = pc.if_else(pc.is_finite(column), column.cast(pa.string()), None).cast(pa.float64())
        values: list[Any] = column.to_pylist()
        return values

    # Cells are slow to write, so the rows are counted first.
    kept, rows = [], 0
    for batch in _batches(tables, schema):
        if (rows := rows + len(batch)) > MAX_ROWS:
            raise InputError(f"A workbook holds at most {MAX_ROWS:,} rows; write .parquet or .csv instead.")
        kept.append(batch)
    write_workbook((row for batch in kept for row in zip(*map(cells, batch.columns), strict=True)), schema.names, file)


def _json(column: pa.Array) -> pa.Array:
    """Each value as JSON text."""
    if pa.types.is_nested(column.type):
        lists = column.cast(pa.list_(column.type.value_type))
        items = pa.ListArray.from_arrays(lists.offsets, _json(lists.values))
        text = pc.if_else(
            column.is_valid(), pc.binary_join_element_wise("[", pc.binary_join(items, ","), "]", ""), None
        )
    elif pa.types.is_floating(column.type):
        text = pc.if_else(pc.is_finite(column), column.cast(pa.string()), None)
    elif _is_text(column.type) or pa.types.is_temporal(column.type):
        text = _iso(column) if pa.types.is_timestamp(column.type) else column.cast(pa.string())
        present = np.flatnonzero(np.bincount(text_buffers(text)[0], minlength=1))
        # The backslash goes first, since the other escapes add more.
        for code in sorted(set(present.tolist()) & {ord("\\"), ord('"'), *range(32)}, reverse=True):
            text = pc.replace_substring(text, chr(code), json.dumps(chr(code))[1:-1])
        text = pc.binary_join_element_wise('"', text, '"', "")
    else:
        text = column.cast(pa.string())
    return text.fill_null("null")


def _iso(moments: pa.Array) -> pa.Array:
    # Without its zone a timestamp is formatted many times faster, and needs no zone database.
    text = pc.replace_substring(moments.cast(pa.timestamp(moments.type.unit)).cast(pa.string()), " ", "T")
    return pc.binary_join_element_wise(text, "Z", "") if moments.type.tz else text


_WRITERS: dict[str, Callable[[Iterable[pa.Table], pa.Schema, pa.NativeFile], None]] = {
    ".parquet": _write_parquet,
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".xlsx": _write_workbook,
}
