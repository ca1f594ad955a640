"""Predict who will share a message, and in what order."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from iae_fast.errors import IaeError as IaeError

# Names load on first use, so that `iae-fast --help` does not wait for Numba and Arrow.
_HOMES = {
    "IaeError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
