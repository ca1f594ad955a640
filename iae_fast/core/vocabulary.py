"""Between users' text ids and their dense numbers."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from iae_fast.core.text import text_buffers
from iae_kernels.support.arrays import Int32s, Int64s, UInt64s
from iae_kernels.support.hashing import fill_table, hash_texts, look_up_hashes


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
    def _table(self) -> tuple[Int32s, Int64s]:
        """A hash table of the ids, and the ids whose hash an earlier one has too."""
        # Arrow would build a hash table of every user again for each lookup.
        table, first_equal = np.full(2 << len(self.ids).bit_length(), -1, np.int32), np.empty(len(self.ids), np.int32)
        fill_table(self.hashes, table, first_equal)
        return table, np.flatnonzero(first_equal != np.arange(len(self.ids)))

    def is_distinct(self) -> bool:
        _, repeats = self._table
        return all(self.ids[at] != self.ids[self.numbers(self.ids[at : at + 1])[0]] for at in repeats)

    def numbers(self, ids: pa.Array) -> Int32s:
        """Each id's number, or -1."""
        numbers = np.empty(len(ids), np.int32)
        look_up_hashes(self.hashes, self._table[0], hashes_of(ids), numbers)
        return numbers
