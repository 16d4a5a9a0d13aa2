"""Path conditions on unknown numbers, as decision diagrams whose edges are intervals.

A condition is an integer, and its negation is the negative. Equal conditions are the same integer, so
`x < 3 and x == 5` is `NEVER` and `x < 3 or x > 2` is `ALWAYS`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import neg

from irlens.adt.named_tuple import NamedTuple
from irlens.flow import _decision_diagram
from irlens.flow.budget import Budget, OutOfBudgetError

Condition = int
ALWAYS: Condition = 1
NEVER: Condition = -1

_STEPS_PER_WORK = 3


class TooEntangledError(OutOfBudgetError):
    pass


class Unknown:
    """A number below `size`."""

    __slots__ = ("guard", "is_free", "margin", "negatives", "origin", "rank", "size", "sources")

    def __init__(self, size: int, sources: int, is_free: bool, origin: object = None) -> None:
        self.size = size
        self.sources = sources
        """A bit for each input that it is computed from."""
        self.is_free = is_free
        """It can be any number below `size`."""
        self.origin = origin
        """The argument that it is, the form of the call that gave it, or the op that read it as input."""
        self.guard = ALWAYS
        """The paths on which it came from outside."""
        self.margin = 0
        """Within this distance of the signed limits, a sum that must not overflow would."""
        self.negatives = range(0)
        """The numbers that stand for a negative integer, or as unsigned for a huge one."""
        self.rank = 0
        """Its place in the order in which unknowns were first tested."""


class Literal(NamedTuple):
    """`low <= unknown < high`"""

    unknown: Unknown
    low: int
    high: int


_Test = tuple[Unknown, int, tuple[int, ...], tuple[Condition, ...]]
"""An unknown, its rank, the ends of its intervals, and what remains to be tested in each."""


class Conditions:
    """The unknown that was tested last is at the top, which makes entering and leaving a branch cheap."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._tests: list[_Test] = [(Unknown(1, 0, False), 0, (), ())] * 2
        self._ranks = 0
        self.sizes = [0, 0]
        """Of each condition, by its absolute value: its tests, with shared ones counted each time."""
        self.work = 0
        """Grows with each test that is visited to combine two conditions."""
        self.has_forgotten = False
        """Some were dropped for taking too much work."""
        diagrams: _decision_diagram._Diagrams = self._tests, {}, {}, self.sizes, self._charge
        self.both: Callable[[Condition, Condition], Condition] = partial(_decision_diagram.both, diagrams)
        self._test = partial(_decision_diagram.test, diagrams)

    def within(self, unknown: Unknown, low: int, high: int) -> Condition:
        low, high = max(low, 0), min(high, unknown.size)
        if low >= high:
            return NEVER
        if not unknown.rank:
            unknown.rank = self._ranks = self._ranks + 1
        first, last = 0 if low else 1, 3 if high < unknown.size else 2
        ends, outcomes = (low, high, unknown.size)[first:last], (NEVER, ALWAYS, NEVER)[first:last]
        return self._test(unknown, unknown.rank, ends, outcomes)

    def either(self, a: Condition, b: Condition) -> Condition:
        return -self.both(-a, -b)

    def any(self, conditions: Iterable[Condition]) -> Condition:
        result = NEVER
        for condition in conditions:
            result = -self.both(-result, -condition)
        return result

    def implies(self, a: Condition, b: Condition) -> bool:
        return self.both(a, -b) == NEVER

    def for_all(self, condition: Condition, is_bound: Callable[[Unknown], bool]) -> Condition:
        """When the condition holds whatever some of its unknowns are."""
        done, pending = {ALWAYS: ALWAYS, NEVER: NEVER}, [condition]
        while pending:
            self._budget.spend(1)
            if pending[-1] in done:
                pending.pop()
                continue
            unknown, ends, outcomes = self._test_of(pending[-1])
            if waiting := [outcome for outcome in outcomes if outcome not in done]:
                pending += waiting
            elif is_bound(unknown):
                done[pending.pop()] = -self.any(-done[outcome] for outcome in outcomes)
            else:
                outcomes = tuple(map(done.__getitem__, outcomes))
                done[pending.pop()] = self._test(unknown, unknown.rank, ends, outcomes)
        return done[condition]

    def paths(self, condition: Condition, allows: Callable[[Literal], bool]) -> Iterator[list[Literal]]:
        """Some of the ways to satisfy a condition with allowed literals: at least one, if there is any."""
        seen = set()
        trail: list[Literal] = []
        pending: list[tuple[Condition, int, list[Literal]]] = [(condition, 0, [])]
        while pending:
            self._budget.spend(1)
            rest, depth, last = pending.pop()
            trail[depth:] = last
            if rest == ALWAYS:
                yield list(trail)
            elif rest != NEVER and rest not in seen:
                seen.add(rest)
                for literal, outcome in reversed(self._edges(rest)):
                    if allows(literal):
                        pending.append((outcome, len(trail), [literal]))

    def is_possible(self, condition: Condition, literals: Iterable[Literal]) -> bool:
        given = {literal.unknown: literal for literal in literals}

        def agrees(literal: Literal) -> bool:
            other = given.get(literal.unknown, literal)
            return literal.low < other.high and other.low < literal.high

        return next(self.paths(condition, agrees), None) is not None

    def unknowns(self, condition: Condition) -> set[Unknown]:
        """Those that the condition depends on."""
        seen, pending = {ALWAYS}, [abs(condition)]
        while pending:
            if (number := pending.pop()) not in seen:
                self._budget.spend(1)
                seen.add(number)
                pending += map(abs, self._tests[number][-1])
        return {self._tests[number][0] for number in seen - {ALWAYS}}

    def _edges(self, condition: Condition) -> list[tuple[Literal, Condition]]:
        unknown, ends, outcomes = self._test_of(condition)
        bounds = zip((0, *ends), ends, outcomes, strict=False)
        return [(Literal(unknown, low, high), outcome) for low, high, outcome in bounds]

    def _test_of(self, condition: Condition) -> tuple[Unknown, tuple[int, ...], tuple[Condition, ...]]:
        unknown, _, ends, outcomes = self._tests[abs(condition)]
        return unknown, ends, outcomes if condition > 0 else tuple(map(neg, outcomes))

    def _charge(self, work: int, conjunction: Condition) -> None:
        self.work += work
        self._budget.spend(_STEPS_PER_WORK * work)
        if not conjunction:
            raise TooEntangledError("its branch conditions are too entangled")
