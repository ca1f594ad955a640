"""Files, folders and standard input as bytes: found, decompressed, and decoded where they are text."""

import json
import mmap
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.read.archives import Data, unpack
from iae_fast.read.events import Ids
from iae_fast.read.options import read_option
from iae_fast.runtime.folders import data_files

MIB = 1 << 20
MAX_LINE = 64 * MIB
HEAD_LINES = 100
LINE_END = re.compile(rb"\r\n?|\n")
_ENDINGS = re.compile(r"(?<=.)(\.\w+)?(\.(gz|bz2|xz|zst|lz4))?$")


class Joined(NamedTuple):
    """The files that a text was put together from, and how many lines of rows each gave."""

    names: list[str]
    lines: list[int]


@dataclass
class InputFile:
    """The content of one file."""

    name: str
    data: Data
    encoding: str | None = None
    joined: Joined | None = None

    @cached_property
    def text(self) -> Data:
        """The content as UTF-8 without a byte-order mark."""
        encoding = self.encoding or json.detect_encoding(bytes(self.data[:4]))
        text = self.data if encoding == "utf-8" else self._decode(encoding).removeprefix("\ufeff").encode()
        if text[:1024].count(b"\0") > 8:
            raise InputError(f"{self.name} is not a kind of file that can be read; save it as CSV or Parquet.")
        start = 0
        while len(text) - start > MAX_LINE:
            window = (start, start + MAX_LINE + 1)
            end = text.rfind(b"\n", *window)
            if end < 0 and (end := text.rfind(b"\r", *window)) < 0:
                raise InputError(f"{self.name} has a line longer than the limit of {MAX_LINE // MIB} MiB.")
            start = end + 1
        return text

    @cached_property
    def head(self) -> list[str]:
        """The first lines, to recognise the file by."""
        lines = self.text[:MIB].splitlines()
        if len(self.text) > MIB:
            lines = lines[:-1] or LINE_END.split(self.text[:MAX_LINE], 1)[:1]
        return [line.decode(errors="replace") for line in lines[:HEAD_LINES]]

    @property
    def is_blank(self) -> bool:
        return re.search(rb"[^\s\0\xef\xbb\xbf\xfe\xff]", self.data) is None

    @property
    def ends_mid_line(self) -> bool:
        """Only such a file can end in a record that was cut off."""
        return self.text[-1:] not in (b"\n", b"\r", b"")

    def holds(self, part: bytes, start: int = 0) -> bool:
        """Block by block, because a search holds the GIL while it waits for the disk, and Ctrl-C would wait too."""
        return any(self.text.find(part, at, at + MIB + len(part)) >= 0 for at in range(start, len(self.text), MIB))

    def at(self, offset: int) -> str:
        """The file and line of a byte of the text, for a message."""
        return f"{self.name}, line {len((self.text[:offset] + b'.').splitlines())}"

    def release_pages(self) -> None:
        """Once it is parsed, a mapped file need not stay in memory. It can still be read."""
        if isinstance(self.data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            self.data.madvise(mmap.MADV_DONTNEED)

    def check_encoding(self) -> None:
        """Explain a parser's failure, if the cause is that the text is not UTF-8."""
        if self.text is self.data:
            self._decode("utf-8")

    def _decode(self, encoding: str) -> str:
        try:
            return str(self.data, encoding)
        except LookupError:
            raise InputError(f"{read_option('encoding', encoding)} is not a known text encoding.") from None
        except UnicodeError as error:
            line = self.data[: getattr(error, "start", 0)].count(b"\n") + 1
            raise InputError(
                f"{self.name}, line {line}: the text is not {encoding}. "
                f"Name its encoding, as in {read_option('encoding', 'cp1252')}."
            ) from None


def open_files(paths: Iterable[str | os.PathLike[str]], encoding: str | None = None) -> Iterator[InputFile]:
    """Each file once: folders in order of name, archives member by member, and "-" as standard input."""
    for name in _file_names(paths):
        try:
            data = sys.stdin.buffer.read() if name == "-" else _load(name)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        for member, content in unpack("standard input" if name == "-" else name, data):
            yield InputFile(member, content, encoding)


def cascade_of_each_row(name: str, joined: Joined | None, rows: int) -> Ids:
    """Where a file is one cascade, its id is the file's name without the folder and the endings."""
    names, lines = joined or ([name], [rows])
    if sum(lines) != rows:
        raise InputError(f"{name}: the rows cannot be told apart by file.")
    stems = [_ENDINGS.sub("", os.path.basename(one), count=1).encode(errors="replace") for one in names]
    return Ids(np.repeat(np.arange(len(names), dtype=np.int32), lines), pa.array(stems, pa.string()))


def _file_names(paths: Iterable[str | os.PathLike[str]]) -> Iterable[str]:
    names: dict[str, str] = {}
    for path in (os.fspath(path) for path in paths):
        if not (files := data_files(path) if path != "-" and os.path.isdir(path) else [path]):
            raise InputError(f"The folder {path} has no files to read.")
        for file in files:
            names.setdefault(os.path.realpath(file), file)
    return names.values()


def _load(name: str) -> Data:
    with open(name, "rb") as file:
        if os.fstat(file.fileno()).st_size < MIB:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
