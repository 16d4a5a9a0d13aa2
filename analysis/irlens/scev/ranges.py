"""Range analysis: the range, wrap flags and trailing zeros that follow from an expression's shape."""

from functools import reduce
from math import comb

from irlens.scev.expressions import (
    Add,
    Cast,
    Const,
    Expr,
    MinMax,
    Mul,
    Recurrence,
    SignExtend,
    UDiv,
    Unknown,
    Wrap,
)
from irlens.scev.intervals import UNBOUNDED, Interval, Range, extent, room


def range_of(expr: Expr) -> Range:
    """Holds wherever the expression is defined. `ScalarEvolution.range_at` also heeds branch conditions."""
    found = expr.pool.ranges.get(expr)
    if found is None:
        found = expr.pool.ranges[expr] = _aligned(expr, Range.of(expr.domain, *_intervals(expr)))
    return found


def known_value(expr: Expr) -> int | None:
    """A constant, read as unsigned. None also where that depends on a field that is left open."""
    if isinstance(expr, Const) and 0 <= expr.value <= room(expr.domain, False).high:
        return expr.value
    return None


def is_non_negative(expr: Expr) -> bool:
    return range_of(expr).signed.low >= 0


def is_non_zero(expr: Expr) -> bool:
    unsigned, signed = range_of(expr)
    return unsigned.low > 0 or signed.high < 0


def wrap_flags(expr: Expr) -> Wrap:
    """The flags that were recorded, and those that follow from the operands' ranges."""
    if not isinstance(expr, Add | Mul | Recurrence):
        return Wrap.NONE
    flags = expr.flags
    for is_signed in (False,) if expr.in_field else (False, True):
        if exact_interval(expr, is_signed).within(room(expr.domain, is_signed)):
            flags |= Wrap.of(is_signed)
    if Wrap.NSW in flags and all(is_non_negative(operand) for operand in expr.operands):
        flags |= Wrap.NUW
    return flags | Wrap.NW if flags and isinstance(expr, Recurrence) else flags


def exact_interval(expr: Add | Mul | Recurrence, is_signed: bool) -> Interval:
    """Where the result would lie if nothing wrapped."""
    operands = [range_of(operand).read(is_signed) for operand in expr.operands]
    if isinstance(expr, Recurrence):
        return swept(expr, operands[0], is_signed)
    return reduce(Interval.plus if isinstance(expr, Add) else Interval.times, operands)


def swept(recurrence: Recurrence, start: Interval, has_signed_steps: bool) -> Interval:
    """Where a recurrence would get to from `start`, in all its iterations, if nothing wrapped."""
    most = recurrence.pool.most_backedges.get(recurrence.loop)
    for degree, operand in enumerate(recurrence.operands[1:], 1):
        times = Interval(0, UNBOUNDED if most is None else comb(most, degree))
        start = start.plus(range_of(operand).read(has_signed_steps).times(times))
    return start


def trailing_zeros(expr: Expr) -> int:
    """How many of the lowest bits are certainly zero."""
    found = expr.pool.trailing_zeros.get(expr)
    if found is None:
        found = expr.pool.trailing_zeros[expr] = _trailing_zeros(expr)
    return found


def _trailing_zeros(expr: Expr) -> int:
    bits = expr.domain.bits
    if expr.in_field:
        return 0
    match expr:
        case Const(value=value):
            return (value & -value).bit_length() - 1 if value else bits
        case Mul():
            return min(bits, sum(map(trailing_zeros, expr.operands)))
        case Add() | Recurrence() | MinMax() | Cast():
            return min(bits, *map(trailing_zeros, expr.operands))
    return 0


def as_remainder(expr: Expr) -> tuple[Expr, Expr] | None:
    """The dividend and divisor, if the expression is `a - (a /u b) * b`."""
    if not isinstance(expr, Add):
        return None
    for term in expr.operands:
        for quotient in term.operands if isinstance(term, Mul) else ():
            if isinstance(quotient, UDiv):
                dividend, divisor = quotient.operands
                terms = dividend.operands if isinstance(dividend, Add) else (dividend,)
                others = tuple(other for other in expr.operands if other is not term)
                if others == terms and _negates([f for f in term.operands if f is not quotient], divisor):
                    return dividend, divisor
    return None


def _negates(factors: list[Expr], divisor: Expr) -> bool:
    if isinstance(divisor, Const):
        return factors == [divisor.constant(-divisor.value)]
    return factors == [divisor.constant(-1), divisor]


def _intervals(expr: Expr) -> list[Interval]:
    match expr:
        case Const(value=value):
            return [Interval(value, value)]
        case Unknown(declared_range=declared) if declared:
            return list(declared)
        case SignExtend():
            return [range_of(expr.operand).signed]
        case Cast() if expr.operand.in_field or expr.in_field or expr.domain.bits > expr.operand.domain.bits:
            return [range_of(expr.operand).unsigned]
        case Cast():
            return list(range_of(expr.operand))
        case UDiv():
            dividend, divisor = (range_of(operand).unsigned for operand in expr.operands)
            return [Interval(dividend.low // max(1, divisor.high), dividend.high // max(1, divisor.low))]
        case MinMax():
            ranges = [range_of(operand) for operand in expr.operands]
            choose = max if expr.is_max else min
            lows, highs = zip(*(found.read(expr.is_signed) for found in ranges), strict=True)
            return [Interval(choose(lows), choose(highs)), *reduce(Range.hull, ranges)]
        case Add() | Mul() | Recurrence():
            return _arithmetic_intervals(expr)
    return []


def _arithmetic_intervals(expr: Add | Mul | Recurrence) -> list[Interval]:
    found = []
    for is_signed in (False, True):
        exact = exact_interval(expr, is_signed)
        found.append(
            extent(expr.domain, is_signed).meet(exact) if Wrap.of(is_signed) in expr.flags else exact
        )
    if isinstance(expr, Recurrence):
        found.append(swept(expr, range_of(expr.start).unsigned, True))
    elif isinstance(expr, Add) and isinstance(first := expr.operands[0], Const):
        rest = reduce(Interval.plus, (range_of(term).unsigned for term in expr.operands[1:]))
        found.append(rest.plus(Interval(first.signed, first.signed)))
    if (remainder := as_remainder(expr)) and is_non_zero(remainder[1]):
        found.append(Interval(0, range_of(remainder[1]).unsigned.high - 1))
    return found


def _aligned(expr: Expr, found: Range) -> Range:
    zeros = trailing_zeros(expr) if expr.operands else 0
    if not zeros:
        return found
    unsigned, signed = (
        i.meet(Interval(-(-i.low >> zeros << zeros), i.high >> zeros << zeros)) for i in found
    )
    return Range(unsigned, signed)
