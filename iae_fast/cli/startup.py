"""Savings at start-up that suit a process of our own, and that a library could not make for its caller."""

import atexit
import gc
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from importlib.abc import MetaPathFinder

from iae_fast.settings import DEFAULT_METHOD

SCORING_TOO = "scoring"

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
_FLAGS_THAT_READ_NOTHING = {"-h", "--help", "--version"}


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def start_quickly() -> None:
    # Looking for cycles among Numba's objects, while they load and again at exit, slows every short command.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(_skip_last_collection)
    # Nothing here multiplies large matrices, and idle BLAS threads would spin while ours work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:] and _FLAGS_THAT_READ_NOTHING.isdisjoint(sys.argv):
        _import_pyarrow_without_pandas()


def _skip_last_collection() -> None:
    """Not after PyTorch, whose Triton prints a page of warnings about any object that is left."""
    if "torch" not in sys.modules:
        gc.freeze()


def _import_pyarrow_without_pandas() -> None:
    """pyarrow imports pandas when it builds its first array, which takes a fifth of a second. No command needs it."""
    import pyarrow as pa

    sys.meta_path.insert(0, finder := _NoPandas())
    pa.array([])
    sys.meta_path.remove(finder)


def late_kernels_compiled(method: str, threads: int | None, scoring: bool = False) -> AbstractContextManager[None]:
    """For a command that trains a model. With `scoring`, it goes on to score the model and its decisions."""
    from iae_fast.runtime.precompiling import compiled_meanwhile

    program = ["iae_fast.cli.late_kernels", *[SCORING_TOO] * scoring]
    return compiled_meanwhile(program, threads) if method == DEFAULT_METHOD else nullcontext()
