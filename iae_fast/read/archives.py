"""Compressed files and archives, also one inside another."""

import io
import lzma
import mmap
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from typing import Any

import pyarrow as pa

from iae_fast.errors import InputError
from iae_fast.read.expansion import Expansion
from iae_fast.runtime.folders import is_data

Data = bytes | bytearray | mmap.mmap

_CODECS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d1AY": "bz2",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"\x04\x22\x4d\x18": "lz4",
    rb"\xfd7zXZ": "xz",
}
_ZIP, _OLD_WORKBOOK, _TAR_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", slice(257, 262)
_BLOCK, _MOST_LAYERS = 4 << 20, 4
_ZSTD_WINDOW_BITS = 31  # of `zstd --long=31`, as Reddit's dumps are packed, which Arrow's decoder refuses


def is_workbook(data: Data) -> bool:
    if data[:4] != _ZIP:
        return data[:4] == _OLD_WORKBOOK
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(zipfile.ZipFile(pa.BufferReader(data)).namelist())


def unpack(name: str, data: Data, expansion: Expansion | None = None, layers: int = 0) -> Iterator[tuple[str, Data]]:
    """Each file that these bytes hold, with its name. A workbook stays whole."""
    expansion = expansion or Expansion(name, len(data))
    if layers > _MOST_LAYERS:
        raise InputError(f"{name} is packed more than {_MOST_LAYERS} times over; unpack it first.")
    try:
        for member, content in _one_layer(name, data, expansion):
            yield from [(member, content)] if content is data else unpack(member, content, expansion, layers + 1)
    except MemoryError:
        raise
    except RuntimeError as error:  # zipfile's word for a password, or a method that it lacks
        raise InputError(f"Cannot decompress {name}, so unpack it first: {error}") from None
    except (
        OSError,
        EOFError,
        lzma.LZMAError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        zstd.ZstdError,
    ) as error:
        if re.search("alloc|memory", str(error), re.IGNORECASE):
            raise MemoryError from None
        raise InputError(f"Cannot decompress {name}, which is damaged or cut short: {error}") from None


def _one_layer(name: str, data: Data, expansion: Expansion) -> Iterator[tuple[str, Data]]:
    if codec := next((codec for magic, codec in _CODECS.items() if re.match(magic, data[:8])), None):
        packed, expanded = io.BytesIO(data), bytearray()
        with _open_stream(packed, codec) as stream:
            while block := stream.read(_BLOCK):
                expanded += expansion.add(block, len(block))
                expansion.check(len(expanded), packed.tell())
        yield name, expanded
    elif data[:4] == _ZIP:
        archive = zipfile.ZipFile(io.BytesIO(data))
        expansion.add(None, sum(member.file_size for member in archive.infolist()))
        members = sorted(member for member in archive.namelist() if member[-1] != "/" and is_data(member))
        yield from [(name, data)] if is_workbook(data) else ((f"{name}/{one}", archive.read(one)) for one in members)
    elif data[_TAR_MARK] == b"ustar" and b"\0" in data[: _TAR_MARK.start]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            for member in sorted((one for one in tar if one.isfile() and is_data(one.name)), key=lambda one: one.name):
                expansion.check(member.size)
                yield f"{name}/{member.name}", (tar.extractfile(member) or io.BytesIO()).read()
    else:
        yield name, data


def _open_stream(packed: io.BytesIO, codec: str) -> Any:
    if codec == "zstd":
        return zstd.ZstdFile(packed, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS})
    return lzma.open(packed) if codec == "xz" else pa.CompressedInputStream(packed, codec)
