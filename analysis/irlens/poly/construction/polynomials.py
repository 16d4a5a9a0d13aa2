"""Polynomials over loop counters and parameters, in exact integers: the form between SCEVs and isl."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from itertools import count

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.core import Value
from irlens.ir.flow import Node
from irlens.poly.model import AssumptionKind, Parameter

_MAX_TERMS = 64
_serials = count()


class NotAffineError(Exception):
    """The message is a clause that names the value at fault."""


class Atom:
    """A factor that is taken as a whole. `loops` are those whose counters it mentions."""

    def __init__(self, *operands: Poly) -> None:
        self.operands = operands
        self.serial = next(_serials)
        self.loops: frozenset[Loop] = frozenset().union(*(operand.loops for operand in operands))


class Counter(Atom):
    """The number of the loop's current iteration or, after it, of its last."""

    def __init__(self, loop: Loop) -> None:
        super().__init__()
        self.loop = loop
        self.loops = frozenset((loop,))


class Param(Atom):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter


class Parenthesized(Atom):
    """A sum that is a factor, and is kept together since it may be an array's dimension."""


class Wrapped(Atom):
    """The number from `low` to `high` that is congruent to the operand. Mostly that is the operand.

    Without a modulus nothing is known of an operand out of range.
    """

    def __init__(self, operand: Poly, low: int, high: int, modulus: int | None, label: str) -> None:
        super().__init__(operand)
        self.low = low
        self.high = high
        self.modulus = modulus
        self.label = label

    @property
    def claim(self) -> tuple[AssumptionKind, str]:
        """That the operand is in range."""
        match list(self.operands[0].terms.items()):
            case [((Param(parameter=parameter),), 1)] if self.low == 0 and self.high >= parameter.high:
                return AssumptionKind.NOT_NEGATIVE, f"{parameter.label} is not negative"
        return AssumptionKind.NO_WRAP, f"{self.label} does not wrap"


class RangeCheck(Atom):
    """Zero, provided that its operands, which are `Wrapped`, are in range."""


class Quotient(Atom):
    def __init__(self, dividend: Poly, divisor: int, is_truncated: bool = False) -> None:
        super().__init__(dividend)
        self.divisor = divisor
        self.is_truncated = is_truncated


class MinMax(Atom):
    def __init__(self, operands: Iterable[Poly], is_max: bool) -> None:
        super().__init__(*operands)
        self.is_max = is_max


class Select(Atom):
    def __init__(self, condition: Condition, if_true: Poly, if_false: Poly) -> None:
        super().__init__(if_true, if_false)
        self.condition = condition
        self.loops = self.loops.union(*(poly.loops for poly in condition.polys()))


class Phi(Atom):
    """A merge that is at no loop's header. It has an operand for each predecessor of its node."""

    def __init__(self, value: Value, node: Node, around: Iterable[Loop], *operands: Poly) -> None:
        super().__init__(*operands)
        self.value = value
        self.node = node
        self.loops = self.loops.union(around)


class PhiNotAffineError(Exception):
    """It turns out that the edges of a `Phi` have no affine conditions."""

    def __init__(self, value: Value) -> None:
        super().__init__(value.name)
        self.value = value


Monomial = tuple[Atom, ...]


class Poly:
    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, int]) -> None:
        self.terms = {monomial: scale for monomial, scale in terms.items() if scale}
        if len(self.terms) > _MAX_TERMS:
            raise NotAffineError(f"an expression has more than {_MAX_TERMS} terms")

    @staticmethod
    def of(item: Atom | int) -> Poly:
        return Poly({(): item} if isinstance(item, int) else {(item,): 1})

    @property
    def loops(self) -> frozenset[Loop]:
        return frozenset().union(*(atom.loops for atom in self.atoms()))

    @property
    def constant(self) -> int | None:
        return self.terms.get((), 0) if self.terms.keys() <= {()} else None

    @property
    def is_affine(self) -> bool:
        return all(len(monomial) < 2 for monomial in self.terms)

    def atoms(self) -> Iterator[Atom]:
        return (atom for monomial in self.terms for atom in monomial)

    def __add__(self, other: Poly | int) -> Poly:
        terms = dict(self.terms)
        for monomial, scale in _as_poly(other).terms.items():
            terms[monomial] = terms.get(monomial, 0) + scale
        return Poly(terms)

    def __sub__(self, other: Poly | int) -> Poly:
        return self + other * -1

    def __mul__(self, other: Poly | int) -> Poly:
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, b in _as_poly(other).terms.items():
                monomial = tuple(sorted(left + right, key=lambda atom: atom.serial))
                terms[monomial] = terms.get(monomial, 0) + a * b
        return Poly(terms)

    def ungrouped(self) -> Poly:
        total = ZERO
        for monomial, scale in self.terms.items():
            product = Poly.of(scale)
            for atom in monomial:
                product *= atom.operands[0] if isinstance(atom, Parenthesized) else Poly.of(atom)
            total += product
        return total


def _as_poly(item: Poly | int) -> Poly:
    return Poly.of(item) if isinstance(item, int) else item


ZERO = Poly({})


class Test(Enum):
    NOT_NEGATIVE = auto()
    ZERO = auto()
    ALL = auto()
    ANY = auto()
    NOT = auto()


class Condition(NamedTuple):
    """The first two tests are of `poly`, the others of `parts`."""

    test: Test
    poly: Poly = ZERO
    parts: tuple[Condition, ...] = ()
    size: int = 1

    @staticmethod
    def of(test: Test, *parts: Condition) -> Condition:
        size = sum(part.size for part in parts) + 1
        if size > _MAX_TERMS:
            raise NotAffineError(f"a condition has more than {_MAX_TERMS} parts")
        return Condition(test, ZERO, parts, size)

    def negated(self) -> Condition:
        return Condition.of(Test.NOT, self)

    def polys(self) -> list[Poly]:
        return [self.poly, *(poly for part in self.parts for poly in part.polys())]


def label_of(value: Value) -> str:
    return value.name or "the loop's counter"
