"""Path conditions on unknown numbers, as decision diagrams whose edges are intervals.

A condition is an integer, and its negation is the negative. Equal conditions are the same integer, so
`x < 3 and x == 5` is `NEVER` and `x < 3 or x > 2` is `ALWAYS`.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from operator import ne, neg
from typing import NamedTuple

from irlens.flow.budget import Budget, OutOfBudgetError

Condition = int
ALWAYS: Condition = 1
NEVER: Condition = -1

_MAX_WORK_AT_ONCE = 3_000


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


_Test = tuple[Unknown, tuple[int, ...], tuple[Condition, ...]]
"""An unknown, the ends of its intervals, and what remains to be tested in each."""
_Alignment = tuple[Unknown, tuple[int, ...], Sequence[Condition], Sequence[Condition]]
"""The topmost unknown of two conditions, the ends of its intervals, and what is left of both in each."""


class Conditions:
    """The unknown that was tested last is at the top, which makes entering and leaving a branch cheap."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._tests: dict[Condition, _Test] = dict.fromkeys((ALWAYS, NEVER), (Unknown(1, 0, False), (), ()))
        self._numbers: dict[_Test, Condition] = {}
        self._conjunctions: dict[tuple[Condition, Condition], Condition] = {}
        self._ranks = 0
        self.sizes = [0, 0]
        """Of each condition, by its absolute value: its tests, with shared ones counted each time."""
        self.work = 0
        """Grows with each test that is visited to combine two conditions."""
        self.has_forgotten = False
        """Some were dropped for taking too much work."""

    def within(self, unknown: Unknown, low: int, high: int) -> Condition:
        low, high = max(low, 0), min(high, unknown.size)
        if low >= high:
            return NEVER
        if not unknown.rank:
            unknown.rank = self._ranks = self._ranks + 1
        first, last = 0 if low else 1, 3 if high < unknown.size else 2
        return self._test(unknown, (low, high, unknown.size)[first:last], (NEVER, ALWAYS, NEVER)[first:last])

    def both(self, a: Condition, b: Condition) -> Condition:
        return self._known(a, b) or self._conjoin(a, b)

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
            unknown, ends, outcomes = self._tests[pending[-1]]
            if waiting := [outcome for outcome in outcomes if outcome not in done]:
                pending += waiting
            elif is_bound(unknown):
                done[pending.pop()] = -self.any(-done[outcome] for outcome in outcomes)
            else:
                done[pending.pop()] = self._test(unknown, ends, tuple(map(done.__getitem__, outcomes)))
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
                _, _, outcomes = self._tests[number]
                pending += map(abs, outcomes)
        return {self._tests[number][0] for number in seen - {ALWAYS}}

    def _edges(self, condition: Condition) -> list[tuple[Literal, Condition]]:
        unknown, ends, outcomes = self._tests[condition]
        bounds = zip((0, *ends), ends, outcomes, strict=False)
        return [(Literal(unknown, low, high), outcome) for low, high, outcome in bounds]

    def _known(self, a: Condition, b: Condition) -> Condition:
        """The conjunction, or 0 if it has yet to be worked out."""
        if a == b or b == ALWAYS:
            return a
        if a == ALWAYS:
            return b
        if a == NEVER or b == NEVER or a == -b:
            return NEVER
        return self._conjunctions.get((a, b) if a < b else (b, a), 0)

    def _conjoin(self, a: Condition, b: Condition) -> Condition:
        """Works out a conjunction that is not known. Most of the analysis's time is spent here."""
        known, spend, most_work = self._known, self._budget.spend, self.work + _MAX_WORK_AT_ONCE
        pending: list[tuple[Condition, Condition, _Alignment | None]] = [(a, b, None)]
        while pending:
            spend(3)
            self.work += 1
            if self.work > most_work:
                raise TooEntangledError("its branch conditions are too entangled")
            a, b, aligned = pending.pop()
            unknown, ends, lefts, rights = aligned = aligned or self._align(a, b)
            outcomes = tuple(map(known, lefts, rights))
            if 0 in outcomes:
                pending.append((a, b, aligned))
                for index, outcome in enumerate(outcomes):
                    if not outcome:
                        pending.append((lefts[index], rights[index], None))
            else:
                result = self._conjunctions[(a, b) if a < b else (b, a)] = self._test(unknown, ends, outcomes)
        return result

    def _align(self, a: Condition, b: Condition) -> _Alignment:
        (first, a_ends, a_rests), (second, b_ends, b_rests) = self._tests[a], self._tests[b]
        if first.rank > second.rank:
            return first, a_ends, a_rests, (b,) * len(a_ends)
        if first is not second:
            return second, b_ends, (a,) * len(b_ends), b_rests
        if a_ends == b_ends:
            return first, a_ends, a_rests, b_rests
        ends = tuple(sorted({*a_ends, *b_ends}))
        lefts = [a_rests[bisect_left(a_ends, end)] for end in ends]
        return first, ends, lefts, [b_rests[bisect_left(b_ends, end)] for end in ends]

    def _test(self, unknown: Unknown, ends: tuple[int, ...], outcomes: tuple[Condition, ...]) -> Condition:
        """The condition that is `outcomes[i]` in the interval before `ends[i]`. None of those is empty."""
        if outcomes.count(outcomes[0]) == len(outcomes):
            return outcomes[0]
        if len(outcomes) > 2 and not all(differs := [*map(ne, outcomes, outcomes[1:]), True]):
            ends, outcomes = tuple(compress(ends, differs)), tuple(compress(outcomes, differs))
        test = unknown, ends, outcomes
        return self._numbers.get(test) or self._add(test)

    def _add(self, test: _Test) -> Condition:
        """Numbers a new test and its negation. The one whose first outcome is positive is positive."""
        unknown, ends, outcomes = test
        negation = unknown, ends, tuple(map(neg, outcomes))
        number = len(self.sizes) if outcomes[0] > 0 else -len(self.sizes)
        self._numbers[test], self._numbers[negation] = number, -number
        self._tests[number], self._tests[-number] = test, negation
        self.sizes.append(1 + sum(map(self.sizes.__getitem__, map(abs, set(outcomes)))))
        return number
