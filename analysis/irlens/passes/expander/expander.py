"""The SCEV expander, after LLVM's SCEVExpander: from an expression to ops."""

from collections.abc import Mapping, Sequence

from irlens.flow.loops import Loop
from irlens.ir.core import Op, Type, Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Domain, Operator
from irlens.passes.builder import ExpansionError, builder_for
from irlens.passes.expander.reuse import AvailableValues
from irlens.passes.rewriter import Point, Rewriter, at_start
from irlens.scev import (
    COULD_NOT_COMPUTE,
    Add,
    Cast,
    Const,
    Expr,
    FromField,
    MinMax,
    Mul,
    PtrToInt,
    Reciprocal,
    Recurrence,
    ScalarEvolution,
    SequentialMin,
    SignExtend,
    TooLargeError,
    Truncate,
    UDiv,
    Unknown,
    Wrap,
    ZeroExtend,
    as_remainder,
    divide,
    multiply,
    negate,
    ptr_to_int,
    subtract,
    wrap_flags,
)
from irlens.scev.ranges import is_non_zero
from irlens.scev.rewriters import at_iteration
from irlens.scev.sums import add, split_scale

_CASTS: dict[type[Expr], Operator] = {
    Truncate: Operator.TRUNC,
    ZeroExtend: Operator.ZEXT,
    SignExtend: Operator.SEXT,
    FromField: Operator.FROM_FIELD,
    PtrToInt: Operator.PTR_TO_INT,
}
_NOUNS = {
    Operator.ADD: "sum",
    Operator.SUB: "difference",
    Operator.MUL: "product",
    Operator.UDIV: "quotient",
    Operator.FIELD_DIV: "quotient",
    Operator.UREM: "remainder",
    Operator.UMIN: "min",
    Operator.SMIN: "min",
    Operator.UMAX: "max",
    Operator.SMAX: "max",
}
_MAX_REPEATS = 16
_INDEX_BITS = 64


