"""Turning a load from a chosen address into a choice between loaded values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from irlens.ir.core import Block, Function, Op, Value
from irlens.llvm.constants import Global, IntConstant
from irlens.llvm.module import LLVMModule
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import PointerType
from irlens.passes.llvm_edits import insert_phi, stem
from irlens.passes.rewriter import at_start, before
from irlens.passes.sroa.builder import Builder
from irlens.passes.sroa.pointers import (
    alignment_at,
    allocated_type,
    constant_offset,
    intrinsic_of,
    options_of,
    source_pointer,
)
from irlens.passes.sroa.session import Session

_LONGEST_CHAIN = 16


class Arm(NamedTuple):
    pointer: Value
    offset: int


class Choice(NamedTuple):
    """A pointer that is one of several, and is only loaded from."""

    op: Op
    chooser: Op
    """The phi or select: `op` itself, or one that gives it an index."""
    arms: list[Arm]
    loads: list[tuple[Op, int]]
    """Each with its distance from the chosen pointer."""


def choice_at(op: Op, module: LLVMModule, users: Callable[[Value], Sequence[Op]]) -> Choice | None:
    """None unless loading from every arm is safe."""
    found = _arms(op, module) if isinstance(op.results[0].type, PointerType) else None
    loads = _loads_through(op.results[0], module, users) if found else None
    if found is None or loads is None:
        return None
    choice = Choice(op, *found, loads)
    is_safe = _is_safe_for_select if choice.chooser.name == "select" else _is_safe_for_phi
    return choice if all(is_safe(choice, load, distance, module) for load, distance in loads) else None


def _arms(op: Op, module: LLVMModule) -> tuple[Op, list[Arm]] | None:
    if op.name != "getelementptr":
        return op, [Arm(option, 0) for option in options_of(op)]
    index = next((index for index in op.operands[1:] if not isinstance(index, IntConstant)), None)
    chooser, base = index and index.owner, op.operands[0]
    if index is None or not isinstance(chooser, Op) or chooser.name not in ("phi", "select"):
        return None
    # A load in a predecessor needs the base there, which is certain only for one from the entry block.
    is_early = isinstance(base.owner, Op) and base.owner.block is op.block.region.blocks[0]
    offsets = [constant_offset(op, module.layout, {index: option}) for option in options_of(chooser)]
    arms = [Arm(base, offset) for offset in offsets if offset is not None]
    return (chooser, arms) if len(arms) == len(offsets) and (is_early or chooser.name == "select") else None


def _loads_through(
    pointer: Value, module: LLVMModule, users: Callable[[Value], Sequence[Op]]
) -> list[tuple[Op, int]] | None:
    loads, pending, seen = [], [(pointer, 0)], set()
    while pending:
        pointer, distance = pending.pop()
        for op in users(pointer):
            if op in seen or is_debug(op):
                continue
            seen.add(op)
            is_step = source_pointer(op) is pointer and op.name != "addrspacecast"
            if (
                op.name == "load"
                and op.attributes["is_simple"]
                and module.layout.store_size(op.results[0].type)
            ):
                loads.append((op, distance))
            elif is_step and (step := constant_offset(op, module.layout)) is not None:
                pending.append((op.results[0], distance + step))
            else:
                return None
    return loads


def _is_safe_for_select(choice: Choice, load: Op, distance: int, module: LLVMModule) -> bool:
    return all(_can_load(arm, distance, load, load, module) for arm in choice.arms)


def _is_safe_for_phi(choice: Choice, load: Op, distance: int, module: LLVMModule) -> bool:
    """The load moves to the end of each predecessor, so nothing may write memory on the way."""
    block = choice.chooser.block
    if load.block is not block or not all(map(_is_harmless, _ops_before(load))):
        return False
    for source, arm in zip(choice.chooser.labels, choice.arms, strict=True):
        jump = source.ops[-1]
        if jump.name not in ("br", "switch", "indirectbr"):
            return False
        if set(jump.labels) != {block} and not _can_load(arm, distance, load, jump, module):
            return False
    return True


def _ops_before(op: Op) -> list[Op]:
    return op.block.ops[: op.block.ops.index(op)]


def _is_harmless(op: Op) -> bool:
    """It neither writes memory nor keeps what follows from running."""
    if op.name == "load":
        return bool(op.attributes["is_simple"])
    return op.name == "phi" or op.form.spec.is_pure or is_debug(op)


def _can_load(arm: Arm, distance: int, load: Op, place: Op, module: LLVMModule) -> bool:
    layout = module.layout
    size, offset = layout.store_size(load.results[0].type) or 0, arm.offset + distance
    if _is_inside_object(arm.pointer, offset, size, module, _LONGEST_CHAIN):
        return True
    for op in reversed(_ops_before(place)) if offset == 0 else ():
        if op.name in ("load", "store") and op.operands[op.name == "store"] is arm.pointer:
            accessed = op.form.operand_types[0] if op.name == "store" else op.results[0].type
            if not op.attributes["is_volatile"] and (layout.store_size(accessed) or 0) >= size:
                return True
        elif op.name == "call" and not (is_debug(op) or intrinsic_of(op).startswith("lifetime.")):
            break  # It may have freed the memory.
    return False


def _is_inside_object(pointer: Value, offset: int, size: int, module: LLVMModule, steps_left: int) -> bool:
    owner, layout = pointer.owner, module.layout
    if isinstance(owner, Op) and owner.name != "alloca":
        if owner.name == "select" and steps_left:
            return all(
                _is_inside_object(p, offset, size, module, steps_left // 2) for p in owner.operands[1:]
            )
        source = source_pointer(owner) if steps_left else None
        step = source and constant_offset(owner, layout)
        if source is None or not isinstance(step, int):
            return False
        return _is_inside_object(source, offset + step, size, module, steps_left - 1)
    return offset >= 0 and offset + size <= _object_size(pointer, module)


def _object_size(pointer: Value, module: LLVMModule) -> int:
    owner, layout = pointer.owner, module.layout
    if isinstance(owner, Op):
        type = allocated_type(owner)
        return (type and layout.size(type)) or 0
    if isinstance(pointer, Global) and pointer.kind in ("variable", "constant"):
        is_weak = "extern_weak" in module.scope.definitions[pointer.name].text
        return 0 if is_weak else layout.store_size(pointer.value_type) or 0
    if isinstance(owner, Block) and isinstance(function := owner.region.op, Function):
        attributes = function.attributes["argument_attributes"][owner.arguments.index(pointer)]
        promised = "".join(attributes.get("dereferenceable", ()))
        return int(promised) if promised.isdigit() else 0
    return 0


def speculate(choice: Choice, session: Session) -> None:
    chooser, rewriter = choice.chooser, session.rewriter
    for load, distance in choice.loads:
        type, name = load.results[0].type, stem(load.results[0])
        if chooser.name == "select":
            builder = Builder(session, before(load), load, name)
            chosen, *other = (
                _load_arm(builder, arm, distance, load, is_certain=False) for arm in choice.arms
            )
            if other:
                text = f"select i1 %?, {type} %?, {type} %?"
                chosen = builder.emit(text, "", chooser.operands[0], chosen, *other)
        else:
            loaded = {}
            for source, arm in dict(zip(chooser.labels, choice.arms, strict=True)).items():
                builder = Builder(session, before(source.ops[-1]), load, name)
                is_certain = len(set(source.ops[-1].labels)) == 1
                loaded[source] = _load_arm(builder, arm, distance, load, is_certain)
            chosen = Value(name, type, None)
            insert_phi(rewriter, at_start(chooser.block), chosen, [(loaded[s], s) for s in chooser.labels])
        session.replace(load, chosen)
    session.erase_with_users(choice.op)


def _load_arm(builder: Builder, arm: Arm, distance: int, load: Op, is_certain: bool) -> Value:
    """The load's own alignment is a promise only about the arm that is chosen."""
    offset, owner = arm.offset + distance, arm.pointer.owner
    alignment = load.attributes["alignment"] if is_certain else 1
    if isinstance(owner, Op) and owner.name == "alloca":
        alignment = alignment_at(owner.attributes["alignment"], offset)
    return builder.load(load.results[0].type, arm.pointer, offset, alignment, "option", is_in_bounds=False)
