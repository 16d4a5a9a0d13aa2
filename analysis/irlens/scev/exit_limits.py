"""Exit limits: for how many iterations one comparison keeps a loop going."""

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import signed
from irlens.flow.loops import Loop
from irlens.ir.semantics import Domain, Operator
from irlens.scev.casts import convert, ptr_to_int, remainder
from irlens.scev.comparisons import Comparison
from irlens.scev.congruences import first_hit
from irlens.scev.counts import UNCOUNTED, BackedgeCount, exactly
from irlens.scev.division import divide, divide_up
from irlens.scev.expressions import Const, Expr, Recurrence, SignExtend, Wrap, ZeroExtend, is_constant
from irlens.scev.intervals import Interval, room
from irlens.scev.min_max import maximum, minimum
from irlens.scev.prover import Prover
from irlens.scev.ranges import is_non_zero, known_value, range_of, trailing_zeros, wrap_flags
from irlens.scev.sums import add, negate, scaled, shifted, split_offset, subtract


class ExitTest(NamedTuple):
    """Where a comparison stands. It is tested once in each iteration."""

    loop: Loop
    prover: Prover
    """Knows what holds when the loop is entered."""
    is_decisive: bool = True
    """The loop ends as soon as the comparison fails."""
    is_only_exit: bool = False
    is_only_way_out: bool = False
    """Nor can any op in the loop throw, or stop the program."""
    must_fail: bool = False
    """Moreover the loop is promised to end."""

    def among_others(self, is_decisive: bool = True) -> "ExitTest":
        return ExitTest(self.loop, self.prover, self.is_decisive and is_decisive)


def count_while(comparison: Comparison, test: ExitTest) -> BackedgeCount:
    """The number of the first iteration in which `comparison` is false."""
    comparison = Comparison(comparison.operator, ptr_to_int(comparison.left), ptr_to_int(comparison.right))
    if comparison.left.is_invariant(test.loop):
        comparison = comparison.swapped()
    _, left, right = comparison
    if left.is_invariant(test.loop):
        is_false = test.must_fail or test.prover.proves(comparison.negated())
        return exactly(left.constant(0)) if is_false else UNCOUNTED
    if count := _count_with_constants(comparison, test.loop):
        return count
    comparison = _at_edge(comparison)
    if comparison.operator is Operator.NE:
        return _count_to_zero(subtract(comparison.left, comparison.right), test)
    if comparison.operator is Operator.EQ:
        return _count_from_zero(subtract(comparison.left, comparison.right), test)
    if not right.is_invariant(test.loop):
        return _count_to_moving_bound(comparison, test)
    return _count_to_bound(comparison, test) if comparison.is_strict else _count_past_bound(comparison, test)


def _counter(expr: Expr, loop: Loop) -> Recurrence | None:
    return expr if isinstance(expr, Recurrence) and expr.loop is loop and expr.is_affine else None


def _count_with_constants(comparison: Comparison, loop: Loop) -> BackedgeCount | None:
    operator, left, right = comparison
    modulus = left.domain.modulus
    if not (isinstance(left, Recurrence) and left.loop is loop and isinstance(right, Const) and modulus):
        return None
    numbers = [operand.value for operand in left.operands if isinstance(operand, Const)]
    if len(numbers) < len(left.operands):
        return None
    bound, ends = (
        right.signed if comparison.is_signed else right.value,
        room(left.domain, comparison.is_signed),
    )
    if comparison.is_equality:
        failing = (
            Interval(bound, bound) if operator is Operator.NE else Interval(bound + 1, bound + modulus - 1)
        )
    elif comparison.is_less:
        failing = Interval(bound + (not comparison.is_strict), ends.high)
    else:
        failing = Interval(ends.low, bound - (not comparison.is_strict))
    count = first_hit(numbers, modulus, failing)
    if count is None or count >= modulus:
        return UNCOUNTED
    return UNCOUNTED if _breaks_flags(comparison, numbers, count) else exactly(left.constant(count))


def _breaks_flags(comparison: Comparison, numbers: list[int], count: int) -> bool:
    """A counter that must wrap to fail the test, against its flags, ends its loop otherwise or not at all."""
    domain, flags, is_signed = comparison.left.domain, comparison.left.flags, comparison.is_signed
    if comparison.is_equality:
        return Wrap.NW in flags and count * abs(signed(numbers[1], domain)) > room(domain, False).high
    start, step = (signed(number, domain) if is_signed else number for number in numbers[:2])
    low, high = room(domain, is_signed)
    return Wrap.of(is_signed) in flags and not low <= start + count * step <= high


