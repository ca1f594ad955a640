"""Tables of named features, and the columns that they get."""

from collections import namedtuple
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from iae_kernels.support.arrays import Float32s
from iae_kernels.support.simd import padded


@dataclass(frozen=True)
class Feature:
    name: str
    about: str
    """A phrase for the docs."""


@dataclass(frozen=True)
class Group[Kind: Feature]:
    """Features that are computed together, described together and hidden together in the ablation."""

    name: str
    about: str
    features: Sequence[Kind]
    simd: bool = False
    """Whether kernels compute the group in whole vectors. It is then padded with columns that get no weight."""

    @property
    def width(self) -> int:
        return padded(len(self.features)) if self.simd else len(self.features)

    @property
    def columns(self) -> Any:
        """Each feature's place within the group, as an attribute."""
        return _constants({feature.name: place for place, feature in enumerate(self.features)})

    def values(self, attribute: str, padding: float = 0) -> Float32s:
        """One attribute of every feature, for each of the group's columns."""
        values = [getattr(feature, attribute) for feature in self.features]
        return np.array(values + [padding] * (self.width - len(values)), np.float32)


class Table:
    """Groups side by side, as the columns of one row."""

    def __init__(self, name: str, *groups: Group[Feature]) -> None:
        self.name, self.groups = name, groups
        self.width = sum(group.width for group in groups)
        named = [
            (feature.name, self.start(group) + place)
            for group in groups
            for place, feature in enumerate(group.features)
        ]
        self.column_of = dict(named)
        assert len(self.column_of) == len(named), "two features have one name"

    def start(self, group: Group[Feature]) -> int:
        return sum(earlier.width for earlier in self.groups[: self.groups.index(group)])

    @property
    def columns(self) -> Any:
        """Each feature's column, as an attribute."""
        return _constants(self.column_of)


def _constants(numbers: dict[str, int]) -> Any:
    """Numba compiles the fields of a global named tuple into constants."""
    return namedtuple("Columns", numbers)(**numbers)
