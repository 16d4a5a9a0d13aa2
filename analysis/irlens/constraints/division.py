"""Euclidean division: `a = q·b + r` determines q and r if 0 ≤ r < b and the right side cannot wrap."""

from itertools import permutations

from irlens.constraints.polynomials import Polynomial, collect, degree, is_constant, variables
from irlens.constraints.presolve import Equations
from irlens.constraints.ranges import term_range
from irlens.flow.budget import Budget


def is_division(equations: Equations, polynomial: Polynomial, unknowns: set[int], budget: Budget) -> bool:
    """Whether the equation is one, with these unknowns as its quotient and remainder."""
    ring, ranges, terms = equations.ring, equations.ranges, collect(polynomial, unknowns)
    if len(unknowns) != 2 or terms.keys() - {()} != {(v,) for v in unknowns} or not ranges.keys() >= unknowns:
        return False
    for quotient, remainder in permutations(unknowns):
        (lowest, highest), (least, most) = ranges[quotient], ranges[remainder]
        if is_constant(terms[remainder,]) and least >= 0:
            divisor = ring.scaled(terms[quotient,], ring.inverse(terms[remainder,][()]))
            margin = _margin(equations, divisor, remainder, budget)
            if margin and (highest - lowest) * (most + margin) + most < ring.prime:
                return True
    return False


def _margin(equations: Equations, divisor: Polynomial, remainder: int, budget: Budget) -> int | None:
    """An m for which one equation, such as a comparator's, puts `divisor - remainder` between 1 and m."""
    ring, ranges = equations.ring, equations.ranges
    for position in equations.occurrences[remainder]:
        polynomial = equations.polynomials[position]
        budget.spend(len(polynomial))
        if degree(polynomial) == 1 and (remainder,) in polynomial:
            difference = ring.subtract(divisor, ring.solved_for(polynomial, remainder))
            if ranges.keys() >= variables(difference):
                ends = [term_range(m, ring.signed(c), ranges) for m, c in difference.items()]
                if sum(low for low, _ in ends) >= 1:
                    return sum(high for _, high in ends)
    return None
