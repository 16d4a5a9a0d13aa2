"""Scalar accesses: the SSA values and phis that pass between statements, and the ops that they need."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING

import islpy as isl

from irlens import scev
from irlens.ir.core import Constant, Op, Value
from irlens.ir.flow import Merge, Node
from irlens.poly.model import Access, AccessKind, Array, ArrayKind, Statement

if TYPE_CHECKING:
    from irlens.poly.scop import Scop


class ValueKind(Enum):
    CONSTANT = auto()
    READ_ONLY = auto()  # defined before the region
    SYNTHESIZABLE = auto()  # its SCEV gives it from the loop counters and what is defined before the region
    DEFINED = auto()  # only its own op gives it
    UNKNOWN = auto()  # what a may-write leaves
    UNWRITTEN = auto()  # what a fresh object holds


class Scalars:
    def __init__(self, scop: Scop) -> None:
        self._scop = scop
        self._region = scop.region
        self._flow = scop.function.flow
        self._evolution = scop.function.analysis(scev.scalar_evolution)
        self._arrays: dict[tuple[ArrayKind, Value], Array] = {}
        self.accesses: dict[Statement, list[Access]] = {statement: [] for statement in scop.statements}
        """A phi is read first in its statement and written last, and so is a value from or for another."""
        self.escaping: list[Value] = self._find_escaping()
        """The values of the region that are used after it."""
        self._needed: set[Op | Value] = set()
        self._pending: list[tuple[Value, Statement]] = []
        self._find_needs()

    def ops(self, statement: Statement) -> list[Op]:
        """Those that have an effect or give a value that is needed; of a box, all."""
        return [op for node in statement.nodes for op in node.ops if statement.obstacle or op in self._needed]

    def recomputed(self, statement: Statement) -> list[Op]:
        """The ops of other statements that a transformation has it run again, before its own."""
        return []

    def reloads(self, statement: Statement) -> list[Access]:
        """The reads that a transformation has it start with, each for its `value`."""
        return []

    def stores(self, statement: Statement) -> list[Access]:
        """The writes that a transformation has it end with."""
        return []

    def memory(self, statement: Statement) -> list[Access]:
        """All that it then does to memory, in order."""
        own = [access for access in statement.accesses if access.op in self._needed]
        return [*self.reloads(statement), *own, *self.stores(statement)]

    def kind(self, value: Value, user: Statement) -> ValueKind:
        if isinstance(value, Constant) or self._scop.function.semantics.constant(value) is not None:
            return ValueKind.CONSTANT
        if not self._region.defines(value):
            return ValueKind.READ_ONLY
        return ValueKind.SYNTHESIZABLE if self.synthesized(value, user) else ValueKind.DEFINED

    def synthesized(self, value: Value, user: Statement) -> scev.Expr | None:
        """The value as `user` sees it, if that mentions only its loops and what precedes the region."""
        expr, nest = self._evolution.of(value), self._region.loop
        if expr is scev.COULD_NOT_COMPUTE:
            return None
        expr = self._evolution.at_scope(expr, user.loops[-1] if user.loops else None)
        if any(not unknown.symbol and self._region.defines(unknown.value) for unknown in expr.unknowns):
            return None
        inner = (loop for loop in expr.loops if nest is None or not loop.encloses(nest) or loop is nest)
        return expr if all(loop in user.loops for loop in inner) else None

    def phi_of(self, value: Value) -> tuple[Statement, Merge] | None:
        """The merge that gives a value, if it is between statements."""
        node, merge = self._flow.merges.get(value, (None, None))
        statement = self._scop.statement_at(node)
        return (statement, merge) if statement and merge and node is statement.nodes[0] else None

    def _find_escaping(self) -> list[Value]:
        if self._region.loop is None:
            return []
        outside = [node for node in self._flow.nodes if node not in self._region.loop.nodes]
        used = [value for node in outside for op in node.ops for value in op.operands]
        used += [value for node in outside for merge in node.merges for value in merge.incoming]
        return [value for value in dict.fromkeys(used) if self._region.defines(value)]

    def _find_needs(self) -> None:
        for statement in self._scop.statements:
            for node in statement.nodes:
                for op in node.ops:
                    if statement.obstacle or self._is_root(op):
                        self._need_op(op, statement)
                for merge in node.merges if statement.obstacle else ():
                    self._need_definition(merge.value, statement)
                if statement.obstacle and node.branch and node.branch.condition:
                    self._pending.append((node.branch.condition, statement))
        for value in self.escaping:
            if home := self._home(value):
                self._need_definition(value, home)
                self._access(home, ArrayKind.VALUE, value, True).array.is_live_out = True
        while self._pending:
            self._use(*self._pending.pop())
        for accesses in self.accesses.values():
            accesses.sort(key=lambda access: access.is_write)

    def _is_root(self, op: Op) -> bool:
        """Whether it has to run even if nothing uses its result."""
        is_jump = op.form.spec.is_terminator and bool(self._flow.node_of[op].successors)
        return bool(self._scop.function.semantics.effects(op)) or not (op.form.spec.is_pure or is_jump)

    def _home(self, value: Value) -> Statement | None:
        return self._scop.statement_at(self._flow.defining_node(value))

    def _need_op(self, op: Op, statement: Statement) -> None:
        if op not in self._needed:
            self._needed.add(op)
            self._pending += [(operand, statement) for operand in op.operands]

    def _use(self, value: Value, user: Statement) -> None:
        home = self._home(value)
        if home is None or self.kind(value, user) is not ValueKind.DEFINED:
            return
        self._need_definition(value, home)
        if home is not user:
            self._access(home, ArrayKind.VALUE, value, True)
            self._access(user, ArrayKind.VALUE, value, False)

    def _need_definition(self, value: Value, home: Statement) -> None:
        if value not in self._flow.merges:
            assert isinstance(value.owner, Op)
            self._need_op(value.owner, home)
        elif value not in self._needed:
            self._needed.add(value)
            self._need_merge(*self._flow.merges[value], home)

    def _need_merge(self, node: Node, merge: Merge, home: Statement) -> None:
        if node is home.nodes[0]:
            self._access(home, ArrayKind.PHI, merge.value, False)
        for predecessor, incoming in zip(node.predecessors, merge.incoming, strict=True):
            if source := self._scop.statement_at(predecessor):
                self._pending.append((incoming, source))
                if node is home.nodes[0] and not (source is home and home.obstacle):
                    edge = self._scop.edge_domain(source, node)
                    self._access(source, ArrayKind.PHI, merge.value, True, edge).value = (
                        None if source.obstacle else incoming
                    )

    def _access(
        self, statement: Statement, kind: ArrayKind, value: Value, is_write: bool, when: isl.Set | None = None
    ) -> Access:
        if (kind, value) not in self._arrays:
            name = f"{kind.name.title()}{len(self._arrays)}"
            self._arrays[kind, value] = Array(name, kind, value, is_local=True, is_live_out=False)
        array = self._arrays[kind, value]
        for access in self.accesses[statement]:
            if access.array is array and access.is_write == is_write:
                return access
        instances = statement.domain if when is None else when
        relation = isl.Map.from_domain(instances).set_tuple_name(isl.dim_type.out, array.name)
        op = value.owner if isinstance(value.owner, Op) else None
        access = Access(
            statement, op, array, AccessKind.MUST_WRITE if is_write else AccessKind.READ, relation, value
        )
        access.position = len(statement.accesses) if is_write else -1
        self.accesses[statement].append(access)
        return access
