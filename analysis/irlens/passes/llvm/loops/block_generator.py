"""Code generation for one instance of a statement, as in Polly's BlockGenerator.

What a SCEV gives is computed anew from the new counters. Other ops are copied. A value that passes between
statements goes through a variable, which is promoted to SSA form when the nest is done.
"""

from collections.abc import Mapping
from functools import partial

import islpy as isl

from irlens import scev
from irlens.flow.loops import Loop
from irlens.ir.core import Block, Op, Type, Value
from irlens.ir.flow import Node
from irlens.llvm.constants import IntConstant, zero
from irlens.llvm.semantics import is_debug
from irlens.llvm.types import I8, ArrayType, IntType, PointerType
from irlens.passes.expander import Expander
from irlens.passes.llvm.builder import IRBuilder
from irlens.passes.llvm.edits import insert_phi, stem
from irlens.passes.llvm.loops.alias_scopes import AliasScopes
from irlens.passes.llvm.loops.expr_builder import TRUE, ExpressionBuilder, Number
from irlens.passes.llvm.loops.node_builder import choose
from irlens.passes.llvm.loops.plan import Plan
from irlens.passes.rewriter import Point, at_end
from irlens.poly import Access, ArrayKind, Statement
from irlens.poly.construction.scalar_accesses import Scalars, ValueKind
from irlens.poly.transforms.cost_model import subscripts_of
from irlens.poly.transforms.delicm import is_addressable


class ScalarSlots:
    """One alloca for each value and phi that is read in another statement than it is written in."""

    def __init__(self, code: IRBuilder, scalars: Scalars) -> None:
        self._rewriter = code.rewriter
        self.allocas: dict[tuple[ArrayKind, Value], Value] = {}
        for accesses in scalars.accesses.values():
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


class BlockGenerator:
    def __init__(
        self,
        plan: Plan,
        code: IRBuilder,
        expander: Expander,
        parameters: Mapping[scev.Unknown, scev.Expr],
        slots: ScalarSlots,
        expressions: ExpressionBuilder,
        scopes: AliasScopes,
    ) -> None:
        self.plan = plan
        self.code = code
        self.expander = expander
        self.parameters = parameters
        self.slots = slots
        self.expressions = expressions
        self.scopes = scopes
        self._evolution = plan.scop.function.analysis(scev.scalar_evolution)
        self._by_name = {statement.name: statement for statement in plan.scop.statements}
        self._offsets: dict[Access, list[list[isl.AstExpr]]] = {}

    def run(self, name: str, iterations: list[Number]) -> None:
        leader = self._by_name[name]
        counters = dict(zip(leader.loops, map(self._expression, iterations), strict=True))
        self.expressions.names |= {_counter_name(depth): number for depth, number in enumerate(iterations)}
        for statement in self.plan.groups.get(leader, [leader]):
            _Instance(self, statement, counters).emit()

    def address(self, access: Access) -> Value:
        """Of the element that the access has in the current instance. It wraps as addresses do."""
        code, array, address = self.code, access.array, access.array.base
        assert address is not None and isinstance(address.type, PointerType)
        if access not in self._offsets:
            build = isl.AstBuild.from_context(_with_counters_as_parameters(access.relation.domain()))
            self._offsets[access] = [
                [build.expr_from_pw_aff(_of_parameters(factor)) for factor in (subscript, *stride.factors)]
                for subscript, stride in zip(subscripts_of(access), array.strides, strict=True)
            ]
        index, name = (
            IntType(code.layout.index_bits(address.type.address_space)),
            f"{stem(address)}.at".lstrip(".@"),
        )
        for factors, stride in zip(self._offsets[access], array.strides, strict=True):
            offset, *others = (self.expressions.resized(self.expressions.number(f), index) for f in factors)
            for factor in others:
                offset = code.compute(f"mul {index} %?, %?", "offset", offset, factor)
            row = ArrayType(stride.cells, I8)
            address = code.pointer_to(row, address)
            address = code.compute(
                f"getelementptr {row}, {address.type} %?, {index} %?", name, address, offset
            )
        return address

    def runs(self, access: Access) -> Value:
        """Whether the current instance has the access."""
        domain = access.statement.domain.intersect_params(self.plan.scop.assumed_context)
        if domain.is_subset(access.relation.domain()):
            return TRUE
        build = isl.AstBuild.from_context(_with_counters_as_parameters(domain))
        return self.expressions.condition(
            build.expr_from_set(_with_counters_as_parameters(access.relation.domain()))
        )

    def _expression(self, iteration: Number) -> scev.Expr:
        unknown = self._evolution.unknown(iteration.value)
        return unknown.constant(iteration.low) if isinstance(iteration.value, IntConstant) else unknown


