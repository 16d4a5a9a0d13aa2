"""Pointer arithmetic: constant offsets between pointers, and the parts that a type has at each offset."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Type, Value
from irlens.llvm.addresses import element_place
from irlens.llvm.constants import IntConstant
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import ArrayType, LLVMType, PointerType, StructType

Users = Callable[[Value], Sequence[Op]]

_RENAMING_INTRINSICS = ("launder.invariant.group", "strip.invariant.group")


def intrinsic_of(op: Op) -> str:
    return str(op.form.attributes.get("intrinsic", "")) if op.name == "call" else ""


def address_of(access: Op) -> Value:
    """Of a load or store."""
    return access.operands[access.name == "store"]


def accessed_type(access: Op) -> LLVMType:
    type = access.form.operand_types[0] if access.name == "store" else access.results[0].type
    assert isinstance(type, LLVMType)
    return type


def source_pointer(op: Op) -> Value | None:
    """The pointer that an op offsets or casts, if that is all it does."""
    if not (op.results and isinstance(op.results[0].type, PointerType)):
        return None
    if op.name in ("getelementptr", "bitcast", "addrspacecast"):
        return op.operands[0]
    return op.operands[1] if intrinsic_of(op).startswith(_RENAMING_INTRINSICS) else None


def options_of(op: Op) -> list[Value]:
    """The values that a phi or select may give. Other ops have none."""
    if op.name != "select":
        return op.operands if op.name == "phi" else []
    condition, *options = op.operands
    return [options[not condition.value]] if isinstance(condition, IntConstant) else options


def constant_offset(op: Op, layout: DataLayout, known: Mapping[Value, Value] | None = None) -> int | None:
    """How far an op with a `source_pointer` moves it, given the `known` values of indices."""
    if op.name != "getelementptr":
        return 0
    base = Value("", op.operands[0].type, None)
    indices = [known.get(index, index) for index in op.operands[1:]] if known else op.operands[1:]
    offset = 0
    for step in element_place(op.attributes["source_type"], [base, *indices], frozenset(), layout).steps:
        if not isinstance(step.subscript, int) or (step.stride is None and step.subscript):
            return None
        offset += step.subscript * (step.stride or 0)
    return wrapped(offset, base, layout)


def wrapped(offset: int, pointer: Value, layout: DataLayout) -> int:
    """Offsets are signed, and wrap at the index width of the pointer's address space."""
    assert isinstance(pointer.type, PointerType)
    half = 1 << (layout.index_bits(pointer.type.address_space) - 1)
    return (offset + half) % (2 * half) - half


def alignment_at(alignment: int, offset: int) -> int:
    """What is left of a pointer's alignment `offset` bytes further on."""
    return min(alignment, offset & -offset) if offset else alignment


def is_aggregate(type: Type) -> bool:
    return isinstance(type, StructType | ArrayType)


class Leaf(NamedTuple):
    offset: int
    type: LLVMType
    path: tuple[int, ...]


def leaves(type: LLVMType, layout: DataLayout, begin: int, end: int) -> Iterator[Leaf]:
    """The scalars and vectors of a sized type that lie at least partly between two offsets."""
    if isinstance(type, StructType):
        parts = zip(range(len(type.fields)), layout.field_offsets(type) or (), type.fields, strict=True)
    elif isinstance(type, ArrayType):
        stride = layout.size(type.element)
        numbers = range(max(0, begin // stride), min(type.count, -(-end // stride))) if stride else range(0)
        parts = zip(
            numbers, (n * (stride or 0) for n in numbers), (type.element for _ in numbers), strict=True
        )
    else:
        if end > 0 and begin < (layout.store_size(type) or 0):
            yield Leaf(0, type, ())
        return
    for number, start, part in parts:
        if start < end and begin < start + (layout.size(part) or 0):
            for leaf in leaves(part, layout, begin - start, end - start):
                yield Leaf(start + leaf.offset, leaf.type, (number, *leaf.path))
