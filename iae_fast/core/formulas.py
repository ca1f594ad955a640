"""Keeping text as text in a spreadsheet, which would run a cell that looks like a formula."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.text import text_buffers

# Leading apostrophes are part of both patterns, so that escaping can be undone exactly.
_FORMULA = "^'*(?:[\t\r\n]|\\s*[-=+@\uff1d\uff0b\uff0d\uff20])"
_HARMLESS = r"^'*(?:@[\pL\pN_][\pL\pN_.@-]*|[-+]\d+(?:\.\d+)?)$"


def escape_formulas(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each cell that a spreadsheet could run."""
    risky = _formulas(cells, b"-=+@' \t\r\n\f\xef")
    return cells if risky is None else pc.if_else(risky, pc.binary_replace_slice(cells, 0, 0, "'"), cells)


def unescape_formulas(cells: pa.Array) -> pa.Array:
    risky = _formulas(cells, b"'")
    if risky is None:
        return cells
    return pc.if_else(pc.and_(risky, pc.starts_with(cells, "'")), pc.utf8_slice_codeunits(cells, 1), cells)


def _formulas(cells: pa.Array, openers: bytes) -> pa.Array | None:
    """Which cells could run. None if no cell begins with one of the openers, which is quick to see."""
    text, offsets = text_buffers(cells)
    if not np.isin(text[offsets[offsets < len(text)]], np.frombuffer(openers, np.uint8), kind="table").any():
        return None
    return pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS))
