"""Path conditions on unknown numbers, as decision diagrams whose edges are intervals.

A condition is an integer, and its negation is the negative. Equal conditions are the same integer, so
`x < 3 and x == 5` is `NEVER` and `x < 3 or x > 2` is `ALWAYS`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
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


class _Test(NamedTuple):
    unknown: Unknown
    ends: tuple[int, ...]
    outcomes: tuple[Condition, ...]
    """What remains to be tested in the interval before each of `ends`."""


class Conditions:
    """The unknown that was tested last is at the top, which makes entering and leaving a branch cheap."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._tests = [_Test(Unknown(1, 0, False), (), ())] * 2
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
        return self._test(unknown, ((low, NEVER), (high, ALWAYS), (unknown.size, NEVER)))

    def both(self, a: Condition, b: Condition) -> Condition:
        result = self._known(a, b)
        pending = [] if result else [(a, b)]
        most_work = self.work + _MAX_WORK_AT_ONCE
        while pending:
            self._budget.spend(3)
            self.work += 1
            if self.work > most_work:
                raise TooEntangledError("its branch conditions are too entangled")
            left, right = pending[-1]
            unknown, pieces = self._align(left, right)
            outcomes = [self._known(x, y) for _, x, y in pieces]
            if not all(outcomes):
                pending += [piece[1:] for piece, done in zip(pieces, outcomes, strict=True) if not done]
                continue
            result = self._test(unknown, zip([piece[0] for piece in pieces], outcomes, strict=True))
            self._conjunctions[(left, right) if left < right else (right, left)] = result
            pending.pop()
        return result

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
            unknown = self._tests[abs(pending[-1])].unknown
            if pending[-1] in done:
                pending.pop()
                continue
            ends, outcomes = self._intervals(pending[-1], unknown)
            if waiting := [outcome for outcome in outcomes if outcome not in done]:
                pending += waiting
            elif is_bound(unknown):
                done[pending.pop()] = -self.any(-done[outcome] for outcome in outcomes)
            else:
                done[pending.pop()] = self._test(
                    unknown, zip(ends, map(done.__getitem__, outcomes), strict=True)
                )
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
                pending += map(abs, self._tests[number].outcomes)
        return {self._tests[number].unknown for number in seen - {ALWAYS}}

    def _edges(self, condition: Condition) -> list[tuple[Literal, Condition]]:
        unknown = self._tests[abs(condition)].unknown
        ends, outcomes = self._intervals(condition, unknown)
        bounds = zip((0, *ends), ends, outcomes, strict=False)
        return [(Literal(unknown, low, high), outcome) for low, high, outcome in bounds]

    def _known(self, a: Condition, b: Condition) -> Condition:
        """The conjunction, or 0 if it has yet to be worked out."""
        if a == b or b == ALWAYS:
            return a
        if a == ALWAYS:
            return b
        if a in (NEVER, -b) or b == NEVER:
            return NEVER
        return self._conjunctions.get((a, b) if a < b else (b, a), 0)

    def _align(self, a: Condition, b: Condition) -> tuple[Unknown, list[tuple[int, Condition, Condition]]]:
        """The topmost unknown, and what is left of both conditions in each of its intervals."""
        first, second = self._tests[abs(a)].unknown, self._tests[abs(b)].unknown
        unknown = first if first.rank > second.rank else second
        (a_ends, a_rests), (b_ends, b_rests) = self._intervals(a, unknown), self._intervals(b, unknown)
        pieces = []
        i = j = 0
        while i < len(a_ends):
            end = min(a_ends[i], b_ends[j])
            pieces.append((end, a_rests[i], b_rests[j]))
            i, j = i + (a_ends[i] == end), j + (b_ends[j] == end)
        return unknown, pieces

    def _intervals(self, condition: Condition, unknown: Unknown) -> tuple[Sequence[int], Sequence[Condition]]:
        tested, ends, outcomes = self._tests[abs(condition)]
        if tested is not unknown:
            return (unknown.size,), (condition,)
        return ends, outcomes if condition > 0 else [-outcome for outcome in outcomes]

    def _test(self, unknown: Unknown, pieces: Iterable[tuple[int, Condition]]) -> Condition:
        ends: list[int] = []
        outcomes: list[Condition] = []
        for end, outcome in pieces:
            if outcomes and outcomes[-1] == outcome:
                ends[-1] = end
            elif end > (ends[-1] if ends else 0):
                ends.append(end)
                outcomes.append(outcome)
        if len(outcomes) == 1:
            return outcomes[0]
        sign = 1 if outcomes[0] > 0 else -1
        test = _Test(unknown, tuple(ends), tuple([sign * outcome for outcome in outcomes]))
        if test not in self._numbers:
            self._numbers[test] = len(self._tests)
            self._tests.append(test)
            self.sizes.append(1 + sum(self.sizes[abs(outcome)] for outcome in set(outcomes)))
        return sign * self._numbers[test]
