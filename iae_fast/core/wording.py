"""Counts, ids and tables as text for people. Light to import, because the CLI needs it for every message."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

SEEDS_CAVEAT = "This is a prediction from past posts, not a measured effect of paying someone."
_LONGEST_QUOTE, _LONGEST_LISTING, _LONGEST_ID = 60, 12, 160


def count(number: int, noun: str) -> str:
    """A number with its noun. `{s}` marks where the plural's s goes, if not at the end."""
    return f"{number:,} " + (noun if "{s}" in noun else noun + "{s}").format(s="" if number == 1 else "s")


def quote(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - len("...")] + "...")


def listing(names: Sequence[str]) -> str:
    more = len(names) - _LONGEST_LISTING
    return ", ".join(map(quote, names[:_LONGEST_LISTING])) + (f" and {more} more" if more > 0 else "")


def shortened(text: str, longest: int = _LONGEST_ID) -> str:
    """With its beginning and its end, since ids such as links differ at the end."""
    text = plain(text if len(text) <= 2 * longest else text[:longest] + text[-longest:])
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-(longest // 2) + 1 :]}"


def plain(text: str) -> str:
    """Spell out control characters, so that an id cannot act as an escape code."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def format_rows(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Rows as lines of aligned columns under their keys, with numbers to the right."""
    columns = []
    for name in dict.fromkeys(key for row in rows for key in row):
        values = [row.get(name) for row in rows]
        cells = [name, *map(_cell, values)]
        width = max(map(_width, cells))
        numeric = any(isinstance(value, int | float) for value in values)
        gaps = [" " * (width - _width(cell)) for cell in cells]
        columns.append([gap + cell if numeric else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.2e}"
    return "" if value is None else plain(str(value))


def _width(cell: str) -> int:
    return len(cell) if cell.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in cell)
