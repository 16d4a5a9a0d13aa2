"""Casts in canonical form, moved as far inside as wrap flags and ranges allow."""

from irlens.ir.semantics import Domain, DomainKind
from irlens.scev.division import divide
from irlens.scev.expressions import (
    Add,
    Cast,
    Const,
    Expr,
    FromField,
    MinMax,
    Mul,
    PtrToInt,
    Recurrence,
    SequentialMin,
    SignExtend,
    Truncate,
    UDiv,
    Unknown,
    Wrap,
    ZeroExtend,
    offsets_of,
)
from irlens.scev.intervals import room
from irlens.scev.min_max import extremum, sequential_minimum
from irlens.scev.ranges import (
    as_remainder,
    is_non_negative,
    known_value,
    range_of,
    swept,
    trailing_zeros,
    wrap_flags,
)
from irlens.scev.sums import add, multiply, recurrence, scaled, shifted, subtract


def convert(expr: Expr, domain: Domain, is_signed: bool = False) -> Expr:
    """The same number, reduced to `domain`: a truncation, an extension, or a move into or out of a field."""
    if expr.domain == domain:
        return expr
    if expr.is_pointer:
        return convert(ptr_to_int(expr), domain, is_signed)
    if not expr.in_field and domain.kind is not DomainKind.FIELD and domain.bits < expr.domain.bits:
        return _truncate(expr, domain)
    is_signed = is_signed and not expr.in_field
    if isinstance(expr, Const) and (is_signed or known_value(expr) is not None):
        return expr.pool.constant(expr.signed if is_signed else expr.value, domain)
    if inside := _extend_inside(expr, domain, is_signed):
        return inside
    if is_signed and is_non_negative(expr):
        return convert(expr, domain)
    kind = FromField if expr.in_field else SignExtend if is_signed else ZeroExtend
    return expr.pool.intern(kind, domain, (expr,))


def ptr_to_int(expr: Expr) -> Expr:
    """An address as an integer of the same width. Anything else is returned as it is."""
    if not expr.is_pointer:
        return expr
    if isinstance(expr, Unknown):
        is_null = range_of(expr).unsigned.high == 0
        return expr.constant(0) if is_null else expr.pool.intern(PtrToInt, offsets_of(expr.domain), (expr,))
    operands = [ptr_to_int(operand) for operand in expr.operands]
    if isinstance(expr, Recurrence):
        return recurrence(operands, expr.loop, expr.flags)
    return (
        extremum(expr.operator, *operands) if isinstance(expr, MinMax) else add(*operands, flags=expr.flags)
    )


def remainder(dividend: Expr, divisor: Expr) -> Expr:
    """Unsigned. By a power of two, it is the low bits."""
    number = known_value(divisor)
    if number and number.bit_count() == 1 and not dividend.in_field:
        return low_bits(dividend, number.bit_length() - 1)
    return subtract(dividend, multiply(divide(dividend, divisor), divisor, flags=Wrap.NUW))


def low_bits(expr: Expr, bits: int, is_signed: bool = False) -> Expr:
    return convert(convert(expr, Domain.integer(bits)), expr.domain, is_signed) if bits else expr.constant(0)


def _truncate(expr: Expr, domain: Domain) -> Expr:
    match expr:
        case Const():
            return expr.pool.constant(expr.value, domain)
        case Truncate() | ZeroExtend() | SignExtend():
            return convert(expr.operand, domain, isinstance(expr, SignExtend))
        case Recurrence():
            return recurrence([_truncate(operand, domain) for operand in expr.operands], expr.loop)
        case Add() | Mul():
            parts = [_truncate(operand, domain) for operand in expr.operands]
            pairs = zip(expr.operands, parts, strict=True)
            if sum(isinstance(new, Truncate) and not isinstance(old, Cast) for old, new in pairs) < 2:
                return add(*parts) if isinstance(expr, Add) else multiply(*parts)
    if trailing_zeros(expr) >= domain.bits:
        return expr.pool.constant(0, domain)
    return expr.pool.intern(Truncate, domain, (expr,))


def _extend_inside(expr: Expr, domain: Domain, is_signed: bool) -> Expr | None:
    match expr:
        case Cast():
            return _extend_cast(expr, domain, is_signed)
        case Recurrence() if expr.is_affine:
            return _extend_recurrence(expr, domain, is_signed) or _peel_low_bits(expr, domain, is_signed)
        case Recurrence() if Wrap.of(is_signed) in wrap_flags(expr) and _crosses_fields(expr, domain):
            return recurrence([convert(operand, domain, is_signed) for operand in expr.operands], expr.loop)
        case Add() | Mul():
            return _extend_arithmetic(expr, domain, is_signed)
        case UDiv() if not is_signed and _keeps_value(expr.operands, domain, False):
            return divide(*(convert(operand, domain) for operand in expr.operands))
        case MinMax() if expr.is_signed == is_signed and _keeps_value(expr.operands, domain, is_signed):
            if is_signed and is_non_negative(expr):
                return None
            operands = [convert(operand, domain, is_signed) for operand in expr.operands]
            if isinstance(expr, SequentialMin):
                return sequential_minimum(*operands)
            return extremum(expr.operator, *operands)
    return None