class Expander:
    """Emits expressions as ops that never trap and have no wrap flags.

    Every point must be dominated by one place in the analysed function: in `node`, ahead of `op`, or else at
    the node's start. Values that are there already are reused. `values` replaces the values of unknowns, and
    may grow while the expander is in use.
    """

    def __init__(
        self,
        rewriter: Rewriter,
        evolution: ScalarEvolution,
        language: str,
        node: Node,
        op: Op | None = None,
        values: Mapping[Value, Value] | None = None,
    ) -> None:
        self._evolution = evolution
        self._builder = builder_for(language, rewriter, at_start(node.block))
        self._available = AvailableValues(evolution, node, op)
        self._values = {} if values is None else values
        self._emitted: dict[tuple[Point, Expr], Value] = {}
        self._repeats = 0
        self._counters: dict[tuple[Loop, Domain], Value] = {}

    def expand(self, expr: Expr, point: Point, name: str = "", type: Type | None = None) -> Value:
        """`name` is a hint for the last op, if that is new. Raises `ExpansionError`."""
        if expr is COULD_NOT_COMPUTE:
            raise ExpansionError("it could not be computed")
        self._builder.point = point
        if type:
            self._builder.prefer(type)
        try:
            return self._builder.adapt(self._value(expr, name), type)
        except TooLargeError:
            raise ExpansionError("its expression is too large") from None

    def frozen(self, unknown: Unknown, point: Point) -> Value:
        """The unknown's value, or any fixed one if that is poison."""
        self._builder.point = point
        return self._builder.frozen(self._value(unknown))

    def _value(self, expr: Expr, name: str = "") -> Value:
        if isinstance(expr, Unknown) and expr.value in self._values:
            return self._builder.adapt(self._values[expr.value], None)
        key = self._builder.point, expr
        if key not in self._emitted:
            is_replaced = any(unknown.value in self._values for unknown in expr.unknowns)
            found = (not is_replaced and self._existing(expr)) or self._emit(expr, name)
            self._emitted[key] = self._builder.adapt(found, None)
        return self._emitted[key]

    def _existing(self, expr: Expr) -> Value | None:
        if isinstance(expr, Unknown) and self._available.can_use(expr.value):
            return expr.value
        return self._available.existing(expr)

    def _emit(self, expr: Expr, name: str) -> Value:
        match expr:
            case Const():
                return self._builder.constant(expr.signed, expr.domain)
            case Unknown(symbol=""):
                return self._repeat(expr.value)
            case Unknown():
                return self._builder.parameter(expr.symbol, expr.value.type)
            case Reciprocal():
                return self._chain(Operator.FIELD_DIV, [expr.constant(1), expr.constant(expr.divisor)], name)
            case Cast():
                return self._cast(expr, name)
            case Add():
                return self._sum(expr, name)
            case Mul() if split_scale(expr)[0] == -1:
                return self._chain(Operator.SUB, [expr.constant(0), multiply(*expr.operands[1:])], name)
            case Mul():
                return self._chain(Operator.MUL, expr.operands[::-1], name)
            case UDiv():
                return self._division(Operator.UDIV, expr.operands, name)
            case MinMax():
                values = [self._value(operand) for operand in expr.operands]
                if isinstance(expr, SequentialMin):
                    values[1:] = [self._builder.frozen(value) for value in values[1:]]
                    return self._fold([(expr.operator, value) for value in values], name)
                return self._fold([(expr.operator, value) for value in reversed(values)], name)
        assert isinstance(expr, Recurrence)
        return self._recurrence(expr, name)

    def _repeat(self, value: Value) -> Value:
        """Computes again what has run already, but in a region that has ended."""
        op, evolution = value.owner, self._evolution
        self._repeats += 1
        is_arithmetic = isinstance(op, Op) and evolution.function.semantics.computation(op)
        if (
            not (isinstance(op, Op) and is_arithmetic and self._available.comes_after(value))
            or self._repeats > _MAX_REPEATS
        ):
            raise ExpansionError(f"{value.name} is not available there")
        operands = {o: self.expand(evolution.of(o), self._builder.point, type=o.type) for o in op.operands}
        return self._builder.rewriter.clone(self._builder.point, op, dict(operands.items())).results[0]

    def _chain(self, operator: Operator, operands: Sequence[Expr], name: str) -> Value:
        return self._fold([(operator, self._value(operand)) for operand in operands], name)

    def _fold(self, steps: Sequence[tuple[Operator, Value]], name: str) -> Value:
        """Starts with the first value, and applies each other to it."""
        result = steps[0][1]
        for number, (operator, value) in enumerate(steps[1:], 2):
            hint = name if name and number == len(steps) else _NOUNS[operator]
            result = self._builder.arithmetic(operator, [result, value], hint)
        return result

    def _sum(self, expr: Add, name: str) -> Value:
        if parts := as_remainder(expr):
            return self._division(Operator.UREM, parts, name)
        if expr.is_pointer:
            base = next(term for term in expr.operands if term.is_pointer)
            offset = add(*(term for term in expr.operands if term is not base))
            return self._chain(Operator.ADD, [base, offset], name or "address")
        first, *others = sorted(expr.operands, key=lambda t: (split_scale(t)[0] < 0, isinstance(t, Const)))
        steps = [(Operator.ADD, self._value(first))]
        for term in others:
            is_negative = split_scale(term)[0] < 0 and not isinstance(negated := negate(term), Add)
            operator, operand = (Operator.SUB, negated) if is_negative else (Operator.ADD, term)
            steps.append((operator, self._value(operand)))
        return self._fold(steps, name)

    def _division(self, operator: Operator, operands: Sequence[Expr], name: str) -> Value:
        dividend, divisor = (self._value(operand) for operand in operands)
        may_be_poison = any(unknown.may_be_poison for unknown in operands[1].unknowns)
        if may_be_poison:
            divisor = self._builder.frozen(divisor)
        if may_be_poison or not is_non_zero(operands[1]):
            one = self._value(operands[1].constant(1))
            divisor = self._builder.arithmetic(Operator.UMAX, [divisor, one], "divisor")
        return self._fold([(operator, dividend), (operator, divisor)], name)

    def _cast(self, expr: Cast, name: str) -> Value:
        operand, operator = expr.operand, _CASTS[type(expr)]
        if expr.in_field and operand.domain.bits > _INDEX_BITS:
            raise ExpansionError("it needs a field element from an integer wider than an index")
        # Between fields and integers, only what fits a signed index converts as unsigned.
        crosses = operand.in_field or (expr.in_field and operator is Operator.ZEXT)
        if (
            crosses
            and self._evolution.range_at(operand, self._available.node).unsigned.high >> _INDEX_BITS - 1
        ):
            if operand.in_field:
                raise ExpansionError("it needs a field element as an index, which might not fit")
            return self._large_as_field(expr, name)
        value = self._value(operand)
        return self._builder.convert(operator, value, expr.domain, name or f"{value.name}.cast")

    def _large_as_field(self, expr: Cast, name: str) -> Value:
        """Converts one half of the number, and then the rest."""
        two = expr.operand.constant(2)
        half, odd = (
            self._builder.convert(
                Operator.ZEXT, self._division(o, [expr.operand, two], ""), expr.domain, hint
            )
            for o, hint in ((Operator.UDIV, "half"), (Operator.UREM, "odd"))
        )
        return self._fold([(Operator.ADD, half), (Operator.ADD, half), (Operator.ADD, odd)], name)

    def _recurrence(self, expr: Recurrence, name: str) -> Value:
        """Evaluates it at the iteration's number, which is worked out from a counter of its loop."""
        # After a loop of unknown count, its counters still tell its last iteration, if they are in scope.
        is_in_sight = any(self._available.can_use(merge.value) for merge in expr.loop.header.merges)
        if self._available.node not in expr.loop.nodes and not is_in_sight:
            raise ExpansionError("it depends on a loop whose count is not known")
        # A binomial coefficient needs more bits of the iteration's number than it has itself.
        bits = expr.domain.bits + (0 if expr.is_affine else len(expr.operands))
        iteration = self._iteration(expr.loop, None if expr.in_field else bits)
        if iteration is None:
            key = expr.loop, Domain.integer(bits)
            if key not in self._counters:
                self._counters[key] = self._builder.counter(*key)
            iteration = self._evolution.unknown(self._counters[key])
        return self._value(at_iteration(expr.operands, iteration), name)

    def _iteration(self, loop: Loop, bits: int | None) -> Expr | None:
        """The iteration's number, exactly or in its lowest `bits`."""
        for merge in loop.header.merges:
            counter = self._evolution.of(merge.value)
            if not (
                isinstance(counter, Recurrence)
                and counter.loop is loop
                and self._available.can_use(merge.value)
            ):
                continue
            if not isinstance(step := counter.step, Const):
                continue
            now, start = ptr_to_int(self._evolution.unknown(merge.value)), ptr_to_int(counter.start)
            distance = subtract(now, start) if step.signed > 0 else subtract(start, now)
            is_wide = bits is not None and not counter.in_field and counter.domain.bits >= bits
            if Wrap.NW in wrap_flags(counter) or (is_wide and abs(step.signed) == 1):
                return divide(distance, distance.constant(abs(step.signed)))
        return None
