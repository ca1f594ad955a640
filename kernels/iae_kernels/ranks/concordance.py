"""The share of pairs that a prediction puts in order, in n log n time."""

import numpy as np

from iae_kernels.support.arrays import Float64s, Int32s, Int64s
from iae_kernels.support.jit import inline, kernel


@inline
def _count_up_to(tree: Int64s, grade: int) -> int:
    count = 0
    while grade > 0:
        count += tree[grade]
        grade -= grade & -grade
    return count


@kernel
def concordance(offsets: Int64s, position: Int32s, grade: Int64s, tree: Int64s, share: Float64s) -> None:
    """`grade` is the predicted place within the run, from 1 and equal for ties, which count half.

    Pairs with equal positions are left out, and a run without pairs gets NaN. `tree` is scratch for a Fenwick tree.
    """
    for run in range(len(share)):
        first, stop = offsets[run], offsets[run + 1]
        tree[: stop - first + 1] = 0
        right, pairs, entered = 0.0, 0, first
        for event in range(first, stop):
            while position[entered] < position[event]:
                at = grade[entered]
                while at <= stop - first:
                    tree[at] += 1
                    at += at & -at
                entered += 1
            right += (_count_up_to(tree, grade[event] - 1) + _count_up_to(tree, grade[event])) / 2
            pairs += entered - first
        share[run] = right / pairs if pairs else np.nan
