"""Checking the arrays of a model file. Kernels trust their input, so nothing unchecked may reach them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from iae_fast.core.text import texts_from
from iae_kernels.logs.checking import count_distinct_members
from iae_kernels.support.arrays import Int64s

ANY_LENGTH = -1


class Inconsistent(ValueError):
    """What a model file holds cannot have been written by `fit`. The message is a clause that says why."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Inconsistent(problem)


class ArrayChecker:
    """Checks the arrays under one prefix by name, and knows which of them nobody asked about."""

    def __init__(self, prefix: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._prefix, self._arrays = prefix, arrays
        self._unchecked = set(arrays)

    def has(self, name: str) -> bool:
        return name in self._arrays

    def shaped(self, name: str, dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
        """An array of this type and shape, whatever its values."""
        require(self.has(name), f"{self._prefix}{name} is missing")
        array = self._arrays[name]
        require(array.dtype == dtype, f"{self._prefix}{name} holds {array.dtype} in place of {np.dtype(dtype)}")
        fits = array.ndim == len(shape) and all(
            wanted in (ANY_LENGTH, found) for wanted, found in zip(shape, array.shape, strict=True)
        )
        require(fits, f"{self._prefix}{name} has the wrong shape, {array.shape}")
        self._unchecked.discard(name)
        return array

    def numbers(
        self, name: str, dtype: DTypeLike, shape: tuple[int, ...], lowest: float = -math.inf, highest: float = math.inf
    ) -> NDArray[Any]:
        """An array of finite numbers from `lowest` to `highest`."""
        array = self.shaped(name, dtype, shape)
        if array.size:
            # A single NaN makes both extremes NaN.
            least, most = array.min().item(), array.max().item()
            require(math.isfinite(least) and math.isfinite(most), f"{self._prefix}{name} is not finite")
            require(lowest <= least and most <= highest, f"{self._prefix}{name} has a value out of range")
        return array

    def runs(
        self, offsets_name: str, member_name: str, runs: int, members: int, longest: float = math.inf
    ) -> tuple[Int64s, Int64s]:
        """Runs of distinct numbers below `members`, laid end to end. Returns their offsets and each number's count."""
        member = self.numbers(member_name, np.int32, (ANY_LENGTH,), 0, members - 1)
        offsets = self._offsets(offsets_name, np.int64, len(member))
        fits = len(offsets) == runs + 1 and np.diff(offsets).max(initial=0) <= longest
        require(fits, f"{self._prefix}{offsets_name} has too few runs, too many, or one that is too long")
        counts = np.zeros(members, np.int64)
        distinct = count_distinct_members(offsets, member, np.full(members, -1, np.int32), counts)
        require(distinct, f"{self._prefix}{member_name} lists a user twice in one run")
        return offsets, counts

    def texts(self, name: str) -> pa.Array:
        data = self.shaped(f"{name}.bytes", np.uint8, (ANY_LENGTH,))
        offsets = self._offsets(f"{name}.offsets", np.int32, len(data))
        try:
            return texts_from(data, offsets)
        except pa.ArrowInvalid:
            raise Inconsistent(f"{self._prefix}{name} is not UTF-8 text") from None

    def finish(self) -> None:
        """Refuse any array that was not checked."""
        require(not self._unchecked, f"{self._prefix}{min(self._unchecked, default='')} does not belong in it")

    def _offsets(self, name: str, dtype: DTypeLike, total: int) -> NDArray[Any]:
        offsets = self.shaped(name, dtype, (ANY_LENGTH,))
        rises = len(offsets) and offsets[0] == 0 and offsets[-1] == total and np.all(offsets[1:] >= offsets[:-1])
        require(rises, f"{self._prefix}{name} does not rise from 0 to the {total:,} items that it divides")
        return offsets
