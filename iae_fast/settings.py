"""What a model is trained with. Light to import, because the CLI shows these defaults."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from iae_fast.errors import InputError

Solver = Literal["vector", "radial"]
Task = Literal["audience", "order", "next"]

DEFAULT_METHOD = "iae-plus"
DEFAULT_TOP = 20
NEXT_STEPS = 199
"""The task `next` is judged on so many steps of a cascade, as in published tables."""
MAX_DIM = 4096
MAX_EPOCHS = 100_000
MAX_SAMPLE = 10_000


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}; choose from {', '.join(choices)}.")


def check_range(name: str, value: int | None, lowest: int, highest: float = math.inf) -> None:
    if value is not None and not (lowest <= value <= highest and value == int(value)):
        limits = f"of {lowest} or more" if highest == math.inf else f"from {lowest} to {highest:,}"
        raise InputError(f"{name} must be a whole number {limits}, not {value}.")


@dataclass(frozen=True)
class Settings:
    """None stands for the method's own default, or for a setting that the method does not have."""

    method: str = DEFAULT_METHOD
    solver: Solver | None = None
    dim: int | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    sample: int | None = None
    seed: int = 0
    deterministic: bool = False

    def __post_init__(self) -> None:
        if self.solver is not None:
            check_choice("solver", self.solver, get_args(Solver))
        check_range("--dim", self.dim, 1, MAX_DIM)
        check_range("--epochs", self.epochs, 0, MAX_EPOCHS)
        check_range("--sample", self.sample, 1, MAX_SAMPLE)
        check_range("--seed", self.seed, 0, 2**63 - 1)
        if self.learning_rate is not None and not 0 < self.learning_rate < 0.5:
            raise InputError(f"The learning rate must be above 0 and below 0.5, not {self.learning_rate}.")
