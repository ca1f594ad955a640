"""What the default method learns, and its form as the arrays of a model file."""

from typing import NamedTuple, get_args

import numpy as np

from iae_fast.core.history import MAX_EVENTS, History
from iae_fast.methods.base import Arrays
from iae_fast.methods.plus.signals import SIGNALS
from iae_fast.settings import RankTask, Settings
from iae_fast.storage.checks import ArrayChecker, require
from iae_kernels.plus.columns import CANDIDATE, QUERY, USER_STATS
from iae_kernels.plus.limits import MAX_SLOTS
from iae_kernels.plus.mlp import HIDDEN, TO_POSITION, TO_SCORE, WEIGHT_ROWS
from iae_kernels.plus.silent import COUNT, SLOT_VALUES, SMALL_COUNT
from iae_kernels.support.arrays import Float32s, Int32s, Int64s

TASKS: tuple[RankTask, ...] = get_args(RankTask)
QUERY_KINDS = 2
"""Most parts are fitted twice: for running cascades, and then for sources alone."""

# The file has no rows for padding, so it does not depend on the width of a SIMD vector.
_STORED_WEIGHT_ROWS = [
    *CANDIDATE.column_of.values(),
    *(CANDIDATE.width + column for column in QUERY.column_of.values()),
    TO_SCORE,
    TO_POSITION,
]
_LARGEST_COEFFICIENT = 1e6  # far above any that is fitted, and far below any that overflows a score


class SlotTable(NamedTuple):
    """The sources' spaces. User u's space is slots `offsets[u]:offsets[u + 1]`."""

    offsets: Int64s
    user: Int32s
    values: Float32s
    """See `iae_kernels.plus.silent`."""


class Reranker(NamedTuple):
    weights: Float32s
    """See `iae_kernels.plus.mlp`."""
    calibration: Float32s
    """Per kind of query: log odds from the query features and, last, from a candidate's log share."""


class SizeModel(NamedTuple):
    """Per kind of query, coefficients of the query features."""

    log_size: Float32s
    """For the logarithm of one plus the further adopters."""
    end: Float32s
    """For the log odds that there are none."""


class PositionModel(NamedTuple):
    """Where a user usually comes among a cascade's adopters, from 0 to 1."""

    coefficients: Float32s
    """Of the user statistics and, last, an intercept."""
    of_unknown_users: Float32s
    """One number."""


class Parameters(NamedTuple):
    short_wait: float
    slots: SlotTable
    retrieval_weights: Float32s
    """Per kind of query, one for each of `SIGNALS`."""
    rerankers: dict[RankTask, Reranker]
    size: SizeModel
    position: PositionModel

    def to_arrays(self) -> Arrays:
        arrays: Arrays = {"short_wait": np.array([self.short_wait]), "retrieval_weights": self.retrieval_weights}
        for prefix, part in (("slot", self.slots), ("size", self.size), ("position", self.position)):
            arrays |= {f"{prefix}_{name}": array for name, array in part._asdict().items()}
        for task, reranker in self.rerankers.items():
            arrays[f"{task}_weights"] = reranker.weights[_STORED_WEIGHT_ROWS]
            arrays[f"{task}_calibration"] = reranker.calibration
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Parameters":
        rerankers = {}
        for task in TASKS:
            weights = np.zeros((WEIGHT_ROWS, HIDDEN), np.float32)
            weights[_STORED_WEIGHT_ROWS] = arrays[f"{task}_weights"]
            rerankers[task] = Reranker(weights, arrays[f"{task}_calibration"])
        return cls(
            float(arrays["short_wait"][0]),
            SlotTable._make(arrays[f"slot_{name}"] for name in SlotTable._fields),
            arrays["retrieval_weights"],
            rerankers,
            SizeModel._make(arrays[f"size_{name}"] for name in SizeModel._fields),
            PositionModel._make(arrays[f"position_{name}"] for name in PositionModel._fields),
        )


def check_arrays(checker: ArrayChecker, history: History, settings: Settings) -> None:
    checker.numbers("short_wait", np.float64, (1,), lowest=np.finfo(np.float64).smallest_subnormal)
    offsets, _ = checker.runs("slot_offsets", "slot_user", history.users, history.users, MAX_SLOTS)
    values = checker.numbers("slot_values", np.float32, (int(offsets[-1]), SLOT_VALUES), -MAX_EVENTS, MAX_EVENTS)
    require(all(values[:, count].min(initial=0) >= 0 for count in (COUNT, SMALL_COUNT)), "a slot has a negative count")
    checker.numbers("retrieval_weights", np.float32, (QUERY_KINDS, len(SIGNALS)), 0, _LARGEST_COEFFICIENT)
    checker.numbers("position_of_unknown_users", np.float32, (1,), 0, 1)
    shapes: dict[str, tuple[int, ...]] = {
        "size_log_size": (QUERY_KINDS, QUERY.width),
        "size_end": (QUERY_KINDS, QUERY.width),
        "position_coefficients": (USER_STATS.width + 1,),
    }
    for task in TASKS:
        shapes[f"{task}_weights"] = len(_STORED_WEIGHT_ROWS), HIDDEN
        shapes[f"{task}_calibration"] = QUERY_KINDS, QUERY.width + 1
    for name, shape in shapes.items():
        checker.numbers(name, np.float32, shape, -_LARGEST_COEFFICIENT, _LARGEST_COEFFICIENT)
