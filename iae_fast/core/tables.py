"""Rows of plain values as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa


def table_of(rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Rows whose keys differ, with nulls in the gaps."""
    names = dict.fromkeys(["method", *(name for row in rows for name in row)])
    return pa.table({name: [row.get(name) for row in rows] for name in names})
