"""Ids are text. This turns a column of any type into codes and names, doing the slow work once per distinct id."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.formulas import unescape_formulas
from iae_fast.read.events import BadRow, Ids, marks, plainly_typed, refuse
from iae_kernels.support.arrays import Int32s

_ROUNDED = r"^\d([.,]\d+)?E\+\d\d$|^\d\.\d+e\+(1[5-9]|[2-9]\d)$"


def encode_ids(column: pa.Array | pa.ChunkedArray, typed: bool = True) -> Ids:
    """Code ids in order of first appearance. Cells of a text file, which are not `typed`, are also tidied."""
    column = plainly_typed(column)
    if pa.types.is_nested(column.type):
        raise BadRow(0, f"an id must be text or a number, not {column.type}")
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    codes, values = _distinct(column)
    try:
        names = _as_text(values) if typed else _tidy(values)
    except BadRow as error:
        raise BadRow(int(np.argmax(codes == error.row)), error.cause) from None
    blank = pc.equal(pc.binary_length(names), 0)
    if names.null_count or marks(blank).any() or (not typed and not names.equals(values)):
        merged, names = _distinct(pc.if_else(blank, None, names))
        codes = _recode(codes, merged)
    return Ids(codes, names)


def unite(columns: Sequence[Ids]) -> list[Ids]:
    """The same columns, coded by one list of names."""
    lists = {id(column.names): column.names for column in columns if len(column.names)}
    if len(lists) <= 1:
        return [Ids(column.codes, next(iter(lists.values()), column.names)) for column in columns]
    codes, names = _distinct(pa.chunked_array(lists.values()))
    ends = np.cumsum([len(known) for known in lists.values()])
    recodings = dict(zip(lists, np.split(codes, ends[:-1]), strict=True))
    return [Ids(_recode(column.codes, recodings.get(id(column.names), codes[:0])), names) for column in columns]


def _recode(codes: Int32s, recoding: Int32s) -> Int32s:
    """The new code of each old one. A missing id stays missing, since -1 picks the -1 at the end."""
    return np.append(recoding, np.int32(-1))[codes]


def decode(ids: Ids) -> pa.Array:
    return ids.names.take(pa.array(ids.codes, mask=ids.codes < 0))


def _distinct(column: pa.Array | pa.ChunkedArray) -> Ids:
    coded = pc.dictionary_encode(column)
    # The chunks of the result share one dictionary.
    chunks = coded.chunks if isinstance(coded, pa.ChunkedArray) else [coded]
    if not chunks:
        return Ids(np.empty(0, np.int32), pa.array([], column.type))
    return Ids(np.concatenate([chunk.indices.fill_null(-1) for chunk in chunks]), chunks[-1].dictionary)


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy()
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
    names = pc.utf8_trim_whitespace(cells)
    if not names.equals(cells):
        # After a space, a CSV parser takes quotes for part of the value.
        names = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r'^ +"([^"]*)" *$', r"\1"))
    if marks(pc.match_substring(names, "+")).any():
        cause = "the id {} was rounded to scientific notation, so digits are lost. Export it again with ids as text"
        refuse(marks(pc.match_substring_regex(names, _ROUNDED)), names, cause)
    if marks(pc.ends_with(names, ".0")).any() and marks(pc.match_substring_regex(names, r"^(-?\d+\.0)?$")).all():
        names = pc.utf8_slice_codeunits(names, 0, -2)
    return unescape_formulas(names)
