"""The errors that users can act on. The CLI prints them as one message, without a traceback."""


class IaeError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(IaeError, ValueError):
    """A file, table, setting or query cannot be used as given."""


class ModelFileError(IaeError):
    """A model file is damaged, foreign or too new."""


class TrainingError(IaeError):
    """Training diverged, or would cost more than the stated limit."""
