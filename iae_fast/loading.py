"""Opening a stored model."""

import os

from iae_fast.errors import bad_argument
from iae_fast.methods import METHODS, find_method
from iae_fast.methods.base import Learned
from iae_fast.model import Model
from iae_fast.storage.checks import ArrayChecker, require
from iae_fast.storage.model_file import LEARNED_PREFIX, read_record, refusing_inconsistency, too_new


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file that `fit` or `Model.save` wrote, in this release or an earlier one.

    Every array is checked first. If the model's method has changed since the file was written, the model is trained
    again from its own log and seed when it is first asked a question. The file is never changed.

    Raises:
        ModelFileError: The file is missing, damaged, not a model, or written by a newer release.

    Example:
        >>> iae_fast.fit([["ann", "bob", "cy"]]).save("model.iae")
        >>> iae_fast.load("model.iae")
        <Model iae-plus: 1 cascade, 3 events, 3 users, 1 source>
    """
    if not isinstance(path, str | os.PathLike):
        raise bad_argument("path", f"must name a model file, and cannot be a {type(path).__name__}.")
    provenance, settings, history, arrays, report = read_record(path)
    if settings.method not in METHODS:
        raise too_new(path, f"the method {settings.method!r}")
    method = find_method(settings.method)
    if provenance.revision > method.revision:
        raise too_new(path, f"revision {provenance.revision} of {settings.method}")
    with refusing_inconsistency(path):
        for name, default in method.defaults.items():
            require(default is None or getattr(settings, name) is not None, f"its header has no {name!r}")
        if method.can_read(provenance):
            checker = ArrayChecker(LEARNED_PREFIX, arrays)
            method.check(checker, history, settings)
            checker.finish()
        else:
            arrays = {}
    return Model(settings, history, Learned(arrays, report), provenance)
