"""Emitting one instance of a statement.

What a SCEV gives is computed anew from the new counters. Other ops are copied. A value that passes between
statements goes through a variable, which is promoted to SSA form when the nest is done.
"""

from collections.abc import Mapping

import islpy as isl

from irlens import scev
from irlens.flow.loops import Loop
from irlens.ir.core import Block, Op, Type, Value
from irlens.ir.flow import Node
from irlens.llvm.constants import IntConstant, zero
from irlens.llvm.semantics import is_debug
from irlens.passes.expander import Expander
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.loops.expressions import TRUE, ExpressionBuilder, Number
from irlens.passes.llvm.loops.node_builder import choose
from irlens.passes.rewriter import Point, at_end
from irlens.poly import ArrayKind, Statement
from irlens.poly.construction.scalar_accesses import ValueKind
from irlens.poly.scop import Scop
from irlens.poly.transforms.delicm import ElementMapping, Home


class Variables:
    """One alloca for each value and phi that is read in another statement than it is written in."""

    def __init__(self, code: IRBuilder, scop: Scop) -> None:
        self._rewriter = code.rewriter
        self.allocas: dict[tuple[ArrayKind, Value], Value] = {}
        for accesses in scop.scalars.accesses.values():
            for access in accesses:
                kind, value = access.array.kind, access.array.base
                is_read = not access.is_write or access.array.is_live_out
                if value and is_read and (kind, value) not in self.allocas:
                    self.allocas[kind, value] = code.emit(f"alloca {value.type}", stem(value))
                    # No read sees this, but a phi may pass it along, where `undef` would look like a fault.
                    self.store(code.point, kind, value, zero(value.type))

    def load(self, point: Point, kind: ArrayKind, value: Value) -> Value:
        pointer = self.allocas[kind, value]
        text = f"%? = load {value.type}, {pointer.type} %?"
        return self._rewriter.insert(point, text, stem(value), pointer).results[0]

    def store(self, point: Point, kind: ArrayKind, value: Value, new: Value) -> None:
        """Does nothing for one that no statement reads."""
        if pointer := self.allocas.get((kind, value)):
            self._rewriter.insert(point, f"store {value.type} %?, {pointer.type} %?", new, pointer)


class StatementBuilder:
    def __init__(
        self,
        code: IRBuilder,
        scop: Scop,
        expander: Expander,
        parameters: Mapping[scev.Unknown, scev.Expr],
        variables: Variables,
        mapping: ElementMapping | None,
        expressions: ExpressionBuilder,
    ) -> None:
        self.code = code
        self.scop = scop
        self.expander = expander
        self.parameters = parameters
        self.variables = variables
        self.homes = mapping.phis if mapping else {}
        self.reloads = mapping.reloads if mapping else {}
        self.conditions = mapping.conditions if mapping else {}
        self.expressions = expressions
        self._evolution = scop.function.analysis(scev.scalar_evolution)
        self._by_name = {statement.name: statement for statement in scop.statements}

    def run(self, name: str, iterations: list[Number]) -> None:
        statement = self._by_name[name]
        counters = dict(zip(statement.loops, map(self._expression, iterations), strict=True))
        self.expressions.names |= {_counter_name(depth): number for depth, number in enumerate(iterations)}
        _Instance(self, statement, counters).emit()

    def _expression(self, iteration: Number) -> scev.Expr:
        unknown = self._evolution.unknown(iteration.value)
        return unknown.constant(iteration.low) if isinstance(iteration.value, IntConstant) else unknown


