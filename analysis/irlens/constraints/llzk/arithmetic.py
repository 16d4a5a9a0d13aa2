"""LLZK's scalar operators on polynomials."""

from irlens.constraints.builder import SystemBuilder
from irlens.constraints.polynomials import ONE, Polynomial, is_constant, variable
from irlens.constraints.system import Bound, Constraint
from irlens.flow.arithmetic import evaluate
from irlens.ir.core import Op
from irlens.ir.semantics import Domain, DomainKind, Operator

_MAX_EXPONENT = 1 << 10
_BOTH = {Operator.AND: (0, 1), Operator.OR: (1, -1), Operator.XOR: (1, -2)}
"""On bits, each is m·(a + b) + n·a·b."""
_ORDERS = {
    Operator.ULT: (False, False),
    Operator.UGT: (True, False),
    Operator.UGE: (False, True),
    Operator.ULE: (True, True),
}
"""As `a < b`: whether the operands are swapped, and whether the result is negated."""


def symbolic_result(
    builder: SystemBuilder,
    operator: Operator,
    operands: list[Polynomial],
    source: Domain,
    result: Domain,
    op: Op,
) -> Polynomial:
    """Both domains are the system's field or `i1`."""
    ring, first, last = builder.system.ring, operands[0], operands[-1]
    number = last.get((), 0) if is_constant(last) else None
    match operator, source.kind is DomainKind.FIELD:
        case Operator.ADD | Operator.SUB, True:
            return builder.add(first, last, 1 if operator is Operator.ADD else -1)
        case Operator.MUL, True:
            return builder.multiply(first, last, op)
        case Operator.NEG, True:
            return builder.add({}, first, -1)
        case Operator.FIELD_DIV, True if number:
            return builder.add({}, first, ring.inverse(number))
        case Operator.SHL, True if number is not None:
            return builder.add({}, first, pow(2, number, ring.prime))
        case Operator.FIELD_POW, True if number is not None and number <= _MAX_EXPONENT:
            return builder.power(first, number, op)
        case Operator.COPY | Operator.ZEXT, _:
            return first
        case Operator.NOT, False:
            return builder.add(ONE, first, -1)
        case _, False if operator in _BOTH:
            of_sum, of_product = _BOTH[operator]
            linear = builder.add({}, builder.add(first, last), of_sum)
            return builder.add(linear, builder.multiply(first, last, op), of_product)
    return _function_result(builder, operator, operands, source, result, op)


def _function_result(
    builder: SystemBuilder,
    operator: Operator,
    operands: list[Polynomial],
    source: Domain,
    result: Domain,
    op: Op,
) -> Polynomial:
    """Where the op is undefined, the function is 0. That admits more witnesses, which no proof minds."""
    application, definition = builder.apply(
        lambda values: evaluate(operator, values, source, result) or 0, operands, op
    )
    signal, prime = application.result, builder.system.ring.prime
    if result.kind is not DomainKind.FIELD:
        definition.bounds.append(Bound(signal, 0, 1))
    if operator in (Operator.EQ, Operator.NE):
        are_equal = variable(signal) if operator is Operator.EQ else builder.add(ONE, variable(signal), -1)
        product = builder.multiply(are_equal, builder.add(operands[0], operands[1], -1), op)
        definition.equations.append(Constraint(product, op, is_auxiliary=True))
    elif operator in _ORDERS:
        is_swapped, is_negated = _ORDERS[operator]
        order = -1 if is_swapped else 1
        (small, large), (lesser, greater) = operands[::order], application.operands[::order]
        holds, fails = (signal, int(not is_negated)), (signal, int(is_negated))
        if is_constant(large) and (limit := large.get((), 0)):
            definition.bounds.extend(
                [Bound(lesser, 0, limit - 1, holds), Bound(lesser, limit, prime - 1, fails)]
            )
        elif is_constant(small) and (limit := small.get((), 0) + 1) < prime:
            definition.bounds.extend(
                [Bound(greater, limit, prime - 1, holds), Bound(greater, 0, limit - 1, fails)]
            )
    return variable(signal)
