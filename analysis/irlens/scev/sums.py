"""Sums, products and recurrences in canonical form.

The forms are those that LLVM prints: like terms are merged, common factors taken out, and whatever is
invariant in a loop moves into that loop's recurrence. The `flags` given must hold wherever the operands are
defined.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from math import comb, prod

from irlens.flow.loops import Loop
from irlens.scev.expressions import Add, Const, Expr, Mul, Recurrence, UDiv, Wrap, in_order, is_constant
from irlens.scev.intervals import Interval, room
from irlens.scev.ranges import exact_interval, range_of, trailing_zeros, wrap_flags

_MAX_PRODUCT_DEGREE = 7
"""A product of recurrences of a higher degree than this stays a product."""


def add(*terms: Expr, flags: Wrap = Wrap.NONE) -> Expr:
    if len(terms) == 1:
        return terms[0]
    flat: list[Expr] = []
    for term in terms:
        if isinstance(term, Add):
            flags &= term.flags
        flat += term.operands if isinstance(term, Add) else (term,)
    flat[0].pool.spend(len(flat))
    constants = [term for term in flat if isinstance(term, Const)]
    if len(constants) > 1:
        flags &= _exact_flags(constants)
    offset = flat[0].constant(sum(constant.value for constant in constants))
    rest = in_order([term for term in flat if not isinstance(term, Const)])
    ordered = (offset, *rest) if offset.value or not rest else rest
    if len(ordered) == 1:
        return ordered[0]
    simpler = _merge_like_terms(ordered) or _take_out_factor(ordered) or _add_into_recurrence(ordered, flags)
    domain = next((term.domain for term in ordered if term.is_pointer), offset.domain)
    return simpler or offset.pool.record(offset.pool.intern(Add, domain, ordered), flags)


def multiply(*factors: Expr, flags: Wrap = Wrap.NONE) -> Expr:
    if len(factors) == 1:
        return factors[0]
    flat = [f for factor in factors for f in (factor.operands if isinstance(factor, Mul) else (factor,))]
    flat[0].pool.spend(len(flat))
    constants = [factor.value for factor in flat if isinstance(factor, Const)]
    if len(flat) > len(factors) or len(constants) > 1:
        flags = Wrap.NONE
    scale = flat[0].constant(prod(constants))
    rest = in_order([factor for factor in flat if not isinstance(factor, Const)])
    if scale.value == 0 or not rest:
        return scale
    ordered = rest if scale.value == 1 else (scale, *rest)
    if len(ordered) == 1:
        return ordered[0]
    if len(rest) == 1 and isinstance(rest[0], Add) and _is_worth_distributing(scale, rest[0]):
        return add(*(multiply(scale, term) for term in rest[0].operands))
    if len(rest) == 1 and isinstance(rest[0], UDiv) and _undoes_division(scale, rest[0]):
        return rest[0].operands[0]
    simpler = _multiply_into_recurrence(ordered, flags)
    return simpler or scale.pool.record(scale.pool.intern(Mul, scale.domain, ordered), flags)


def recurrence(operands: Sequence[Expr], loop: Loop, flags: Wrap = Wrap.NONE) -> Expr:
    """The operands must be invariant in `loop`, except that the last may be a recurrence of it."""
    *leading, last = operands
    if leading and isinstance(last, Recurrence) and last.loop is loop:
        return recurrence([*leading, *last.operands], loop)
    while leading and is_constant(last, 0):
        last, flags = leading.pop(), Wrap.NONE
    if not leading:
        return last
    if len(leading) > 1:
        flags = Wrap.NONE
    return last.pool.record(last.pool.intern(Recurrence, leading[0].domain, (*leading, last), loop), flags)


def negate(expr: Expr) -> Expr:
    return scaled(expr, -1)


def subtract(left: Expr, right: Expr) -> Expr:
    """`right` is no pointer: take `ptr_to_int` of both for a distance."""
    return left.constant(0) if left is right else add(left, negate(right))


def scaled(expr: Expr, factor: int) -> Expr:
    return expr if factor == 1 else multiply(expr.constant(factor), expr)


def shifted(expr: Expr, offset: int) -> Expr:
    return add(expr.constant(offset), expr)


def split_offset(expr: Expr) -> tuple[int, tuple[Expr, ...]]:
    """A sum's constant, read as signed, and its other terms."""
    terms = expr.operands if isinstance(expr, Add) else (expr,)
    return (terms[0].signed, terms[1:]) if isinstance(terms[0], Const) else (0, terms)


def split_scale(expr: Expr) -> tuple[int, tuple[Expr, ...]]:
    """A product's constant, read as signed, and its other factors."""
    factors = expr.operands if isinstance(expr, Mul) else (expr,)
    return (factors[0].signed, factors[1:]) if isinstance(factors[0], Const) else (1, factors)


def _exact_flags(terms: Sequence[Expr]) -> Wrap:
    """The ways in which ranges show that a sum of `terms` does not wrap."""
    flags = Wrap.NONE
    for is_signed in (False, True):
        lows, highs = zip(*(range_of(term).read(is_signed) for term in terms), strict=True)
        if Interval(sum(lows), sum(highs)).within(room(terms[0].domain, is_signed)):
            flags |= Wrap.of(is_signed)
    return flags


