"""Symbolic arithmetic. A comparison becomes a condition, and equal comparisons become the same one."""

from collections.abc import Hashable, Sequence
from itertools import product
from math import prod
from typing import cast

from irlens.flow.arithmetic import SMALLEST_FIELD, evaluate
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Conditions, Unknown
from irlens.flow.initialisation.terms import (
    MAX_ALTERNATIVES,
    PARAMETER,
    TOP,
    UNFOLLOWED,
    Choice,
    Plain,
    Pointer,
    Shifted,
    Term,
    abandon,
    alternatives,
    join,
    truth,
)
from irlens.ir.semantics import Domain, DomainKind, Operator

Symbolic = Unknown | Shifted

# Each comparison as `==` or `<`, and whether it swaps the operands and negates the result.
_COMPARISONS = {
    Operator.EQ: (Operator.EQ, False, False),
    Operator.NE: (Operator.EQ, False, True),
    Operator.ULT: (Operator.ULT, False, False),
    Operator.UGE: (Operator.ULT, False, True),
    Operator.UGT: (Operator.ULT, True, False),
    Operator.ULE: (Operator.ULT, True, True),
    Operator.SLT: (Operator.SLT, False, False),
    Operator.SGE: (Operator.SLT, False, True),
    Operator.SGT: (Operator.SLT, True, False),
    Operator.SLE: (Operator.SLT, True, True),
}
_COMMUTATIVE = {Operator.ADD, Operator.MUL, Operator.AND, Operator.OR, Operator.XOR}


def size_of(domain: Domain) -> int:
    return domain.modulus or SMALLEST_FIELD


