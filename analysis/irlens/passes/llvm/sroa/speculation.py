"""Load speculation: a load from a chosen address becomes a choice between loaded values, or else a branch."""

from collections.abc import Collection

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Function, Op, Value
from irlens.llvm.addresses import allocated_type
from irlens.llvm.attribute_facts import may_not_return
from irlens.llvm.constants import Global, IntConstant, integer
from irlens.llvm.effects import writes_memory
from irlens.llvm.module import LLVMModule
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import I1, IntType, PointerType
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.sroa.context import Context
from irlens.passes.llvm.sroa.pointers import (
    Users,
    accessed_type,
    address_of,
    alignment_at,
    constant_offset,
    intrinsic_of,
    options_of,
    source_pointer,
    wrapped,
)
from irlens.passes.llvm.sroa.predication import Fork, predicate
from irlens.passes.rewriter import before

_MAX_CHAIN_LENGTH = 16
_MAX_SCAN = 64
"""Ops looked at for an earlier access that shows a pointer to be valid."""


class Arm(NamedTuple):
    pointer: Value
    offset: int


class ChosenAccess(NamedTuple):
    op: Op
    distance: int
    """From the chosen pointer."""
    is_speculated: bool


class Choice(NamedTuple):
    """A pointer that is one of several, and is only loaded from and stored to."""

    op: Op
    chooser: Op
    """`op` itself, or what gives it an index. A phi chooses by edge, anything else by its first operand."""
    arms: list[Arm]
    accesses: list[ChosenAccess]


class _Order(NamedTuple):
    """Of the ops of a block."""

    positions: dict[Op, int]
    first_harmful: int
    last_pinned: int
    """Below a new branch, an alloca would no longer be part of the fixed frame."""


class Speculation:
    """Judges the choices of a function. It is good only while the function stays as it is."""

    def __init__(self, module: LLVMModule, users: Users) -> None:
        self._module = module
        self._users = users
        self._orders: dict[Block, _Order] = {}

    def choice_at(self, op: Op) -> Choice | None:
        """None unless every access can be made through the arms instead."""
        if _is_unused(op, self._users):
            return Choice(op, op, [], [])
        found = _arms(op, self._module) if isinstance(op.results[0].type, PointerType) else None
        accesses = _accesses_through(op.results[0], self._module, self._users) if found else None
        if found is None or accesses is None:
            return None
        choice = Choice(op, *found, [])
        for access, distance in accesses:
            is_speculated = _is_plain_load(access) and self._can_speculate(choice, access, distance)
            if not is_speculated:
                order = self._order(access)
                if (
                    choice.chooser.name == "phi"
                    or len(choice.arms) != 2
                    or order.positions[access] < order.last_pinned
                ):
                    return None
            choice.accesses.append(ChosenAccess(access, distance, is_speculated))
        return choice

    def _order(self, op: Op) -> _Order:
        if op.block not in self._orders:
            positions = {each: index for index, each in enumerate(op.block.ops)}
            harmful = (index for each, index in positions.items() if not _is_harmless(each))
            pinned = (
                i
                for each, i in positions.items()
                if each.name == "alloca" or intrinsic_of(each) == "localescape"
            )
            self._orders[op.block] = _Order(positions, next(harmful, len(positions)), max(pinned, default=-1))
        return self._orders[op.block]

    def _can_speculate(self, choice: Choice, load: Op, distance: int) -> bool:
        """Through a phi, the load moves to the end of each predecessor, so nothing may write on the way."""
        if choice.chooser.name != "phi":
            return len(choice.arms) == 1 or all(
                self._can_load(arm, distance, load, load) for arm in choice.arms
            )
        block, order = choice.chooser.block, self._order(load)
        if load.block is not block or order.first_harmful < order.positions[load]:
            return False
        for source, arm in zip(choice.chooser.labels, choice.arms, strict=True):
            jump = source.ops[-1]
            if jump.name not in ("br", "switch", "indirectbr"):
                return False
            if set(jump.labels) != {block} and not self._can_load(arm, distance, load, jump):
                return False
        return True

    def _can_load(self, arm: Arm, distance: int, load: Op, place: Op) -> bool:
        """Whether it does no harm to load from the arm ahead of `place`, even if it is not chosen."""
        layout = self._module.layout
        if any(
            name.startswith("sanitize_") for name in load.block.function.attributes["function_attributes"]
        ):
            return False
        size, offset = layout.store_size(load.results[0].type) or 0, arm.offset + distance
        if _is_inside_object(arm.pointer, offset, size, self._module, _MAX_CHAIN_LENGTH):
            return True
        position = self._order(place).positions[place]
        for op in reversed(place.block.ops[max(0, position - _MAX_SCAN) : position]) if offset == 0 else ():
            if op.name in ("load", "store") and address_of(op) is arm.pointer:
                if not op.attributes["is_volatile"] and (layout.store_size(accessed_type(op)) or 0) >= size:
                    return True
            elif op.name == "call" and not (is_debug(op) or intrinsic_of(op).startswith("lifetime.")):
                break  # It may have freed the memory.
        return False


def _is_unused(op: Op, users: Users) -> bool:
    """Whether only other addresses are computed from it, which are unused too."""
    seen, pending = {op}, [op]
    while pending:
        for user in users(pending.pop().results[0]):
            if user not in seen and not is_debug(user):
                if not (source_pointer(user) or options_of(user)):
                    return False
                seen.add(user)
                pending.append(user)
    return True


