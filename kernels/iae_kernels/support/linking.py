"""Compiling a helper only as far as a kernel needs it.

Numba would optimise each helper and turn it into machine code, and then do both again for the copy that it links into
the calling kernel. Only that copy ever runs, so a helper stops at LLVM's intermediate form.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    # Without machine code there is no address at which to store a helper's environment.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *arguments: Any) -> None:
        super().__init__(typing, target, _LinkOnlyLibrary(target.codegen(), "helper"), *arguments)
