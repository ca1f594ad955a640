"""The errors that users can act on, and how messages name an argument. The CLI prints them without a traceback."""

from collections.abc import Callable

Spelling = Callable[[str, object, str | None], str]
"""Writes an argument from its name in Python, a suggested value or None, and the class that takes it, if any."""


class IaeError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(IaeError, ValueError):
    """A file, table, setting or query cannot be used as given.

    Attributes:
        parameter: The name of the argument that is at fault, where a single one is. Otherwise it is None.
    """

    def __init__(self, message: str, parameter: str | None = None) -> None:
        super().__init__(message)
        self.parameter = parameter


class ModelFileError(IaeError):
    """A model file is missing, damaged, not a model at all, or written by a newer release."""


class TrainingError(IaeError):
    """Training diverged, or would cost more than a stated limit."""


def _as_in_python(name: str, value: object, owner: str | None) -> str:
    if value is None:
        return f"`{owner}.{name}`" if owner else f"`{name}`"
    return f"`{owner}({name}={value!r})`" if owner else f"`{name}={value!r}`"


_spelling: Spelling = _as_in_python


def spell_arguments(spelling: Spelling) -> None:
    """Choose how all later messages name arguments. The CLI calls this to name its flags."""
    global _spelling
    _spelling = spelling


def argument(name: str, value: object = None, owner: str | None = None) -> str:
    """An argument as the user would type it, for an error or a note: `top=5` in Python, --top 5 in the CLI."""
    return _spelling(name, value, owner)


def bad_argument(name: str, problem: str) -> InputError:
    """An error whose message begins with the argument's name."""
    return InputError(f"{argument(name)} {problem}", name)
