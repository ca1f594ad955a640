"""Parquet, Arrow and Feather files, and Arrow tables in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.read.files import MAX_EXPANDED, InputFile
from iae_fast.read.formats.rows import Rows

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"


class ArrowRows(Rows):
    def __init__(self, origin: str, table: pa.Table) -> None:
        self.table = flatten(table)
        super().__init__(origin, self.table.column_names)

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        return [self.table.column(i) for i in columns]


class ParquetRows(Rows):
    def __init__(self, file: InputFile) -> None:
        from pyarrow.parquet import ParquetFile

        self.parquet = ParquetFile(pa.py_buffer(file.data))
        super().__init__(file.name, flatten(self.parquet.schema_arrow.empty_table()).column_names)

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        names = [self.columns[i] for i in columns]
        # Parquet stores a run of equal values in a few bytes, so a tiny file can declare any number of rows.
        if self.parquet.metadata.num_rows * len(names) * 4 > MAX_EXPANDED:
            raise InputError(f"{self.origin} expands past the limit of {MAX_EXPANDED >> 30} GiB.")
        with _undamaged(self.origin):
            table = flatten(self.parquet.read(names))
            return [table[name] for name in names]


def recognises(file: InputFile) -> bool:
    return file.data[:6].startswith((_PARQUET, _ARROW_FILE, _ARROW_STREAM))


def open_rows(file: InputFile) -> Rows:
    with _undamaged(file.name):
        if file.data[:4] == _PARQUET:
            return ParquetRows(file)
        reader = pa.ipc.open_stream if file.data[:4] == _ARROW_STREAM else pa.ipc.open_file
        table = reader(pa.py_buffer(file.data)).read_all()
        table.validate(full=True)
        return ArrowRows(file.name, table)


def flatten(table: pa.Table) -> pa.Table:
    """Give each field of a nested record a column, named by its dotted path."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError, UnicodeError) as error:
        raise InputError(f"{name} is damaged or cut short: {error}") from None
