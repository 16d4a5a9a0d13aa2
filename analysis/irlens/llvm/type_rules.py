"""The typing rules that instructions and constant expressions share. A broken rule raises `ValueError`."""

import operator
from collections.abc import Callable, Sequence

from irlens.ir.core import Constant
from irlens.llvm.constants import Aggregate, IntConstant, Null
from irlens.llvm.types import (
    I32,
    ArrayType,
    ByteType,
    FloatType,
    IntType,
    LLVMType,
    PointerType,
    StructType,
    VectorType,
    have_same_shape,
    pointer_to,
    scalar_of,
    shaped_like,
)

_Kind = type[IntType | FloatType | PointerType]
KIND_NAMES = {IntType: "an integer", FloatType: "a floating-point number", PointerType: "a pointer"}
_CHANGES = {"narrower": operator.gt, "wider": operator.lt}

_CONVERSIONS: dict[str, tuple[_Kind, _Kind, str]] = {
    "trunc": (IntType, IntType, "narrower"),
    "zext": (IntType, IntType, "wider"),
    "sext": (IntType, IntType, "wider"),
    "fptrunc": (FloatType, FloatType, "narrower"),
    "fpext": (FloatType, FloatType, "wider"),
    "fptoui": (FloatType, IntType, ""),
    "fptosi": (FloatType, IntType, ""),
    "uitofp": (IntType, FloatType, ""),
    "sitofp": (IntType, FloatType, ""),
    "ptrtoint": (PointerType, IntType, ""),
    "ptrtoaddr": (PointerType, IntType, ""),
    "inttoptr": (IntType, PointerType, ""),
    "addrspacecast": (PointerType, PointerType, ""),
}
CASTS = frozenset({*_CONVERSIONS, "bitcast"})


def check_cast(opcode: str, source: LLVMType, target: LLVMType) -> None:
    reason = _against_bitcast(source, target) if opcode == "bitcast" else _against(opcode, source, target)
    if reason:
        raise ValueError(f"cannot {opcode} {source} to {target}: {reason}")


def _against(opcode: str, source: LLVMType, target: LLVMType) -> str:
    source_kind, target_kind, change = _CONVERSIONS[opcode]
    old, new = scalar_of(source), scalar_of(target)
    if not (isinstance(old, source_kind) and isinstance(new, target_kind)):
        return f"it turns {KIND_NAMES[source_kind]} into {KIND_NAMES[target_kind]}"
    if not have_same_shape(source, target):
        return "the number of elements must stay the same"
    holds: Callable[[int, int], bool] | None = _CHANGES.get(change)
    if holds and not holds(_bits(old), _bits(new)):
        return f"the result must be {change}"
    if opcode == "addrspacecast" and old.opaque is new.opaque:
        return "the address spaces must differ"
    return ""


def _against_bitcast(source: LLVMType, target: LLVMType) -> str:
    old, new = scalar_of(source), scalar_of(target)
    if isinstance(source, StructType | ArrayType) or isinstance(target, StructType | ArrayType):
        return "it takes no aggregates"
    if {type(old), type(new)} == {ByteType, PointerType}:
        return ""
    if isinstance(old, PointerType) != isinstance(new, PointerType):
        return "a pointer converts only by ptrtoint or inttoptr"
    if isinstance(old, PointerType) and old.opaque is not new.opaque:
        return "the address space changes only by addrspacecast"
    if _bits(source) != _bits(target) or source.is_scalable != target.is_scalable:
        return "the sizes differ"
    return ""


def _bits(type: LLVMType) -> int:
    """A pointer counts as 1, whatever the data layout."""
    if isinstance(type, VectorType):
        return type.count * _bits(type.element)
    if isinstance(type, IntType | ByteType | FloatType):
        return type.bits
    return {"x86_amx": 8192, "x86_mmx": 64}.get(str(type), 1)


def is_made_of_floats(type: LLVMType) -> bool:
    """As fast-math flags and `nofpclass` need."""
    inner = type.fields[0] if isinstance(type, StructType) and type.fields else type
    while isinstance(inner, ArrayType):
        inner = inner.element
    return isinstance(scalar_of(inner), FloatType)


def member_type(aggregate: LLVMType, index: int) -> LLVMType:
    if not isinstance(aggregate, StructType | ArrayType):
        raise ValueError(f"{aggregate} is neither a structure nor an array")
    count = len(aggregate.fields) if isinstance(aggregate, StructType) else aggregate.count
    if index >= count:
        raise ValueError(f"index {index} is out of range: {aggregate} has {count} member{'s' * (count != 1)}")
    return aggregate.fields[index] if isinstance(aggregate, StructType) else aggregate.element


def field_index(index: Constant | None) -> int | None:
    """The field that a `getelementptr` index selects: an `i32`, or a vector of equal ones."""
    if index and isinstance(index.type, VectorType) and index.type.is_scalable:
        return None
    if isinstance(index, Null) and isinstance(index.type, VectorType) and index.type.element is I32:
        return 0
    if isinstance(index, Aggregate) and len(set(index.elements)) == 1:
        index = index.elements[0]
    return index.value if isinstance(index, IntConstant) and index.type is I32 else None


def address_type(
    source: LLVMType, base: LLVMType, indices: Sequence[tuple[LLVMType, Constant | None]]
) -> LLVMType:
    """What a `getelementptr` yields."""
    pointer, shape, selected = scalar_of(base), base, source
    if not isinstance(pointer, PointerType):
        raise ValueError(f"the base of getelementptr must be a pointer, not {base}")
    if indices and not source.is_sized:
        raise ValueError(f"getelementptr cannot step over {source}, which has no size")
    if isinstance(source, StructType) and source.is_scalable:
        raise ValueError(f"getelementptr cannot step over {source}, which holds a scalable vector")
    for position, (type, index) in enumerate(indices):
        if not isinstance(scalar_of(type), IntType):
            raise ValueError(f"an index must be an integer, not {type}")
        if isinstance(type, VectorType):
            if isinstance(shape, VectorType) and not have_same_shape(shape, type):
                raise ValueError(f"{shape} and {type} differ in their number of elements")
            shape = type
        if position:
            selected = _selected(selected, index)
    return shaped_like(shape, pointer_to(selected, pointer.address_space, pointer.pointee is not None))


def _selected(aggregate: LLVMType, index: Constant | None) -> LLVMType:
    if isinstance(aggregate, ArrayType | VectorType):
        return aggregate.element
    if not isinstance(aggregate, StructType):
        raise ValueError(f"too many indices: {aggregate} has no parts")
    field = field_index(index)
    if field is None:
        raise ValueError(f"a field of {aggregate} must be chosen by an i32 constant")
    return member_type(aggregate, field)