def _arms(op: Op, module: LLVMModule) -> tuple[Op, list[Arm]] | None:
    if op.name != "getelementptr":
        return op, [Arm(option, 0) for option in options_of(op)]
    index = next((index for index in op.operands[1:] if not isinstance(index, IntConstant)), None)
    chooser, base = index and index.owner, op.operands[0]
    if index is None or not isinstance(chooser, Op):
        return None
    options = options_of(chooser)
    if chooser.name == "zext" and chooser.operands[0].type is I1 and isinstance(index.type, IntType):
        options = [integer(index.type, 1), integer(index.type, 0)]
    # A load in a predecessor needs the base there, which is certain only for one from the entry block.
    is_early = isinstance(base.owner, Op) and base.owner.block is op.block.region.blocks[0]
    offsets = [constant_offset(op, module.layout, {index: option}) for option in options]
    arms = [Arm(base, offset) for offset in offsets if offset is not None]
    return (chooser, arms) if 0 < len(arms) == len(offsets) and (is_early or chooser.name != "phi") else None


def _accesses_through(pointer: Value, module: LLVMModule, users: Users) -> list[tuple[Op, int]] | None:
    accesses, pending = [], [(pointer, 0)]
    while pending:
        pointer, distance = pending.pop()
        for op in dict.fromkeys(users(pointer)):
            if op.name == "load" or (op.name == "store" and op.operands[0] is not pointer):
                if op.attributes["is_volatile"] or not module.layout.store_size(accessed_type(op)):
                    return None
                accesses.append((op, distance))
            elif source_pointer(op) is pointer and op.name != "addrspacecast":
                if (step := constant_offset(op, module.layout)) is None:
                    return None
                pending.append((op.results[0], distance + step))
            elif not is_debug(op):
                return None
    return accesses


def _is_plain_load(op: Op) -> bool:
    return op.name == "load" and op.attributes["is_simple"]


def _is_harmless(op: Op) -> bool:
    """It neither writes memory nor keeps what follows from running."""
    if op.name == "call" and not (may_not_return(op) or writes_memory(op.attributes["function_attributes"])):
        return not op.attributes["bundles"]
    return _is_plain_load(op) or op.form.spec.is_pure or is_debug(op)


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
    return 0 <= wrapped(offset, pointer, layout) <= _object_size(pointer, module) - size


def _object_size(pointer: Value, module: LLVMModule) -> int:
    owner, layout = pointer.owner, module.layout
    if isinstance(owner, Op):
        type = allocated_type(owner)
        return (type and layout.size(type)) or 0
    if isinstance(pointer, Global) and pointer.kind in ("variable", "constant"):
        return 0 if pointer.linkage == "extern_weak" else layout.store_size(pointer.value_type) or 0
    if isinstance(owner, Block) and isinstance(function := owner.region.op, Function):
        attributes = function.attributes["argument_attributes"][owner.arguments.index(pointer)]
        promised = "".join(attributes.get("dereferenceable", ()))
        return int(promised) if promised.isdigit() else 0
    return 0


def resolve(choices: Collection[Choice], context: Context) -> None:
    """Makes every access through the arms, and deletes the chosen pointers."""
    branching = []
    for choice in choices:
        if not choice.accesses:
            context.erase_with_users(choice.op)
            continue
        # An arm may be what one of these loads gives, as in a walk along a list.
        choice, load = (
            _current(choice, context),
            _merge_loads if choice.chooser.name == "phi" else _select_load,
        )
        loads = [
            (op, load(choice, op, distance, context)) for op, distance, is_load in choice.accesses if is_load
        ]
        for op, value in loads:
            context.replace(op, value)
        branching += [choice] * (len(loads) < len(choice.accesses))
    forks = {
        op: Fork(choice.chooser.operands[0], [(arm.pointer, arm.offset + distance) for arm in choice.arms])
        for choice in (_current(choice, context) for choice in branching)
        for op, distance, is_speculated in choice.accesses
        if not is_speculated
    }
    chosen = [choice.op.results[0] for choice in choices if choice.accesses]
    if forks:
        predicate(forks, context)
    for value in chosen:
        assert isinstance(value.owner, Op)
        context.erase_with_users(value.owner)


def _current(choice: Choice, context: Context) -> Choice:
    """With the arms that its op has now."""
    found = _arms(choice.op, context.module)
    return choice._replace(arms=found[1]) if found else choice


def _select_load(choice: Choice, load: Op, distance: int, context: Context) -> Value:
    builder, type = (
        IRBuilder(context.rewriter, before(load), load, stem(load.results[0])),
        load.results[0].type,
    )
    first, *other = (_load_arm(builder, arm, distance, load, is_certain=False) for arm in choice.arms)
    if not other:
        return first
    return builder.emit(f"select i1 %?, {type} %?, {type} %?", "", choice.chooser.operands[0], first, *other)


def _merge_loads(choice: Choice, load: Op, distance: int, context: Context) -> Value:
    phi, name = choice.chooser, stem(load.results[0])
    loaded = {}
    for source, arm in dict(zip(phi.labels, choice.arms, strict=True)).items():
        builder = IRBuilder(context.rewriter, before(source.ops[-1]), load, name)
        is_certain = len(set(source.ops[-1].labels)) == 1
        loaded[source] = _load_arm(builder, arm, distance, load, is_certain)
    merged = Value(name, load.results[0].type, None)
    return insert_phi(context.rewriter, phi.block, merged, [(loaded[s], s) for s in phi.labels])


def _load_arm(builder: IRBuilder, arm: Arm, distance: int, load: Op, is_certain: bool) -> Value:
    """The load's own alignment is a promise only about the arm that is chosen."""
    offset, owner = arm.offset + distance, arm.pointer.owner
    alignment = load.attributes["alignment"] if is_certain else 1
    if isinstance(owner, Op) and owner.name == "alloca":
        alignment = alignment_at(owner.attributes["alignment"], offset)
    return builder.load(load.results[0].type, arm.pointer, offset, alignment, "option", is_in_bounds=False)
