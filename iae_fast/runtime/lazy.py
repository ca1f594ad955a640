"""Attributes that are costly to compute, and that several threads may want at once."""

import threading
from collections.abc import Callable
from typing import Any


class computed_once[Value]:
    """Like `functools.cached_property`, which would let each thread compute a copy of its own."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        name, known = self._compute.__name__, vars(instance)
        with known.setdefault(f"_lock_of_{name}", threading.Lock()):
            if name not in known:
                known[name] = self._compute(instance)
        value: Value = known[name]
        return value
