"""Times as text."""

import numpy as np


def describe_moment(moment: float, dated: bool) -> str:
    """A date in ISO 8601, with a fraction of a second only if it has one, or else a plain number."""
    if not dated:
        return f"{moment:.15g}"
    date = np.datetime64(round(moment * 1e6), "us")
    return f"{np.datetime_as_string(date).removesuffix('.000000')}Z"
