"""The common ground of layouts that are not tables. Arrow's string functions parse many lines at a time."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read.cutoff import last_number_is_cut, readings_of_last_line
from iae_fast.read.events import Authors, BadRow, Events, Ids, in_threads, marks, refuse
from iae_fast.read.files import LINE_END, MIB, InputFile
from iae_fast.read.ids import encode_ids
from iae_fast.read.options import ReadOptions
from iae_fast.read.times import NUMBER
from iae_kernels.support.arrays import Bools, Float64s, Int64s


class Parsed(NamedTuple):
    """What a layout finds in some lines."""

    sizes: Int64s
    """Events on each line."""
    users: pa.Array
    times: Float64s
    sources: pa.Array | None = None
    """For each line, the source that it names apart from its events, or null."""
    source_times: Float64s | None = None
    ids: pa.Array | None = None


Parser = Callable[[pa.Array], Parsed]


@dataclass(frozen=True)
class LineLayout:
    has_shape: Callable[[InputFile], bool]
    parse: Parser
    in_order: bool = False
    """Whether a line lists its users in order of sharing."""
    cut_line: str = "(?!)"
    """See `read_lines`."""
    comments: bytes = b""
    """A pattern for what may come before the first line."""

    def recognises(self, file: InputFile, options: ReadOptions) -> bool:
        return self.has_shape(file)

    def read(self, file: InputFile, options: ReadOptions) -> Events:
        comments = re.match(self.comments, file.text)
        events = read_lines(file, self.parse, comments.end() if comments else 0, self.cut_line)
        return replace(events, in_order=self.in_order)


def mostly(file: InputFile, pattern: str) -> bool:
    """Whether most of a file's first lines begin like a layout's. A bad line is then reported by its parser."""
    lines = [line.strip()[:2000] for line in file.head if line.strip() and not line.startswith("#")]
    return 2 * sum(re.match(pattern, line, re.ASCII) is not None for line in lines) >= max(len(lines), 1)


def read_lines(file: InputFile, parse: Parser, start: int = 0, cut_line: str = "(?!)") -> Events:
    """Parse the lines from a byte on. A cut-off last line loses its last record, or all if it matches `cut_line`."""
    dropped: Counter[str] = Counter()

    def parse_block(span: tuple[int, int]) -> tuple[Parsed, int, bool]:
        lines, offsets, blank = split_lines(file, *span)
        try:
            if span[1] == len(file.text) and len(lines):
                parsed, cut = _parse_open_ended(lines, parse, cut_line, file.ends_mid_line)
                return parsed, blank, cut
            return parse(lines), blank, False
        except BadRow as error:
            raise InputError(f"{file.at(offsets[error.row])}: {error.cause}.") from None

    blocks, blanks, cuts = zip(*in_threads(parse_block, _spans(file, start)), strict=True)
    dropped.update(empty_rows=sum(blanks), cut_off_records=sum(cuts))
    sizes = np.concatenate([block.sizes for block in blocks])
    ids = _optional(blocks, "ids")
    made_up = ids.null_count == len(ids)
    if ids.null_count:
        ids = pc.coalesce(ids, pa.array(np.arange(1, len(ids) + 1)).cast(pa.string()))
    lines = Ids(np.arange(len(ids), dtype=np.int32), ids.combine_chunks()) if made_up else encode_ids(ids)
    sources = encode_ids(_optional(blocks, "sources"))
    source_times = np.concatenate(
        [np.full(len(block.sizes), np.nan) if block.source_times is None else block.source_times for block in blocks]
    )
    named = sources.codes >= 0
    # A source that is named without a time has no entry among the events.
    is_record = np.isnan(source_times[named])
    dropped["other_records"] = int(np.sum((sizes == 0) & ~named))
    return Events(
        file.name,
        Ids(np.repeat(lines.codes, sizes), lines.names),
        encode_ids(pa.chunked_array([block.users for block in blocks])),
        np.concatenate([block.times for block in blocks]),
        authors=Authors(lines.codes[named], sources.take(named), source_times[named], is_record),
        made_up_ids=made_up,
        records=int(sizes.sum() + is_record.sum()) + dropped.total(),
        dropped=dropped,
    )


def split_lines(file: InputFile, start: int, end: int) -> tuple[pa.Array, Int64s, int]:
    """The trimmed lines that are not blank or comments, where each begins, and how many were blank."""
    data = pa.py_buffer(file.text)[start:end]
    text = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(text <= ord("\r"))
    returns = (text[ends] == ord("\r")) & (text[np.minimum(ends + 1, len(text) - 1)] != ord("\n"))
    offsets = np.unique(np.concatenate([[0], ends[returns | (text[ends] == ord("\n"))] + 1, [len(text)]]))
    lines = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), data)
    try:
        lines.validate(full=True)
    except pa.ArrowInvalid:
        file.check_encoding()
    lines = pc.ascii_trim_whitespace(lines)
    blank = marks(pc.equal(lines, ""))
    kept = ~blank & ~marks(pc.starts_with(lines, "# "))
    return lines if kept.all() else lines.filter(kept), start + offsets[:-1][kept], int(blank.sum())


def split(texts: pa.Array, separator: str | None = None, limit: int | None = None) -> tuple[pa.Array, Int64s]:
    """All the pieces of all the texts, and where each text's begin. The default separator is any run of blanks."""
    pieces = (
        pc.ascii_split_whitespace(texts) if separator is None else pc.split_pattern(texts, separator, max_splits=limit)
    )
    return pieces.values, pieces.offsets.to_numpy().astype(np.int64)


