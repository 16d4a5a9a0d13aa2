"""Symbolic execution of a struct's `@constrain` or `@product`: the interpreter, with signals for numbers."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.builder import SystemBuilder
from irlens.constraints.llzk.arithmetic import symbolic_result
from irlens.constraints.llzk.signals import Layout, SignalMaker, Symbolic, SymbolicStruct, Unmodelled
from irlens.constraints.polynomials import ONE, Polynomial, Ring
from irlens.constraints.system import SELF, Call, ConstraintSystem, Gap, SignalKind, SignalPath
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.ir.core import Op, Type
from irlens.llzk.interpreter.constraint_checker import table_rows
from irlens.llzk.interpreter.control_flow import Interpreter, RunError, Task
from irlens.llzk.interpreter.operations import Frame, Operation
from irlens.llzk.interpreter.options import Options
from irlens.llzk.interpreter.scope import Scope
from irlens.llzk.interpreter.values import Array, Datum, Opaque, StopError, Struct, leaves
from irlens.llzk.semantics import SEMANTICS
from irlens.llzk.symbols import Symbol
from irlens.llzk.types import StructType, inner_types, is_aggregate
from irlens.workspace.document import Document

_WRITES = ("array.write", "array.insert", "pod.write")
_READS = (
    "array.read",
    "array.extract",
    "array.len",
    "pod.read",
    "function.call",
    "constrain.eq",
    "constrain.in",
)
_IGNORED = ("bool.assert", "cf.assert", "global.write", "ram.store")


class Summary(NamedTuple):
    """A subcomponent's constraint system, and the signals that its inputs are proved to determine."""

    system: ConstraintSystem
    determined: frozenset[int]


class Context(Protocol):
    def summary(self, function: Scope) -> Summary | None:
        """Of the struct that this function constrains, if that is fully modelled on its own."""

    def is_constant(self, definition: Symbol) -> bool:
        """Whether a global keeps its initial value."""

    def example(self) -> Struct | None:
        """Any witness from `@compute`."""


class UnrecoverableError(Exception):
    """A write may have changed any aggregate, so nothing after it can be trusted."""