def _at_edge(comparison: Comparison) -> Comparison:
    """`x > 0` is `x != 0` if unsigned, and likewise at the other ends."""
    _, left, right = comparison
    if isinstance(right, Const) and not comparison.is_equality and right.domain.modulus:
        low, high = room(right.domain, comparison.is_signed)
        edge, inward = (high, -1) if comparison.is_less else (low, 1)
        if right is right.constant(edge + (0 if comparison.is_strict else inward)):
            return Comparison(Operator.NE, left, right.constant(edge))
    return comparison


def _count_from_zero(difference: Expr, test: ExitTest) -> BackedgeCount:
    zero = difference.constant(0)
    if counter := _counter(difference, test.loop):
        if test.prover.proves(Comparison(Operator.NE, counter.start, zero)):
            return exactly(zero)
        if is_non_zero(counter.step):
            return BackedgeCount(bound=difference.constant(1), most=1)
    return exactly(zero) if is_non_zero(difference) else UNCOUNTED


def _count_to_zero(difference: Expr, test: ExitTest) -> BackedgeCount:
    while isinstance(difference, ZeroExtend | SignExtend) and not difference.in_field:
        difference = difference.operand
    zero = difference.constant(0)
    if difference is zero:
        return exactly(zero)
    if count := _count_with_constants(Comparison(Operator.NE, difference, zero), test.loop):
        return count
    counter = _counter(difference, test.loop)
    if counter is None:
        return UNCOUNTED
    steps = test.prover.bounds(counter.step, True)
    if steps.low < 0 <= steps.high:
        return UNCOUNTED
    rises = steps.low >= 0
    distance, stride = (
        (negate(counter.start), counter.step) if rises else (counter.start, negate(counter.step))
    )
    if is_constant(stride, 1):
        return _bounded(distance, test)
    # A counter that cannot come round, and that only this test stops, must meet zero on its way.
    cannot_come_round = Wrap.NW in wrap_flags(counter) or (test.must_fail and _is_power_of_two(stride))
    if test.is_only_way_out and cannot_come_round and steps.low != 0:
        return _bounded(divide(distance, stride), test)
    step = counter.step
    return _solve_congruence(step, negate(counter.start), test) if isinstance(step, Const) else UNCOUNTED


