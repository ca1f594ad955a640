"""Parquet, Arrow and Feather files, and Arrow tables in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.errors import InputError
from iae_fast.read.events import in_threads, without_views
from iae_fast.read.expansion import Expansion
from iae_fast.read.files import InputFile
from iae_fast.read.formats.rows import Rows

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_CELL_BYTES = 8
_FRAME_MARKS = 0xFD2FB528, 0x184D2204  # of zstd and of lz4
_LONGEST_BUFFER = 1 << 40
_MEASURED_ROWS = 1024  # at a time
_BATCHES_PER_CHUNK = 128
_DICTIONARY_ROWS = 100_000  # so few are quick to put in a dictionary, even if none repeats


class ArrowRows(Rows):
    def __init__(self, origin: str, table: pa.Table, expansion: Expansion | None = None) -> None:
        self.table, self._expansion = flatten(table), expansion
        super().__init__(origin, self.table.column_names)

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        loaded = [self.table.column(i) for i in columns]
        if self._expansion:
            self._expansion.check(sum(map(_spelled_out, loaded)))
        return loaded


class ParquetRows(Rows):
    """A run of equal values takes a few bytes in the file, so nothing is spelled out before it has been measured."""

    def __init__(self, file: InputFile) -> None:
        from pyarrow.parquet import ParquetFile

        self._file, self._expansion = file, Expansion(file.name, len(file.data))
        parquet = ParquetFile(pa.py_buffer(file.data))
        self._metadata = parquet.metadata
        self._open = partial(ParquetFile, pa.py_buffer(file.data), metadata=parquet.metadata)
        super().__init__(file.name, flatten(parquet.schema_arrow.empty_table()).column_names)

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        names = [self.columns[i] for i in columns]
        with _explained(self._file):
            self._expansion.check(sum(size for name in names for _, size, _ in self._leaves(name)))
            loaded = in_threads(self._column, names, self._metadata.num_rows > _DICTIONARY_ROWS)
        self._expansion.check(sum(map(_spelled_out, loaded)))
        self._file.release_pages()
        return loaded

    def _leaves(self, name: str) -> Iterator[tuple[str, int, bool]]:
        """For each stored part of a column: its path, the least that it takes, and whether it is text in full."""
        metadata = self._metadata
        for number, leaf in enumerate(map(metadata.schema.column, range(metadata.num_columns))):
            if f"{leaf.path}.".startswith(f"{name}."):
                chunks = [metadata.row_group(group).column(number) for group in range(metadata.num_row_groups)]
                stored = sum(chunk.total_uncompressed_size for chunk in chunks)
                cells = sum(chunk.num_values for chunk in chunks) * max(_CELL_BYTES, leaf.length)
                is_delta = any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings)
                in_full = is_delta or (2 * stored > cells and metadata.num_rows > _DICTIONARY_ROWS) or leaf.path != name
                yield leaf.path, max(stored, cells), in_full and leaf.physical_type == "BYTE_ARRAY" and cells > 0

    def _column(self, name: str) -> pa.ChunkedArray:
        """Text that repeats stays in its dictionary. Any other text is measured as it comes."""
        if any(in_full for _, _, in_full in self._leaves(name)):
            batches = self._open().iter_batches(_MEASURED_ROWS, columns=[name], use_threads=False)
            measured, parts = (self._expansion.add(batch, batch.nbytes) for batch in batches), []
            while some := list(islice(measured, _BATCHES_PER_CHUNK)):
                parts.append(pa.Table.from_batches(some).combine_chunks())
            table = pa.concat_tables(parts)
        else:
            repeats = [path for path, _, _ in self._leaves(name) if path == name]
            table = self._open(read_dictionary=repeats).read([name], use_threads=False)
        table = flatten(table)
        return table.column(table.column_names.index(name))


def recognises(file: InputFile) -> bool:
    return file.data[:6].startswith((_PARQUET, _ARROW_FILE, _ARROW_STREAM))


def open_rows(file: InputFile) -> Rows:
    with _explained(file):
        if file.data[:4] == _PARQUET:
            return ParquetRows(file)
        expansion = Expansion(file.name, len(file.data))
        expansion.check(_decompressed_size(file))
        reader = pa.ipc.open_stream if file.data[:4] == _ARROW_STREAM else pa.ipc.open_file
        table = reader(pa.py_buffer(file.data)).read_all()
        expansion.check(len(table) * _CELL_BYTES)
        table.validate(full=True)
        return ArrowRows(file.name, table, expansion)


def flatten(table: pa.Table) -> pa.Table:
    """Give each field of a nested record a column, named by its dotted path."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _decompressed_size(file: InputFile) -> int:
    """In Arrow's format a compressed buffer is aligned to 8 bytes, and is its length followed by a frame."""
    words = np.frombuffer(file.data, np.uint32, len(file.data) // 8 * 2)
    marks = words[2::2]
    lengths = words.view(np.uint64)[:-1][(marks == _FRAME_MARKS[0]) | (marks == _FRAME_MARKS[1])]
    return int(lengths[lengths < _LONGEST_BUFFER].sum())


def _spelled_out(column: pa.ChunkedArray) -> int:
    """The bytes that a column takes once every row has its own copy of its text."""
    size = 0
    for chunk in column.chunks:
        if pa.types.is_string_view(chunk.type) and len(chunk):
            # A view is 16 bytes, and begins with the length of its text.
            size += int(np.frombuffer(chunk.buffers()[1], np.int32)[: 4 * len(chunk) : 4].sum(dtype=np.int64))
        elif pa.types.is_dictionary(chunk.type) and not pa.types.is_primitive(chunk.type.value_type):
            lengths = pc.binary_length(without_views(chunk.dictionary).cast(pa.large_binary()))
            size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
    return size


@contextmanager
def _explained(file: InputFile) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        # A whole file ends as it begins, and a whole stream in a mark and a length of zero.
        is_whole = file.data[-8:].endswith((_PARQUET, _ARROW_FILE, _ARROW_STREAM + bytes(4)))
        raise InputError(
            f"{file.name} {'cannot be read' if is_whole else 'is damaged or cut short'}: {error}"
        ) from None
