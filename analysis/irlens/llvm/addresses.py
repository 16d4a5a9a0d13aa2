"""Address computation: where a `getelementptr` points, in bytes from its base."""

from bisect import bisect_right
from collections.abc import Sequence

from irlens.ir.core import Op, Type, Value
from irlens.ir.memory import Place, Step
from irlens.llvm.constants import Expression, IntConstant
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import ArrayType, LLVMType, PointerType, StructType, VectorType


def place_of(pointer: Value, layout: DataLayout) -> Place:
    """Looks through constant expressions, so that a constant address within a global has that as its base."""
    if type(pointer) is Expression and isinstance(pointer.type, PointerType):
        if pointer.source_type:
            return element_place(pointer.source_type, pointer.operands, pointer.flags, layout)
        if pointer.opcode == "bitcast":
            return place_of(pointer.operands[0], layout)
    return Place(pointer, (), True)


def element_place(
    source: Type, operands: Sequence[Value], flags: frozenset[str], layout: DataLayout
) -> Place:
    """What a `getelementptr` on a single pointer computes. LLVM lets a subscript pass its array's end."""
    pointer, *indices = operands
    constants = tuple([index if type(index) is IntConstant else None for index in indices])
    key = (source, pointer.type, constants)
    steps = layout.steps.get(key) or layout.steps.setdefault(key, _steps(*key, layout))
    if None in constants:
        pairs = zip(steps, constants, indices, strict=True)
        steps = tuple([step if constant else Step(index, step.stride) for step, constant, index in pairs])
    if type(pointer) is not Expression:
        return Place(pointer, steps, "inbounds" in flags)
    base = place_of(pointer, layout)
    return Place(base.base, base.steps + steps, base.is_in_bounds and "inbounds" in flags)


def _steps(
    source: Type, pointer: Type, constants: Sequence[IntConstant | None], layout: DataLayout
) -> tuple[Step, ...]:
    """An index that is no constant counts as 0."""
    half = 1 << (layout.index_bits(pointer.address_space if isinstance(pointer, PointerType) else 0) - 1)
    steps, selected = [], source
    for position, index in enumerate(constants):
        if position and isinstance(selected, StructType) and index:
            offsets = layout.field_offsets(selected)
            offset, stride = (offsets[index.value], 1) if offsets else (index.value, None)
            steps.append(Step(offset, stride, record=str(index.value)))
            selected = selected.fields[index.value]
            continue
        measure = layout.store_size if position and isinstance(selected, VectorType) else layout.size
        if position and isinstance(selected, ArrayType | VectorType):
            selected = selected.element
        steps.append(Step((index.signed + half) % (2 * half) - half if index else 0, measure(selected)))
    return tuple(steps)


def is_variable(pointer: Value, type: Type) -> bool:
    """Whether it is an alloca of just that type."""
    return isinstance(pointer.owner, Op) and pointer.owner.attributes.get("allocated_type") is type


def allocated_type(alloca: Op) -> LLVMType | None:
    """None if the number of elements is not a constant."""
    type: LLVMType = alloca.form.attributes["allocated_type"]
    for count in alloca.operands:
        if not isinstance(count, IntConstant):
            return None
        type = type if count.value == 1 else ArrayType(count.value, type)
    return type


def part_name(type: Type, offset: int, size: int, layout: DataLayout) -> str:
    """The path to the smallest member that holds all those bytes."""
    path = ""
    while part := part_at(type, offset, size, layout):
        step, type, offset = part
        path += step
    return path


def part_at(type: Type, offset: int, size: int, layout: DataLayout) -> tuple[str, Type, int] | None:
    """The field or element that holds all those bytes: the step to it, its type, and their offset in it."""
    if size >= (layout.store_size(type) or 0):
        return None
    if isinstance(type, StructType):
        offsets = layout.field_offsets(type) or ()
        index = bisect_right(offsets, offset) - 1
        part, start, step = type.fields[index], offsets[index], f".{index}"
    elif isinstance(type, ArrayType | VectorType) and (stride := layout.size(type.element)):
        part, start, step = type.element, offset - offset % stride, f"[{offset // stride}]"
    else:
        return None
    if offset < 0 or offset + size > start + (layout.size(part) or 0):
        return None
    return step, part, offset - start
