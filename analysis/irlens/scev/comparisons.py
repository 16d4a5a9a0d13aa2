"""Comparisons of expressions."""

from __future__ import annotations

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.semantics import Operator
from irlens.scev.expressions import Const, Expr
from irlens.scev.intervals import room
from irlens.scev.sums import subtract

_OPPOSITES = {
    Operator.EQ: Operator.NE,
    Operator.ULT: Operator.UGE,
    Operator.ULE: Operator.UGT,
    Operator.SLT: Operator.SGE,
    Operator.SLE: Operator.SGT,
}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_MIRRORS = {
    Operator.ULT: Operator.UGT,
    Operator.ULE: Operator.UGE,
    Operator.SLT: Operator.SGT,
    Operator.SLE: Operator.SGE,
}
_MIRRORS |= {second: first for first, second in _MIRRORS.items()}

COMPARING = frozenset(_OPPOSITES)
CHECKING = frozenset({Operator.UADD_WRAPS, Operator.USUB_WRAPS, Operator.SADD_WRAPS, Operator.SSUB_WRAPS})
"""Overflow checks that can amount to a comparison."""


class Comparison(NamedTuple):
    operator: Operator
    left: Expr
    right: Expr

    @staticmethod
    def below(left: Expr, right: Expr, is_signed: bool) -> Comparison:
        return Comparison(Operator.SLT if is_signed else Operator.ULT, left, right)

    @staticmethod
    def at_most(left: Expr, right: Expr, is_signed: bool) -> Comparison:
        return Comparison(Operator.SLE if is_signed else Operator.ULE, left, right)

    def negated(self) -> Comparison:
        return Comparison(_OPPOSITES[self.operator], self.left, self.right)

    def swapped(self) -> Comparison:
        """The same statement, with its sides exchanged."""
        return Comparison(_MIRRORS.get(self.operator, self.operator), self.right, self.left)

    @property
    def is_equality(self) -> bool:
        return self.operator in (Operator.EQ, Operator.NE)

    @property
    def is_signed(self) -> bool:
        return self.operator in (Operator.SLT, Operator.SLE, Operator.SGT, Operator.SGE)

    @property
    def is_strict(self) -> bool:
        return self.operator in (Operator.ULT, Operator.UGT, Operator.SLT, Operator.SGT)

    @property
    def is_less(self) -> bool:
        return self.operator in (Operator.ULT, Operator.ULE, Operator.SLT, Operator.SLE)


def as_comparison(operator: Operator, left: Expr, right: Expr) -> Comparison | None:
    """For one of `COMPARING` or `CHECKING`."""
    if operator in COMPARING:
        return Comparison(operator, left, right)
    if operator is Operator.USUB_WRAPS:
        return Comparison(Operator.ULT, left, right)
    if operator is not Operator.SSUB_WRAPS and isinstance(left, Const):
        left, right = right, left
    if operator is Operator.UADD_WRAPS:
        return Comparison(Operator.UGT, left, subtract(left.constant(-1), right))
    if not isinstance(right, Const):
        return None
    offset, (low, high) = (
        right.signed * (1 if operator is Operator.SADD_WRAPS else -1),
        room(left.domain, True),
    )
    if offset >= 0:
        return Comparison(Operator.SGT, left, left.constant(high - offset))
    return Comparison(Operator.SLT, left, left.constant(low - offset))
