"""Unsigned division in canonical form."""

from math import gcd

from irlens.scev.expressions import Add, Const, Expr, Mul, Recurrence, UDiv, Wrap, is_constant
from irlens.scev.intervals import room
from irlens.scev.min_max import minimum
from irlens.scev.ranges import known_value, wrap_flags
from irlens.scev.sums import add, multiply, recurrence, subtract


def divide(dividend: Expr, divisor: Expr) -> Expr:
    """Rounds down. The value is undefined where the divisor is zero."""
    if is_constant(dividend, 0) or known_value(divisor) == 1:
        return dividend
    if number := known_value(divisor):
        if simpler := _divide_by(dividend, number):
            return simpler
        dividend = _rounded_start(dividend, number)
    return dividend.pool.intern(UDiv, dividend.domain, (dividend, divisor))


def divide_up(dividend: Expr, divisor: Expr) -> Expr:
    """Rounds up, in a way that cannot wrap."""
    first = minimum(False, dividend, dividend.constant(1))
    return add(first, divide(subtract(dividend, first), divisor))


def _divide_by(dividend: Expr, divisor: int) -> Expr | None:
    if (number := known_value(dividend)) is not None:
        return dividend.constant(number // divisor)
    if isinstance(dividend, UDiv) and (first := known_value(dividend.operands[1])):
        if first * divisor <= room(dividend.domain, False).high:
            return divide(dividend.operands[0], dividend.constant(first * divisor))
        return dividend.constant(0) if dividend.domain.modulus else None
    if Wrap.NUW not in wrap_flags(dividend):
        return None
    if isinstance(dividend, Recurrence) and (step := known_value(dividend.step)) and step % divisor == 0:
        start = divide(dividend.start, dividend.constant(divisor))
        return recurrence([start, dividend.constant(step // divisor)], dividend.loop, Wrap.NUW)
    if exact := _exact_quotient(dividend, divisor):
        return exact
    if isinstance(dividend, Mul) and (scale := known_value(dividend.operands[0])):
        common = gcd(scale, divisor)
        if common > 1:
            smaller = multiply(dividend.constant(scale // common), *dividend.operands[1:], flags=Wrap.NUW)
            return divide(smaller, dividend.constant(divisor // common))
    return None


def _exact_quotient(dividend: Expr, divisor: int) -> Expr | None:
    """The quotient, if the dividend's shape shows that nothing remains."""
    if isinstance(dividend, Const):
        number = known_value(dividend)
        return None if number is None or number % divisor else dividend.constant(number // divisor)
    if Wrap.NUW not in wrap_flags(dividend):
        return None
    if isinstance(dividend, Mul):
        scale = _exact_quotient(dividend.operands[0], divisor)
        return scale and multiply(scale, *dividend.operands[1:])
    parts = [part for operand in dividend.operands if (part := _exact_quotient(operand, divisor))]
    if len(parts) < len(dividend.operands):
        return None
    if isinstance(dividend, Recurrence):
        return recurrence(parts, dividend.loop, Wrap.NUW)
    return add(*parts) if isinstance(dividend, Add) else None


def _rounded_start(dividend: Expr, divisor: int) -> Expr:
    """`{5,+,2} /u 4` is `{4,+,2} /u 4`."""
    if isinstance(dividend, Recurrence) and Wrap.NUW in wrap_flags(dividend):
        start, step = known_value(dividend.start), known_value(dividend.step)
        if start and step and divisor % step == 0:
            return recurrence(
                [dividend.constant(start - start % step), dividend.step], dividend.loop, Wrap.NUW
            )
    return dividend
