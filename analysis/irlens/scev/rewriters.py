"""SCEV rewriters: the visitor, substitution of parameters, and evaluation at an iteration."""

from collections.abc import Mapping, Sequence
from math import comb, factorial

from irlens.flow.loops import Loop
from irlens.ir.core import Value
from irlens.ir.semantics import Domain, DomainKind
from irlens.scev.casts import convert, ptr_to_int
from irlens.scev.division import divide
from irlens.scev.expressions import (
    COULD_NOT_COMPUTE,
    Add,
    Cast,
    Expr,
    MinMax,
    Mul,
    PtrToInt,
    Reciprocal,
    Recurrence,
    SequentialMin,
    SignExtend,
    TooLargeError,
    UDiv,
    Unknown,
    offsets_of,
)
from irlens.scev.min_max import extremum, sequential_minimum
from irlens.scev.ranges import known_value
from irlens.scev.sums import add, multiply, recurrence, scaled, shifted

_STEPS_PER_REWRITE = 5000


class Visitor:
    """Rebuilds an expression from the leaves up, unchanged until a subclass overrides a `visit_` method.

    What is rebuilt from other operands loses its wrap flags, since they were proved of the old ones.
    """

    def __init__(self) -> None:
        self._done: dict[Expr, Expr] = {}

    def rewrite(self, expr: Expr) -> Expr:
        """`COULD_NOT_COMPUTE` if the result would be too large."""
        if expr is COULD_NOT_COMPUTE:
            return expr
        try:
            with expr.pool.allowance(_STEPS_PER_REWRITE):
                return self.visit(expr)
        except TooLargeError:
            return COULD_NOT_COMPUTE

    def visit(self, expr: Expr) -> Expr:
        if expr not in self._done:
            if isinstance(expr, Unknown):
                self._done[expr] = self.visit_unknown(expr)
            elif isinstance(expr, Recurrence):
                self._done[expr] = self.visit_recurrence(expr)
            else:
                self._done[expr] = self.visit_operation(expr)
        return self._done[expr]

    def visit_unknown(self, expr: Unknown) -> Expr:
        return expr

    def visit_recurrence(self, expr: Recurrence) -> Expr:
        return self.visit_operation(expr)

    def visit_operation(self, expr: Expr) -> Expr:
        operands = tuple(map(self.visit, expr.operands))
        return expr if operands == expr.operands else with_operands(expr, operands)


def with_operands(expr: Expr, operands: Sequence[Expr]) -> Expr:
    """The same operation on other operands."""
    match expr:
        case PtrToInt():
            return ptr_to_int(operands[0])
        case Cast():
            return convert(operands[0], expr.domain, isinstance(expr, SignExtend))
        case Add():
            return add(*operands)
        case Mul():
            return multiply(*operands)
        case UDiv():
            return divide(*operands)
        case SequentialMin():
            return sequential_minimum(*operands)
        case MinMax():
            return extremum(expr.operator, *operands)
        case Recurrence() if all(operand.is_invariant(expr.loop) for operand in operands):
            return recurrence(operands, expr.loop)
        case Recurrence():
            return _with_varying_operands(expr, operands)
    return expr


def _with_varying_operands(expr: Recurrence, operands: Sequence[Expr]) -> Expr:
    """Σ operand·C(k,i), where `{0,+,…,+,0,+,1}` is C(k,i)."""
    zero, one = expr.constant(0), expr.constant(1)
    terms = [multiply(o, recurrence([zero] * i + [one], expr.loop)) for i, o in enumerate(operands) if i]
    return add(operands[0], *terms)


class ParameterRewriter(Visitor):
    """Replaces unknowns, each given as itself or as its value, by expressions of the same domain."""

    def __init__(self, replacements: Mapping[Value, Expr] | Mapping[Unknown, Expr]) -> None:
        super().__init__()
        self._replacements: dict[Value | Unknown, Expr] = dict(replacements.items())

    def visit_unknown(self, expr: Unknown) -> Expr:
        return self._replacements.get(expr) or self._replacements.get(expr.value, expr)


class IterationRewriter(Visitor):
    """Evaluates the recurrences of some loops, each at an iteration that is read as unsigned."""

    def __init__(self, iterations: Mapping[Loop, Expr]) -> None:
        super().__init__()
        self._iterations = iterations

    def visit_recurrence(self, expr: Recurrence) -> Expr:
        if expr.loop not in self._iterations:
            return self.visit_operation(expr)
        return at_iteration([self.visit(operand) for operand in expr.operands], self._iterations[expr.loop])


def substitute(expr: Expr, replacements: Mapping[Value, Expr] | Mapping[Unknown, Expr]) -> Expr:
    return ParameterRewriter(replacements).rewrite(expr)


def apply(expr: Expr, iterations: Mapping[Loop, Expr]) -> Expr:
    return IterationRewriter(iterations).rewrite(expr)


def at_iteration(operands: Sequence[Expr], iteration: Expr) -> Expr:
    """The value of the recurrence with these operands."""
    domain = offsets_of(operands[0].domain)
    terms = [multiply(o, _binomial(iteration, i, domain)) for i, o in enumerate(operands) if i]
    return add(operands[0], *terms)


def _binomial(n: Expr, k: int, domain: Domain) -> Expr:
    """C(n, k) reduced to `domain`, although the falling product n·(n-1)·… wraps before k! divides it."""
    divisor = factorial(k)
    if k == 1:
        return convert(n, domain)
    if (number := known_value(n)) is not None:
        return n.pool.constant(comb(number, k), domain)
    if domain.kind is DomainKind.FIELD:
        product = multiply(*(shifted(convert(n, domain), -i) for i in range(k)))
        return multiply(product, reciprocal(product, divisor))
    # The odd part of k! has an inverse. Its twos are shifted out of a product that is wider by as many bits.
    twos = (divisor & -divisor).bit_length() - 1
    wide = Domain.integer(domain.bits + twos)
    # If n - i wraps, an earlier factor is zero.
    product = multiply(*(convert(shifted(n, -i), wide) for i in range(k)))
    halved = convert(divide(product, product.constant(1 << twos)), domain)
    return scaled(halved, pow(divisor >> twos, -1, 1 << domain.bits))


def reciprocal(like: Expr, divisor: int) -> Expr:
    """1 / `divisor` in the field of `like`. The divisor has only factors that are smaller than the prime."""
    if like.domain.modulus is None:
        return like.pool.intern(Reciprocal, like.domain, divisor)
    try:
        return like.constant(pow(divisor, -1, like.domain.modulus))
    except ValueError:
        raise TooLargeError from None
