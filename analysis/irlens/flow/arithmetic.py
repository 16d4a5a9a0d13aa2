"""Constant folding on integers and field elements: the one definition of what each `Operator` computes."""

import operator
from collections.abc import Callable, Sequence

from irlens.ir.semantics import Domain, DomainKind, Operator

# Every supported field is larger, so results below this are the same in all of them.
SMALLEST_FIELD = 1 << 30

_UNSIGNED: dict[Operator, Callable[..., int]] = {
    Operator.ADD: operator.add,
    Operator.SUB: operator.sub,
    Operator.MUL: operator.mul,
    Operator.NEG: operator.neg,
    Operator.UDIV: operator.floordiv,
    Operator.UREM: operator.mod,
    Operator.CEIL_UDIV: lambda a, b: -(-a // b),
    Operator.AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.XOR: operator.xor,
    Operator.UMIN: min,
    Operator.UMAX: max,
    Operator.EQ: operator.eq,
    Operator.NE: operator.ne,
    Operator.ULT: operator.lt,
    Operator.ULE: operator.le,
    Operator.UGT: operator.gt,
    Operator.UGE: operator.ge,
    Operator.SELECT: lambda condition, a, b: a if condition else b,
    Operator.COPY: int,
    Operator.ZEXT: int,
    Operator.TRUNC: int,
    Operator.PTR_TO_INT: int,
}


def _truncating_quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_SIGNED: dict[Operator, Callable[..., int]] = {
    Operator.SDIV: _truncating_quotient,
    Operator.SREM: lambda a, b: a - b * _truncating_quotient(a, b),
    Operator.FLOOR_SDIV: operator.floordiv,
    Operator.CEIL_SDIV: lambda a, b: -(-a // b),
    Operator.SMIN: min,
    Operator.SMAX: max,
    Operator.ABS: abs,
    Operator.SLT: operator.lt,
    Operator.SLE: operator.le,
    Operator.SGT: operator.gt,
    Operator.SGE: operator.ge,
    Operator.SEXT: int,
}

_WRAPS = {
    Operator.UADD_WRAPS: (operator.add, False),
    Operator.USUB_WRAPS: (operator.sub, False),
    Operator.UMUL_WRAPS: (operator.mul, False),
    Operator.SADD_WRAPS: (operator.add, True),
    Operator.SSUB_WRAPS: (operator.sub, True),
    Operator.SMUL_WRAPS: (operator.mul, True),
}


def signed(number: int, domain: Domain) -> int:
    """The upper half of a domain read as negative."""
    return number - domain.modulus if domain.modulus and 2 * number >= domain.modulus else number


def evaluate(op: Operator, operands: Sequence[int], source: Domain, result: Domain) -> int | None:
    """`source` is the domain of the last operand. Operands and result are reduced to their domains.

    None where the result is undefined, stops execution, or depends on a field that is left open.
    """
    if source.modulus is None and any(2 * operand >= SMALLEST_FIELD for operand in operands):
        return None
    try:
        if op in _UNSIGNED:
            exact: int | None = _UNSIGNED[op](*operands)
        elif op in _SIGNED:
            exact = _SIGNED[op](*(signed(operand, source) for operand in operands))
        else:
            exact = _with_domain(op, operands, source, result)
    except (ZeroDivisionError, ValueError):  # `pow` raises the second for a zero that it should invert
        return None
    if exact is None:
        return None
    if result.modulus is None:
        return int(exact) if 0 <= exact < SMALLEST_FIELD else None
    return exact % result.modulus


def _with_domain(op: Operator, operands: Sequence[int], source: Domain, result: Domain) -> int | None:
    modulus, in_field = source.modulus, source.kind is DomainKind.FIELD
    match op, operands:
        case _, [a, b] if op in _WRAPS and modulus:
            compute, is_signed = _WRAPS[op]
            exact = compute(signed(a, source), signed(b, source)) if is_signed else compute(a, b)
            return not 0 <= exact + is_signed * (modulus // 2) < modulus
        case Operator.FROM_FIELD, [a]:
            return a if a < 1 << (result.bits - 1) else None
        case Operator.SHL, [a, b] if in_field and modulus:
            return a * pow(2, b, modulus)
        case Operator.SHL, [a, b] if b < source.bits:
            return a << b
        case Operator.LSHR, [a, b] if in_field or b < source.bits:
            return a >> min(b, source.bits)
        case Operator.ASHR, [a, b] if b < source.bits:
            return signed(a, source) >> b
        case Operator.NOT, [a] if modulus:
            return a ^ ((1 << source.bits) - 1)
        case Operator.FIELD_POW, [a, b] if modulus:
            return pow(a, b, modulus)
        case Operator.FIELD_POW, [a, b] if b < source.bits:
            return int(a**b)
        case Operator.FIELD_INV, [a] if modulus:
            return pow(a, -1, modulus)
        case Operator.FIELD_DIV, [a, b] if modulus:
            return a * pow(b, -1, modulus)
    return None
