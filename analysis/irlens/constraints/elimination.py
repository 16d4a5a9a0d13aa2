"""Variable elimination: Gaussian elimination, which also substitutes into small nonlinear equations."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set

from irlens.constraints.polynomials import Polynomial, Ring, degree, pivots, variables
from irlens.flow.budget import Budget

_MAX_NONLINEAR_TERMS = 24
_MAX_DEGREE = 5


def eliminate(
    ring: Ring,
    equations: Mapping[int, Polynomial],
    kept: Set[int],
    rank: Callable[[int], int],
    budget: Budget,
) -> Iterator[tuple[int, Polynomial]]:
    """Consequences of the equations, each with the key of the one that it was rewritten from.

    The variables not `kept` are eliminated by their rank: 0, then 1, then 2.
    """
    rows, rows_of = dict(equations), defaultdict(set)
    for key, row in rows.items():
        for index in variables(row) - kept:
            rows_of[index].add(key)
    for level in range(3):
        for key in sorted(rows, key=lambda key: len(rows[key])):
            budget.spend(len(rows[key]))
            choices = [index for index in pivots(rows[key]) if index not in kept and rank(index) <= level]
            if not choices or not _is_small(rows[key]):
                continue
            pivot = min(choices, key=lambda index: (rank(index), len(rows_of[index])))
            value = ring.solved_for(rows.pop(key), pivot)
            for other in sorted(rows_of.pop(pivot) & rows.keys()):
                power = max((monomial.count(pivot) for monomial in rows[other]), default=0)
                if not power or len(value) ** power > max(len(value), 4 * _MAX_NONLINEAR_TERMS):
                    continue
                budget.spend(2 * (len(rows[other]) + len(value) ** power))
                if _is_small(row := ring.substituted(rows[other], {pivot: value})):
                    rows[other] = row
                    for index in variables(value) - kept:
                        rows_of[index].add(other)
                    yield other, row


def _is_small(row: Polynomial) -> bool:
    return degree(row) <= (_MAX_DEGREE if len(row) <= _MAX_NONLINEAR_TERMS else 1)
