"""Minima and maxima in canonical form."""

from irlens.ir.semantics import Operator
from irlens.scev.expressions import (
    Add,
    Expr,
    MinMax,
    Recurrence,
    SequentialMin,
    SignExtend,
    Unknown,
    Wrap,
    ZeroExtend,
    in_order,
)
from irlens.scev.ranges import is_non_zero, range_of, wrap_flags
from irlens.scev.sums import split_offset


def extremum(operator: Operator, *operands: Expr) -> Expr:
    """`operator` is `UMIN`, `UMAX`, `SMIN` or `SMAX`."""
    flat: list[Expr] = []
    for operand in operands:
        flat += operand.operands if type(operand) is MinMax and operand.operator is operator else (operand,)
    is_signed, is_max = operator in (Operator.SMIN, Operator.SMAX), operator in (Operator.UMAX, Operator.SMAX)

    def beats(winner: Expr, loser: Expr) -> bool:
        return _is_at_most(loser, winner, is_signed) if is_max else _is_at_most(winner, loser, is_signed)

    kept: list[Expr] = []
    for operand in in_order(flat):
        operand.pool.spend(len(kept))
        if not any(beats(other, operand) for other in kept):
            kept = [*(other for other in kept if not beats(operand, other)), operand]
    return kept[0] if len(kept) == 1 else kept[0].pool.intern(MinMax, kept[0].domain, tuple(kept), operator)


def minimum(is_signed: bool, *operands: Expr) -> Expr:
    return extremum(Operator.SMIN if is_signed else Operator.UMIN, *operands)


def maximum(is_signed: bool, *operands: Expr) -> Expr:
    return extremum(Operator.SMAX if is_signed else Operator.UMAX, *operands)


def sequential_minimum(*operands: Expr) -> Expr:
    """The unsigned minimum, where an operand is only looked at if none before it is zero."""
    kept: list[Expr] = []
    seen: set[Expr] = set()
    for operand in (o for outer in operands for o in _operands_of(outer, SequentialMin)):
        fresh = [part for part in _operands_of(operand, MinMax) if part not in seen]
        seen.update(fresh)
        if not fresh:
            continue
        operand = minimum(False, *fresh)
        if kept and (is_non_zero(kept[-1]) or _poison_sources(operand) <= _certain_poison(kept[-1])):
            kept[-1] = minimum(False, kept[-1], operand)
        elif not kept or not _is_at_most(kept[-1], operand, False):
            kept.append(operand)
    if len(kept) == 1:
        return kept[0]
    return kept[0].pool.intern(SequentialMin, kept[0].domain, tuple(kept), Operator.UMIN)


def _operands_of(expr: Expr, kind: type[MinMax]) -> tuple[Expr, ...]:
    is_minimum = isinstance(expr, MinMax) and type(expr) is kind and expr.operator is Operator.UMIN
    return expr.operands if is_minimum else (expr,)


def _poison_sources(expr: Expr) -> set[Unknown]:
    return {unknown for unknown in expr.unknowns if unknown.may_be_poison}


def _certain_poison(expr: Expr) -> set[Unknown]:
    """The unknowns that make the expression poison if they are."""
    if isinstance(expr, Unknown):
        return {expr}
    operands = expr.operands[:1] if isinstance(expr, SequentialMin) else expr.operands
    return {unknown for operand in operands for unknown in _certain_poison(operand)}


def _is_at_most(small: Expr, large: Expr, is_signed: bool) -> bool:
    """By ranges and shapes alone."""
    if small is large or range_of(small).read(is_signed).high <= range_of(large).read(is_signed).low:
        return True
    for outer, inner, is_max in ((large, small, True), (small, large, False)):
        if (
            type(outer) is MinMax
            and inner in outer.operands
            and (outer.is_signed, outer.is_max) == (is_signed, is_max)
        ):
            return True
    kinds = (SignExtend, ZeroExtend) if is_signed else (ZeroExtend, SignExtend)
    if (type(small), type(large)) == kinds and not small.in_field:
        return small.operands == large.operands
    flag = Wrap.of(is_signed)
    if isinstance(small, Recurrence) and isinstance(large, Recurrence):
        are_parallel = small.loop is large.loop and small.operands[1:] == large.operands[1:]
        if are_parallel and flag in wrap_flags(small) & wrap_flags(large):
            return _is_at_most(small.start, large.start, is_signed)
    (small_offset, terms), (large_offset, other_terms) = split_offset(small), split_offset(large)
    if terms != other_terms or not terms or not (is_signed or min(small_offset, large_offset) >= 0):
        return False
    are_exact = all(flag in wrap_flags(side) for side in (small, large) if isinstance(side, Add))
    return are_exact and small_offset <= large_offset
