"""Eight float32 values as one machine vector, for the loops that LLVM will not vectorise well by itself.

LLVM splits the vector on processors with narrower registers. Loads and stores take a flat index into a C-ordered
array and are not bounds-checked, so arrays are padded to whole vectors.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
TINY = 1e-30
"""Keeps a float32 divisor from being zero. Its reciprocal is larger than any score."""

SimdVector = Any

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
EXPONENT_BIAS, FRACTION_BITS = 127, 23  # of a float32
_ZEROS = ir.Constant(_FLOATS, [0.0] * WIDTH)


def padded(size: int) -> int:
    return -(-size // WIDTH) * WIDTH


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_vector = _VectorType("simd_vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of `emit(builder, *values)`. A parameter given as None takes an array, as its data pointer."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            emitted = emit(builder, *values)
            return context.get_dummy_value() if result is types.void else emitted

        def resolve(*given: Any) -> Any:
            kinds = [kind if wanted is None else wanted for wanted, kind in zip(parameters, given, strict=True)]
            contiguous = all(kind.layout == "C" for kind in kinds if isinstance(kind, types.Array))
            return (result(*kinds), generate) if contiguous else None

        typers = (lambda _, a: resolve(a), lambda _, a, b: resolve(a, b), lambda _, a, b, c: resolve(a, b, c))
        return intrinsic(typers[len(parameters) - 1])

    return define


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index], inbounds=True), _FLOATS.as_pointer())


@_operation(_vector, None, types.int64)
def load(builder: Any, array: Any, index: Any) -> Any:
    return builder.load(_address(builder, array, index), align=4)


@_operation(types.void, None, types.int64, _vector)
def store(builder: Any, array: Any, index: Any, value: Any) -> Any:
    builder.store(value, _address(builder, array, index), align=4)


@_operation(types.void, None, types.int64, _vector)
def add_to(builder: Any, array: Any, index: Any, amount: Any) -> Any:
    address = _address(builder, array, index)
    builder.store(builder.fadd(builder.load(address, align=4), amount, flags=("contract",)), address, align=4)


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_ZEROS, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTS, [0] * WIDTH))


splat = _operation(_vector, types.float32)(_splat)


@_operation(_vector, None, types.int64)
def load_splat(builder: Any, array: Any, index: Any) -> Any:
    return _splat(builder, builder.load(builder.gep(array, [index], inbounds=True)))


@_operation(types.float32, _vector)
def total(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
    reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f32")
    return builder.call(reduce, [ir.FloatType()(-0.0), value], fastmath=("reassoc",))


@_operation(_vector, _vector)
def root(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32"), [value])


@_operation(_vector, _vector, _vector)
def larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_operation(_vector, _vector, _vector, _vector)
def where_positive(builder: Any, test: Any, chosen: Any, otherwise: Any) -> Any:
    """NaN is not positive."""
    return builder.select(builder.fcmp_ordered(">", test, _ZEROS), chosen, otherwise)


@_operation(types.boolean, _vector)
def any_positive(builder: Any, value: Any) -> Any:
    flags = builder.bitcast(builder.fcmp_ordered(">", value, _ZEROS), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", flags, ir.IntType(WIDTH)(0))


@_operation(_vector, _vector, _vector, _vector)
def where_disjoint(builder: Any, first: Any, second: Any, value: Any) -> Any:
    """`value` where two bit sets, loaded from int32 arrays, have nothing in common, and zero elsewhere."""
    common = builder.and_(builder.bitcast(first, _INTS), builder.bitcast(second, _INTS))
    return builder.select(builder.icmp_unsigned("==", common, ir.Constant(_INTS, [0] * WIDTH)), value, _ZEROS)


@intrinsic  # type: ignore[untyped-decorator]
def rough_log2(typing: Any, value: Any) -> Any:
    """Of a vector or of one number. Exact at powers of two and straight between them: a float's bits as a number."""
    kind, floats, integers = (
        (_vector, _FLOATS, _INTS) if value == _vector else (types.float32, ir.FloatType(), ir.IntType(32))
    )

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.sub(builder.bitcast(values[0], integers), integers(EXPONENT_BIAS << FRACTION_BITS))
        return builder.fmul(builder.sitofp(bits, floats), floats(2.0**-FRACTION_BITS))

    return kind(kind), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda context: lambda a, b: _vector if a == _vector and b == _vector else None)
    lower_builtin(symbol, _vector, _vector)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values, flags=("contract",))
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
