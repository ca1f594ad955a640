"""Between users' text ids and their dense numbers."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from iae_fast.errors import InputError
from iae_kernels.arrays import Bytes, Ints, Longs, Words
from iae_kernels.chance import hash_texts


def text_buffers(texts: pa.Array) -> tuple[Bytes, Ints]:
    """Copies of a string array's bytes and offsets."""
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]].copy(), offsets - offsets[0]


def texts_from(data: Bytes, offsets: Ints) -> pa.Array:
    texts = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))
    texts.validate(full=True)
    return texts


def texts_of(texts: list[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeError as error:
        raise InputError(f"A user id is not valid text: {error}") from error


def hashes_of(texts: pa.Array) -> Words:
    hashes = np.empty(len(texts), np.uint64)
    if len(texts):
        hash_texts(*text_buffers(texts), hashes)
    return hashes


class Vocabulary:
    def __init__(self, ids: pa.Array) -> None:
        self.ids = ids

    @cached_property
    def hashes(self) -> Words:
        return hashes_of(self.ids)

    @cached_property
    def _by_hash(self) -> tuple[Words, Longs]:
        # Arrow would build a hash table of every user again for each lookup.
        order = np.argsort(self.hashes)
        return self.hashes[order], order

    def numbers(self, ids: pa.Array) -> Ints:
        """Each id's number, or -1."""
        hashes, order = self._by_hash
        wanted = hashes_of(ids)
        at = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
        return np.where(hashes[at] == wanted, order[at], -1).astype(np.int32)
