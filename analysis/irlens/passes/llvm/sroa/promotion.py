"""Promotion (mem2reg): allocas that are only loaded and stored whole become SSA values."""

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.ssa import Phi, SSAConstruction, VariableAccess
from irlens.ir.core import Block, Constant, Op, Type, Value
from irlens.llvm.addresses import allocated_type
from irlens.llvm.constants import Aggregate, Expression, Poison, Undef
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.semantics import is_debug
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.sroa.alloca_slices import is_marker
from irlens.passes.llvm.sroa.context import Context
from irlens.passes.llvm.sroa.pointers import (
    Users,
    accessed_type,
    constant_offset,
    intrinsic_of,
    source_pointer,
)
from irlens.passes.rewriter import before

_PADS = ("phi", "landingpad", "catchpad", "cleanuppad")


class Slot(NamedTuple):
    """An alloca that can be promoted."""

    alloca: Op
    type: Type
    accesses: list[Op]
    markers: list[Op]
    """Lifetime markers and assumptions, and the casts that lead to them."""


def slot_of(alloca: Op, layout: DataLayout, users: Users) -> Slot | None:
    # Whatever the number of elements, these accesses reach only the first.
    pointer, own_type = alloca.results[0], allocated_type(alloca) or alloca.attributes["allocated_type"]
    accesses, markers, types = [], [], set()
    for op in users(pointer):
        name = op.form.spec.name
        if name == "load" or (name == "store" and op.operands[0] is not pointer):
            if op.form.attributes["is_volatile"]:
                return None
            accesses.append(op)
            types.add(accessed_type(op))
        elif is_marker(op):
            markers.append(op)
        elif source_pointer(op) is pointer and constant_offset(op, layout) == 0:
            further = [user for user in users(op.results[0]) if not is_debug(user)]
            if not all(map(is_marker, further)):
                return None
            markers += [*further, op]
        elif not is_debug(op):
            return None
    type = types.pop() if types else own_type
    fits = type is own_type or 0 < (layout.store_size(type) or 0) <= (layout.size(own_type) or 0)
    return Slot(alloca, type, accesses, markers) if fits and not types else None


def drop_marker(op: Op, context: Context) -> None:
    """An assumption keeps its condition, and loses its bundles."""
    if intrinsic_of(op) == "assume" and op.operands[1].name != "true" and not context.rewriter.is_erased(op):
        IRBuilder(context.rewriter, before(op), op, "").emit_statement(
            "call void @llvm.assume(i1 %?)", op.operands[1]
        )
    context.erase(op)


class Promotion:
    def __init__(self, slots: list[Slot], context: Context) -> None:
        self._slots = {slot.alloca.results[0]: slot for slot in slots}
        graph, self._tree = context.edges()
        self._context = context
        initial: dict[Value, Value] = {address: Undef(slot.type) for address, slot in self._slots.items()}
        self._accesses: dict[Op, VariableAccess] = {}
        for address, slot in self._slots.items():
            self._accesses[slot.alloca] = VariableAccess(address, initial[address])
            for op in slot.accesses:
                self._accesses[op] = VariableAccess(address, (op.results or op.operands)[0], bool(op.results))
        by_node = {node: list(filter(None, map(self._accesses.get, node.block.ops))) for node in graph.nodes}
        self._ssa = SSAConstruction(self._tree, by_node, initial, _only_value)

    def run(self) -> None:
        def survives(user: Op) -> bool:
            return user not in self._accesses and not is_debug(user)

        ssa, rewriter = self._ssa, self._context.rewriter
        needed = ssa.phis_behind(load for load in ssa.loads if rewriter.has_user(load, survives))
        for phi in (phi for phis in ssa.phis.values() for phi in phis if phi in needed):
            sources = phi.node.predecessors
            incoming = [(ssa.resolved(phi.incoming.get(s) or Undef(phi.type)), s.block) for s in sources]
            phi.name = stem(phi)
            insert_phi(rewriter, phi.node.block, phi, incoming)
        self._describe_variables()
        for slot in self._slots.values():
            self._remove(slot)

    def _available(self, value: Value) -> Value:
        """Poison for a load that is never reached, and for a phi that was not needed."""
        value = self._ssa.resolved(value)
        is_dropped = value.owner in self._accesses or (isinstance(value, Phi) and value.owner is None)
        return Poison(value.type) if is_dropped else value

    def _describe_variables(self) -> None:
        debug, ssa = self._context.debug, self._ssa
        variables = {address: found for address in self._slots if (found := debug.variables_in(address))}
        if not variables:
            return
        live = ssa.phis_behind(ssa.loads)
        for node in self._tree.order:
            first = _first_free_op(node.block)
            phis = [
                phi
                for phi in ssa.phis.get(node, ())
                if phi.owner or phi in live or ssa.resolved(phi) is not phi
            ]
            writes: list[tuple[Op, Value, Value]] = [(first, phi.variable, phi) for phi in phis if first]
            writes += [
                (op, *self._accesses[op][:2])
                for op in node.block.ops
                if op in self._accesses and not op.results
            ]
            for op, address, value in writes:
                for variable in variables.get(address, ()):
                    debug.assign(variable, before(op), self._available(value))
        for variable in (variable for found in variables.values() for variable in found):
            self._context.erase(variable.record)

    def _remove(self, slot: Slot) -> None:
        context = self._context
        for op in slot.accesses:
            if op.results:
                context.replace(op, self._available(op.results[0]))
            else:
                context.erase(op)
        for op in slot.markers:
            drop_marker(op, context)
        context.erase(slot.alloca)


def _only_value(phi: Phi, values: set[Value]) -> Value | None:
    """What may replace a phi of these values. `undef` must not turn into anything that may be poison."""
    if len(values) <= 1:
        return next(iter(values), Undef(phi.type))
    defined = [value for value in values if not isinstance(value, Undef | Poison)]
    if not defined:
        return Undef(phi.type)
    is_plain = isinstance(defined[0], Constant) and not isinstance(defined[0], Aggregate | Expression)
    return defined[0] if len(defined) == 1 and is_plain else None


def _first_free_op(block: Block) -> Op | None:
    """The first before which something may be inserted."""
    op = next(op for op in block.ops if op.name not in _PADS)
    return None if op.name == "catchswitch" else op
