"""Between users' text ids and their dense numbers."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from iae_fast.core.text import text_buffers
from iae_kernels.support.arrays import Int32s, Int64s, UInt64s
from iae_kernels.support.hashing import hash_texts


def hashes_of(texts: pa.Array) -> UInt64s:
    hashes = np.empty(len(texts), np.uint64)
    data, offsets = text_buffers(texts)
    # Numba would compile the kernel once for writable buffers and again for read-only ones.
    data.flags.writeable = False
    hash_texts(data, offsets, hashes)
    return hashes


class Vocabulary:
    def __init__(self, ids: pa.Array) -> None:
        self.ids = ids

    @cached_property
    def hashes(self) -> UInt64s:
        return hashes_of(self.ids)

    @cached_property
    def _by_hash(self) -> tuple[UInt64s, Int64s]:
        # Arrow would build a hash table of every user again for each lookup.
        order = np.argsort(self.hashes)
        return self.hashes[order], order

    def is_distinct(self) -> bool:
        hashes, order = self._by_hash
        equal = np.flatnonzero(hashes[1:] == hashes[:-1])
        return all(self.ids[order[at]] != self.ids[order[at + 1]] for at in equal)

    def numbers(self, ids: pa.Array) -> Int32s:
        """Each id's number, or -1."""
        hashes, order = self._by_hash
        wanted = hashes_of(ids)
        at = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
        return np.where(hashes[at] == wanted, order[at], -1).astype(np.int32)
