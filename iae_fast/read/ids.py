"""Ids are text. This turns a column of any type into codes and names, doing the slow work once per distinct id."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.formulas import unescape_formulas
from iae_fast.core.vocabulary import number_texts
from iae_fast.read.events import BadRow, Ids, marks, plainly_typed, refuse, without_views
from iae_kernels.support.arrays import Int32s

NONE = ("na", "n/a", "nan", "none", "null", "nil", "<na>", "#n/a", "\\n", "-", "false", "undefined", "[]")
"""How R, pandas, databases and spreadsheets spell an empty cell, in lower case."""

_WORTH_HASHING = 200_000
_ROUNDED = r"^\d([.,]\d+)?E\+\d\d$|^\d\.\d+e\+(1[5-9]|[2-9]\d)$"
_WHOLE_FLOAT = rf"(?i)^(-?\d+\.0|{'|'.join(map(re.escape, NONE))})?$"


def encode_ids(column: pa.Array | pa.ChunkedArray, typed: bool = True) -> Ids:
    """Code ids in order of first appearance. Cells of a text file, which are not `typed`, are also tidied."""
    codes, values = distinct(_checked(column))
    try:
        names = id_texts(values, typed)
    except BadRow as error:
        raise BadRow(int(np.argmax(codes == error.row)), error.cause) from None
    blank = pc.equal(pc.binary_length(names), 0)
    may_repeat = pa.types.is_dictionary(column.type) or (not typed and not names.equals(values))
    if names.null_count or marks(blank).any() or may_repeat:
        merged, names = distinct(pc.if_else(blank, None, names))
        codes = recode(codes, merged)
    return Ids(codes, names)


def id_texts(column: pa.Array | pa.ChunkedArray, typed: bool) -> pa.Array:
    """Each cell as the text that `encode_ids` would give it."""
    column = plainly_typed(_checked(column))
    values = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return _as_text(values) if typed else _tidy(values.fill_null(""))


def _checked(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        raise BadRow(0, f"an id must be text or a number, not {column.type}")
    return column.cast(pa.string()) if pa.types.is_null(column.type) else without_views(column)


def without(ids: Ids, spellings: Sequence[str]) -> Ids:
    """With the ids that are spelled so, in any letter case, as missing ones."""
    lengths = pc.binary_length(ids.names).to_numpy()
    short = np.flatnonzero(lengths <= max(map(len, spellings)))
    missing = short[marks(pc.is_in(pc.ascii_lower(ids.names.take(short)), pa.array(spellings)))]
    if not len(missing):
        return ids
    recoding = np.ones(len(ids.names), np.int32)
    recoding[missing] = 0
    names, recoding = ids.names.filter(recoding > 0), np.cumsum(recoding, dtype=np.int32) * recoding - 1
    return Ids(recode(ids.codes, recoding), names)


def unite(columns: Sequence[Ids]) -> list[Ids]:
    """The same columns, coded by one list of names."""
    lists = {id(column.names): column.names for column in columns if len(column.names)}
    if len(lists) <= 1:
        return [Ids(column.codes, next(iter(lists.values()), column.names)) for column in columns]
    codes, names = distinct(pa.chunked_array(lists.values()))
    ends = np.cumsum([len(known) for known in lists.values()])
    recodings = dict(zip(lists, np.split(codes, ends[:-1]), strict=True))
    return [Ids(recode(column.codes, recodings.get(id(column.names), codes[:0])), names) for column in columns]


def recode(codes: Int32s, recoding: Int32s) -> Int32s:
    """The new code of each old one. A missing id stays missing, since -1 picks the -1 at the end."""
    return np.append(recoding, np.int32(-1))[codes]


def decode(ids: Ids) -> pa.Array:
    return ids.names.take(pa.array(ids.codes, mask=ids.codes < 0))


def distinct(column: pa.Array | pa.ChunkedArray) -> Ids:
    """Of a column of categories only the indices are compared, so that long ids are never spelled out for each row."""
    column = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    if pa.types.is_dictionary(column.type) and len(column):
        chunks = column.cast(pa.dictionary(pa.int32(), column.type.value_type)).unify_dictionaries().chunks
        codes, used = distinct(pa.chunked_array([chunk.indices for chunk in chunks]))
        return Ids(codes, chunks[0].dictionary.take(used))
    column = plainly_typed(column)
    if pa.types.is_string(column.type) and len(column) > _WORTH_HASHING:
        return _distinct_by_hash(column)
    # The chunks of the result share one dictionary.
    chunks = pc.dictionary_encode(column).chunks
    if not chunks:
        return Ids(np.empty(0, np.int32), pa.array([], column.type))
    return Ids(np.concatenate([chunk.indices.fill_null(-1) for chunk in chunks]), chunks[-1].dictionary)


def _distinct_by_hash(column: pa.ChunkedArray) -> Ids:
    if not column.null_count:
        return Ids(*number_texts(column))
    codes = np.full(len(column), -1, np.int32)
    codes[marks(column.is_valid())], names = distinct(column.drop_null())
    return Ids(codes, names)


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        bits = np.finfo(numbers.dtype).nmant + 1
        cause = f"the id {{}} is a float past 2^{bits}, so digits are lost. Load ids as text: in pandas, dtype=str"
        refuse(np.abs(numbers) >= 2.0**bits, values, cause)
        whole = pa.array(np.nan_to_num(numbers).astype(np.int64), mask=np.isnan(numbers)).cast(pa.string())
        return pc.if_else(numbers % 1 > 0, values.cast(pa.string()), whole)
    try:
        return values.cast(pa.string())
    except pa.ArrowException:
        raise BadRow(0, f"ids of type {values.type} cannot be read as text") from None


def _tidy(cells: pa.Array) -> pa.Array:
    """Undo what people, spreadsheets and pandas do to ids in a text file."""
    if pc.all(pc.ascii_is_alnum(cells)).as_py():  # one pass in place of five
        return cells
    names = pc.utf8_trim_whitespace(cells)
    if not names.equals(cells):
        # After a space, a CSV parser takes quotes for part of the value.
        names = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r'^ +"([^"]*)" *$', r"\1"))
    if marks(pc.match_substring(names, "+")).any():
        cause = "the id {} was rounded to scientific notation, so digits are lost. Export it again with ids as text"
        refuse(marks(pc.match_substring_regex(names, _ROUNDED)), names, cause)
    if marks(pc.ends_with(names, ".0")).any() and marks(pc.match_substring_regex(names, _WHOLE_FLOAT)).all():
        names = pc.replace_substring(names, ".0", "")
    return unescape_formulas(names)
