"""Uniqueness propagation, as in Picus and Ecne: which variables the inputs determine, under some assumptions.

A variable is *unique* if any two witnesses with the same inputs agree on it.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from math import gcd

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.groebner import Ideal, has_no_root
from irlens.constraints.polynomials import (
    Monomial,
    Polynomial,
    collect,
    degree,
    is_constant,
    pivots,
    variable,
    variables,
)
from irlens.constraints.presolve import Equations
from irlens.constraints.ranges import DigitSum, digit_sum
from irlens.flow.budget import Budget
from irlens.ir.core import Op

_MAX_SUBSTITUTED_TERMS = 8


class Argument(Enum):
    """Why a variable is unique."""

    INPUT = auto()
    CONSTANT = auto()
    SOLVED = auto()
    DIGIT = auto()
    DIVISION = auto()
    DEPENDENCY = auto()
    CASES = auto()
    ALGEBRA = auto()
    ENUMERATION = auto()
    CONTRADICTION = auto()


class Reason(NamedTuple):
    argument: Argument
    op: Op | None = None


class Split(NamedTuple):
    """A coefficient of unique variables that keeps an equation from being solved, since it may be zero."""

    coefficient: Polynomial
    position: int
    """The equation's."""


class ContradictionError(Exception):
    """No witness meets the assumptions."""


