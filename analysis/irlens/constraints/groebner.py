"""Gröbner bases by Buchberger's algorithm, to show that a small polynomial system has no solution."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from math import gcd

from irlens.constraints.polynomials import Monomial, Polynomial, Ring, is_constant
from irlens.flow.budget import Budget


def leading(polynomial: Polynomial) -> Monomial:
    """In the graded lexicographic order, where a later variable is the greater."""
    return max(polynomial, key=_rank)


def _rank(monomial: Monomial) -> tuple[int, Monomial]:
    return len(monomial), monomial[::-1]


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for index in divisor:
        if index not in rest:
            return None
        rest.remove(index)
    return tuple(rest)


class Ideal:
    """The polynomials that are zero wherever some given ones are."""

    def __init__(self, ring: Ring, budget: Budget) -> None:
        self._ring, self._budget = ring, budget
        self.basis: list[tuple[Monomial, Polynomial]] = []
        """Monic, each with its leading monomial."""

    def remainder(self, polynomial: Polynomial) -> Polynomial:
        """Equal to the polynomial wherever the basis is zero."""
        rest = {}
        while polynomial:
            self._budget.spend(len(polynomial) + len(self.basis))
            lead = leading(polynomial)
            for head, divisor in self.basis:
                if (factor := _quotient(lead, head)) is not None:
                    self._budget.spend(len(divisor))
                    multiple = self._ring.multiply(divisor, {factor: 1})
                    polynomial = self._ring.add(polynomial, multiple, -polynomial[lead])
                    break
            else:
                polynomial = polynomial.copy()
                rest[lead] = polynomial.pop(lead)
        return rest

    def add(self, polynomial: Polynomial) -> None:
        head = leading(polynomial)
        self.basis.append((head, self._ring.scaled(polynomial, self._ring.inverse(polynomial[head]))))


def is_unsatisfiable(ring: Ring, polynomials: Iterable[Polynomial], budget: Budget) -> bool:
    """True is a proof. False only says that no element of the Gröbner basis plainly lacks a root."""
    ideal, pending = Ideal(ring, budget), sorted(filter(None, polynomials), key=len, reverse=True)
    pairs: list[tuple[int, int, int, Monomial]] = []
    while pending or pairs:
        if pending:
            candidate = pending.pop()
        else:
            _, first, second, common = heappop(pairs)
            candidate = ring.subtract(*(_raised(ring, ideal.basis[k], common) for k in (first, second)))
        if not (candidate := ideal.remainder(candidate)):
            continue
        if has_no_root(ring, candidate, budget):
            return True
        ideal.add(candidate)
        head = Counter(ideal.basis[-1][0])
        for position, (other, _) in enumerate(ideal.basis[:-1]):
            if not head.keys().isdisjoint(other):  # Buchberger's first criterion
                common = tuple(sorted((head | Counter(other)).elements()))
                heappush(pairs, (len(common), position, len(ideal.basis) - 1, common))
    return False


def _raised(ring: Ring, element: tuple[Monomial, Polynomial], monomial: Monomial) -> Polynomial:
    return ring.multiply(element[1], {_quotient(monomial, element[0]) or (): 1})


def has_no_root(ring: Ring, polynomial: Polynomial, budget: Budget) -> bool:
    """Decides this for a polynomial in the powers of one monomial, such as `d·x²·y² − 1`."""
    if () not in polynomial or is_constant(polynomial):
        return bool(polynomial) and () in polynomial
    powers = Counter(leading(polynomial))
    divisor = gcd(*powers.values())
    base: Sequence[int] = [index for index, power in powers.items() for _ in range(power // divisor)]
    if len(leading(polynomial)) == len(base):
        return False
    if any(list(monomial) != sorted([*base] * (len(monomial) // len(base))) for monomial in polynomial):
        return False
    budget.spend(ring.prime.bit_length())
    return not ring.roots({(0,) * (len(m) // len(base)): c for m, c in polynomial.items()})
