"""The limit on how much a compressed file may grow."""

from iae_fast.errors import InputError

MAX_EXPANDED = 16 << 30
MAX_EXPANSION = 200
"""Logs shrink 5 to 50 times. A file that has grown more than this, and past `FREE_EXPANSION`, is not a log."""
FREE_EXPANSION = 256 << 20


class Expansion:
    def __init__(self, name: str, packed: int) -> None:
        self._name, self._packed, self._total = name, packed, 0

    def check(self, expanded: int, packed: int | None = None) -> None:
        """With `packed`, only so many bytes of the file have been read so far."""
        if expanded > max(FREE_EXPANSION, MAX_EXPANSION * (self._packed if packed is None else packed)):
            limit = f"{MAX_EXPANSION} times its size"
        elif expanded > MAX_EXPANDED:
            limit = f"{MAX_EXPANDED >> 30} GiB"
        else:
            return
        raise InputError(f"{self._name} expands past the limit of {limit}; if it is a log, save it as plain CSV first.")

    def add[Part](self, part: Part, size: int) -> Part:
        self._total += size
        self.check(self._total)
        return part