def _crosses_fields(expr: Expr, domain: Domain) -> bool:
    return expr.in_field or domain.kind is DomainKind.FIELD


def _keeps_value(operands: tuple[Expr, ...], domain: Domain, is_signed: bool) -> bool:
    if is_signed and domain.kind is DomainKind.FIELD:
        return False
    return all(range_of(operand).read(is_signed).within(room(domain, is_signed)) for operand in operands)


def _extend_cast(expr: Cast, domain: Domain, is_signed: bool) -> Expr | None:
    """Skips a conversion that left the number as it was."""
    if isinstance(expr, PtrToInt):
        return None
    reads_signed = isinstance(expr, SignExtend) or (isinstance(expr, Truncate) and is_signed)
    if not range_of(expr.operand).read(reads_signed).within(room(expr.domain, is_signed)):
        return None
    if reads_signed and not is_signed and not expr.in_field:
        return None
    return convert(expr.operand, domain, reads_signed)


def _extend_arithmetic(expr: Add | Mul, domain: Domain, is_signed: bool) -> Expr | None:
    crosses = _crosses_fields(expr, domain)
    if not is_signed and (parts := as_remainder(expr)) and _keeps_value(parts, domain, False):
        return remainder(*(convert(part, domain) for part in parts))
    # Between integers the forms are LLVM's, which asks ranges only about `constant op x`, and leaves a
    # signed product whole.
    asks_ranges = crosses or (len(expr.operands) == 2 and isinstance(expr.operands[0], Const))
    flags = wrap_flags(expr) if asks_ranges or expr.flags else Wrap.NONE
    if Wrap.of(is_signed) in flags and (crosses or isinstance(expr, Add) or not is_signed):
        combine = add if isinstance(expr, Add) else multiply
        kept = Wrap.NONE if crosses else Wrap.of(is_signed)
        return combine(*(convert(operand, domain, is_signed) for operand in expr.operands), flags=kept)
    if isinstance(expr, Add):
        return _peel_low_bits(expr, domain, is_signed)
    scale, factor = known_value(expr.operands[0]), expr.operands[-1]
    if (
        is_signed
        or len(expr.operands) > 2
        or not isinstance(factor, Truncate)
        or not scale
        or scale.bit_count() > 1
    ):
        return None
    kept_bits = Domain.integer(expr.domain.bits - scale.bit_length() + 1)
    return scaled(convert(convert(factor, kept_bits), domain), scale)


def _peel_low_bits(expr: Add | Recurrence, domain: Domain, is_signed: bool) -> Expr | None:
    """In `5 + 4*x`, adding the 1 carries into no other bit, so it can be added after extending."""
    first, *others = expr.operands
    zeros = min(map(trailing_zeros, others))
    if not isinstance(first, Const) or zeros >= expr.domain.bits or not (low := first.value % (1 << zeros)):
        return None
    return shifted(convert(shifted(expr, -low), domain, is_signed), low)


def _extend_recurrence(expr: Recurrence, domain: Domain, is_signed: bool) -> Expr | None:
    flag = Wrap.of(is_signed)
    if flag in wrap_flags(expr):
        has_signed_step = is_signed
    elif _stays_in_range(expr, is_signed):
        has_signed_step = True
        if is_signed or is_non_negative(expr.step):
            expr.pool.record(expr, flag)
    else:
        return None
    step = _extend_step(expr.step, domain, has_signed_step)
    if step is None:
        return None
    flags = Wrap.NONE
    if not _crosses_fields(expr, domain):
        flags = Wrap.NSW if has_signed_step else Wrap.NSW | Wrap.NUW
    return recurrence([_extend_start(expr, domain, is_signed), step], expr.loop, flags)


def _stays_in_range(expr: Recurrence, is_signed: bool) -> bool:
    reached = swept(expr, range_of(expr.start).read(is_signed), True)
    return reached.within(room(expr.domain, is_signed)) or expr.pool.oracle.stays_in_range(expr, is_signed)


def _extend_step(step: Expr, domain: Domain, is_signed: bool) -> Expr | None:
    if not (step.in_field and is_signed) or is_non_negative(step):
        return convert(step, domain, is_signed)
    return step.pool.constant(step.signed, domain) if isinstance(step, Const) else None


def _extend_start(expr: Recurrence, domain: Domain, is_signed: bool) -> Expr:
    """`{1 + x,+,1}` extends to one more than `{x,+,1}` does, where the first addition does not wrap."""
    start, step = expr.start, expr.step
    if isinstance(start, Add) and isinstance(step, Const) and step is start.operands[0]:
        before = add(*start.operands[1:])
        if (is_signed or step.signed > 0) and expr.pool.oracle.has_room_on_entry(
            before, step.signed, expr.loop, is_signed
        ):
            return shifted(convert(before, domain, is_signed), step.signed)
    return convert(start, domain, is_signed)
