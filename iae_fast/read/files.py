"""Files, folders and standard input as bytes: found, decompressed, and decoded where they are text."""

import io
import json
import lzma
import mmap
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.read.options import read_option

MIB = 1 << 20
MAX_LINE = 64 * MIB
MAX_EXPANDED = 16 << 30
MAX_EXPANSION = 200
"""Logs shrink 5 to 50 times. A file that has grown more than this, and past `FREE_EXPANSION`, is not a log."""
FREE_EXPANSION = 256 * MIB
HEAD_LINES = 100

Data = bytes | bytearray | mmap.mmap
LINE_END = re.compile(rb"\r\n?|\n")
_CODECS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d1AY": "bz2",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"\x04\x22\x4d\x18": "lz4",
    rb"\xfd7zXZ": "xz",
}
# Hidden files, the markers that Spark and archivers leave, and notes that come with data.
_NOT_DATA = re.compile(
    r"\.|~\$|_(success|(common_)?metadata|started_|committed_|_macosx)|(readme|licen[cs]e)(\.\w+)?$", re.IGNORECASE
)


@dataclass
class InputFile:
    """The content of one file."""

    name: str
    data: Data
    encoding: str | None = None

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

    def at(self, offset: int) -> str:
        """The file and line of a byte of the text, for a message."""
        return f"{self.name}, line {len((self.text[:offset] + b'.').splitlines())}"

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
        label = "standard input" if name == "-" else name
        try:
            for member, content in _unpack(label, data):
                yield InputFile(member, content, encoding)
        except (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"Cannot decompress {label}, which may be damaged or cut short: {error}") from None


def _file_names(paths: Iterable[str | os.PathLike[str]]) -> Iterable[str]:
    names: dict[str, str] = {}
    for path in (os.fspath(path) for path in paths):
        files = [path]
        if path != "-" and os.path.isdir(path):
            found = sorted(file for file in Path(path).rglob("*") if file.is_file())
            files = [str(file) for file in found if _is_data(file.relative_to(path))]
            if not files:
                raise InputError(f"The folder {path} has no files to read.")
        for file in files:
            names.setdefault(os.path.realpath(file), file)
    return names.values()


def _is_data(path: Path) -> bool:
    return not any(map(_NOT_DATA.match, path.parts))


def _load(name: str) -> Data:
    with open(name, "rb") as file:
        if os.fstat(file.fileno()).st_size < MIB:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _unpack(name: str, data: Data) -> Iterator[tuple[str, Data]]:
    codec = next((codec for magic, codec in _CODECS.items() if re.match(magic, data[:8])), None)
    if codec:
        packed = io.BytesIO(data)
        with lzma.open(packed) if codec == "xz" else pa.CompressedInputStream(packed, codec) as stream:
            yield name, _expand(name, stream, packed)
    elif data[:4] == b"PK\x03\x04":
        packed = io.BytesIO(data)
        archive = zipfile.ZipFile(packed)
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError(f"{name} is a workbook; save the sheet as CSV.")
        members = sorted(member for member in archive.namelist() if member[-1] != "/" and _is_data(Path(member)))
        _check_expansion(name, sum(member.file_size for member in archive.infolist()), len(data))
        for member in members:
            yield f"{name}/{member}", archive.read(member)
    else:
        yield name, data


def _expand(name: str, stream: IO[bytes] | lzma.LZMAFile, packed: IO[bytes]) -> bytearray:
    data = bytearray()
    while block := stream.read(4 * MIB):
        data += block
        _check_expansion(name, len(data), packed.tell())
    return data


def _check_expansion(name: str, expanded: int, packed: int) -> None:
    if expanded > MAX_EXPANDED:
        raise InputError(f"{name} expands past the limit of {MAX_EXPANDED >> 30} GiB; decompress it first.")
    if expanded > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} expands past the limit of {MAX_EXPANSION} times its size; if it is a log, decompress it first."
        )