class _Instance:
    def __init__(
        self, builder: StatementBuilder, statement: Statement, counters: Mapping[Loop, scev.Expr]
    ) -> None:
        self._builder = builder
        self._code = builder.code
        self._scalars = builder.scop.scalars
        self._variables = builder.variables
        self._statement = statement
        self._counters = counters
        self._values: dict[Value, Value] = {}
        self._head = builder.code.point
        """Where what the statement takes from outside is fetched. It comes before each use."""

    def emit(self) -> None:
        self._read_scalars()
        if self._statement.obstacle:
            self._copy_box()
            return
        node = self._statement.nodes[0]
        for op in self._scalars.ops(self._statement):
            self._copy(op, {})
        self._write_phis(node)

    def _read_scalars(self) -> None:
        """First of all, since the statement may write the same variables and elements."""
        for access in self._scalars.accesses[self._statement]:
            kind, value = access.array.kind, access.array.base
            if value and not access.is_write:
                builder = self._builder
                home = (
                    builder.homes.get(value)
                    if kind is ArrayKind.PHI
                    else builder.reloads.get((value, self._statement))
                )
                self._values[value] = (
                    self._load(home, value) if home else self._variables.load(self._head, kind, value)
                )
                if kind is ArrayKind.PHI and not self._statement.obstacle:
                    self._define(value, self._values[value])

    def _define(self, old: Value, new: Value) -> None:
        self._values[old] = new
        self._variables.store(self._code.point, ArrayKind.VALUE, old, new)

    def _value(self, old: Value) -> Value:
        if old in self._values:
            return self._values[old]
        if self._scalars.kind(old, self._statement) is not ValueKind.SYNTHESIZABLE:
            return old
        expr = self._scalars.synthesized(old, self._statement)
        assert expr is not None
        return self._expand(expr, stem(old), old.type)

    def _expand(self, expr: scev.Expr, name: str, type: Type) -> Value:
        now = scev.substitute(scev.apply(expr, self._counters), self._builder.parameters)
        return self._builder.expander.expand(now, self._head, name, type)

    def _copy(self, op: Op, blocks: Mapping[Block, Block]) -> None:
        if not is_debug(op):
            mapping: dict[Value | Block, Value | Block] = {
                operand: self._value(operand) for operand in op.operands
            }
            copy = self._code.rewriter.clone(
                self._code.point, op, mapping | {b: blocks[b] for b in op.labels}
            )
            for old, new in zip(op.results, copy.results, strict=True):
                self._define(old, new)

    def _write_phis(self, node: Node) -> None:
        """For each successor, taken or not: the last write before a phi is always that of its predecessor."""
        stored: set[Home] = set()
        for successor in dict.fromkeys(node.successors):
            is_within = self._statement.obstacle and successor in self._statement.nodes
            for merge in () if is_within else successor.merges:
                incoming = merge.incoming[successor.predecessors.index(node)]
                if home := self._builder.homes.get(merge.value):
                    if home not in stored:
                        self._store_where_allowed(home, self._value(incoming))
                    stored.add(home)
                elif (ArrayKind.PHI, merge.value) in self._variables.allocas:
                    self._variables.store(self._code.point, ArrayKind.PHI, merge.value, self._value(incoming))

    def _store_where_allowed(self, home: Home, value: Value) -> None:
        allowed, condition = self._builder.conditions.get((home, self._statement)), TRUE
        if allowed is not None:
            build = isl.AstBuild.from_context(_with_counters_as_parameters(self._statement.domain))
            condition = self._builder.expressions.condition(
                build.expr_from_set(_with_counters_as_parameters(allowed))
            )
        choose(self._code, condition, "edge", lambda: self._store(home, value))

    def _address(self, home: Home) -> tuple[Value, int, int]:
        """With its offset, and the alignment that the store promises."""
        op = home.store.op
        assert op is not None
        pointer = op.operands[1]
        return self._expand(home.address, stem(pointer), pointer.type), 0, op.attributes["alignment"]

    def _load(self, home: Home, value: Value) -> Value:
        return self._code.load(value.type, *self._address(home), stem(value))

    def _store(self, home: Home, value: Value) -> None:
        self._code.store(value, *self._address(home))

    def _copy_box(self) -> None:
        """Control flow that is not affine is copied block by block."""
        code, nodes = self._code, self._statement.nodes
        entering = code.block
        blocks = {node.block: code.start_block(stem(node.block)) for node in nodes}
        after = code.start_block(f"{stem(nodes[0].block)}.end".lstrip("."))
        targets = {target.block: after for node in nodes for target in node.successors} | blocks
        given = dict(self._values)
        self._values |= {
            m.value: Value(stem(m.value), m.value.type, None) for node in nodes for m in node.merges
        }
        for node in nodes:
            code.point = at_end(blocks[node.block])
            for merge in node.merges:
                self._define(merge.value, self._values[merge.value])
            for op in node.ops[:-1]:
                self._copy(op, {})
            self._write_phis(node)
            self._copy(node.ops[-1], targets)
        for node in nodes:
            for merge in node.merges:
                pairs = zip(merge.incoming, node.predecessors, strict=True)
                incoming = [(self._value(value), blocks[p.block]) for value, p in pairs if p in nodes]
                if node is nodes[0]:
                    incoming.append((given[merge.value], entering))
                insert_phi(code.rewriter, blocks[node.block], self._values[merge.value], incoming)
        code.jump(entering, blocks[nodes[0].block])
        code.point = at_end(after)


def _counter_name(depth: int) -> str:
    """No parameter has such a name."""
    return f"i'{depth}"


def _with_counters_as_parameters(instances: isl.Set) -> isl.Set:
    count = instances.dim(isl.dim_type.set)
    for depth in range(count):
        instances = instances.set_dim_name(isl.dim_type.set, depth, _counter_name(depth))
    return instances.move_dims(isl.dim_type.param, 0, isl.dim_type.set, 0, count).params()
