"""Passing the named tuples that come from Python by reference.

Numba would copy all seven fields of each of their arrays at every call and assignment. Generating and then optimising
away that code would take most of the time of compiling. In a kernel, such a tuple has attributes and nothing else.
"""

import zlib
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, by_value: Any) -> None:
        self.by_value, self.instance_class = by_value, by_value.instance_class
        self.fields = dict(zip(by_value.fields, map(by_reference, by_value), strict=True))
        # Every call spells out this name, so it is kept short.
        super().__init__(f"{self.instance_class.__name__}{zlib.crc32(by_value.name.encode()):x}")

    @property
    def key(self) -> Any:
        return self.by_value


def by_reference(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(Reference)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    """A pointer to a structure that holds the inner tuples in place."""

    def __init__(self, manager: Any, kind: Reference) -> None:
        fields = (manager[field] for field in kind.fields.values())
        self.structure = ir.LiteralStructType(
            [getattr(one, "structure", None) or one.get_value_type() for one in fields]
        )
        layout = cpu_target.target_context.target_data
        self._alignment, self._size = self.structure.get_abi_alignment(layout), self.structure.get_abi_size(layout)
        super().__init__(manager, kind, self.structure.as_pointer())

    def from_argument(self, builder: Any, value: Any) -> Any:
        # Nothing writes to the structure. Knowing that, LLVM moves its loads out of loops.
        value.add_attribute("noalias")
        value.attributes.align, value.attributes.dereferenceable = self._alignment, self._size
        return value


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return kind.fields.get(name)


@lower_getattr_generic(Reference)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, kind: Reference, structure: Any, name: str) -> Any:
    field, place = kind.fields[name], cgutils.gep_inbounds(builder, structure, 0, list(kind.fields).index(name))
    return place if isinstance(field, Reference) else builder.load(place)


@unbox(Reference)  # type: ignore[untyped-decorator]
def _unbox(kind: Reference, given: Any, unboxer: Any) -> Any:
    structure = cgutils.alloca_once(unboxer.builder, unboxer.context.data_model_manager[kind].structure)
    _fill(structure, kind, given, unboxer)
    return NativeValue(structure, is_error=unboxer.pyapi.c_api_error())


def _fill(structure: Any, kind: Reference, given: Any, unboxer: Any) -> None:
    """The dispatcher has checked every type already."""
    for number, field in enumerate(kind.fields.values()):
        item, place = (
            unboxer.pyapi.tuple_getitem(given, number),
            cgutils.gep_inbounds(unboxer.builder, structure, 0, number),
        )
        if isinstance(field, Reference):
            _fill(place, field, item, unboxer)
        elif isinstance(field, types.Array):
            unboxer.pyapi.numba_array_adaptor(item, unboxer.builder.bitcast(place, unboxer.pyapi.voidptr))
        else:
            unboxer.builder.store(unboxer.unbox(field, item).value, place)
