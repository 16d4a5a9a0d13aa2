"""Alias checks: proofs that other constraints keep a bit sum below the prime, so that it never wraps.

Each way of exceeding p − 1 fixes some leading bits, and is refuted by
propagation, or else by an equation over bits that then fails modulo a power of two.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from irlens.constraints.polynomials import Polynomial, degree, pivots, variables
from irlens.constraints.presolve import Equations
from irlens.constraints.ranges import DigitSum
from irlens.constraints.solver import Solver
from irlens.flow.budget import Budget
from irlens.flow.union_find import UnionFind

_MAX_GROUP = 4
_MAX_EQUATIONS = 8
_MAX_TERMS = 4096


def never_wraps(equations: Equations, digits: DigitSum, budget: Budget) -> bool:
    """True is a proof that in every witness the sum is less than the prime above its smallest value."""
    if any(ends != (0, 1) for _, _, ends in digits.digits):
        return False
    solver, room = Solver(equations, [], budget), equations.ring.prime - 1
    checks = list(_bit_equations(equations, {index for index, _, _ in digits.digits}, budget))
    for index, weight, _ in reversed(digits.digits):
        larger, start = int(weight > 0), len(solver.trail)
        if fits := abs(weight) <= room:
            room -= abs(weight)
        elif solver.assign({index: larger}) and not any(check.fails(solver.values) for check in checks):
            return False
        solver.undo(start)
        if not solver.assign({index: larger if fits else 1 - larger}):
            break
    return True


class _BitEquation:
    """A polynomial in bits that is zero, as a sum of small parts that share no variable."""

    def __init__(self, equations: Equations, polynomial: Polynomial, budget: Budget) -> None:
        self._ring, self._budget = equations.ring, budget
        linked: UnionFind[int] = UnionFind()
        for monomial in polynomial:
            for index in monomial[1:]:
                linked.join(monomial[0], index)
        parts: dict[int | None, Polynomial] = {}
        for monomial, coefficient in polynomial.items():
            parts.setdefault(linked.find(monomial[0]) if monomial else None, {})[monomial] = coefficient
        self._parts = [(sorted(variables(part)), part) for part in parts.values()]
        self._values: dict[tuple[int | None, ...], list[int]] = {}
        self.is_usable = all(len(indices) <= _MAX_GROUP for indices, _ in self._parts)
        # The weights of a sum of bits have a gap where one bit is constrained to a constant.
        alone = (c for own, part in self._parts if len(own) == 1 for c in part.values())
        weights = {abs(self._ring.signed(coefficient)) for coefficient in alone}
        self._moduli = [4 * w for w in sorted(weights) if w.bit_count() == 1 and 2 * w not in weights][:4]

    def _possible(self, position: int, values: Sequence[int | None]) -> list[int]:
        indices, part = self._parts[position]
        key = (position, *[values[index] for index in indices])
        if key not in self._values:
            self._budget.spend(len(part) << len(indices))
            choices = product(*((0, 1) if value is None else (value,) for value in key[1:]))
            bits = (dict(zip(indices, choice, strict=True)) for choice in choices)
            sums = (sum(c for monomial, c in part.items() if all(map(b.get, monomial))) for b in bits)
            self._values[key] = [self._ring.signed(total % self._ring.prime) for total in sums]
        return self._values[key]

    def fails(self, values: Sequence[int | None]) -> bool:
        """Whether no values of the other bits satisfy it."""
        self._budget.spend(len(self._parts) * (1 + len(self._moduli)) // 2)
        possible = [self._possible(position, values) for position in range(len(self._parts))]
        if sum(max(map(abs, numbers)) for numbers in possible) >= self._ring.prime:
            return False  # Otherwise it holds over the integers, and so modulo anything.
        for modulus in self._moduli:
            half = modulus // 2
            residues = [[(number + half) % modulus - half for number in numbers] for numbers in possible]
            if -sum(map(min, residues)) % modulus > sum(map(max, residues)) - sum(map(min, residues)):
                return True
        return False


def _bit_equations(equations: Equations, digits: set[int], budget: Budget) -> Iterator[_BitEquation]:
    """Other sums of bits, with what they decompose written in terms of the digits."""
    bits = {index for index, ends in equations.ranges.items() if ends == (0, 1)}
    found = 0
    for position, polynomial in enumerate(equations.polynomials):
        own = equations.variables[position]
        if degree(polynomial) > 1 or len(own & bits) < 2 or own & digits or found == _MAX_EQUATIONS:
            continue
        expanded = _in_bits(equations, position, bits, budget)
        if expanded and variables(expanded) & digits:
            found += 1
            if (equation := _BitEquation(equations, expanded, budget)).is_usable:
                yield equation


def _in_bits(equations: Equations, position: int, bits: set[int], budget: Budget) -> Polynomial | None:
    ring, polynomial, used = equations.ring, equations.polynomials[position], {position}
    while others := variables(polynomial) - bits:
        values = {}
        for index in sorted(others):
            budget.spend(len(equations.occurrences[index]))
            choices = (k for k in equations.occurrences[index] if k not in used)
            if (
                chosen := next((k for k in choices if index in pivots(equations.polynomials[k])), None)
            ) is None:
                return None
            used.add(chosen)
            values[index] = ring.solved_for(equations.polynomials[chosen], index)
        size = sum(map(len, values.values()))
        if size > _MAX_TERMS or any(len(monomial) > 1 and others & set(monomial) for monomial in polynomial):
            return None
        budget.spend(len(polynomial) + 2 * size)
        polynomial = ring.substituted(polynomial, values)
    return polynomial