class _Instance:
    def __init__(
        self, builder: BlockGenerator, statement: Statement, counters: Mapping[Loop, scev.Expr]
    ) -> None:
        self._builder = builder
        self._code = builder.code
        self._scalars = builder.plan.scalars
        self._slots = builder.slots
        self._statement = statement
        self._counters = counters
        self._values: dict[Value, Value] = {}
        self._head = builder.code.point
        """Where what the statement takes from outside is fetched. It comes before each use."""

    def emit(self) -> None:
        statement = self._statement
        self._read_scalars()
        for op in self._scalars.recomputed(statement):
            self._values.update(zip(op.results, self._clone(op, {}).results, strict=True))
        if statement.obstacle:
            self._copy_box()
            return
        for op in self._scalars.ops(statement):
            self._copy(op, {})
        self._write_phis(statement.nodes[0])
        for store in self._scalars.stores(statement):
            assert store.value is not None
            choose(
                self._code,
                self._builder.runs(store),
                "edge",
                partial(self._store, store, self._value(store.value)),
            )

    def _read_scalars(self) -> None:
        """First of all, since the statement may write the same slots and elements."""
        for access in self._scalars.accesses[self._statement]:
            if access.array.base and not access.is_write:
                self._values[access.array.base] = self._slots.load(
                    self._head, access.array.kind, access.array.base
                )
        for read in self._scalars.reloads(self._statement):
            assert read.value is not None
            pointer, ending = self._element(read, read.value.type)
            text = f"load {read.value.type}, {pointer.type} %?{ending}"
            self._values[read.value] = self._code.emit(text, stem(read.value), pointer)
        for merge in () if self._statement.obstacle else self._statement.nodes[0].merges:
            if merge.value in self._values:
                self._define(merge.value, self._values[merge.value])

    def _define(self, old: Value, new: Value) -> None:
        self._values[old] = new
        self._slots.store(self._code.point, ArrayKind.VALUE, old, new)

    def _value(self, old: Value) -> Value:
        if old in self._values:
            return self._values[old]
        if self._scalars.kind(old, self._statement) is not ValueKind.SYNTHESIZABLE:
            return old
        expr = self._scalars.synthesized(old, self._statement)
        assert expr is not None
        now = scev.substitute(scev.apply(expr, self._counters), self._builder.parameters)
        return self._builder.expander.expand(now, self._head, stem(old), old.type)

    def _copy(self, op: Op, blocks: Mapping[Block, Block]) -> None:
        if not is_debug(op):
            for old, new in zip(op.results, self._clone(op, blocks).results, strict=True):
                self._define(old, new)

    def _clone(self, op: Op, blocks: Mapping[Block, Block]) -> Op:
        mapping: dict[Value | Block, Value | Block] = {block: blocks[block] for block in op.labels}
        plan, rewriter = self._builder.plan, self._code.rewriter
        for access in plan.scop.accesses_of(op):
            # Unlike a SCEV, the relation keeps the rows apart, and has no casts to hide the stride.
            if (
                (plan.tuned_for is not None or access.array.rank > 1)
                and is_addressable(access)
                and access.value
                and access.array.base
                and not plan.scop.region.defines(access.array.base)
            ):
                mapping[op.operands[-1]] = self._code.pointer_to(
                    access.value.type, self._builder.address(access)
                )
        mapping |= {operand: self._value(operand) for operand in op.operands if operand not in mapping}
        copy = rewriter.clone(self._code.point, op, mapping)
        if attachments := self._builder.scopes.attachments(op):
            text, fillings = rewriter.template(copy)
            rewriter.restate(copy, text + attachments, *fillings)
        return copy

    def _write_phis(self, node: Node) -> None:
        """For each successor, taken or not: the last write before a phi is always that of its predecessor."""
        for successor in dict.fromkeys(node.successors):
            is_within = self._statement.obstacle and successor in self._statement.nodes
            for merge in () if is_within else successor.merges:
                if (ArrayKind.PHI, merge.value) in self._slots.allocas:
                    incoming = self._value(merge.incoming[successor.predecessors.index(node)])
                    self._slots.store(self._code.point, ArrayKind.PHI, merge.value, incoming)

    def _element(self, access: Access, type: Type) -> tuple[Value, str]:
        """The address for an added load or store, and the end of its text."""
        assert access.op is not None
        alignment, scopes = access.op.attributes["alignment"], self._builder.scopes.attachments(access)
        return self._code.pointer_to(type, self._builder.address(access)), f", align {alignment}{scopes}"

    def _store(self, access: Access, value: Value) -> None:
        pointer, ending = self._element(access, value.type)
        self._code.emit_statement(f"store {value.type} %?, {pointer.type} %?{ending}", value, pointer)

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
    return instances.bind(_counter_ids(instances.get_space()))


def _of_parameters(function: isl.PwAff) -> isl.PwAff:
    return function.bind_domain(_counter_ids(function.get_domain_space()))


def _counter_ids(space: isl.Space) -> isl.MultiId:
    ids = isl.IdList.alloc(isl.DEFAULT_CONTEXT, 0)
    for depth in range(space.dim(isl.dim_type.set)):
        ids = ids.add(isl.Id(_counter_name(depth)))
    return isl.MultiId.from_id_list(space, ids)
