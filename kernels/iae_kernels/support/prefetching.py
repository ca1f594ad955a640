"""Asking for memory before it is needed, in loops whose next addresses the processor cannot guess."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 24
"""So many turns of such a loop take about as long as a read from main memory."""
# A fetch for writing would take shared arrays away from the other threads' caches.
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = 0, 3, 1


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, row: Any) -> Any:
    """The start of `array[row]`. A row that does not exist does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        parts, int32 = context.make_array(array)(context, builder, values[0]), ir.IntType(32)
        offset = builder.mul(context.cast(builder, values[1], row, types.intp), builder.extract_value(parts.strides, 0))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        address = cgutils.pointer_add(builder, parts.data, offset, cgutils.voidptr_t)
        hints = map(int32, (_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA))
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])

    return types.none(array, row), generate
