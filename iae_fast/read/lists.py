"""Files that are not logs: lists of users, and tables such as saved rankings."""

import os
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import listing, quote
from iae_fast.errors import InputError
from iae_fast.read import formats
from iae_fast.read.columns import USER_NAMES, choose_columns, simplify
from iae_fast.read.events import BadRow, plainly_typed, refuse
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow, delimited, json_lines
from iae_fast.read.formats.rows import Rows
from iae_fast.read.ids import decode, encode_ids
from iae_fast.read.lines import split_lines
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.read.times import parse_times, refuse_grouping_points
from iae_kernels.support.arrays import Bools, Float64s

_COST_NAMES = ("cost", "price", "fee")
_NUMBER_COLUMNS = ("rank", "score", "probability")
_ID_COLUMNS = ("cascade", "source", "user")


def read_table(path: str | os.PathLike[str], encoding: str | None = None) -> pa.Table:
    """Any table file. `cascade`, `source` and `user` are text; other columns are numbers if all their cells are."""
    tables = []
    for file in formats.open_inputs([path], ReadOptions(encoding=encoding)):
        rows = formats.open_rows(file, ReadOptions(author_column="source", position_column="rank"))
        names = [name.lower() if name.lower() in _ID_COLUMNS else name for name in rows.columns]
        loaded = zip(names, rows.load(range(len(names))), strict=True)
        with rows.located():
            table = pa.table([_typed(name, column, rows) for name, column in loaded], names)
        tables.append(table if rows.typed else _without_empty_rows(table))
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"The files of {path} do not make one table: {error}") from None


def read_user_list(path: str | os.PathLike[str], encoding: str | None = None) -> pa.Array:
    """The distinct ids of a file with one a line, or of a table's user column."""
    users = [_users(file) for file in formats.open_inputs([path], ReadOptions(encoding=encoding))]
    return pa.chunked_array(users, pa.string()).unique()


def read_costs(path: str | os.PathLike[str]) -> tuple[pa.Array, Float64s | None]:
    """Of a table with the columns user and cost."""
    files = list(formats.open_inputs([path], DEFAULTS))
    if len(files) != 1:
        raise InputError(f"{path} must be one table with the columns user and cost.")
    return costs_in(formats.open_rows(files[0], DEFAULTS, least_known=1), needed=True)


def costs_in(rows: Rows, needed: bool) -> tuple[pa.Array, Float64s | None]:
    """A table's distinct users and, if they are `needed`, their costs."""
    roles = choose_columns(rows.origin, rows.columns, ReadOptions(cascade_column="none", ignore_times=True))
    if "user" not in roles and len(rows.columns) > 1:
        raise InputError(f"{rows.origin}: name one of the columns {listing(rows.columns)} `user`.")
    priced = [at for at, name in enumerate(rows.columns) if needed and simplify(name).startswith(_COST_NAMES)]
    if needed and len(priced) != 1:
        raise InputError(f"{rows.origin}: a budget needs one column called cost among {listing(rows.columns)}.")
    with rows.located():
        user, *prices = rows.load([roles.get("user", 0), *priced])
        codes, names = encode_ids(user, rows.typed)
        if not prices:
            return names, None
        cost, listed, costs = _amounts(prices[0], codes >= 0, rows), codes >= 0, np.empty(len(names))
        costs[codes[listed]] = cost[listed]
        refuse(listed & (cost != np.append(costs, 0)[codes]), user, "the user {} has two different costs")
    return names, costs


def _amounts(column: pa.ChunkedArray, listed: Bools, rows: Rows) -> Float64s:
    cells = plainly_typed(column)
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        cells = pc.if_else(listed, pc.replace_substring_regex(cells, r"\s*\p{Sc}\s*", ""), None)
    try:
        amounts = parse_times(cells, DEFAULTS)
        if rows.comma_for_decimals:
            refuse_grouping_points(cells, amounts)
    except BadRow as error:
        cause = f"the cost {quote(column[error.row].as_py())} is not a plain number, such as 1200 or 12.5"
        raise BadRow(error.row, cause) from None
    refuse(listed & (amounts.dated | ~(amounts.values >= 0)), column, "the cost {} must be a number of 0 or more")
    return amounts.values


def _users(file: InputFile) -> pa.Array:
    if arrow.recognises(file) or json_lines.recognises(file) or _has_header(file):
        return costs_in(formats.open_rows(file, DEFAULTS, least_known=1), needed=False)[0]
    lines, offsets, _ = split_lines(file, 0, len(file.text))
    skipped = int(len(lines) > 0 and simplify(lines[0].as_py()) in USER_NAMES)
    try:
        return encode_ids(pc.replace_substring_regex(lines[skipped:], '^"([^"]*)"$', r"\1"), typed=False).names
    except BadRow as error:
        raise InputError(f"{file.at(offsets[skipped + error.row])}: {error.cause}.") from None


def _has_header(file: InputFile) -> bool:
    """Whether one of the first lines has several cells, one of them a name for users."""
    rows = (delimited.cells_of(line, separator) for line in file.head for separator in "\t;,|")
    return any(len(cells) > 1 and not USER_NAMES.isdisjoint(map(simplify, cells)) for cells in rows)


def _typed(name: str, column: pa.ChunkedArray, rows: Rows) -> pa.Array | pa.ChunkedArray:
    if name in _ID_COLUMNS:
        return decode(encode_ids(column, rows.typed))
    if column.type != pa.string() or (rows.typed and name not in _NUMBER_COLUMNS):
        return column
    text = pc.utf8_trim_whitespace(column)
    text = pc.if_else(pc.equal(text, ""), None, text)
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            text[:64].cast(kind)  # a cast that fails still visits every value, and slowly
            return text.cast(kind)
    return text


def _without_empty_rows(table: pa.Table) -> pa.Table:
    filled = table.column(0).is_valid()
    for column in table.columns[1:]:
        filled = pc.or_(filled, column.is_valid())
    return table.filter(filled)
