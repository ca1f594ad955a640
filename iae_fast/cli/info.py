"""`iae-fast info`."""

from typing import Any

import iae_fast
from iae_fast.cli.flags import Json, ModelPath
from iae_fast.cli.terminal import print_json, print_rows


def info(model: ModelPath, json: Json = False) -> None:
    """Show a model's settings, the dates and data that it covers, and its training loss.

    \b
    Example:
      iae-fast info model.iae --json
    """
    facts = iae_fast.load(model).info()
    if json:
        print_json(facts)
    else:
        print_rows([{"fact": name, "value": _spell(value)} for name, value in facts.items() if value not in (None, [])])


def _spell(value: Any) -> str:
    if isinstance(value, list):
        return f"{value[0]:.4g} to {value[-1]:.4g}"
    return f"{value:,}" if type(value) is int else f"{value:.15g}" if isinstance(value, float) else str(value)
