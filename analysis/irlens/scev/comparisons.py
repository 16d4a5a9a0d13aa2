"""Comparisons of expressions."""

from __future__ import annotations

from typing import NamedTuple

from irlens.ir.meaning import Operator
from irlens.scev.expressions import Expr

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
