"""What a study is asked to run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from iae_fast.errors import InputError
from iae_fast.methods import METHODS, find_method
from iae_fast.settings import Settings, Task, check_choice, check_range

TASKS: tuple[Task, ...] = get_args(Task)
SWEEPABLE = ("dim", "learning_rate", "epochs", "sample")
MAX_SEEDS = 1000


def check_request(methods: Sequence[str], tasks: Sequence[str], seeds: int, fixed: Settings) -> None:
    for method in methods:
        check_choice("method", method, METHODS)
    for task in tasks:
        check_choice("task", task, TASKS)
    if not tasks:
        raise InputError(f"Name at least one task: {', '.join(TASKS)}.")
    check_range("--seeds", seeds, 1, MAX_SEEDS)
    check_range("--seed", fixed.seed, 0, 2**63 - seeds)


def settings_for(method: str, fixed: Settings) -> Settings:
    """Those of the fixed settings that the method has."""
    lacking = {"solver", *SWEEPABLE} - find_method(method).defaults.keys()
    return replace(fixed, method=method, **dict.fromkeys(lacking))  # type: ignore[arg-type]
