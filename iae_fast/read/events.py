"""What every layout produces: a file's events in row order, not yet sorted or cleaned."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.core.reposts import Reposts
from iae_fast.core.wording import quote
from iae_kernels.support.arrays import Bools, Float64s, Int32s, Int64s


class Ids(NamedTuple):
    """A column of ids, as indices into distinct names. -1 is a missing id."""

    codes: Int32s
    names: pa.Array

    def take(self, rows: Bools | Int64s) -> Ids:
        return Ids(self.codes[rows], self.names)


class Authors(NamedTuple):
    """The sources that a file names outright. A cascade may be listed many times, or not at all."""

    cascade: Int32s
    """Indices into the names of the events' cascades."""
    user: Ids
    time: Float64s
    is_record: Bools
    """Whether the entry stands for a record of its own, which is not among the events."""


def no_authors() -> Authors:
    nothing = np.empty(0, np.int32)
    return Authors(nothing, Ids(nothing, pa.array([], pa.string())), np.empty(0), np.empty(0, np.bool_))


@dataclass
class Events:
    origin: str
    """The file's name."""
    cascade: Ids
    user: Ids
    time: Float64s | None = None
    position: Float64s | None = None
    """Orders the events where there are no times. Without either, their rows do."""
    authors: Authors = field(default_factory=no_authors)
    dated: bool = False
    made_up_ids: bool = False
    """Whether the cascades' ids mean nothing outside this file."""
    in_order: bool = False
    """Whether the layout lists each cascade's users together, and in order of sharing."""
    ordered_by_ids: bool = False
    """Whether the positions are ids that rise with time, and so put the cascades in order as well."""
    reposts: Reposts | None = None
    """Of a table of posts, numbered by the names of the events' cascades."""
    records: int = 0
    unused_columns: tuple[str, ...] = ()
    dropped: Counter[str] = field(default_factory=Counter)
    """Rows left out, under the names of the summary's fields."""
    untimed_row: str = ""
    """The place of a row that has no time and is alone in its cascade. Only a query may have one."""
    how: str = ""
    """The layout and columns, in words."""
    files: Sequence[str] = ()
    """Their names, if several were read as one."""


class BadRow(Exception):
    """Raised where only a row's index is known. Whoever knows the file turns it into an InputError."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row
        self.cause = cause


def refuse(bad: Bools, values: pa.Array | pa.ChunkedArray, cause: str) -> None:
    """Raise for the first bad value, if there is one. `{}` in the cause stands for the value."""
    if bad.any():
        row = int(bad.argmax())
        raise BadRow(row, cause.replace("{}", quote(values[row].as_py())))


def marks(flags: pa.Array | pa.ChunkedArray) -> Bools:
    """Arrow booleans for NumPy, with null as false."""
    return np.asarray(flags.fill_null(False), np.bool_)


def plainly_typed(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Without the categories and string views that pandas and polars use, which few of Arrow's functions take."""
    if pa.types.is_dictionary(column.type):
        column = without_views(column)
        return column.cast(column.type.value_type)
    return without_views(column)


def without_views(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        return column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def in_threads[Part, Result](
    function: Callable[[Part], Result], parts: Iterable[Part], worthwhile: bool = True
) -> list[Result]:
    """Map on as many threads as Arrow uses. Its functions release the GIL, but each runs on one core."""
    parts = list(parts)
    if len(parts) < 2 or not worthwhile:
        return list(map(function, parts))
    pool = ThreadPoolExecutor(pa.cpu_count())
    try:
        return list(pool.map(function, parts))
    finally:
        pool.shutdown(cancel_futures=True)