def _merge_like_terms(terms: Sequence[Expr]) -> Expr | None:
    """Looks through scaled sums too. If any term comes twice, regroups all by their scales."""
    scales: dict[tuple[Expr, ...], int] = {}
    pending, has_twins = [(term, 1) for term in terms], False
    for term, outer in pending:
        scale, factors = split_scale(term)
        if len(factors) == 1 and isinstance(factors[0], Add):
            pending += [(inner, outer * scale) for inner in factors[0].operands]
        else:
            has_twins |= factors in scales or (not factors and outer != 1)
            scales[factors] = scales.get(factors, 0) + outer * scale
    if not has_twins:
        return None
    offset = terms[0].constant(scales.pop((), 0))
    groups: dict[int, list[Expr]] = {}
    for factors, scale in scales.items():
        groups.setdefault(offset.constant(scale).value, []).append(multiply(*factors))
    return add(offset, *(scaled(add(*group), scale) for scale, group in groups.items() if scale))


def _take_out_factor(terms: Sequence[Expr]) -> Expr | None:
    """`a*b + a*c` is `a*(b + c)`, and `a + a*b` is `a*(1 + b)`."""
    products = [term for term in terms if isinstance(term, Mul)]
    if not products:
        return None
    uses = Counter(factor for term in terms for factor in set(split_scale(term)[1]))
    for product in products:
        for factor in product.operands:
            if uses[factor] > 1:
                partner = next(t for t in terms if t is not product and factor in split_scale(t)[1])
                inner = add(_without(product, factor), _without(partner, factor))
                return add(multiply(factor, inner), *(t for t in terms if t not in (product, partner)))
    return None


def _without(product: Expr, factor: Expr) -> Expr:
    if product is factor:
        return factor.constant(1)
    factors = list(product.operands)
    factors.remove(factor)
    return multiply(*factors)


def _sorted_by_loop(
    operands: Sequence[Expr], chosen: Recurrence
) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """The other operands: those invariant in the recurrence's loop, its recurrences, and the rest."""
    invariant: list[Expr] = []
    alike: list[Expr] = []
    rest: list[Expr] = []
    for operand in operands:
        if isinstance(operand, Recurrence) and operand.loop is chosen.loop:
            alike.append(operand)
        else:
            (invariant if operand.is_invariant(chosen.loop) else rest).append(operand)
    alike.remove(chosen)
    return invariant, alike, rest


def _add_into_recurrence(terms: Sequence[Expr], flags: Wrap) -> Expr | None:
    for term in terms:
        if not isinstance(term, Recurrence):
            continue
        invariant, alike, rest = _sorted_by_loop(terms, term)
        if invariant:
            kept = term.flags & Wrap.NW
            if len(terms) == 2 and term.flags:
                kept |= wrap_flags(term) & (flags | _exact_flags(terms))
            moved = recurrence([add(*invariant, term.start), *term.operands[1:]], term.loop, kept)
            return add(moved, *alike, *rest)
        if alike:
            columns = zip_longest(term.operands, *(other.operands for other in alike))
            return add(recurrence([add(*filter(None, column)) for column in columns], term.loop), *rest)
    return None


def _is_worth_distributing(scale: Const, total: Add) -> bool:
    if len(total.operands) == 2 and _holds_constant(total):
        return True
    return scale.signed == -1 and any(not isinstance(negate(term), Mul) for term in total.operands)


def _undoes_division(scale: Const, quotient: UDiv) -> bool:
    dividend, divisor = quotient.operands
    return (
        divisor is scale
        and scale.value.bit_count() == 1
        and trailing_zeros(dividend) >= trailing_zeros(scale) > 0
    )


def _holds_constant(expr: Expr) -> bool:
    return isinstance(expr, Const) or (
        isinstance(expr, Add | Mul) and any(map(_holds_constant, expr.operands))
    )


def _multiply_into_recurrence(factors: Sequence[Expr], flags: Wrap) -> Expr | None:
    for factor in factors:
        if not isinstance(factor, Recurrence):
            continue
        invariant, alike, rest = _sorted_by_loop(factors, factor)
        if invariant:
            scale = multiply(*invariant)
            kept = _scaled_flags(factor, scale, flags) if len(factors) == 2 else Wrap.NONE
            moved = recurrence([multiply(scale, operand) for operand in factor.operands], factor.loop, kept)
            return multiply(moved, *alike, *rest)
        if alike and len(factor.operands) + len(alike[0].operands) - 2 <= _MAX_PRODUCT_DEGREE:
            product = recurrence(_product_operands(factor.operands, alike[0].operands), factor.loop)
            return multiply(product, *alike[1:], *rest)
    return None


def _scaled_flags(original: Recurrence, scale: Expr, flags: Wrap) -> Wrap:
    if not original.flags:
        return Wrap.NONE
    kept = Wrap.NW if is_constant(scale, -1) else Wrap.NONE
    for is_signed in (False, True):
        factor, window = range_of(scale).read(is_signed), room(scale.domain, is_signed)
        values = range_of(original).read(is_signed).meet(exact_interval(original, is_signed))
        values_fit = Wrap.of(is_signed) in flags or factor.times(values).within(window)
        # A signed step can wrap although no value does.
        step_fits = not is_signed or factor.times(range_of(original.step).signed).within(window)
        if values_fit and step_fits:
            kept |= wrap_flags(original) & Wrap.of(is_signed)
    return kept


def _product_operands(left: Sequence[Expr], right: Sequence[Expr]) -> list[Expr]:
    """C(k,i)·C(k,j) counts pairs of subsets; by the size n of their union it is Σ C(n,i)·C(i,n-j)·C(k,n)."""
    columns: list[list[Expr]] = [[] for _ in range(len(left) + len(right) - 1)]
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            for n in range(max(i, j), i + j + 1):
                columns[n].append(multiply(a.constant(comb(n, i) * comb(i, n - j)), a, b))
    return [add(*column) for column in columns]
