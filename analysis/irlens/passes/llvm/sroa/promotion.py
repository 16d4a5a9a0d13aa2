"""Promoting allocas that are only loaded and stored whole to SSA values, with pruned phis."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.ir.core import Block, Constant, Op, Type, Value
from irlens.ir.flow import Node
from irlens.llvm.constants import Aggregate, Expression, Poison, Undef
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.semantics import is_debug
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.sroa.alloca_slices import is_marker
from irlens.passes.llvm.sroa.pointers import (
    accessed_type,
    allocated_type,
    constant_offset,
    intrinsic_of,
    source_pointer,
)
from irlens.passes.llvm.sroa.session import Session
from irlens.passes.llvm.sroa.view import Users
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


def drop_marker(op: Op, session: Session) -> None:
    """An assumption keeps its condition, and loses its bundles."""
    if intrinsic_of(op) == "assume" and op.operands[1].name != "true" and not session.rewriter.is_erased(op):
        IRBuilder(session.rewriter, before(op), op, "").emit_statement(
            "call void @llvm.assume(i1 %?)", op.operands[1]
        )
    session.erase(op)


class _Phi(Value):
    """One that may turn out not to be needed."""

    __slots__ = ("incoming", "node", "slot")

    def __init__(self, slot: Slot, node: Node) -> None:
        super().__init__(stem(slot.alloca.results[0]), slot.type, None)
        self.slot = slot
        self.node = node
        self.incoming: dict[Node, Value] = {}


class Promotion:
    def __init__(self, slots: list[Slot], session: Session) -> None:
        self._slots = {slot.alloca.results[0]: slot for slot in slots}
        self._graph, self._tree = session.edges()
        self._session = session
        self._touches: dict[Op, Value] = {}
        """The address that each load, store and alloca concerns."""
        for address, slot in self._slots.items():
            self._touches |= dict.fromkeys((slot.alloca, *slot.accesses), address)
        self._ops = {node: [op for op in node.block.ops if op in self._touches] for node in self._graph.nodes}
        self._phis: dict[Node, dict[Value, _Phi]] = {}
        self._becomes: dict[Value, Value] = {}

    def run(self) -> None:
        self._place_phis()
        self._rename()
        self._drop_trivial_phis()
        needed = self._needed_phis()
        for phi in (phi for phis in self._phis.values() for phi in phis.values() if phi in needed):
            incoming = [(self._incoming(phi, source), source.block) for source in phi.node.predecessors]
            insert_phi(self._session.rewriter, phi.node.block, phi, incoming)
        self._describe_variables(needed)
        for slot in self._slots.values():
            self._remove(slot, needed)

    def _place_phis(self) -> None:
        writers: dict[Value, set[Node]] = {address: set() for address in self._slots}
        readers: dict[Value, set[Node]] = {address: set() for address in self._slots}
        for node, ops in self._ops.items():
            for op in ops:
                address = self._touches[op]
                if op.form.spec.name != "load":
                    writers[address].add(node)
                elif node not in writers[address]:
                    readers[address].add(node)
        for address, slot in self._slots.items():
            joins = self._tree.iterated_frontier(writers[address]) if readers[address] else None
            for node in joins & _live_on_entry(readers[address], writers[address]) if joins else ():
                self._phis.setdefault(node, {})[address] = _Phi(slot, node)

    def _rename(self) -> None:
        """Walks the dominator tree. A dictionary on the stack restores what a subtree has overwritten."""
        current: dict[Value, Value] = {address: Undef(slot.type) for address, slot in self._slots.items()}
        pending: list[Node | dict[Value, Value]] = [self._graph.nodes[0]]
        while pending:
            node = pending.pop()
            if isinstance(node, dict):
                current.update(node)
                continue
            overwritten: dict[Value, Value] = {}
            for address, value in self._definitions(node, current):
                overwritten.setdefault(address, current[address])
                current[address] = value
            for successor in node.successors:
                for address, phi in self._phis.get(successor, {}).items():
                    phi.incoming[node] = current[address]
            pending += [overwritten, *self._tree.children[node]]

    def _definitions(self, node: Node, current: dict[Value, Value]) -> Iterator[tuple[Value, Value]]:
        """The writes of a node in order. Each load between them is given the current value."""
        yield from self._phis.get(node, {}).items()
        for op in self._ops[node]:
            address, name = self._touches[op], op.form.spec.name
            if name == "load":
                self._becomes[op.results[0]] = current[address]
            else:
                yield address, op.operands[0] if name == "store" else Undef(self._slots[address].type)

    def _resolved(self, value: Value) -> Value:
        path = []
        while value in self._becomes:
            path.append(value)
            value = self._becomes[value]
        self._becomes.update(dict.fromkeys(path, value))
        return value

    def _incoming(self, phi: _Phi, source: Node) -> Value:
        return self._resolved(phi.incoming[source]) if source in phi.incoming else Undef(phi.type)

    def _drop_trivial_phis(self) -> None:
        phis = [phi for node in self._graph.reverse_postorder for phi in self._phis.get(node, {}).values()]
        while True:
            for phi in phis:
                if only := _only_value(
                    {self._resolved(value) for value in phi.incoming.values()} - {phi}, phi.type
                ):
                    self._becomes[phi] = only
            remaining = [phi for phi in phis if phi not in self._becomes]
            if len(remaining) == len(phis):
                return
            phis = remaining

    def _needed_phis(self) -> set[Value]:
        def survives(user: Op) -> bool:
            return user not in self._touches and not is_debug(user)

        rewriter = self._session.rewriter
        pending = [value for value in self._becomes if value.owner and rewriter.has_user(value, survives)]
        needed: set[Value] = set()
        while pending:
            value = self._resolved(pending.pop())
            if isinstance(value, _Phi) and value.owner is None and value not in needed:
                needed.add(value)
                pending += value.incoming.values()
        return needed

    def _available(self, value: Value, needed: set[Value]) -> Value:
        value = self._resolved(value)
        is_dropped = isinstance(value, _Phi) and value.owner is None and value not in needed
        return Poison(value.type) if is_dropped else value

    def _describe_variables(self, needed: set[Value]) -> None:
        debug = self._session.debug
        variables = {address: found for address in self._slots if (found := debug.variables_in(address))}
        for node in self._graph.reverse_postorder if variables else ():
            first = _first_free_op(node.block)
            writes = [(first, address, phi) for address, phi in self._phis.get(node, {}).items() if first]
            stores = [(op, self._touches[op], op.operands[0]) for op in self._ops[node] if op.name == "store"]
            for op, address, value in [*writes, *stores]:
                for variable in variables.get(address, ()):
                    debug.assign(variable, before(op), self._available(value, needed))
        for variable in (variable for found in variables.values() for variable in found):
            self._session.erase(variable.record)

    def _remove(self, slot: Slot, needed: set[Value]) -> None:
        session = self._session
        for op in slot.accesses:
            if op.results and op.results[0] in self._becomes:
                session.replace(op, self._available(op.results[0], needed))
            else:
                session.erase(op)
        for op in slot.markers:
            drop_marker(op, session)
        session.erase(slot.alloca)


def _live_on_entry(readers: set[Node], writers: set[Node]) -> set[Node]:
    live, pending = set(readers), list(readers)
    while pending:
        for source in pending.pop().predecessors:
            if source not in live and source not in writers:
                live.add(source)
                pending.append(source)
    return live


def _only_value(values: set[Value], type: Type) -> Value | None:
    """What may replace a phi of these values. `undef` must not turn into anything that may be poison."""
    if len(values) <= 1:
        return next(iter(values), Undef(type))
    defined = [value for value in values if not isinstance(value, Undef | Poison)]
    if not defined:
        return Undef(type)
    is_plain = isinstance(defined[0], Constant) and not isinstance(defined[0], Aggregate | Expression)
    return defined[0] if len(defined) == 1 and is_plain else None


def _first_free_op(block: Block) -> Op | None:
    """The first before which something may be inserted."""
    op = next(op for op in block.ops if op.name not in _PADS)
    return None if op.name == "catchswitch" else op
