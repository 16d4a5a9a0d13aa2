"""The search for counterexamples, and for inputs whose computed witness is refused."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import inf, prod
from random import Random

from irlens.constraints.groebner import Ideal
from irlens.constraints.polynomials import Polynomial, collect, degree, is_constant, variables
from irlens.constraints.presolve import Equations
from irlens.constraints.solver import Assignment, Solver
from irlens.flow.budget import Budget

Pair = tuple[Assignment, Assignment]
Generator = Callable[[Mapping[int, int]], Mapping[int, int] | None]
"""The witness generator: from values of the input variables to signals, in the order of their assignment."""

_MAX_CONFLICTS = 40
_MAX_CONFLICTS_AFTER_MOVE = 6
_MAX_OUTPUTS_MOVED = 4
_MAX_MEMBER_SAMPLES = 6
_MAX_INPUTS_ENUMERATED = 4096
_MAX_VALUES_ENUMERATED = 256


def sample_inputs(equations: Equations) -> Iterator[dict[int, int]]:
    """Most circuits accept one of these: small numbers, bits, zeros, ones, or any elements."""
    random, prime = Random(0), equations.ring.prime
    kinds: list[Callable[[int], int]] = [
        lambda position: 2 + position,
        lambda position: random.randrange(2),
        lambda position: random.randrange(prime),
        lambda position: 0,
        lambda position: 1,
        lambda position: random.randrange(4),
        lambda position: random.randrange(2),
        lambda position: random.randrange(1 << random.choice((2, 4, 8, 16, 32))),
    ]
    for kind in kinds:
        yield {index: kind(position) % prime for position, index in enumerate(equations.inputs)}


def _constrained_variables(equations: Equations) -> set[int]:
    applied = ((a.result, *a.operands) for a in equations.applications)
    return set(equations.outputs).union(*equations.variables, *applied)


def enumerate_witnesses(equations: Equations, budget: Budget) -> Pair | bool:
    """Goes through the witnesses, if they are few. Gives a counterexample, or whether it saw them all."""
    relevant = _constrained_variables(equations)
    inputs = [index for index in equations.inputs if index in relevant]
    sizes = (
        high - low + 1 for low, high in (equations.ranges.get(v, (1, equations.ring.prime)) for v in inputs)
    )
    if prod(sizes) > _MAX_INPUTS_ENUMERATED:
        return False
    solver = Solver(equations, list(dict.fromkeys([*inputs, *equations.outputs, *sorted(relevant)])), budget)
    solver.max_enumerated = _MAX_VALUES_ENUMERATED
    seen: dict[tuple[int | None, ...], Assignment] = {}

    def key() -> tuple[int | None, ...]:
        return tuple([solver.values[index] for index in inputs])

    def is_dead_end() -> bool:
        earlier = seen.get(key())
        is_repeat = earlier is not None and all(solver.values[v] == earlier[v] for v in equations.outputs)
        return is_repeat or not solver.is_exhaustive

    for witness in solver.solutions({}, inf, is_dead_end):
        if (earlier := seen.setdefault(key(), witness)) is not witness:
            return earlier, witness
    return solver.is_exhaustive


class Search:
    def __init__(self, equations: Equations, generator: Generator, budget: Budget) -> None:
        self._equations, self._generator, self._budget = equations, generator, budget

    def _computed(self, inputs: Mapping[int, int]) -> dict[int, int]:
        """The inputs, and what the generator makes of them. Of equal signals, the first assigned counts."""
        values = dict(inputs)
        for signal, value in (self._generator(inputs) or {}).items():
            values.setdefault(self._equations.variable_of[signal], value)
        return values

    @cached_property
    def _order(self) -> list[int]:
        """The generator's, so that what follows from a changed value is solved for and not kept.

        But digits go before the other variables of their sum, which can then absorb any choice of them.
        """
        equations, relevant = self._equations, _constrained_variables(self._equations)
        runs = (self._computed(inputs) for inputs in sample_inputs(equations))
        computed = next((run for run in runs if len(run) > len(equations.inputs)), equations.inputs)
        by_first_use = (sorted(indices) for indices in equations.variables)
        order = [v for v in dict.fromkeys(chain(computed, *by_first_use, sorted(relevant))) if v in relevant]
        turn: dict[int, float] = {index: position for position, index in enumerate(order)}
        bits = {index for index, (low, high) in equations.ranges.items() if high - low <= 1}
        for polynomial, indices in zip(equations.polynomials, equations.variables, strict=True):
            if not bits.isdisjoint(indices) and degree(polynomial) == 1:
                last = max(turn[index] for index in indices & bits)
                turn |= {index: max(turn[index], last + 0.5) for index in indices - bits}
        return sorted(order, key=turn.__getitem__)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._equations, self._order, self._budget)

    def _inputs_of(self, witness: Assignment) -> dict[int, int]:
        return {index: witness[index] for index in self._equations.inputs}

    def _witness_near(self, inputs: Mapping[int, int]) -> Assignment | None:
        """With these inputs or similar ones, and as far as possible what the generator computes for them."""
        found = self._solver.solve({}, self._computed(inputs), _MAX_CONFLICTS)
        if found is None or (accepted := self._inputs_of(found)) == inputs:
            return found
        return self._solver.solve(accepted, self._computed(accepted), _MAX_CONFLICTS_AFTER_MOVE) or found

    def accepts_nothing(self) -> bool:
        """True is a proof."""
        solver = Solver(self._equations, self._order, self._budget)
        return solver.solve({}, {}, _MAX_CONFLICTS * 10) is None and solver.is_exhaustive

    def accepted_instead(self, inputs: Mapping[int, int]) -> Assignment | None:
        """A witness near these inputs, for whose own inputs the generator's fails a constraint."""
        found = self._witness_near(inputs)
        return found if found and self.refuses(self._inputs_of(found)) else None

    def refuses(self, inputs: Mapping[int, int]) -> bool | None:
        """Whether no choice of auxiliary signals makes the generator's witness hold. None if it has none."""
        signals = self._generator(inputs)
        if signals is None:
            return None
        names, values = self._equations.variable_of, self._computed(inputs)
        if any(values[names[signal]] != value for signal, value in signals.items()):
            return True
        known = [values.get(index, constant) for index, constant in enumerate(self._equations.constants)]
        if None not in (known[index] for index in names) and not self._equations.applications:
            self._budget.spend(sum(map(len, self._equations.polynomials)))
            return any(self._equations.constants[v] not in (None, known[v]) for v in values) or any(
                self._equations.ring.evaluated(polynomial, known)
                for polynomial in self._equations.polynomials
            )
        self._solver.is_exhaustive = True
        return self._solver.solve(values, {}, _MAX_CONFLICTS) is None and self._solver.is_exhaustive

    def counterexamples(self, obstacles: Sequence[Polynomial]) -> Iterator[Pair]:
        """Tries ordinary inputs, then those at which a coefficient vanishes: first the prover's obstacles."""
        samples = map(self._witness_near, sample_inputs(self._equations))
        ordinary = [next(samples), next(samples)]
        tried = set()
        for first in chain(
            ordinary,
            self._where_zero(obstacles),
            samples,
            self._from_members(),
            self._where_zero(self._coefficients()),
        ):
            if first and (inputs := tuple(self._inputs_of(first).values())) not in tried:
                tried.add(inputs)
                if second := self._other_witness(first):
                    yield first, second

    def _from_members(self) -> Iterator[Assignment | None]:
        """Chooses the members, often at the ends of their ranges, and solves for the inputs."""
        inputs, ring, random = set(self._equations.inputs), self._equations.ring, Random(0)
        solver = Solver(self._equations, sorted(self._order, key=inputs.__contains__), self._budget)
        for _ in range(_MAX_MEMBER_SAMPLES):
            ranges = self._equations.ranges.items()
            ends = {
                v: random.choice((low, high, min(low + 1, high))) % ring.prime for v, (low, high) in ranges
            }
            yield solver.solve({}, ends, _MAX_CONFLICTS_AFTER_MOVE)

    def _coefficients(self) -> Iterator[Polynomial]:
        """In each equation, that of the variable which is assigned last."""
        turn = {index: position for position, index in enumerate(self._order)}
        for polynomial in self._equations.polynomials:
            if degree(polynomial) > 1:
                last = max(variables(polynomial), key=turn.__getitem__)
                if not is_constant(coefficient := collect(polynomial, {last}).get((last,), {})):
                    yield coefficient

    def _where_zero(self, coefficients: Iterable[Polynomial]) -> Iterator[Assignment | None]:
        equations = self._equations
        for coefficient in coefficients:
            for factor in equations.ring.factors(coefficient):
                solver = Solver(equations, self._order, self._budget, [factor, *self._remainders(factor)])
                yield solver.solve({}, {}, _MAX_CONFLICTS)

    def _remainders(self, factor: Polynomial) -> Iterator[Polynomial]:
        """What is left of the equations that have this factor in a coefficient, where it is zero."""
        ideal = Ideal(self._equations.ring, self._budget)
        ideal.add(factor)
        for position in self._equations.occurrences[ideal.basis[0][0][-1]]:
            polynomial = self._equations.polynomials[position]
            if degree(polynomial) > 1 and variables(rest := ideal.remainder(polynomial)) < variables(
                polynomial
            ):
                yield rest

    def _other_witness(self, first: Assignment) -> Assignment | None:
        """Moves one variable that the inputs leave open, and solves for the rest."""
        solver, outputs, preferred = self._solver, self._equations.outputs, dict(enumerate(first))

        def keeps_outputs() -> bool:
            self._budget.spend(len(open_outputs) // 16)
            return all(solver.values[index] == first[index] for index in open_outputs)

        start = len(solver.trail)
        try:
            solver.assign(self._inputs_of(first))
            open_outputs = [index for index in outputs if solver.values[index] is None]
            for move in self._moves(first, open_outputs) if open_outputs else ():
                if second := solver.solve(move, preferred, _MAX_CONFLICTS_AFTER_MOVE, keeps_outputs):
                    return second
            return None
        finally:
            solver.undo(start)

    def _moves(self, first: Assignment, outputs: list[int]) -> Iterator[dict[int, int]]:
        """The degrees of freedom go forwards to the outputs, and a moved output is solved backwards."""
        solver, prime, start = self._solver, self._equations.ring.prime, len(self._solver.trail)
        undecided, free = [index for index in self._order if solver.values[index] is None], []
        for index in undecided:
            if solver.values[index] is None:
                free.append(index)
                solver.assign({index: first[index]})
        solver.undo(start)
        random = Random(0)
        for index in dict.fromkeys([*outputs[:1], *free[:2], *outputs[:_MAX_OUTPUTS_MOVED], *free[::-1]]):
            ends = self._equations.ranges.get(index) or (random.randrange(prime), -first[index])
            others = solver.possible_values(index) or (0, 1, first[index] + 1, *ends)
            yield from (
                {index: value} for value in dict.fromkeys(v % prime for v in others) if value != first[index]
            )
        yield from ({index: int(not first[index])} for index in reversed(undecided) if first[index] in (0, 1))
        yield {}  # The last choices may have other roots.