class SymbolicInterpreter(Interpreter):
    """What cannot be modelled is passed over, which loses constraints and never adds one."""

    def __init__(
        self, document: Document, options: Options, ring: Ring, budget: Budget, context: Context
    ) -> None:
        super().__init__(document, options._replace(uninit="fail"), budget)
        self._builder = SystemBuilder(ring, budget)
        self.system = self._builder.system
        self._signals = SignalMaker(self.system, Layout(context.example, budget))
        self._context = context
        self._guard = ONE
        """1 where the enclosing branches on signals are taken, and 0 elsewhere."""
        self._structured["scf.if"] = self._branch
        self._structured = {name: partial(self._recovering, run) for name, run in self._structured.items()}

    def build(self, function: Scope) -> ConstraintSystem:
        function = function.run_by(self)
        struct, types = function.symbol.parent, function.symbol.op.attributes["function_type"].inputs
        assert struct
        own = self.own = SymbolicStruct(
            function.inside(struct, function.arguments), (SELF,), SignalKind.OUTPUT
        )
        takes_self = function.symbol.name == "constrain"
        inputs = [
            self._signals.value(type, function, (position,), SignalKind.INPUT)
            for position, type in enumerate(types[takes_self:], 1)
        ]
        self._signals.make_members(own)
        try:
            self.execute(function, [own] * takes_self + inputs)
        except RunError as error:
            self.system.gaps.append(_gap(error, function.symbol.op))
        except (UnrecoverableError, OutOfBudgetError) as error:
            self.system.limit = str(error) if isinstance(error, OutOfBudgetError) else ""
            self.system.gaps.append(Gap(str(error), self._stack[-1] if self._stack else None))
        return self.system

    def operation_for(self, op: Op) -> Operation:
        match op.name:
            case "constrain.eq" | "constrain.in":
                return self._constrain
            case name if name in _IGNORED:
                return lambda frame, op: None
            case "ram.load":
                return lambda frame, op: Unmodelled(Gap("ram is not modelled", op))
        try:
            usual = super().operation_for(op)
        except StopError as error:
            raise UnrecoverableError(str(error)) from error
        special = {
            "struct.readm": self._read_member,
            "llzk.nondet": self._nondet,
            "global.read": self._read_global,
            "arith.select": self._select,
        }.get(op.name)
        operation = partial(special, usual) if special else usual
        computation = None if special or op.name == "poly.unifiable_cast" else SEMANTICS.computation(op)
        operator = computation.operator if computation and computation.operands else None

        def run(frame: Frame, op: Op) -> Datum:
            try:
                if operator:
                    operands = [frame.values[operand] for operand in op.operands]
                    if isinstance(operands[0], Symbolic) or isinstance(operands[-1], Symbolic):
                        self._require_field(frame, op)
                        source, result = (
                            frame.scope.domain(v.type) for v in (op.operands[-1], op.results[0])
                        )
                        assert source
                        assert result
                        polynomials = [self._polynomial(operand) for operand in operands]
                        return self._datum(
                            symbolic_result(self._builder, operator, polynomials, source, result, op)
                        )
                return operation(frame, op)
            except StopError as error:
                unknown = Unmodelled(_gap(error, op))
                if op.name in _WRITES:
                    _overwrite(frame.values[op.operands[0]], unknown)
                return unknown

        return run

    def _require_field(self, frame: Frame, op: Op) -> None:
        if not all(self._signals.is_modelled(value.type, frame.scope) for value in op.results):
            raise StopError(f"{op.name} takes a signal out of its field")

    def _polynomial(self, value: Datum) -> Polynomial:
        if isinstance(value, Symbolic):
            return value.polynomial
        if isinstance(value, int):
            return self.system.ring.constant(value)
        if isinstance(value, Opaque):
            raise StopError(f"a value that {value.complaint} is used", value)
        raise StopError("a struct or aggregate is used where a number is needed")

    def _datum(self, polynomial: Polynomial) -> Datum:
        return Symbolic(polynomial) if len(polynomial) > (() in polynomial) else polynomial.get((), 0)

    def _read_member(self, usual: Operation, frame: Frame, op: Op) -> Datum:
        struct, offset = frame.values[op.operands[0]], op.attributes.get("tableOffset", 0)
        if getattr(offset, "value", offset) != 0:
            raise StopError("a column is read at another row")
        if isinstance(struct, SymbolicStruct):
            self._signals.member(struct, op.attributes["member_name"])
        return usual(frame, op)

    def _nondet(self, usual: Operation, frame: Frame, op: Op) -> Datum:
        """A scalar is the prover's to choose. An aggregate only starts unwritten."""
        type = frame.scope.actual(op.results[0].type).type
        if is_aggregate(type) or isinstance(type, StructType):
            return usual(frame, op)
        self.system.nondets.append(len(self.system.signals))
        value = self._signals.scalar(type, SignalKind.AUXILIARY)
        self._require_field(frame, op)
        return value

    def _read_global(self, usual: Operation, frame: Frame, op: Op) -> Datum:
        if not self._context.is_constant(frame.scope.resolve(op.attributes["name_ref"])):
            raise StopError(f"the global {op.attributes['name_ref']} may change")
        return usual(frame, op)

    def _select(self, usual: Operation, frame: Frame, op: Op) -> Datum:
        condition, chosen, other = (frame.values[operand] for operand in op.operands)
        if not isinstance(condition, Symbolic):
            return usual(frame, op)
        self._require_field(frame, op)
        return self._choice(condition.polynomial, chosen, other, op)

    def _choice(self, condition: Polynomial, chosen: Datum, other: Datum, op: Op) -> Datum:
        difference = self._builder.add(self._polynomial(chosen), self._polynomial(other), -1)
        return self._datum(
            self._builder.add(self._polynomial(other), self._builder.multiply(condition, difference, op))
        )

    def _constrain(self, frame: Frame, op: Op) -> None:
        builder, (left, right) = self._builder, (frame.values[operand] for operand in op.operands)
        ours, theirs = ([leaf for _, leaf in leaves(side)] for side in (left, right))
        self.store.spend(len(ours) + len(theirs))
        try:
            if op.name == "constrain.in":
                if not all(
                    self._signals.is_modelled(t, frame.scope) for t in _leaf_types(op.operands[1].type)
                ):
                    raise StopError("a lookup is not in the struct's field")
                table = table_rows(
                    frame.used(op.operands[0]), right, [self._polynomial(leaf) for leaf in ours]
                )
                row = [self._polynomial(leaf) for leaf in theirs]
                if any(len(other) != len(row) for other in table):
                    raise StopError("the two sides differ in shape")
                builder.require_row(row, table, self._guard, op)
                return
            if len(ours) != len(theirs):
                for side in (*ours, *theirs):
                    self._polynomial(side)
                raise StopError("the two sides differ in shape")
            for one, other in zip(ours, theirs, strict=True):
                if isinstance(one, int) and isinstance(other, int):
                    difference = ONE if one != other else {}
                else:
                    difference = builder.add(self._polynomial(one), self._polynomial(other), -1)
                builder.require_zero(
                    difference if self._guard is ONE else builder.multiply(difference, self._guard, op), op
                )
        except StopError as error:
            self.system.gaps.append(_gap(error, op))

    def _branch(self, frame: Frame, op: Op) -> Task:
        """On a signal, both branches run, each under its guard, provided that neither writes."""
        condition = frame.values[op.operands[0]]
        if not isinstance(condition, Symbolic) or any(inner.name in _WRITES for inner in op.walk()):
            return (yield self._if(frame, op))
        self._require_field(frame, op)
        outer, yielded = self._guard, []
        for region, guard in zip(
            op.regions, (condition.polynomial, self._builder.add(ONE, condition.polynomial, -1)), strict=False
        ):
            self._guard = self._builder.multiply(outer, guard, op)
            yielded.append((yield self._region(frame, region)))
        self._guard = outer
        return [self._choice(condition.polynomial, a, b, op) for a, b in zip(*yielded, strict=True)]

    def _recovering(self, run: Callable[[Frame, Op], Task], frame: Frame, op: Op) -> Task:
        """Runs a call or an op with regions. If that stops, forgets what the rest of it may have changed."""
        depth, guard = len(self._stack), self._guard
        try:
            return (yield from run(frame, op))
        except (StopError, RunError) as error:
            del self._stack[depth:], self._frames[depth:]
            self._guard, unknown = guard, Unmodelled(_gap(error, op))
        ops = [op, *op.walk()]
        self.store.spend(len(ops))
        if any(_may_constrain(inner, frame.scope) for inner in ops):
            self.system.gaps.append(unknown.gap)
        if any(inner.name in _WRITES for inner in ops):
            reached = (operand for inner in ops if inner.name not in _READS for operand in inner.operands)
            for operand in dict.fromkeys(reached):
                if is_aggregate(frame.scope.actual(operand.type).type):
                    _overwrite(frame.values.get(operand), unknown)
        return [unknown] * len(op.results)

    def _invoke(self, call: Op, callee: Scope, arguments: list[Datum]) -> Task:
        """A subcomponent that has a summary is not run again."""
        is_constrain = callee.symbol.name == "constrain" and callee.symbol.enclosing("struct.def")
        if is_constrain and self._add_call(call, callee, arguments):
            return []
        return (yield self._function(callee, arguments))

    def _add_call(self, call: Op, callee: Scope, arguments: list[Datum]) -> bool:
        struct = arguments[0]
        if not isinstance(struct, SymbolicStruct) or struct.path[0] != SELF or struct is self.own:
            return False
        self.system.uncalled.pop(struct.path, None)
        summary = self._context.summary(callee)
        if summary is None or summary.system.ring.prime != self.system.ring.prime or self._guard is not ONE:
            return False
        bound = {}
        for index, (kind, path) in enumerate(summary.system.signals):
            if kind in (SignalKind.INPUT, SignalKind.OUTPUT):
                part = self._part(arguments, path)
                if not isinstance(part, Symbolic | int):
                    return False
                bound[index] = self._builder.name(self._polynomial(part), call)
        self.store.spend(len(summary.system.signals) // 8 + 3 * len(bound))
        self._builder.use(bound.values())
        self.system.calls.append(
            Call(summary.system, struct.path, bound, summary.determined, call, len(self.system.nondets))
        )
        return True

    def _part(self, arguments: list[Datum], path: SignalPath) -> Datum:
        return self._signals.part(arguments[int(path[0])], path[1:])


def _leaf_types(type: Type) -> list[Type]:
    return [inner for inner in inner_types([type]) if not is_aggregate(inner)]


def _gap(error: StopError | RunError, op: Op) -> Gap:
    if isinstance(error.culprit, Unmodelled):
        return error.culprit.gap._replace(op=error.culprit.gap.op or op)
    return Gap(str(error), error.stack[0].op if isinstance(error, RunError) and error.stack else op)


def _may_constrain(op: Op, scope: Scope) -> bool:
    if op.name != "function.call":
        return op.name.startswith("constrain.")
    callee = scope.symbol.resolve(op.attributes["callee"].path)
    return (
        callee is None
        or callee.name in ("constrain", "product")
        or "function.allow_constraint" in callee.op.attributes
    )


def _overwrite(value: Datum, unknown: Unmodelled) -> None:
    """In place, since the aggregate may have other names."""
    if isinstance(value, Array):
        value.items[:] = [unknown] * len(value.items)
    elif isinstance(value, dict):
        value.update(dict.fromkeys(value, unknown))
    elif isinstance(value, Unmodelled):
        raise UnrecoverableError(value.gap.reason)