def numbers(texts: pa.Array, offsets: Int64s) -> Float64s:
    """Parse times. Line i owns `texts[offsets[i]:offsets[i + 1]]`."""
    try:
        values: Float64s = texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        texts = pc.ascii_trim_whitespace(texts)
        check(~marks(pc.match_substring_regex(texts, f"^{NUMBER}$")), texts, offsets, "the time {} is not a number")
        values = texts.cast(pa.float64()).to_numpy()
    check(~np.isfinite(values), texts, offsets, "the time {} is not a finite number")
    return values


def names(texts: pa.Array, offsets: Int64s) -> pa.Array:
    """Trim users' ids, and refuse an empty one."""
    texts = pc.ascii_trim_whitespace(texts)
    check(pc.binary_length(texts).to_numpy() == 0, texts, offsets, "a user is missing")
    return texts


def check(bad: Bools, texts: pa.Array, offsets: Int64s, cause: str) -> None:
    """Refuse the line that owns the first bad piece."""
    try:
        refuse(bad, texts, cause)
    except BadRow as error:
        raise BadRow(int(np.searchsorted(offsets, error.row, "right")) - 1, error.cause) from None


def _spans(file: InputFile, start: int) -> Iterator[tuple[int, int]]:
    while True:
        line_end = LINE_END.search(file.text, start + MIB)
        end = line_end.end() if line_end else len(file.text)
        yield start, end
        if end == len(file.text):
            return
        start = end


def _parse_open_ended(lines: pa.Array, parse: Parser, cut_line: str, mid_line: bool) -> tuple[Parsed, bool]:
    """Parse lines whose last may stop short, giving up its last one or two words if they are no whole record."""
    last = lines[-1].as_py()
    failure = BadRow(len(lines) - 1, f"the line ends in {quote(last[-30:])}, which is cut off")
    for attempt, text in enumerate(readings_of_last_line(last, cut_line, mid_line)):
        try:
            parsed = parse(pa.concat_arrays([lines[:-1], pa.array([text] if text else [], pa.string())]))
        except BadRow as error:
            if error.row < len(lines) - 1:
                raise
            failure = failure if attempt else error
            continue
        if attempt or not (mid_line and last[-1].isdigit() and last_number_is_cut(parsed.times)):
            return parsed, attempt > 0
    raise failure


def _optional(blocks: tuple[Parsed, ...], field: str) -> pa.ChunkedArray:
    columns = ((getattr(block, field), len(block.sizes)) for block in blocks)
    return pa.chunked_array([pa.nulls(size, pa.string()) if column is None else column for column, size in columns])
