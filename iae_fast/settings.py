"""What a model is trained with. Light to import, because the CLI shows these defaults."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from iae_fast.runtime.arguments import boolean, check_choice, number_between, whole_number

Solver = Literal["vector", "radial"]
UserTask = Literal["audience", "order", "next"]
"""The tasks that every method answers."""
Task = Literal[UserTask, "size"]
RankTask = Literal["audience", "next"]

DEFAULT_METHOD = "iae-plus"
DEFAULT_TOP = 20
DEFAULT_TEST_SHARE = 0.2
RANGE_QUANTILES = (0.1, 0.9)
"""Of a forecast's range."""
DEFAULT_SEEDS, DEFAULT_WATCHED = 10, 20
DEFAULT_MOMENTS = 40
NEXT_STEPS = 199
"""The task `next` is judged on so many steps of a cascade, as in published tables."""
MAX_SEED = 2**63 - 1
MAX_LEARNING_RATE = 0.5
"""At this rate a step would put a slot exactly on its source."""
_WHOLE_NUMBER_RANGES = {"dim": (1, 4096), "epochs": (0, 100_000), "sample": (1, 10_000)}


@dataclass(frozen=True)
class Settings:
    """What a model is trained with. Each field is an argument of `fit`, and is described there.

    None stands for the method's own default, or for a setting that the method does not have.

    Example:
        >>> iae_fast.fit([["ann", "bob", "cy"]], "iae", dim=8).settings.epochs
        10
    """

    method: str = DEFAULT_METHOD
    solver: Solver | None = None
    dim: int | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    sample: int | None = None
    seed: int = 0
    deterministic: bool = False

    def __post_init__(self) -> None:
        checked: dict[str, float] = {
            "seed": whole_number("seed", self.seed, 0, MAX_SEED),
            "deterministic": boolean("deterministic", self.deterministic),
        }
        if self.solver is not None:
            check_choice("solver", self.solver, get_args(Solver))
        if self.learning_rate is not None:
            checked["learning_rate"] = number_between("learning_rate", self.learning_rate, 0, MAX_LEARNING_RATE)
        for name, limits in _WHOLE_NUMBER_RANGES.items():
            if getattr(self, name) is not None:
                checked[name] = whole_number(name, getattr(self, name), *limits)
        # Plain Python numbers, so that equal settings give equal files.
        for name, value in checked.items():
            object.__setattr__(self, name, value)


METHOD_SETTINGS = tuple(field.name for field in fields(Settings) if field.default is None)
"""The settings that only some methods have."""
NUMERIC_SETTINGS = tuple(name for name in METHOD_SETTINGS if name != "solver")
