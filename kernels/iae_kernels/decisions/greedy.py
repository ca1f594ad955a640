"""Lazy greedy choice of candidates who together cover the most.

A candidate's gain can only fall as others are chosen. So the candidates wait in a heap by their last known gain, and
only the one at its top is ever measured again.
"""

from typing import NamedTuple

import numpy as np

from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s, as_int64
from iae_kernels.support.jit import helper, inline, kernel


class Coverage(NamedTuple):
    """Candidate c covers the share `share[e]` of `item[e]`, for each e in `offsets[c]:offsets[c + 1]`."""

    offsets: Int64s
    item: Int32s
    share: Float32s
    unshared: Float64s  # per candidate: a gain that no other can take away
    worth: Float64s  # per item
    independent: bool  # whether shares are probabilities; otherwise only an item's largest share counts


class Spending(NamedTuple):
    cost: Float64s  # per candidate
    priority: Float64s  # per candidate: what a unit of gain counts for in the choice
    budget: float


class Picks(NamedTuple):
    candidate: Int32s
    gain: Float64s


class _Heap(NamedTuple):
    candidate: Int32s
    bound: Float64s  # per candidate: at least their gain times their priority


def choose(coverage: Coverage, spending: Spending, most: int) -> Picks:
    """Up to `most` candidates in the order of their choice. Of equal ones the first is taken."""
    count = len(spending.cost)
    picks = Picks(np.empty(min(most, count), np.int32), np.empty(min(most, count)))
    heap = _Heap(np.arange(count, dtype=np.int32), np.empty(count))
    chosen = _choose(coverage, spending, heap, np.zeros(len(coverage.worth), np.float32), picks)
    return Picks(picks.candidate[:chosen], picks.gain[:chosen])


def gains_of(coverage: Coverage, candidates: Int32s) -> Float64s:
    """What each of these candidates adds to those before them. One that is numbered -1 covers nothing."""
    gains = np.zeros(len(candidates))
    _add_in_turn(coverage, np.zeros(len(coverage.worth), np.float32), Picks(candidates, gains))
    return gains


@inline
def _added(coverage: Coverage, covered: Float32s, entry: int) -> np.float32:
    share, before = coverage.share[entry], covered[np.uint32(coverage.item[entry])]
    return np.float32(max(share - before * (share if coverage.independent else np.float32(1)), np.float32(0)))


@helper
def _gain(coverage: Coverage, covered: Float32s, candidate: int) -> float:
    gain = coverage.unshared[candidate]
    for entry in range(np.uint64(coverage.offsets[candidate]), np.uint64(coverage.offsets[candidate + 1])):
        gain += coverage.worth[np.uint32(coverage.item[entry])] * _added(coverage, covered, entry)
    return float(gain)


@helper
def _cover(coverage: Coverage, covered: Float32s, candidate: int) -> None:
    for entry in range(np.uint64(coverage.offsets[candidate]), np.uint64(coverage.offsets[candidate + 1])):
        covered[np.uint32(coverage.item[entry])] += _added(coverage, covered, entry)


@inline
def _is_ahead(heap: _Heap, first: int, second: int) -> bool:
    return bool(heap.bound[first] > heap.bound[second] or (heap.bound[first] == heap.bound[second] and first < second))


@helper
def _sift_down(heap: _Heap, size: int, at: int) -> None:
    order = heap.candidate
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and _is_ahead(heap, order[child + 1], order[child])
        if not _is_ahead(heap, order[child], order[at]):
            return
        order[at], order[child], at = order[child], order[at], child


@kernel
def _choose(coverage: Coverage, spending: Spending, heap: _Heap, covered: Float32s, picks: Picks) -> int:
    size, chosen, left, top = len(heap.candidate), 0, spending.budget, as_int64(0)
    for candidate in range(size):
        heap.bound[candidate] = _gain(coverage, covered, candidate) * spending.priority[candidate]
    for at in range(size // 2 - 1, -1, -1):
        _sift_down(heap, size, at)
    while size > 0 and chosen < len(picks.candidate):
        candidate = as_int64(heap.candidate[top])
        if spending.cost[candidate] <= left:
            gain = _gain(coverage, covered, candidate)
            heap.bound[candidate] = gain * spending.priority[candidate]
            _sift_down(heap, size, top)
            if heap.candidate[top] != candidate:
                continue
            _cover(coverage, covered, candidate)
            picks.candidate[chosen], picks.gain[chosen] = candidate, gain
            chosen, left = chosen + 1, left - spending.cost[candidate]
        size -= 1
        heap.candidate[top] = heap.candidate[size]
        _sift_down(heap, size, top)
    return chosen


@kernel
def _add_in_turn(coverage: Coverage, covered: Float32s, picks: Picks) -> None:
    for at in range(len(picks.candidate)):
        candidate = as_int64(picks.candidate[at])
        if candidate >= 0:
            picks.gain[at] = _gain(coverage, covered, candidate)
            _cover(coverage, covered, candidate)
