"""Predict who will share a message, in what order, and how far it will go.

Example:
    >>> import iae_fast
    >>> model = iae_fast.fit([["ann", "bob", "cy"], ["ann", "bob"], ["dee", "cy"]])
    >>> model.rank("ann", top=1)["user"].to_pylist()
    ['bob']
"""

import lazy_loader

# The exports are listed in __init__.pyi. They load on first use, so that `--help` does not wait for Numba and Arrow.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
