"""The expression for one operator, given those of its operands."""

from collections.abc import Sequence

from irlens.flow.arithmetic import evaluate
from irlens.ir.semantics import Domain, Operator
from irlens.scev.casts import convert, low_bits, remainder
from irlens.scev.comparisons import Comparison
from irlens.scev.division import divide, divide_up
from irlens.scev.expressions import (
    Add,
    Const,
    Division,
    Expr,
    MinMax,
    Recurrence,
    Wrap,
    ZeroExtend,
    is_constant,
)
from irlens.scev.intervals import Interval, Range, room
from irlens.scev.min_max import extremum, maximum, minimum, sequential_minimum
from irlens.scev.ranges import is_non_negative, is_non_zero, known_value, range_of, trailing_zeros
from irlens.scev.rewriters import reciprocal, with_operands
from irlens.scev.sums import add, multiply, negate, scaled, shifted, split_scale, subtract

_MAX_POWER = 4
_UNSIGNED_TWINS = {
    Operator.SDIV: Operator.UDIV,
    Operator.SREM: Operator.UREM,
    Operator.FLOOR_SDIV: Operator.UDIV,
    Operator.CEIL_SDIV: Operator.CEIL_UDIV,
}


def express(operator: Operator, operands: Sequence[Expr], domain: Domain, flags: Wrap) -> Expr | None:
    """None if no kind of expression fits."""
    numbers = [number for operand in operands if (number := known_value(operand)) is not None]
    if len(numbers) == len(operands):
        result = evaluate(operator, numbers, operands[-1].domain, domain)
        if result is not None:
            return operands[0].pool.constant(result, domain)
    if operator in _UNSIGNED_TWINS and all(map(is_non_negative, operands)):
        operator = _UNSIGNED_TWINS[operator]
    match operator, operands:
        case Operator.ADD, _:
            return add(*operands, flags=flags)
        case Operator.SUB, [a, b]:
            negation_fits = range_of(b).signed.low > room(domain, True).low
            negated = multiply(b.constant(-1), b, flags=Wrap.NSW if negation_fits else Wrap.NONE)
            return add(a, negated, flags=flags & Wrap.NSW if negation_fits else Wrap.NONE)
        case Operator.MUL, _:
            return multiply(*operands, flags=flags)
        case Operator.NEG, [a]:
            return negate(a)
        case Operator.UDIV, [a, b]:
            return divide(a, b)
        case Operator.CEIL_UDIV, [a, b]:
            return divide_up(a, b)
        case Operator.UREM, [a, b]:
            return remainder(a, b)
        case Operator.UMIN | Operator.UMAX | Operator.SMIN | Operator.SMAX, _:
            return extremum(operator, *operands)
        case Operator.ABS, [a]:
            return maximum(True, a, negate(a))
        case Operator.COPY, [a] if a.domain == domain:
            return a
        case Operator.ZEXT | Operator.SEXT | Operator.TRUNC | Operator.FROM_FIELD | Operator.PTR_TO_INT, [a]:
            return convert(a, domain, operator is Operator.SEXT)
        case _, [a, b] if a.in_field:
            return _in_field(operator, a, b)
        case Operator.NOT, [a] if not a.in_field:
            return complement(a)
        case Operator.SHL | Operator.LSHR | Operator.ASHR, [a, Const(value=bits)] if bits < domain.bits:
            return _shift(operator, a, bits, flags)
        case Operator.AND | Operator.OR | Operator.XOR, [a, b]:
            return _bitwise(operator, *((b, a) if isinstance(a, Const) else (a, b)))
    return None


def complement(expr: Expr) -> Expr:
    return shifted(negate(expr), -1)


def _in_field(operator: Operator, a: Expr, b: Expr) -> Expr | None:
    number, largest = known_value(b), room(a.domain, False).high
    if number is None:
        return None
    match operator:
        case Operator.SHL if number < a.domain.bits:
            return scaled(a, 1 << number)
        case Operator.LSHR if number < largest.bit_length():
            return divide(a, a.constant(1 << number))
        case Operator.AND if (number + 1).bit_count() == 1 and number < largest:
            return remainder(a, a.constant(number + 1))
        case Operator.FIELD_POW if number <= _MAX_POWER:
            return multiply(a.constant(1), *[a] * number)
        case Operator.FIELD_DIV if number:
            return multiply(a, reciprocal(a, number))
    return None


def _shift(operator: Operator, a: Expr, bits: int, flags: Wrap) -> Expr | None:
    width = a.domain.bits
    if bits == 0:
        return a
    if operator is Operator.SHL:
        # Shifting into the sign bit multiplies by a negative number.
        return multiply(a, a.constant(1 << bits), flags=flags if bits < width - 1 else flags & Wrap.NUW)
    if operator is Operator.LSHR:
        return divide(a, a.constant(1 << bits))
    # An arithmetic shift of what was shifted left is a sign extension in place.
    unshifted = _unshifted(a, bits)
    return unshifted and low_bits(unshifted, width - bits, is_signed=True)


def _unshifted(expr: Expr, bits: int) -> Expr | None:
    """An expression that gives this one when it is shifted left."""
    if isinstance(expr, Add | Recurrence):
        parts = [part for operand in expr.operands if (part := _unshifted(operand, bits))]
        return with_operands(expr, parts) if len(parts) == len(expr.operands) else None
    scale, factors = split_scale(expr)
    return None if scale % (1 << bits) else multiply(expr.constant(scale >> bits), *factors)


