"""Sparse multivariate polynomials over a prime field.

They are plain dictionaries, since a circuit has many thousands of a few terms each, and most circuits are
decided before python-flint would have been imported.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache, cached_property
from math import isqrt
from typing import Any

from irlens.flow.budget import OutOfBudgetError

Monomial = tuple[int, ...]
"""Variables in ascending order, each as often as its exponent says."""
Polynomial = dict[Monomial, int]
"""Coefficients from 1 to p - 1. Nothing changes a polynomial once it is made."""

ONE: Polynomial = {(): 1}
_MAX_PRIME_TO_ENUMERATE = 256
_MAX_TO_TRIAL_DIVIDE = 1 << 24
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def variable(index: int) -> Polynomial:
    return {(index,): 1}


def as_variable(polynomial: Polynomial) -> int | None:
    if len(polynomial) == 1:
        ((monomial, coefficient),) = polynomial.items()
        if len(monomial) == 1 == coefficient:
            return monomial[0]
    return None


def variables(polynomial: Polynomial) -> set[int]:
    return set().union(*polynomial)


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def is_constant(polynomial: Polynomial) -> bool:
    return len(polynomial) == (() in polynomial)


def collect(polynomial: Polynomial, chosen: Container[int]) -> dict[Monomial, Polynomial]:
    """As a polynomial in the chosen variables, whose coefficients are polynomials in the others."""
    collected: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in polynomial.items():
        inside = tuple([v for v in monomial if v in chosen])
        outside = tuple([v for v in monomial if v not in chosen]) if inside else monomial
        collected.setdefault(inside, {})[outside] = coefficient
    return collected


def pivots(polynomial: Polynomial) -> list[int]:
    """The variables for which it can be solved without dividing by another: each is in one, linear term."""
    nonlinear = set().union(*(monomial for monomial in polynomial if len(monomial) > 1))
    return [m[0] for m in polynomial if len(m) == 1 and m[0] not in nonlinear]


class Ring:
    """The polynomials over GF(prime)."""

    def __init__(self, prime: int) -> None:
        self.prime = prime

    def constant(self, number: int) -> Polynomial:
        number %= self.prime
        return {(): number} if number else {}

    def signed(self, number: int) -> int:
        return number - self.prime if 2 * number > self.prime else number

    def inverse(self, number: int) -> int:
        return number if number in (1, self.prime - 1) else pow(number, -1, self.prime)

    def scaled(self, polynomial: Polynomial, factor: int) -> Polynomial:
        p = self.prime
        return {monomial: c * factor % p for monomial, c in polynomial.items()} if factor % p else {}

    def add(self, left: Polynomial, right: Polynomial, factor: int = 1) -> Polynomial:
        """`left + factor * right`."""
        total, p = left.copy(), self.prime
        for monomial, coefficient in right.items():
            if summed := (total.get(monomial, 0) + factor * coefficient) % p:
                total[monomial] = summed
            else:
                total.pop(monomial, None)
        return total

    def subtract(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return self.add(left, right, -1)

    def multiply(self, left: Polynomial, right: Polynomial) -> Polynomial:
        terms: Polynomial = {}
        for ours, a in left.items():
            for theirs, b in right.items():
                monomial = tuple(sorted(ours + theirs)) if ours and theirs else ours or theirs
                terms[monomial] = terms.get(monomial, 0) + a * b
        return self._reduced(terms)

    def _reduced(self, terms: Polynomial) -> Polynomial:
        p = self.prime
        return {monomial: rest for monomial, c in terms.items() if (rest := c % p)}

    def monic(self, polynomial: Polynomial) -> Polynomial:
        """The same for all nonzero multiples of a polynomial."""
        lead = polynomial[max(polynomial)]
        return polynomial if lead == 1 else self.scaled(polynomial, self.inverse(lead))

    def solved_for(self, polynomial: Polynomial, pivot: int) -> Polynomial:
        """What one of its `pivots` equals where the polynomial is zero."""
        rest = polynomial.copy()
        return self.scaled(rest, -self.inverse(rest.pop((pivot,))))

    def renamed(self, polynomial: Polynomial, names: Sequence[int]) -> Polynomial:
        terms: Polynomial = {}
        for monomial, coefficient in polynomial.items():
            renamed = (
                (names[monomial[0]],) if len(monomial) == 1 else tuple(sorted([names[v] for v in monomial]))
            )
            terms[renamed] = terms[renamed] + coefficient if renamed in terms else coefficient
        return terms if len(terms) == len(polynomial) else self._reduced(terms)

    def evaluated(self, polynomial: Polynomial, values: Sequence[int | None]) -> Polynomial:
        """With each variable that has a value replaced by it."""
        terms: Polynomial = {}
        for monomial, coefficient in polynomial.items():
            rest: Monomial = ()
            for index in monomial:
                if (value := values[index]) is None:
                    rest += (index,)
                else:
                    coefficient *= value
            terms[rest] = terms.get(rest, 0) + coefficient
        return self._reduced(terms)

    def substituted(self, polynomial: Polynomial, replacements: Mapping[int, Polynomial]) -> Polynomial:
        terms: Polynomial = {}
        for monomial, coefficient in polynomial.items():
            product = {tuple([v for v in monomial if v not in replacements]): coefficient}
            for index in monomial:
                if index in replacements:
                    product = self.multiply(product, replacements[index])
            for part, factor in product.items():
                terms[part] = terms.get(part, 0) + factor
        return self._reduced(terms)

    def roots(self, polynomial: Polynomial) -> list[int]:
        """Of a nonzero polynomial in at most one variable, in ascending order."""
        p, lowest = self.prime, min(map(len, polynomial))
        coefficients = [0] * (degree(polynomial) - lowest + 1)
        for monomial, coefficient in polynomial.items():
            coefficients[len(monomial) - lowest] = coefficient
        if len(coefficients) <= 2:
            found = [-coefficients[0] * self.inverse(slope) % p for slope in coefficients[1:]]
        elif p <= _MAX_PRIME_TO_ENUMERATE:
            found = [x for x in range(1, p) if not sum(c * x**k for k, c in enumerate(coefficients)) % p]
        elif len(coefficients) == 3 and self._is_non_square(
            coefficients[1] ** 2 - 4 * coefficients[0] * coefficients[2]
        ):
            found = []
        else:
            found = sorted(int(root) for root, _ in self._univariate(coefficients).roots())
        return [0] * (lowest > 0) + found

    def _is_non_square(self, number: int) -> bool:
        return pow(number, self.prime // 2, self.prime) == self.prime - 1

    @cached_property
    def _univariate(self) -> Any:
        return _flint().fmpz_mod_poly_ctx(self.prime)

    def factors(self, polynomial: Polynomial) -> list[Polynomial]:
        """The irreducible factors of a polynomial that is not constant, each once."""
        if pivots(polynomial):
            return [polynomial]
        if len(polynomial) == 1:
            return [variable(index) for index in sorted(variables(polynomial))]
        order = sorted(variables(polynomial))
        context = _flint().fmpz_mod_mpoly_ctx.get(("x", len(order)), modulus=self.prime)
        whole = context.from_dict({tuple(map(m.count, order)): c for m, c in polynomial.items()})
        return [
            {
                tuple(v for v, power in zip(order, powers, strict=True) for _ in range(power)): int(c)
                for powers, c in factor.to_dict().items()
            }
            for factor, _ in whole.factor()[1]
        ]

    @cached_property
    def powers_of_two(self) -> dict[int, int]:
        """The residues of ±2^k, each with that integer; a little past the prime, as far as bit sums go."""
        powers = [1 << exponent for exponent in range(self.prime.bit_length() + 64)]
        return {weight % self.prime: weight for power in reversed(powers) for weight in (-power, power)}

    def spell_number(self, number: int) -> str:
        """Short where it can be: −1 for p − 1, 2^64 for that power."""
        size = abs(self.signed(number)) if number >> 16 else number
        sign = "−" * (size != number)
        if size >> 16 and size.bit_count() == 1:
            return f"{sign}2^{size.bit_length() - 1}"
        return f"{sign}{size}" if size**2 < self.prime else str(number)

    def spell_equation(
        self, polynomial: Polynomial, name: Callable[[int], str], most_terms: int | None = 8
    ) -> str:
        """`polynomial = 0`, as in `out·in − out = 0` or `in[1] = 5`."""
        terms = sorted(
            ((m, c) for m, c in polynomial.items() if m), key=lambda term: (-len(term[0]), term[0])
        )
        if not terms:
            return f"{self.spell_number(polynomial.get((), 0))} = 0"
        factor = self.inverse(terms[0][1]) if len(terms) == 1 or terms[0][1] == self.prime - 1 else 1
        parts = []
        for monomial, coefficient in terms[:most_terms]:
            signed = self.signed(coefficient * factor % self.prime)
            powers = (name(v) + _exponent(monomial.count(v)) for v in dict.fromkeys(monomial))
            number = [self.spell_number(abs(signed))] * (abs(signed) != 1)
            parts.append(("− " if signed < 0 else "+ ") + "·".join([*number, *powers]))
        left = " ".join(parts + ["+ …"] * (len(terms) > len(parts))).removeprefix("+ ")
        return f"{left} = {self.spell_number(-polynomial.get((), 0) * factor % self.prime)}"


def _exponent(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS) if power > 1 else ""


@cache
def is_prime(number: int) -> bool:
    if number < _MAX_TO_TRIAL_DIVIDE:
        return number > 1 and all(number % divisor for divisor in range(2, isqrt(number) + 1))
    return bool(_flint().fmpz(number).is_probable_prime())


def _flint() -> Any:
    try:
        import flint
    except ImportError:
        raise OutOfBudgetError("it needs python-flint, which is not installed") from None
    return flint
