"""Times as text."""

import numpy as np
import pyarrow as pa


def describe_moment(moment: float, dated: bool) -> str:
    """A date in ISO 8601, with a fraction of a second only if it has one, or else a plain number."""
    if not dated:
        return f"{moment:.15g}"
    date = np.datetime64(round(moment * 1e6), "us")
    return f"{np.datetime_as_string(date).removesuffix('.000000')}Z"


def plain_moments(column: pa.ChunkedArray) -> list[str | float | None]:
    """A column of times for JSON or a terminal: dates as text, and whole numbers without a fraction."""
    if pa.types.is_timestamp(column.type):
        return [
            None if time is None else describe_moment(time / 1e6, True) for time in column.cast("int64").to_pylist()
        ]
    return [int(time) if time is not None and time.is_integer() else time for time in column.to_pylist()]