def free_argument(domain: Domain, source: int, argument: object) -> Unknown:
    unknown = Unknown(size_of(domain), source, True, argument)
    if domain.kind is DomainKind.INTEGER and domain.bits > 1:
        unknown.negatives = range(unknown.size // 2, unknown.size)
    return unknown


def sources_of(terms: Sequence[Term]) -> int:
    sources = 0
    for term in terms:
        if isinstance(term, (Unknown, Shifted)):
            sources |= _unknown_in(term).sources
        elif not isinstance(term, int):
            sources |= UNFOLLOWED
    return sources


class Algebra:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._derived: dict[Hashable, Unknown] = {}

    def parameter(self, name: str, domain: Domain, source: int) -> Unknown:
        """Not free, since a template is seldom meant for every value."""
        return self._unknown((name, domain), size_of(domain), PARAMETER | source, False)

    def cases(self, term: Term, numbers: Sequence[int]) -> list[Condition]:
        """When the term equals each of the numbers, and when it equals none."""
        conditions = self._conditions
        found = [NEVER] * len(numbers)
        for condition, plain in alternatives(term):
            unfollowed = Unknown(len(numbers) + 1, UNFOLLOWED, False)
            for index, number in enumerate(numbers):
                if isinstance(plain, int):
                    equal = ALWAYS if plain == number else NEVER
                elif isinstance(plain, (Unknown, Shifted)):
                    equal = self._within(plain, number, number + 1)
                else:
                    equal = conditions.within(unfollowed, index, index + 1)
                found[index] = conditions.either(found[index], conditions.both(condition, equal))
        return [*found, -conditions.any(found)]

    def compute(self, operator: Operator, operands: Sequence[Term], source: Domain, result: Domain) -> Term:
        if source.modulus != 2 and Choice not in map(type, operands):
            return self._apply(operator, cast("list[Plain]", list(operands)), source, result)
        options = [alternatives(self._spelled_out(operand, source)) for operand in operands]
        if prod(map(len, options)) > 4 * MAX_ALTERNATIVES:
            return TOP
        parts = []
        for combination in product(*options):
            condition = ALWAYS
            for part, _ in combination:
                condition = self._conditions.both(condition, part)
            if condition != NEVER:
                plains = [plain for _, plain in combination]
                parts.append((condition, self._apply(operator, plains, source, result)))
        return parts[0][1] if len(parts) == 1 else join(self._conditions, parts)

    def _spelled_out(self, term: Term, domain: Domain) -> Term:
        """A Boolean as 1 or 0, so that logic on it is arithmetic on constants."""
        if domain.modulus == 2 and not isinstance(term, int):
            return truth(self.cases(term, [1])[0])
        return term

    def _apply(self, operator: Operator, operands: list[Plain], source: Domain, result: Domain) -> Term:
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if len(numbers) == len(operands):
            number = evaluate(operator, numbers, source, result)
            return TOP if number is None else number
        if Pointer in map(type, operands):
            return self._on_pointers(operator, operands, source, result)
        if operator in _COMPARISONS:
            basic, is_swapped, is_negated = _COMPARISONS[operator]
            left, right = reversed(operands) if is_swapped else operands
            condition = self._compare(basic, left, right, source)
            return truth(-condition if is_negated else condition)
        if sources_of(operands) & UNFOLLOWED:
            return TOP
        if operator in _COMMUTATIVE and isinstance(operands[0], int):
            operands.reverse()
        first = operands[0]
        if isinstance(first, (Unknown, Shifted)) and len(numbers) == len(operands) - 1:
            simple = self._simplify(operator, first, numbers, source, result)
            if simple is not None:
                return simple
        same = frozenset(operands) if operator in _COMMUTATIVE else tuple(operands)
        return self._unknown((operator, same, result), size_of(result), sources_of(operands), False)

    def _on_pointers(self, operator: Operator, operands: list[Plain], source: Domain, result: Domain) -> Term:
        left, right = operands[0], operands[-1]
        if operator not in _COMPARISONS:
            for operand in operands:
                abandon(operand)
        elif isinstance(left, Pointer) and isinstance(right, Pointer):
            if left.storage is right.storage and left.low == left.high and right.low == right.high:
                middle = size_of(source) // 4
                return self._apply(operator, [middle + left.low, middle + right.low], source, result)
        elif 0 in operands and _COMPARISONS[operator][0] is Operator.EQ:
            failed = next(each.storage.failed for each in operands if isinstance(each, Pointer))
            return truth(failed if operator is Operator.EQ else -failed)
        return TOP

    def _simplify(
        self, operator: Operator, term: Symbolic, numbers: list[int], source: Domain, result: Domain
    ) -> Term | None:
        """For an operator with one symbolic operand, where more is known than that the result is a number."""
        modulus, size = result.modulus, term.size if isinstance(term, Unknown) else term.modulus
        unknown = _unknown_in(term)

        def onto(count: int) -> Unknown:
            is_free = unknown.is_free and unknown.size == size
            return self._unknown((operator, term, *numbers, result), count, unknown.sources, is_free)

        match operator, numbers:
            case Operator.ZEXT | Operator.TRUNC, [] if isinstance(term, Unknown) and size <= size_of(result):
                return term
            case Operator.SEXT | Operator.FROM_FIELD, [] if 2 * size <= min(size_of(source), size_of(result)):
                return term
            case Operator.SEXT, [] if modulus and size == source.modulus and size < modulus:
                onto(size).negatives = range(size // 2)
                return Shifted(onto(size), modulus - size // 2, modulus)
            case Operator.ZEXT | Operator.TRUNC, []:
                return onto(min(size, size_of(result)))
            case Operator.FROM_FIELD, []:
                return onto(min(size, size_of(result) // 2))
            case Operator.ADD | Operator.SUB, [number] if modulus:
                distance = term.distance if isinstance(term, Shifted) else 0
                distance = (distance + (number if operator is Operator.ADD else -number)) % modulus
                return Shifted(unknown, distance, modulus) if distance else unknown
            case Operator.AND, [mask] if mask & (mask + 1) == 0:
                return onto(min(size, mask + 1))
            case Operator.AND, [bit] if bit & (bit - 1) == 0 and bit < size:
                is_set = self._conditions.within(onto(2), 1, 2)
                return Choice(((is_set, bit), (-is_set, 0)))
        return None

    def _compare(self, operator: Operator, left: Plain, right: Plain, domain: Domain) -> Condition:
        """`operator` is `EQ`, `ULT` or `SLT`."""
        if domain.modulus or operator is not Operator.SLT:
            if isinstance(left, (Unknown, Shifted)) and isinstance(right, (Unknown, Shifted)):
                return self._relate(operator, left, right, domain)
            if isinstance(left, (Unknown, Shifted)) and isinstance(right, int) and right < size_of(domain):
                if operator is Operator.EQ:
                    return self._within(left, right, right + 1)
                return self._below(left, right, operator, domain)
            if isinstance(left, int) and isinstance(right, (Unknown, Shifted)) and left < size_of(domain):
                equal = self._within(right, left, left + 1)
                if operator is Operator.EQ:
                    return equal
                return -self._conditions.either(equal, self._below(right, left, operator, domain))
        return self._conditions.within(Unknown(2, UNFOLLOWED, False), 1, 2)

    def _below(self, term: Symbolic, bound: int, operator: Operator, domain: Domain) -> Condition:
        if operator is Operator.ULT:
            return self._within(term, 0, bound)
        half = (size_of(domain) + 1) // 2
        if bound >= half:
            return self._within(term, half, bound)
        return -self._within(term, bound, half)

    def _within(self, term: Symbolic, low: int, high: int) -> Condition:
        within = self._conditions.within
        if isinstance(term, Unknown):
            return within(term, low, high)
        unknown, distance, modulus = term
        low, high = low - distance, high - distance
        return self._conditions.either(
            within(unknown, low, high), within(unknown, low + modulus, high + modulus)
        )

    def _relate(self, operator: Operator, left: Symbolic, right: Symbolic, domain: Domain) -> Condition:
        """Two terms are related in one of five ways, which are the values of one more unknown:

        0: below in both orders; 1: only unsigned; 2: equal; 3: below only when signed; 4: above in both.
        """
        if left == right:
            return ALWAYS if operator is Operator.EQ else NEVER
        a, b = _unknown_in(left), _unknown_in(right)
        is_free = (
            a.is_free and b.is_free and not a.sources & b.sources and a.size == b.size == size_of(domain)
        )
        relation = self._derived.get((right, left, domain))
        is_mirrored = relation is not None
        relation = relation or self._unknown((left, right, domain), 5, a.sources | b.sources, is_free)
        ways = {Operator.EQ: (2,), Operator.ULT: (0, 1), Operator.SLT: (0, 3)}[operator]
        values = [4 - way if is_mirrored else way for way in ways]
        return self._conditions.any(self._conditions.within(relation, value, value + 1) for value in values)

    def _unknown(self, key: Hashable, size: int, sources: int, is_free: bool) -> Unknown:
        if key not in self._derived:
            self._derived[key] = Unknown(size, sources, is_free)
        return self._derived[key]


def _unknown_in(term: Symbolic) -> Unknown:
    return term.unknown if isinstance(term, Shifted) else term