def _bitwise(operator: Operator, a: Expr, b: Expr) -> Expr | None:
    if not isinstance(b, Const):
        if a.domain.bits > 1 or operator is Operator.XOR:
            return None
        return (minimum if operator is Operator.AND else maximum)(False, a, b)
    if b.value == 0:
        return b if operator is Operator.AND else a
    if b.signed == -1:
        return {Operator.AND: a, Operator.OR: b}.get(operator) or complement(a)
    if operator is Operator.AND:
        return _masked(a, b.value)
    if operator is Operator.XOR and isinstance(a, ZeroExtend) and b.value + 1 == a.operand.domain.modulus:
        return convert(complement(a.operand), a.domain)
    return None


def _masked(a: Expr, mask: int) -> Expr | None:
    low = (mask & -mask).bit_length() - 1
    kept = mask.bit_length() - low
    may_be_set = (1 << range_of(a).unsigned.high.bit_length()) - (1 << trailing_zeros(a))
    if ((1 << kept) - 1 << low) & ~mask & may_be_set:
        return None
    scale, factors = split_scale(a)
    common = min(low, trailing_zeros(a.constant(scale))) if factors else 0
    # Only bits below the mask's highest matter, so a factor of two can come out even if the product wraps.
    smaller = multiply(a.constant(a.constant(scale).value >> common), *factors) if common else a
    bits = low_bits(divide(smaller, a.constant(1 << low - common)), kept)
    return multiply(bits, a.constant(1 << low))


def choose(comparison: Comparison, if_true: Expr, if_false: Expr) -> Expr | None:
    """A choice as a minimum or maximum, where it is one."""
    if if_true is if_false:
        return if_true
    if comparison.left.domain != if_true.domain:
        sides = (comparison.left, comparison.right)
        if (
            any(e.is_pointer or e.in_field for e in (*sides, if_true))
            or sides[0].domain.bits > if_true.domain.bits
        ):
            return None
        left, right = (convert(side, if_true.domain, comparison.is_signed) for side in sides)
        comparison = Comparison(comparison.operator, left, right)
    if comparison.is_equality:
        if comparison.operator is Operator.NE:
            if_true, if_false = if_false, if_true
        return (
            _choose_on_zero(comparison.left, if_true, if_false) if is_constant(comparison.right, 0) else None
        )
    _, high, low = comparison.swapped() if comparison.is_less else comparison
    for pick, first, second in ((maximum, high, low), (minimum, low, high)):
        if (if_true, if_false) == (first, second):
            return pick(comparison.is_signed, high, low)
        if not high.is_pointer and (extra := subtract(if_true, first)) is subtract(if_false, second):
            return add(pick(comparison.is_signed, high, low), extra)
    return None


def _choose_on_zero(tested: Expr, if_zero: Expr, otherwise: Expr) -> Expr | None:
    if tested.is_pointer:
        return None
    extra = subtract(otherwise, tested)
    if known_value(floor := subtract(if_zero, extra)) in (0, 1):
        return add(maximum(False, tested, floor), extra)
    if is_constant(if_zero, 0) and _is_zero_with(otherwise, tested):
        return sequential_minimum(tested, otherwise)
    return None


def _is_zero_with(expr: Expr, zero: Expr) -> bool:
    is_minimum = isinstance(expr, MinMax) and expr.operator is Operator.UMIN
    return expr is zero or (is_minimum and any(_is_zero_with(operand, zero) for operand in expr.operands))


def as_division(operator: Operator, operands: Sequence[Expr]) -> Division | None:
    match operator, operands:
        case Operator.ASHR, [dividend, Const(value=bits)] if bits < dividend.domain.bits:
            return Division(dividend, 1 << bits, True)
        case Operator.SDIV | Operator.FLOOR_SDIV, [dividend, Const(signed=divisor)] if divisor > 0:
            return None if dividend.in_field else Division(dividend, divisor, operator is Operator.FLOOR_SDIV)
    return None


def result_range(operator: Operator, operands: Sequence[Expr], domain: Domain) -> Range | None:
    """The range of an operator's result, for where `express` has no expression."""
    ranges = [range_of(operand) for operand in operands]
    match operator, ranges:
        case Operator.SELECT, [_, first, second]:
            return first.hull(second)
        case Operator.AND, [a, b]:
            return Range.of(domain, Interval(0, min(a.unsigned.high, b.unsigned.high)))
        case Operator.OR | Operator.XOR, [a, b]:
            return Range.of(domain, Interval(0, (1 << (a.unsigned.high | b.unsigned.high).bit_length()) - 1))
        case Operator.LSHR, [a, _]:
            return Range.of(domain, Interval(0, a.unsigned.high))
        case Operator.ASHR, [a, b] if b.unsigned.low < domain.bits:
            low, high = (end >> b.unsigned.low for end in a.signed)
            return Range.of(domain, Interval(min(low, 0), max(high, 0)))
        case Operator.SDIV, [a, b] if b.signed.low > 0:
            low, high = a.signed
            return Range.of(domain, Interval(min(0, -(-low // b.signed.low)), max(0, high // b.signed.low)))
        case Operator.SREM, [a, b] if is_non_zero(operands[1]):
            most = max(map(abs, b.signed)) - 1
            return Range.of(domain, Interval(-most if a.signed.low < 0 else 0, most))
    return None
