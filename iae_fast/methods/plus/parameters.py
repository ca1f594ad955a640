"""What the default method learns, and its form as the arrays of a model file."""

from typing import Any, NamedTuple, get_args

import numpy as np

from iae_fast.core.history import MAX_EVENTS, History
from iae_fast.methods.base import Arrays
from iae_fast.methods.plus.signals import SIGNALS
from iae_fast.settings import RankTask, Settings
from iae_fast.storage.checks import ANY_LENGTH, ArrayChecker, require
from iae_kernels.plus.columns import CANDIDATE, QUERY, USER_STATS
from iae_kernels.plus.dense import HIDDEN
from iae_kernels.plus.limits import MAX_SLOTS
from iae_kernels.plus.mlp import TO_POSITION, TO_SCORE, WEIGHT_ROWS
from iae_kernels.plus.rates import COEFFICIENTS
from iae_kernels.plus.silent import COUNT, SLOT_VALUES, SMALL_COUNT
from iae_kernels.plus.size import network as size_network
from iae_kernels.plus.size.columns import SIZE
from iae_kernels.plus.size.forecast import SCALING_ROWS
from iae_kernels.plus.size.norms import DAY_STEPS, DELAY_STEPS, Norms
from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s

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
_SHORTEST_TIME = np.finfo(np.float64).smallest_subnormal
_PLAIN_FIELDS = ("trained_events", "retrieval_weights", "ending", "position", "position_trust")
_PERIODS = 2
MAX_HORIZONS = 16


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
    """Per kind of query; see `iae_kernels.plus.rates`."""


class SizeModel(NamedTuple):
    """See `iae_kernels.plus.size`."""

    norms: Norms
    weights: Float32s
    scaling: Float32s
    horizons: Float64s
    most_adopters: int
    """No forecast goes past this."""


class Parameters(NamedTuple):
    trained_events: int
    """The size of the log that everything but the spaces was trained on, before any update."""
    slots: SlotTable
    retrieval_weights: Float32s
    """Per kind of query, one for each of `SIGNALS`."""
    rerankers: dict[RankTask, Reranker]
    ending: Float32s
    """Per kind of query: the log odds that no adopter is left, from the query features."""
    size: SizeModel
    position: Float32s
    """Per period; see `position.fit_position_model`."""
    position_trust: float

    def to_arrays(self) -> Arrays:
        arrays: Arrays = {name: np.asarray(getattr(self, name)) for name in _PLAIN_FIELDS}
        arrays |= {f"size_{name}": np.asarray(getattr(self.size, name)) for name in SizeModel._fields[1:]}
        for prefix, part in (("slot", self.slots), ("norm", self.size.norms)):
            arrays |= {f"{prefix}_{name}": np.asarray(array) for name, array in part._asdict().items()}
        for task, reranker in self.rerankers.items():
            arrays[f"{task}_weights"] = reranker.weights[_STORED_WEIGHT_ROWS]
            arrays[f"{task}_calibration"] = reranker.calibration
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Parameters:
        def stored(name: str) -> Any:
            return arrays[name] if arrays[name].ndim else arrays[name].item()

        rerankers = {}
        for task in TASKS:
            weights = np.zeros((WEIGHT_ROWS, HIDDEN), np.float32)
            weights[_STORED_WEIGHT_ROWS] = arrays[f"{task}_weights"]
            rerankers[task] = Reranker(weights, arrays[f"{task}_calibration"])
        norms = Norms._make(stored(f"norm_{name}") for name in Norms._fields)
        return cls(
            stored("trained_events"),
            SlotTable._make(arrays[f"slot_{name}"] for name in SlotTable._fields),
            arrays["retrieval_weights"],
            rerankers,
            arrays["ending"],
            SizeModel._make([norms, *(stored(f"size_{name}") for name in SizeModel._fields[1:])]),
            arrays["position"],
            stored("position_trust"),
        )


def check_arrays(checker: ArrayChecker, history: History, settings: Settings) -> None:
    trained_events = checker.numbers("trained_events", np.int64, (), 2, MAX_EVENTS)
    offsets, _ = checker.runs("slot_offsets", "slot_user", history.users, history.users, MAX_SLOTS)
    values = checker.numbers("slot_values", np.float32, (int(offsets[-1]), SLOT_VALUES), -MAX_EVENTS, MAX_EVENTS)
    require(all(values[:, count].min(initial=0) >= 0 for count in (COUNT, SMALL_COUNT)), "a slot has a negative count")
    checker.numbers("retrieval_weights", np.float32, (QUERY_KINDS, len(SIGNALS)), 0, _LARGEST_COEFFICIENT)
    checker.numbers("position_trust", np.float64, (), 0, 1)
    shapes: dict[str, tuple[int, ...]] = {
        "ending": (QUERY_KINDS, QUERY.width),
        "position": (_PERIODS, USER_STATS.width + 1),
        "size_weights": (size_network.WEIGHT_ROWS, HIDDEN),
        "size_scaling": (SCALING_ROWS, SIZE.width),
    }
    for task in TASKS:
        shapes[f"{task}_weights"] = len(_STORED_WEIGHT_ROWS), HIDDEN
        shapes[f"{task}_calibration"] = QUERY_KINDS, COEFFICIENTS
    for name, shape in shapes.items():
        checker.numbers(name, np.float32, shape, -_LARGEST_COEFFICIENT, _LARGEST_COEFFICIENT)
    _check_size_model(checker, int(trained_events))


def _check_size_model(checker: ArrayChecker, trained_events: int) -> None:
    checker.numbers("size_most_adopters", np.int64, (), 2, 2 * trained_events)
    horizons = checker.numbers("size_horizons", np.float64, (ANY_LENGTH,), lowest=_SHORTEST_TIME)
    require(0 < len(horizons) <= MAX_HORIZONS and np.all(np.diff(horizons) > 0), "its horizons do not rise")
    checker.numbers("norm_short_wait", np.float64, (), lowest=_SHORTEST_TIME)
    checker.numbers("norm_day", np.float64, (), lowest=0)
    checker.numbers("norm_large_size", np.float64, (), 1, MAX_EVENTS)
    checker.numbers("norm_mean_log_size", np.float64, (), 0, np.log(MAX_EVENTS))
    for name, dtype, steps in (("by_time_of_day", np.float64, DAY_STEPS), ("by_delay", np.float32, DELAY_STEPS)):
        require(np.all(np.diff(checker.numbers(f"norm_{name}", dtype, (steps + 1,), 0, 1)) >= 0), f"{name} falls")
