"""How every kernel is compiled and cached.

Kernels release the GIL, so that callers choose their own threads. They run without Numba's allocator: the caller
supplies every array, and in return slices and named tuples cost no reference counting.
"""

import contextlib
import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import caching

from iae_kernels.support.compiler import HelperCompiler, KernelCompiler
from iae_kernels.support.references import by_reference

_PACKAGE = Path(__file__).parents[1]
# Full fastmath would make isnan false, and NaN marks an unknown time.
OPTIONS = {"_nrt": False, "fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}


@functools.cache
def _source_stamp() -> str:
    """Numba watches only a kernel's own file, and would keep stale code when a helper elsewhere changes."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))).hexdigest()


class _Locator(caching.UserWideCacheLocator):  # type: ignore[misc]
    """The first writable of NUMBA_CACHE_DIR, the package's own folder and the user's cache folder."""

    def get_source_stamp(self) -> str:
        return _source_stamp()

    def get_cache_path(self) -> str:
        return _writable_folder(self._cache_path)

    def ensure_cache_path(self) -> None:
        pass


@functools.cache
def _writable_folder(user_folder: str) -> str:
    chosen = numba.config.CACHE_DIR and os.path.join(numba.config.CACHE_DIR, os.path.basename(user_folder))
    for folder in filter(None, (chosen, str(_PACKAGE / "__pycache__"), user_folder)):
        with contextlib.suppress(OSError):
            os.makedirs(folder, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return user_folder


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _CacheFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Numba writes its index before the code, so after a kill or beside another process it may lead to other code."""

    def save(self, key: Any, code: Any) -> None:
        super().save(key, ((_source_stamp(), key), code))

    def load(self, key: Any) -> Any:
        label, code = super().load(key) or (None, None)
        return code if label == (_source_stamp(), key) else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache whose absence or damage costs a compilation, never the run."""

    _impl_class = _CacheImpl

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, _source_stamp())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The parent first loads all of Numba's compiler, which doubles start-up and which finished code never needs.
        try:
            return self._load_overload(signature, context)
        except Exception:  # the index is a pickle, which may be cut short or name types that an upgrade has moved
            with contextlib.suppress(OSError):
                self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Any:
    return numba.njit(no_cfunc_wrapper=True, **OPTIONS, **options)(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls."""
    dispatcher = _compile(function, nogil=True, pipeline_class=KernelCompiler)
    dispatcher._cache, type_of = _Cache(function), dispatcher.typeof_pyval
    dispatcher.typeof_pyval = lambda argument: by_reference(type_of(argument))
    return cast(Function, dispatcher)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. Calling it from Python is an error: it has no wrapper."""
    return cast(Function, _compile(function, no_cpython_wrapper=True, pipeline_class=HelperCompiler))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper for inner loops, compiled into each of its callers."""
    return cast(Function, _compile(function, no_cpython_wrapper=True, pipeline_class=HelperCompiler, forceinline=True))
