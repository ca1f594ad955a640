"""Checks of simple arguments. Each error names the argument."""

import math
from collections.abc import Collection
from numbers import Real
from typing import cast

from iae_fast.errors import bad_argument


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise bad_argument(name, f"cannot be {value!r}; choose from {', '.join(choices)}.")


def check_type(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise bad_argument(name, f"must be a {kind.__name__}, not {type(value).__name__}.")


def boolean(name: str, value: object) -> bool:
    """Takes 0, 1 and NumPy's booleans too, but no text: "no" would count as true."""
    if not hasattr(value, "__len__") and value in (False, True):
        return bool(value)
    raise bad_argument(name, f"must be True or False, not {value!r}.")


def whole_number(name: str, value: object, lowest: int, highest: float = math.inf) -> int:
    """Takes NumPy's integers and whole floats too."""
    if isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0:
        number = int(cast(float, value))
        if lowest <= number <= highest:
            return number
    limits = f"of {lowest} or more" if highest == math.inf else f"from {lowest} to {highest:,}"
    raise bad_argument(name, f"must be a whole number {limits}, not {value!r}.")


def number_between(name: str, value: object, above: float, below: float) -> float:
    if isinstance(value, Real) and above < float(value) < below:
        return float(value)
    raise bad_argument(name, f"must be above {above:g} and below {below:g}, not {value!r}.")
