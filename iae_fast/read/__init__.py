"""Turn a log, in whatever form it comes, into cascades.

Data flows one way: files (bytes) -> formats (rows) -> layouts (events) -> arrange (cascades).
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from iae_fast.read.options import ReadOptions as ReadOptions

if TYPE_CHECKING:
    from iae_fast.read.lists import read_table as read_table
    from iae_fast.read.lists import read_user_list as read_user_list
    from iae_fast.read.log import Log as Log
    from iae_fast.read.log import Reading as Reading
    from iae_fast.read.log import prepare as prepare
    from iae_fast.read.log import read as read
    from iae_fast.read.summary import Summary as Summary

# The CLI imports the options for `--help`, which must not wait for Arrow.
_HOMES = {"read_table": "lists", "read_user_list": "lists", "Summary": "summary"}
_HOMES |= dict.fromkeys(("Log", "Reading", "prepare", "read"), "log")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(name)
