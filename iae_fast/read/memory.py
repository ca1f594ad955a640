"""Logs that are already in memory: Arrow tables, pandas and polars frames, and plain lists."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from iae_fast.core.wording import quote
from iae_fast.errors import InputError, bad_argument
from iae_fast.read.events import BadRow
from iae_fast.read.formats.arrow import ArrowRows
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import encode_ids


class PandasRows(Rows):
    """Converts only the columns that are used, since others may hold anything."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
        super().__init__("the data frame", [str(name) for name in self.frame.columns])

    def load(self, columns: Sequence[int]) -> list[pa.ChunkedArray]:
        return [pa.chunked_array([column_of(self.frame.iloc[:, i])]) for i in columns]


def rows_of(log: Any) -> Rows:
    if hasattr(log, "iloc") and hasattr(log, "columns"):
        return PandasRows(log)
    if hasattr(log, "collect_schema") and hasattr(log, "collect"):
        log = log.collect()
    try:
        if hasattr(log, "__arrow_c_stream__"):
            return ArrowRows("the table", log if isinstance(log, pa.Table) else pa.table(log))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"This {type(log).__name__} is not a table: {error}") from None
    if isinstance(log, Mapping):
        return _list_rows(log) if "user" in log else _cascade_rows(log.items())
    if isinstance(log, bytes) or not isinstance(log, Iterable):
        raise InputError(f"A log is a path, a table or a list of cascades, not {type(log).__name__}.")
    items = list(log)
    if items and all(isinstance(item, Mapping) for item in items):
        names = dict.fromkeys(name for item in items for name in item)
        return _list_rows({str(name): [item.get(name) for item in items] for name in names})
    if _look_like_rows(items):
        raise InputError(
            "This list looks like rows of events. Give each row as a dict of cascade, user and time, "
            "or each cascade as a list of users."
        )
    rows = _cascade_rows(enumerate(items, 1))
    rows.made_up_ids = True
    return rows


def _look_like_rows(items: list[Any]) -> bool:
    """`("m1", "ann", 5)` would otherwise pass for a cascade of three users."""
    return len(items) > 1 and all(
        isinstance(item, tuple | list)
        and len(item) == len(items[0]) in (2, 3)
        and not isinstance(item[0], tuple | list)
        and (isinstance(item, tuple) or len(set(map(type, item))) > 1)
        for item in items
    )


def ids_in_argument(parameter: str, ids: Any) -> list[str]:
    """The distinct ids of a single value, a list, an array or a Series, as a log with those values would have them."""
    if isinstance(ids, Mapping) or hasattr(ids, "columns") or getattr(ids, "ndim", 1) > 1:
        raise bad_argument(parameter, f"takes one user or a list of users, not a {type(ids).__name__}.")
    if not isinstance(ids, pa.Array | pa.ChunkedArray):
        several = isinstance(ids, Iterable) and not isinstance(ids, bytes) and getattr(ids, "ndim", 1) == 1
        ids = column_of([one.as_py() if isinstance(one, pa.Scalar) else one for one in (ids if several else [ids])])
    try:
        codes, names = encode_ids(ids)
    except BadRow as error:
        raise bad_argument(parameter, f"cannot be read: {error.cause}.") from None
    if (codes < 0).any():
        raise bad_argument(parameter, f"has no id at index {codes.argmin()}.")
    texts: list[str] = names.to_pylist()
    return texts


def column_of(values: Any) -> pa.Array:
    """An Arrow array, of text where the values' types are mixed or too wide for Arrow."""
    try:
        array = pa.array(values, from_pandas=True)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except pa.ArrowException, OverflowError, TypeError:
        return column_of([_text(value) for value in values])
    except UnicodeError as error:
        raise InputError(f"An id is not valid Unicode: {error}.") from None


def _text(value: Any) -> str | None:
    if value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, float) and abs(value) >= 2**53:
        raise InputError(f"{value} is a float past 2^53, so digits are lost. Load ids as text: in pandas, dtype=str.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _cascade_rows(cascades: Iterable[tuple[Any, Any]]) -> Rows:
    """Each cascade lists users in order, or (user, time) pairs."""
    ids: list[Any] = []
    members: list[Any] = []
    for name, cascade in cascades:
        if isinstance(cascade, str | bytes | Mapping) or not isinstance(cascade, Iterable):
            raise InputError(f"Cascade {name} must be a list of users or of (user, time) pairs, not {quote(cascade)}.")
        members.extend(cascade)
        ids.extend([name] * (len(members) - len(ids)))
    sizes = {len(member) if isinstance(member, tuple | list) else None for member in members}
    if sizes <= {None}:
        return _list_rows({"cascade": ids, "user": members})
    if sizes != {2}:
        raise InputError("Cascades must all list users, or all list (user, time) pairs.")
    users, times = zip(*members, strict=True)
    return _list_rows({"cascade": ids, "user": users, "time": times})


def _list_rows(columns: Mapping[str, Sequence[Any]]) -> Rows:
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError(f"The columns {', '.join(map(str, columns))} must be equally long.")
    return ArrowRows("the list", pa.table({name: column_of(values) for name, values in columns.items()}))
