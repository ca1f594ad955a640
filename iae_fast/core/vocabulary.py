"""Between users' text ids and their dense numbers."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from iae_fast.core.text import text_buffers
from iae_kernels.support.arrays import Int32s, Int64s, UInt64s
from iae_kernels.support.hashing import fill_table, hash_texts, look_up_hashes, number_hashes

_TEXTS_AT_ONCE = 1 << 16


def hashes_of(texts: pa.Array) -> UInt64s:
    hashes = np.empty(len(texts), np.uint64)
    data, offsets = text_buffers(texts)
    # Numba would compile the kernel once for writable buffers and again for read-only ones.
    data.flags.writeable = False
    hash_texts(data, offsets, hashes)
    return hashes


def number_texts(texts: pa.ChunkedArray) -> tuple[Int32s, pa.Array]:
    """Each text's number in order of first appearance, and the distinct texts. There must be some, and no null.

    Texts are told apart by their hashes, as in a `Vocabulary`, several times as fast as Arrow's `dictionary_encode`.
    """
    numbers, names, count = np.empty(len(texts), np.int32), [], 0
    known, table = np.empty(len(texts), np.uint64), np.empty(0, np.int32)  # pages that stay unused cost nothing
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        part = texts[start : start + _TEXTS_AT_ONCE]
        if 2 * (count + len(part)) > len(table):
            table, _ = _table_of(known[:count], count + len(part))
        wanted, is_new = np.concatenate([hashes_of(chunk) for chunk in part.chunks]), np.empty(len(part), np.bool_)
        count = number_hashes(known, count, table, wanted, numbers[start:], is_new)
        names += part.filter(is_new).chunks
    return numbers, pa.concat_arrays(names)


def _table_of(hashes: UInt64s, room: int) -> tuple[Int32s, Int32s]:
    """A hash table that `room` hashes fill at most by half, and the index of the first hash that equals each."""
    table, first_equal = np.full(2 << room.bit_length(), -1, np.int32), np.empty(len(hashes), np.int32)
    fill_table(hashes, table, first_equal)
    return table, first_equal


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
        table, first_equal = _table_of(self.hashes, len(self.ids))
        return table, np.flatnonzero(first_equal != np.arange(len(self.ids)))

    def is_distinct(self) -> bool:
        _, repeats = self._table
        return all(self.ids[at] != self.ids[self.numbers(self.ids[at : at + 1])[0]] for at in repeats)

    def numbers(self, ids: pa.Array) -> Int32s:
        """Each id's number, or -1."""
        return self.numbers_of_hashes(hashes_of(ids))

    def numbers_of_hashes(self, hashes: UInt64s) -> Int32s:
        numbers = np.empty(len(hashes), np.int32)
        look_up_hashes(self.hashes, self._table[0], hashes, numbers)
        return numbers
