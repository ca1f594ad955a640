"""Numba's compiler, without the work that a kernel does not need."""

import operator
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import codegen, compiler, compiler_machinery, ir, typed_passes, untyped_passes
from numba.cpython import builtins
from numba.extending import intrinsic

from iae_kernels.support import compiling

_NEEDLESS_PASSES = untyped_passes.InlineClosureLikes, typed_passes.InlineOverloads, typed_passes.NopythonRewrites


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Each function is only tidied, and the whole is optimised once. Numba would optimise it three times."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """Only the copy that is linked into a kernel ever runs, so a helper stops at LLVM's intermediate form."""

    # Without machine code there is no address at which to store a helper's environment.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _extreme(comparison: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = signature.args[0]
        numbers = [builder.extract_value(values[0], at) for at in range(len(kinds))]
        return builtins.do_minmax(context, builder, list(kinds), numbers, comparison)

    return intrinsic(lambda typing, *kinds: (typing.unify_types(*kinds)(types.StarArgTuple(kinds)), generate))


_BUILTINS = {min: _extreme(operator.lt), max: _extreme(operator.gt), int: builtins.cast_int}


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _InlineBuiltins(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Numba would compile each of these as a function of its own, again for each combination of types."""

    _name = "inline_builtins"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for value in (assignment.value for assignment in block.find_insts(ir.Assign)):
                if isinstance(value, ir.Global) and value.name in ("min", "max", "int"):
                    value.value = _BUILTINS[value.value]
        return True


class HelperCompiler(compiler.CompilerBase):  # type: ignore[misc]
    _library: type[_KernelLibrary] = _HelperLibrary

    def __init__(self, typing: Any, target: Any, library: Any, *arguments: Any) -> None:
        library = self._library(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *arguments)

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_InlineBuiltins, untyped_passes.IRProcessing)
        pipeline.passes = [entry for entry in pipeline.passes if entry[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(HelperCompiler):
    _library = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        with compiling.reported(function.__name__):
            return super().compile_extra(function)
