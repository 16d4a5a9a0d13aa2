"""The solver: finds witnesses by propagation and backtracking, in the manner of DPLL."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from irlens.constraints.polynomials import Polynomial, degree, is_constant, pivots, variable, variables
from irlens.constraints.presolve import Equations
from irlens.constraints.ranges import digit_sum
from irlens.flow.budget import Budget

_MAX_WRAPS = 4
_MAX_PROBE_DEGREE = 12
_MAX_PROBE_VISITS = 400

Assignment = list[int]
"""A value for each variable."""


class Solver:
    """Values are assigned at once where the equations leave one choice, and otherwise in the given order."""

    def __init__(
        self, equations: Equations, order: Sequence[int], budget: Budget, extra: Sequence[Polynomial] = ()
    ) -> None:
        self._ring, self._ranges, self._order, self._budget = equations.ring, equations.ranges, order, budget
        budget.spend(len(equations.variable_of) // 8)
        self._polynomials = [*equations.polynomials, *extra]
        self._variables = [*equations.variables, *map(variables, extra)]
        self._applications = equations.applications
        self._watchers = equations.occurrences.copy()
        """The position of an application counts on from the last polynomial."""
        watched = [*map(variables, extra), *({a.result, *a.operands} for a in self._applications)]
        for position, indices in enumerate(watched, len(equations.polynomials)):
            for index in indices:
                self._watchers[index] = [*self._watchers[index], position]
        self._random = Random(0)
        self.values = equations.constants.copy()
        self.trail: list[int] = []
        """The assigned variables, in order."""
        self.max_enumerated = 32
        """A variable with more possible values than this has only some of them tried."""
        self.is_exhaustive = True
        """No search has left a possibility out."""
        self._pending = deque(range(len(self._polynomials) + len(self._applications)))
        self._queued = set(self._pending)
        self.is_consistent = self._propagate()
        """False if propagation alone shows that there is no witness."""

    def assign(self, values: Mapping[int, int]) -> bool:
        """False on a conflict, after which the caller must `undo`."""
        return all(self._set(index, value) for index, value in values.items()) and self._propagate()

    def undo(self, length: int) -> None:
        """Cuts the trail back."""
        while len(self.trail) > length:
            self.values[self.trail.pop()] = None
        self._pending.clear()
        self._queued.clear()

    def _set(self, index: int, value: int) -> bool:
        if self.values[index] is not None:
            return self.values[index] == value
        if (ends := self._ranges.get(index)) and (value - ends[0]) % self._ring.prime > ends[1] - ends[0]:
            return False
        self.values[index] = value
        self.trail.append(index)
        self._pending += [position for position in self._watchers[index] if position not in self._queued]
        self._queued.update(self._watchers[index])
        return True

    def _propagate(self) -> bool:
        while self._pending:
            position = self._pending.popleft()
            holds = self._visit(position) if position < len(self._polynomials) else self._apply(position)
            self._queued.discard(position)
            if not holds:
                return False
        return True

    def _apply(self, position: int) -> bool:
        result, operands, function, _ = self._applications[position - len(self._polynomials)]
        self._budget.spend(2 + len(operands) // 8)
        known = [value for index in operands if (value := self.values[index]) is not None]
        return len(known) < len(operands) or self._set(result, function(known))

    def _visit(self, position: int) -> bool:
        """Whatever it assigns satisfies the equation, so that this needs no second visit."""
        polynomial, values = self._polynomials[position], self.values
        self._budget.spend(2 + len(polynomial) // 8)
        if len(polynomial) > 16 and degree(polynomial) == 1:
            unknowns = {index for index in self._variables[position] if values[index] is None}
            if len(unknowns) > 1 and not self._ranges.keys() >= unknowns:
                return True
        self._budget.spend(len(polynomial))
        rest = self._ring.evaluated(polynomial, values)
        if is_constant(rest):
            return not rest
        unknowns = variables(rest)
        if len(unknowns) == 1:
            roots = self._roots(rest)
            return len(roots) > 1 or (bool(roots) and self._set(unknowns.pop(), roots[0]))
        if degree(rest) > 1 or not self._ranges.keys() >= unknowns:
            return True
        self._budget.spend(2 * len(rest))
        digits = digit_sum(self._ring, {m[0]: c for m, c in rest.items() if m}, self._ranges)
        if digits is None or digits.span > _MAX_WRAPS * self._ring.prime:
            return True
        choices = digits.solutions(-rest.get((), 0), self._ring.prime)
        return len(choices) > 1 or (bool(choices) and all(self._set(*digit) for digit in choices[0].items()))

    def _roots(self, polynomial: Polynomial) -> list[int]:
        if degree(polynomial) - min(map(len, polynomial)) > 1:
            self._budget.spend(degree(polynomial) * self._ring.prime.bit_length() * 2)
        return self._ring.roots(polynomial)

    def solutions(
        self,
        preferred: Mapping[int, int],
        max_conflicts: float,
        is_dead_end: Callable[[], bool] = lambda: False,
    ) -> Iterator[Assignment]:
        """The witnesses that extend the present assignment, which is restored when they run out.

        A variable that is not in the order has its preferred value.
        """
        order, values, start = self._order, self.values, len(self.trail)
        decisions: list[tuple[int, int, Iterator[int]]] = []
        turn, holds = 0, self.is_consistent
        while True:
            if holds and not is_dead_end():
                while turn < len(order) and values[order[turn]] is not None:
                    turn += 1
                if turn < len(order):
                    decisions.append((turn, len(self.trail), self._choices(order[turn], preferred)))
                else:
                    self._budget.spend(len(values) // 8)
                    yield [preferred.get(k, 0) if value is None else value for k, value in enumerate(values)]
            elif (max_conflicts := max_conflicts - 1) < 0:
                self.is_exhaustive = False
                break
            value = None
            while decisions and value is None:
                turn, length, choices = decisions[-1]
                self.undo(length)
                if (value := next(choices, None)) is None:
                    decisions.pop()
            if value is None:
                break
            self._budget.spend(2)
            holds = self.assign({order[turn]: value})
        self.undo(start)

    def solve(
        self,
        values: Mapping[int, int],
        preferred: Mapping[int, int],
        max_conflicts: int,
        is_dead_end: Callable[[], bool] = lambda: False,
    ) -> Assignment | None:
        """A witness with these further values. The present assignment stays as it is."""
        start = len(self.trail)
        found = (
            next(self.solutions(preferred, max_conflicts, is_dead_end), None) if self.assign(values) else None
        )
        self.undo(start)
        return found

    def possible_values(self, index: int) -> Sequence[int] | None:
        """All that its range allows, if they are few."""
        low, high = self._ranges.get(index, (0, self._ring.prime - 1))
        return (
            [value % self._ring.prime for value in range(low, high + 1)]
            if high - low < self.max_enumerated
            else None
        )

    def _choices(self, index: int, preferred: Mapping[int, int]) -> Iterator[int]:
        first = preferred.get(index)
        if first is not None:
            yield first
        expressed = {index: variable(index)}
        choices = self.possible_values(index) or self._probe(index, expressed)
        if choices is None:
            self.is_exhaustive = False
            low, high = self._ranges.get(index, (0, self._ring.prime - 1))
            guesses = [self._random.randint(2, 99), 0, 1, self._random.randint(low, high)]
            guesses += islice(self._into_ranges(index, expressed), 2)
            choices = list(dict.fromkeys(guess % self._ring.prime for guess in guesses))
        yield from (choice for choice in choices if choice != first)

    def _into_ranges(self, index: int, expressed: Mapping[int, Polynomial]) -> Iterator[int]:
        """Values of the variable that put one which follows from it linearly in the middle of its range."""
        for other, value in expressed.items():
            if other != index and other in self._ranges and degree(value) == 1:
                middle = self._ring.constant(sum(self._ranges[other]) // 2)
                yield from self._ring.roots(self._ring.subtract(value, middle))

    def _probe(self, index: int, expressed: dict[int, Polynomial]) -> list[int] | None:
        """Propagates the variable as an unknown, until an equation in it alone gives all that it can be.

        `expressed` collects the variables that are polynomials in it.
        """
        ring, pending = self._ring, list(self._watchers[index])
        for visits, position in enumerate(pending):
            if visits > _MAX_PROBE_VISITS:
                break
            if position >= len(self._polynomials):
                continue
            self._budget.spend(2 + len(self._polynomials[position]))
            rest = ring.evaluated(self._polynomials[position], self.values)
            unknowns = variables(rest).difference(expressed)
            highest = max(
                (sum(degree(expressed.get(v, {})) for v in monomial) for monomial in rest), default=0
            )
            if len(unknowns) > 1 or highest > _MAX_PROBE_DEGREE:
                continue
            self._budget.spend(len(rest) * (1 + highest))
            rest = ring.substituted(rest, expressed)
            unknowns = variables(rest) - {index}
            if rest and not unknowns:
                return self._roots(rest)
            for solved in unknowns.intersection(pivots(rest)):
                expressed[solved] = ring.solved_for(rest, solved)
                pending += self._watchers[solved]
        return None