class Propagator:
    def __init__(self, equations: Equations, budget: Budget) -> None:
        self.equations, self.ring, self._budget = equations, equations.ring, budget
        self.polynomials, self.ops = equations.polynomials.copy(), equations.ops.copy()
        self.variables = equations.variables.copy()
        self.occurrences = [positions.copy() for positions in equations.occurrences]
        self.unique: dict[int, Reason] = {}
        """In the order of their proofs."""
        self.definitions: dict[int, tuple[int, int]] = {}
        """For a variable that is a polynomial in earlier ones in all cases: its turn, and the equation."""
        self.splits: dict[Hashable, Split] = {}
        self.wrapping: dict[int, DigitSum] = {}
        """The equations that would determine their digits, if the sum could not wrap."""
        self.consequences: list[Polynomial] = []
        """What the assumptions that something is zero imply of unique variables."""
        self.depth = 0
        self._substitution: dict[int, Polynomial] = {}
        self._zeros = Ideal(self.ring, budget)
        self._nonzero: dict[Hashable, Polynomial] = {}
        self._pending = deque(range(len(self.polynomials)))
        self._queued = set(self._pending)
        self._waiting_for: dict[int, list[int]] = {}
        self._missing = [len(dependency.sources) for dependency in equations.dependencies]
        for position, dependency in enumerate(equations.dependencies):
            for source in dependency.sources:
                self._waiting_for.setdefault(source, []).append(position)
        self.mark(equations.inputs, Reason(Argument.INPUT))
        for index, op in equations.fixed_by.items():
            self.mark([index], Reason(Argument.CONSTANT, op))
        for sources, targets, op in equations.dependencies:
            if not sources:
                self.mark(targets, Reason(Argument.DEPENDENCY, op))

    def mark(self, indices: Iterable[int], reason: Reason) -> None:
        found = [(index, reason) for index in indices]
        for index, why in found:
            if index not in self.unique:
                self.unique[index] = why
                self._wake([index])
                for position in self._waiting_for.get(index, ()):
                    self._missing[position] -= 1
                    if not self._missing[position]:
                        _, targets, op = self.equations.dependencies[position]
                        found += ((target, Reason(Argument.DEPENDENCY, op)) for target in targets)
        self._budget.spend(len(found))

    def _wake(self, indices: Iterable[int]) -> None:
        for index in indices:
            self._budget.spend(len(self.occurrences[index]) // 8)
            self._pending += (
                position for position in self.occurrences[index] if position not in self._queued
            )
            self._queued.update(self.occurrences[index])

    def learn(self, polynomial: Polynomial, op: Op) -> None:
        """Adds an equation that follows from the others without assumptions."""
        self.variables.append(variables(polynomial))
        for index in self.variables[-1]:
            self.occurrences[index].append(len(self.polynomials))
        self._pending.append(len(self.polynomials))
        self._queued.add(len(self.polynomials))
        self.polynomials.append(polynomial)
        self.ops.append(op)

    def open_variables(self, position: int) -> set[int]:
        return self.variables[position].difference(self.unique)

    def propagate(self, reach: int | None = None) -> None:
        """Draws conclusions until none is left, or for `reach` waves from where the last were drawn."""
        while self._pending and reach != 0:
            reach = reach and reach - 1
            for _ in range(len(self._pending)):
                self._queued.remove(position := self._pending.popleft())
                self._visit(position)

    @contextmanager
    def case(self) -> Iterator[None]:
        """Forgets at its end what was assumed and concluded in it."""
        known, nonzero, zeros = len(self.unique), len(self._nonzero), len(self._zeros.basis)
        outer = self._substitution, self.splits, self.consequences, self._pending, self._queued
        self._substitution, self.consequences = self._substitution.copy(), self.consequences.copy()
        self.splits, self._pending, self._queued = {}, deque(), set()
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
            self._substitution, self.splits, self.consequences, self._pending, self._queued = outer
            del self._zeros.basis[zeros:]
            while len(self._nonzero) > nonzero:
                self._nonzero.popitem()
            while len(self.unique) > known:
                for position in self._waiting_for.get(self.unique.popitem()[0], ()):
                    self._missing[position] += 1

    def assume_nonzero(self, split: Split) -> None:
        polynomial = split.coefficient
        factors = [variable(index) for index in variables(polynomial)] if len(polynomial) == 1 else []
        for factor in (polynomial, *factors):
            self._nonzero[self._key(factor)] = factor
        self._wake(variables(polynomial) | self.open_variables(split.position))

    def assume_zero(self, polynomial: Polynomial) -> None:
        """Its variables must be unique."""
        if not (polynomial := self._simplified(polynomial)):
            return
        if self._is_nonzero(polynomial) or has_no_root(self.ring, polynomial, self._budget):
            raise ContradictionError
        self.consequences.append(polynomial)
        if len(polynomial) == 1:
            polynomial = {tuple(sorted(variables(polynomial))): 1}
        if degree(polynomial) == 1 and len(polynomial) <= _MAX_SUBSTITUTED_TERMS:
            self._substitute(polynomial, max(variables(polynomial)))
        elif len(self._zeros.basis) < self.depth:
            self._zeros.add(polynomial)
            self._wake(self._zeros.basis[-1][0][-1:])

    def _substitute(self, polynomial: Polynomial, pivot: int) -> None:
        value = {pivot: self.ring.solved_for(polynomial, pivot)}
        if value[pivot] and not is_constant(value[pivot]) and len(self._substitution) > 64 * self.depth:
            return
        self._budget.spend(len(self._substitution) // 8)
        affected = [index for index, replaced in self._substitution.items() if (pivot,) in replaced]
        self._substitution.update(
            {v: self.ring.substituted(self._substitution[v], value) for v in affected} | value
        )
        self._wake([pivot, *affected])

    def _simplified(self, polynomial: Polynomial) -> Polynomial:
        if self._substitution and not self._substitution.keys().isdisjoint(variables(polynomial)):
            self._budget.spend(3 * len(polynomial) << min(degree(polynomial), 8) >> 1)
            polynomial = self.ring.substituted(polynomial, self._substitution)
        if any(variables(polynomial).issuperset(head) for head, _ in self._zeros.basis):
            polynomial = self._zeros.remainder(polynomial)
        return polynomial

    def _key(self, polynomial: Polynomial) -> Hashable:
        return frozenset(self.ring.monic(polynomial).items())

    def _is_nonzero(self, polynomial: Polynomial) -> bool:
        if is_constant(polynomial) or (self._nonzero and self._key(polynomial) in self._nonzero):
            return True
        monomial = next(iter(polynomial))
        return len(polynomial) == 1 and all(self._key(variable(index)) in self._nonzero for index in monomial)

    def _visit(self, position: int) -> None:
        original = self.polynomials[position]
        self._budget.spend(2 + len(original) // 8)
        polynomial = self._simplified(original) if self.depth else original
        unknowns = (self.variables[position] if polynomial is original else variables(polynomial)).difference(
            self.unique
        )
        if unknowns:
            self.examine(polynomial, unknowns, position)
        elif polynomial != original:
            self.assume_zero(polynomial)

    def examine(self, polynomial: Polynomial, unknowns: set[int], position: int) -> None:
        """Marks the unknowns if this consequence of an equation determines them, or notes a split."""
        is_linear = degree(polynomial) == 1
        if is_linear and len(unknowns) > 1 and not self.equations.ranges.keys() >= unknowns:
            return
        self._budget.spend(len(polynomial))
        if len(unknowns) == 1 and (is_linear or not unknowns.isdisjoint(pivots(polynomial))):
            (index,) = unknowns
            if not self.depth and polynomial is self.polynomials[position]:
                self.definitions[index] = (len(self.unique), position)
            self.mark(unknowns, Reason(Argument.SOLVED, self.ops[position]))
            if self.depth and len(polynomial) == 1 + (() in polynomial):
                self._substitute(polynomial, index)
            return
        terms = collect(polynomial, unknowns)
        has_rest = terms.pop((), None) is not None
        doubtful = [coefficient for coefficient in terms.values() if not self._is_nonzero(coefficient)]
        for coefficient in doubtful:
            self.splits.setdefault(self._key(coefficient), Split(coefficient, position))
        if doubtful:
            return
        if len(unknowns) == 1 and len(terms) == 1:
            if not has_rest or gcd(len(next(iter(terms))), self.ring.prime - 1) == 1:
                self.mark(unknowns, Reason(Argument.SOLVED, self.ops[position]))
                if self.depth and not has_rest:
                    self._substitute(variable(min(unknowns)), min(unknowns))
        elif self._are_digits(terms, unknowns, position):
            self.mark(sorted(unknowns), Reason(Argument.DIGIT, self.ops[position]))

    def _are_digits(self, terms: dict[Monomial, Polynomial], unknowns: set[int], position: int) -> bool:
        """Whether the terms are a nonzero multiple of a sum of digits that cannot wrap."""
        if any(len(monomial) > 1 for monomial in terms) or not self.equations.ranges.keys() >= unknowns:
            return False
        factors = list(terms.values())
        if not all(map(is_constant, factors)) and len(set(map(self._key, factors))) > 1:
            return False
        self._budget.spend(2 * len(terms))
        weights = {monomial[0]: factor[max(factor)] for monomial, factor in terms.items()}
        digits = digit_sum(self.ring, weights, self.equations.ranges)
        if digits and digits.span >= self.ring.prime and not self.depth:
            self.wrapping[position] = digits
        return digits is not None and digits.span < self.ring.prime
