"""Interval analysis over a prime field, and sums of bounded digits such as a bit decomposition."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.polynomials import Monomial, Polynomial, Ring, degree, pivots, variables
from irlens.flow.budget import Budget

Interval = tuple[int, int]
"""The variable is congruent to one of the integers from the first to the second: fewer than the prime."""

_MAX_VISITS = 4
"""Of one polynomial; two can narrow each other's intervals by one for ever."""
_MAX_DEGREE = 16


def infer_ranges(
    ring: Ring,
    polynomials: Sequence[Polynomial],
    occurrences: Sequence[Sequence[int]],
    bounds: Iterable[tuple[int, Interval]],
    budget: Budget,
) -> dict[int, Interval]:
    """From the given bounds, from equations such as `b·(b − 1) = 0`, and from sums of what has a range."""
    ranges: dict[int, Interval] = {}
    pending: deque[int] = deque()
    queued: set[int] = set()

    def narrow(index: int, interval: Interval) -> None:
        low = ring.signed(interval[0] % ring.prime)
        interval = (low, low + interval[1] - interval[0])
        if interval[1] - low < ring.prime - 1:
            narrowed = _intersection(ranges.get(index, interval), interval, ring.prime)
            if narrowed != ranges.get(index):
                ranges[index] = narrowed
                pending.extend(position for position in occurrences[index] if position not in queued)
                queued.update(occurrences[index])

    for index, interval in bounds:
        narrow(index, interval)
    for polynomial in polynomials:
        is_univariate = 1 < degree(polynomial) <= _MAX_DEGREE and len(own := variables(polynomial)) == 1
        if is_univariate and (roots := ring.roots(polynomial)):
            readings = (roots, sorted(map(ring.signed, roots)))
            narrow(own.pop(), min(((r[0], r[-1]) for r in readings), key=lambda ends: ends[1] - ends[0]))
    visits: Counter[int] = Counter()
    while pending:
        queued.remove(position := pending.popleft())
        budget.spend(1 + len(polynomials[position]) // 4)
        unbounded = variables(polynomials[position]).difference(ranges)
        if len(unbounded) <= 1 and visits[position] < _MAX_VISITS:
            visits[position] += 1
            budget.spend(2 * len(polynomials[position]))
            for index, interval in _implied_ranges(ring, polynomials[position], ranges, unbounded):
                narrow(index, interval)
    return ranges


def _intersection(first: Interval, second: Interval, prime: int) -> Interval:
    """Within one window of `prime` integers, congruent is equal. Otherwise the narrower one will do."""
    low, high = max(first[0], second[0]), min(first[1], second[1])
    if low <= high and max(first[1], second[1]) - min(first[0], second[0]) < prime:
        return low, high
    return min(first, second, key=lambda interval: interval[1] - interval[0])


def _implied_ranges(
    ring: Ring, polynomial: Polynomial, ranges: Mapping[int, Interval], unbounded: set[int]
) -> list[tuple[int, Interval]]:
    """Of the one unbounded variable, or else of those whose coefficient is ±1."""
    solvable = [index for index in pivots(polynomial) if not unbounded or index in unbounded]
    if unbounded and solvable:
        solved = ring.solved_for(polynomial, solvable[0])
        terms = [term_range(m, ring.signed(c), ranges) for m, c in solved.items()]
        return [(solvable[0], (sum(low for low, _ in terms), sum(high for _, high in terms)))]
    if not solvable:
        return []
    spans = {m: term_range(m, ring.signed(c), ranges) for m, c in polynomial.items()}
    low, high = (sum(span[end] for span in spans.values()) for end in (0, 1))
    implied = []
    for index in solvable:
        rest = (low - spans[index,][0], high - spans[index,][1])
        if polynomial[index,] in (1, ring.prime - 1):
            implied.append((index, (-rest[1], -rest[0]) if polynomial[index,] == 1 else rest))
    return implied


def term_range(monomial: Monomial, coefficient: int, ranges: Mapping[int, Interval]) -> Interval:
    low = high = coefficient
    for index in monomial:
        corners = [end * factor for end in (low, high) for factor in ranges[index]]
        low, high = min(corners), max(corners)
    return low, high


class DigitSum(NamedTuple):
    """A linear form in which each weight exceeds all that the smaller ones can add up to.

    So over the integers no two choices of digits give one sum. In the field they do if the sum can wrap.
    """

    digits: list[tuple[int, int, Interval]]
    """Variable, weight and range, with the largest weight last. A weight is `scale` times a coefficient."""
    scale: int
    span: int
    """The largest sum less the smallest."""

    def solutions(self, total: int, prime: int) -> list[dict[int, int]]:
        """All values of the digits for which the form is `total`. The work grows with `span // prime`."""
        smallest = sum(weight * ends[weight < 0] for _, weight, ends in self.digits)
        found = []
        for rest in range((total * self.scale - smallest) % prime, self.span + 1, prime):
            values = {}
            for index, weight, (low, high) in reversed(self.digits):
                digit = min(rest // abs(weight), high - low)
                rest -= digit * abs(weight)
                values[index] = (low + digit if weight > 0 else high - digit) % prime
            if not rest:
                found.append(values)
        return found


def digit_sum(ring: Ring, coefficients: Mapping[int, int], ranges: Mapping[int, Interval]) -> DigitSum | None:
    """The reading of a linear form that wraps least. Each of its variables must have a range."""
    listed, best = list(coefficients.values()), None
    units = (1, listed[0], listed[-1], min(listed, key=lambda c: abs(ring.signed(c))))
    for scale in map(ring.inverse, dict.fromkeys(units)):
        residues = {index: c * scale % ring.prime for index, c in coefficients.items()}
        digits = [(v, ring.powers_of_two.get(c) or ring.signed(c), ranges[v]) for v, c in residues.items()]
        digits.sort(key=lambda digit: abs(digit[1]))
        span = 0
        for _, weight, (low, high) in digits:
            if abs(weight) <= span:
                break
            span += abs(weight) * (high - low)
        else:
            if best is None or span < best.span:
                best = DigitSum(digits, scale, span)
            if span < ring.prime:
                break
    return best