def _solve_congruence(step: Const, distance: Expr, test: ExitTest) -> BackedgeCount:
    """The least k for which `k * step` wraps to `distance`."""
    modulus, twos = step.domain.modulus, trailing_zeros(step)
    if step.in_field:
        # The solution exists, but is of the size of the prime unless the step divides the distance.
        ahead, stride = distance if step.signed > 0 else negate(distance), abs(step.signed)
        number = known_value(ahead)
        return exactly(step.constant(number // stride)) if number and number % stride == 0 else UNCOUNTED
    assert modulus
    power = step.constant(1 << twos)
    count = divide(scaled(distance, pow(step.value >> twos, -1, modulus >> twos)), power)
    lands = Comparison(Operator.EQ, remainder(distance, power), step.constant(0))
    if _known_zeros(distance, test.prover) >= twos or test.prover.proves(lands):
        return _bounded(count, test)
    return UNCOUNTED if isinstance(distance, Const) else BackedgeCount(assumed=count, assumptions=(lands,))


def _known_zeros(expr: Expr, prover: Prover) -> int:
    """Trailing zeros, also from conditions such as `n % 4 == 0`."""
    offset, terms = split_offset(expr)
    zero_parts = [
        left.operand
        for operator, left, right in prover.facts
        if operator is Operator.EQ and is_constant(right, 0) and isinstance(left, ZeroExtend)
    ]

    def zeros_of(term: Expr) -> int:
        narrow = [part for part in zero_parts if part.domain.bits < term.domain.bits]
        shown = [
            p.domain.bits for p in narrow if p in (convert(term, p.domain), convert(negate(term), p.domain))
        ]
        return max([trailing_zeros(term), *shown])

    return min([trailing_zeros(expr.constant(offset)), *map(zeros_of, terms)])


def _is_power_of_two(expr: Expr) -> bool:
    return not expr.in_field and (known_value(expr) or 0).bit_count() == 1


def _bounded(count: Expr, test: ExitTest) -> BackedgeCount:
    return exactly(count, test.prover.bounds(count, False).high)


def _count_past_bound(comparison: Comparison, test: ExitTest) -> BackedgeCount:
    """`i <= n` is `i < n + 1`, unless that wraps."""
    _, left, right = comparison
    is_signed, beyond = comparison.is_signed, 1 if comparison.is_less else -1

    def count(left: Expr, right: Expr) -> BackedgeCount:
        strict = Comparison.below(left, right, is_signed)
        return _count_to_bound(
            strict if beyond > 0 else Comparison.below(right, left, is_signed).swapped(), test
        )

    def has_room(expr: Expr, offset: int) -> bool:
        moved = range_of(expr).read(is_signed).plus(Interval(offset, offset))
        return moved.within(room(expr.domain, is_signed))

    if has_room(right, beyond):
        return count(left, shifted(right, beyond))
    if has_room(left, -beyond) and (found := count(shifted(left, -beyond), right)).exact:
        return found
    if test.must_fail:
        return count(left, shifted(right, beyond))
    if not left.in_field and (is_signed or beyond > 0):
        wide = Domain.integer(2 * left.domain.bits)
        found = count(convert(left, wide, is_signed), shifted(convert(right, wide, is_signed), beyond))
        if found.exact:
            return found
    found = count(left, shifted(right, beyond))
    if test.prover.has_room(right, beyond, is_signed):
        return found
    needed = (_leaves_room(right, beyond, is_signed), *found.assumptions)
    assumed = found.exact or found.assumed
    return BackedgeCount(assumed=assumed, assumptions=needed) if assumed and right.unknowns else UNCOUNTED


def _leaves_room(bound: Expr, offset: int, is_signed: bool) -> Comparison:
    """That `bound + offset` does not wrap."""
    low, high = room(bound.domain, is_signed)
    if offset < 0:
        return Comparison.at_most(bound.constant(low - offset), bound, is_signed).swapped()
    return Comparison.at_most(bound, bound.constant((high if is_signed else -1) - offset), is_signed)


def _count_to_bound(comparison: Comparison, test: ExitTest) -> BackedgeCount:
    """For a counter that moves towards an invariant bound, in a strict comparison."""
    is_signed, rises, bound, prover = comparison.is_signed, comparison.is_less, comparison.right, test.prover
    counter = _counter(comparison.left, test.loop) or _narrow_counter(comparison, test)
    if counter is None:
        return UNCOUNTED
    stride = counter.step if rises else negate(counter.step)
    strides = prover.bounds(stride, True)
    cannot_wrap = Wrap.of(is_signed) in wrap_flags(counter) and (rises or is_signed)
    if strides.low <= 0:
        # A counter that stands still or moves away, and cannot wrap, leaves at once or never.
        if not (cannot_wrap and rises and test.must_fail):
            return UNCOUNTED
        if not is_non_zero(stride):
            would_stay = Comparison.below(subtract(counter.start, stride), bound, is_signed)
            stride = stride if prover.proves(would_stay) else maximum(False, stride, stride.constant(1))
        return exactly(_steps_up(counter.start, bound, stride, is_signed, prover, may_round=True))
    overshoot = (strides.high - 1) * (1 if rises else -1)
    stops_in_time = prover.has_room(bound, overshoot, is_signed) or (
        test.must_fail and _is_power_of_two(stride)
    )
    low, high = (counter.start, bound) if rises else (bound, counter.start)
    most = max(0, -(-prover.most_between(low, high, is_signed) // strides.low))
    steps = _steps_up if rises else _steps_down
    if not stops_in_time and not cannot_wrap:
        if not bound.unknowns or strides.low != strides.high:
            return UNCOUNTED
        count = steps(counter.start, bound, stride, is_signed, prover, may_round=True)
        return BackedgeCount(assumed=count, assumptions=(_leaves_room(bound, overshoot, is_signed),))
    # A flag speaks only of the iterations that run, so with another way out the counter may never get there.
    safe = exactly(steps(counter.start, bound, stride, is_signed, prover, may_round=stops_in_time), most)
    if stops_in_time or not test.is_only_exit:
        return safe
    short = steps(counter.start, bound, stride, is_signed, prover, may_round=True)
    return exactly(short, most) if test.is_only_way_out else safe._replace(exact=short)


def _narrow_counter(comparison: Comparison, test: ExitTest) -> Recurrence | None:
    """The counter in `zext i < n`, where `n` is so small that the test stops `i` before it wraps."""
    _, left, bound = comparison
    if comparison.operator is not Operator.ULT or not isinstance(left, ZeroExtend) or left.in_field:
        return None
    narrow = _counter(left.operand, test.loop)
    if narrow is None or not test.is_decisive:
        return None
    overshoot = range_of(narrow.step).unsigned.high - 1
    if test.prover.bounds(bound, False).high + overshoot > room(narrow.domain, False).high:
        return None
    narrow.pool.record(narrow, Wrap.NUW)
    return _counter(convert(narrow, left.domain), test.loop)


def _steps_up(
    start: Expr, bound: Expr, stride: Expr, is_signed: bool, prover: Prover, may_round: bool
) -> Expr:
    """`may_round`: the counter reaches the bound without wrapping."""
    before = subtract(start, stride)
    comes_from_below = (Comparison.below(before, end, is_signed) for end in (start, bound))
    if may_round and not is_constant(stride, 1) and all(map(prover.proves, comes_from_below)):
        return divide(subtract(shifted(bound, -1), before), stride)
    is_ahead = _is_at_most(start, bound, is_signed, prover)
    distance = subtract(bound if is_ahead else maximum(is_signed, bound, start), start)
    starts_on_grid = start in (stride, shifted(stride, -1))
    return _in_strides(distance, stride, may_round and (_is_power_of_two(stride) or starts_on_grid))


def _steps_down(
    start: Expr, bound: Expr, stride: Expr, is_signed: bool, prover: Prover, may_round: bool
) -> Expr:
    before = add(start, stride)
    comes_from_above = (Comparison.below(end, before, is_signed) for end in (start, bound))
    if may_round and not is_constant(stride, 1) and all(map(prover.proves, comes_from_above)):
        return divide(subtract(shifted(before, -1), bound), stride)
    is_ahead = _is_at_most(bound, start, is_signed, prover)
    distance = subtract(start, bound if is_ahead else minimum(is_signed, bound, start))
    has_room = prover.has_room(distance, range_of(stride).unsigned.high - 1, False)
    return _in_strides(distance, stride, has_room or (may_round and _is_power_of_two(stride)))


def _is_at_most(low: Expr, high: Expr, is_signed: bool, prover: Prover) -> bool:
    """Either strict form implies it, also if its step of one wraps, since it is false then."""
    claims = (
        Comparison.at_most(low, high, is_signed),
        Comparison.below(shifted(low, -1), high, is_signed),
        Comparison.below(low, shifted(high, 1), is_signed),
    )
    return any(map(prover.proves, claims if prover.facts else claims[:1]))


def _in_strides(distance: Expr, stride: Expr, has_room: bool) -> Expr:
    """The quotient rounded up. `has_room`: adding `stride - 1` to the distance does not wrap."""
    if has_room or is_constant(stride, 1):
        return divide(add(distance, shifted(stride, -1)), stride)
    return divide_up(distance, stride)


def _count_to_moving_bound(comparison: Comparison, test: ExitTest) -> BackedgeCount:
    """Two counters that move towards each other, or one against a bound of which only the range is known."""
    _, low, high = comparison if comparison.is_less else comparison.swapped()
    is_signed = comparison.is_signed
    rising, falling = _counter(low, test.loop), _counter(high, test.loop)
    if rising and falling and comparison.is_strict and _meet_unwrapped(rising, falling, is_signed, test):
        distance = subtract(maximum(is_signed, falling.start, rising.start), rising.start)
        return _bounded(divide_up(distance, subtract(rising.step, falling.step)), test)
    for operator, counter, bound in (comparison, comparison.swapped()):
        if _counter(counter, test.loop) and bound.domain.modulus:
            fixed = Comparison(operator, counter, bound)
            furthest = bound.constant(range_of(bound).read(is_signed)[fixed.is_less])
            solve = _count_to_bound if fixed.is_strict else _count_past_bound
            # The loop may well end before the counter gets that far.
            if (most := solve(fixed._replace(right=furthest), test.among_others()).most) is not None:
                return BackedgeCount(most=most)
    return UNCOUNTED


def _meet_unwrapped(rising: Recurrence, falling: Recurrence, is_signed: bool, test: ExitTest) -> bool:
    """While one is below the other, each has room for a step of one, and as much as the other's start has."""
    up, down = range_of(rising.step).signed, range_of(falling.step).signed
    if not (up.low > 0 > down.high and up.high - down.low <= room(rising.domain, True).high):
        return False
    has_room = test.prover.has_room
    rises = Wrap.of(is_signed) in wrap_flags(rising) or has_room(falling.start, up.high - 1, is_signed)
    is_flagged = is_signed and Wrap.NSW in wrap_flags(falling)
    return rises and (is_flagged or has_room(rising.start, down.low + 1, is_signed))
