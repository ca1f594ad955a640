"""Social graphs as edge lists."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.errors import InputError, bad_argument
from iae_fast.read.columns import simplify
from iae_fast.read.events import marks
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow, open_inputs
from iae_fast.read.ids import decode, encode_ids
from iae_fast.read.lines import split, split_lines
from iae_fast.read.options import ReadOptions

_SCHEMA = pa.schema({"u": pa.string(), "v": pa.string()})
_HEADINGS = {"u", "v", "source", "target", "src", "dst", "from", "to", "follower", "followee", "user", "friend"}


def edges_of(graph: pa.Table | str | os.PathLike[str] | None) -> pa.Table | None:
    """The argument `graph` as a table."""
    if isinstance(graph, str | os.PathLike):
        return read_edges(graph)
    if graph is not None and not hasattr(graph, "__arrow_c_stream__"):
        raise bad_argument("graph", f"must be a table or the path of an edge list, not {type(graph).__name__}.")
    return None if graph is None else pa.table(graph)


def read_edges(path: str | os.PathLike[str], encoding: str | None = None) -> pa.Table:
    """Text columns `u` and `v` from lines of `u v` or `u,v`, or from the first two columns of a Parquet file."""
    return pa.concat_tables([_SCHEMA.empty_table(), *map(_edges, open_inputs([path], ReadOptions(encoding=encoding)))])


def _edges(file: InputFile) -> pa.Table:
    if arrow.recognises(file):
        rows = arrow.open_rows(file)
        if len(rows.columns) < 2:
            raise InputError(f"{file.name}: an edge list needs two columns.")
        with rows.located():
            return pa.table([decode(encode_ids(column)) for column in rows.load([0, 1])], _SCHEMA.names).drop_null()
    lines, offsets, _ = split_lines(file, 0, len(file.text))
    kept = ~marks(pc.match_substring_regex(lines, "^[#%]|^[,; ]*$"))
    lines, offsets = lines.filter(kept), offsets[kept]
    first = lines[0].as_py() if len(lines) else ""
    words, bounds = split(lines, next((separator for separator in "\t;," if separator in first), None))
    words = pc.ascii_trim(words, ' "')
    empty = np.append(marks(pc.equal(words, "")), True)
    if (short := (np.diff(bounds) < 2) | empty[bounds[:-1]] | empty[bounds[:-1] + 1]).any():
        raise InputError(f"{file.at(offsets[short.argmax()])}: an edge needs two users, as in `u v` or `u,v`.")
    header = {simplify(word).removesuffix("id") for word in words[:2].to_pylist()} <= _HEADINGS
    starts = bounds[int(header) : -1]
    return pa.table([words.take(starts), words.take(starts + 1)], _SCHEMA.names)
