"""Each method's own settings."""

import logging
from dataclasses import replace
from typing import Any

from iae_fast.errors import argument
from iae_fast.methods import find_method
from iae_fast.settings import METHOD_SETTINGS, Settings

logger = logging.getLogger(__name__)


def with_defaults(settings: Settings) -> Settings:
    """Fill in the method's defaults, and drop, with a note, the settings that it does not have."""
    defaults = find_method(settings.method).defaults
    values: dict[str, Any] = {}
    for name in METHOD_SETTINGS:
        value = getattr(settings, name)
        if name not in defaults and value is not None:
            logger.info(f"{settings.method} does not use {argument(name)}.")
        values[name] = (defaults[name] if value is None else value) if name in defaults else None
    return replace(settings, **values)
