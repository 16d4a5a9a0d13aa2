"""Counterexamples and rejected witnesses: the search proposes them, and the interpreter confirms them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.counterexample_search import Pair, Search, sample_inputs
from irlens.constraints.llzk.witnesses import Assigned, Values
from irlens.constraints.polynomials import Polynomial, variables
from irlens.constraints.solver import Assignment
from irlens.constraints.system import SignalKind, SignalPath
from irlens.flow.arithmetic import SMALLEST_FIELD
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.ir.core import Op
from irlens.llzk.interpreter.control_flow import RunError
from irlens.llzk.interpreter.values import StopError

if TYPE_CHECKING:
    from irlens.constraints.llzk.instance import Instance

_MAX_CANDIDATES = 4
_STEPS_TO_COMPUTE, _STEPS_PER_SIGNAL = 20_000, 500
_MIN_SAMPLES = 2
_SHARE_FOR_MORE_SAMPLES = 40
"""Every sound struct pays for these, so they stop at this fraction of the budget."""


class Counterexample(NamedTuple):
    """Two witnesses that satisfy `@constrain`, have the same inputs, and differ in an output."""

    values: tuple[Values, Values]
    """Each has the inputs too."""
    signals: tuple[Sequence[int], Sequence[int]]
    """The same by the numbers of the struct's own system, auxiliary signals included."""
    inputs: dict[str, Any]
    witnesses: list[dict[str, Any]]
    """These and the inputs are in the JSON form of `run`."""


class Miss(NamedTuple):
    """The search gave no counterexample."""

    reason: str = ""
    """Why one that was found does not count, or why the search stopped short."""
    is_limit: bool = False


class Disagreement(NamedTuple):
    """A signal of the failing constraint on which the computed witness and the accepted one differ."""

    path: SignalPath
    assignment: Op
    computed: int
    accepted: int


class Rejection(NamedTuple):
    """A constraint refuses the computed witness, although another would do or else no input has one."""

    inputs: Values
    stack: list[Op]
    """The constraint, then the calls that led to it."""
    failure: str
    accepts_nothing: bool
    disagreement: Disagreement | None = None


class CounterexampleFinder:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._runs: dict[tuple[int, ...], tuple[dict[SignalPath, Assigned], int]] = {}
        self._budget = Budget(instance.circuit.steps)

    def _start(self) -> Search:
        """Each question has its own budget, so that its answer does not depend on earlier ones."""
        self._budget, self._paid = Budget(self._instance.circuit.steps), set[tuple[int, ...]]()
        self._equations = self._instance.flat_equations
        return Search(self._equations, self._generate, self._budget)

    def _input_values(self, inputs: Mapping[int, int] | Assignment) -> Values:
        names, system = self._equations.variable_of, self._instance.system
        return {system.signals[s].path: inputs[names[s]] for s in system.of_kind(SignalKind.INPUT)}

    def _computed(self, inputs: Mapping[int, int] | Assignment) -> dict[SignalPath, Assigned]:
        values = self._input_values(inputs)
        if (key := tuple(values.values())) not in self._runs:
            # A loop that runs to an input may never end, and the search can do without its witness.
            allowance = _STEPS_TO_COMPUTE + _STEPS_PER_SIGNAL * len(self._equations.variable_of)
            budget = Budget(min(allowance, self._budget.steps))
            self._runs[key] = self._instance.witnesses(budget).computed(values), budget.spent
        if key not in self._paid:
            self._paid.add(key)
            self._budget.spend(self._runs[key][1] // 2)
        return self._runs[key][0]

    def _generate(self, inputs: Mapping[int, int]) -> dict[int, int] | None:
        signals = self._equations.system.at_path
        return {
            signals[path]: int(value) for path, value in self._computed(inputs).items() if path in signals
        } or None

    def assignments(self) -> dict[SignalPath, Op]:
        with suppress(OutOfBudgetError):
            self._start()
            for computed in filter(None, map(self._computed, sample_inputs(self._equations))):
                return {path: value.op for path, value in computed.items()}
        return {}

    def _values(self, witness: Assignment) -> Values:
        """What no constraint has keeps its computed value, if that is at hand."""
        names, inputs = self._equations.variable_of, self._input_values(witness)
        computed = (
            self._runs.get(tuple(inputs.values()), ({}, 0))[0] if tuple(inputs.values()) in self._paid else {}
        )
        solved = {path: witness[names[signal]] for path, signal in self._equations.system.at_path.items()}
        return {path: int(value) for path, value in computed.items()} | solved

    def _failure(self, witness: Assignment) -> str:
        """Why `@constrain` does not accept it, in every field that it may mean."""
        values = self._values(witness)
        nondets = [witness[self._equations.variable_of[s]] for s in self._equations.system.nondets]
        if (
            not self._instance.is_field_named
            and max([*values.values(), *nondets], default=0) >= SMALLEST_FIELD
        ):
            return "it names no field, and what was found depends on the prime"
        for instance in self._instance.in_each_field():
            if error := instance.witnesses(Budget(4 * self._budget.steps)).failure(values, nondets):
                return f"a counterexample could not be confirmed: {error}"
        return ""

    def counterexample(self, obstacles: Sequence[Polynomial], known: Pair | None) -> Counterexample | Miss:
        reason = ""
        try:
            search = self._start()
            for pair in islice(
                chain([known] if known else [], search.counterexamples(obstacles)), _MAX_CANDIDATES
            ):
                if not (reason := self._failure(pair[0]) or self._failure(pair[1])):
                    return self._described(pair)
        except (OutOfBudgetError, StopError) as error:
            return Miss(reason or str(error), not reason and isinstance(error, OutOfBudgetError))
        return Miss(reason)

    def _described(self, pair: Pair) -> Counterexample:
        first, second = map(self._values, pair)
        witnesses = self._instance.witnesses(Budget(4 * self._budget.steps))
        (inputs, members), (_, others) = witnesses.as_json(first), witnesses.as_json(second)
        own = self._equations.variable_of[: len(self._instance.system.signals)]
        signals = [pair[0][index] for index in own], [pair[1][index] for index in own]
        return Counterexample((first, second), signals, inputs, [members, others])

    def rejection(self) -> Rejection | None:
        with suppress(OutOfBudgetError):
            search, is_any_accepted, refused = self._start(), False, None
            for inputs in self._samples():
                is_refused = search.refuses(inputs)
                is_any_accepted |= is_refused is False
                if not is_refused:
                    continue
                refused = refused or inputs
                if (other := search.accepted_instead(inputs)) and (found := self._confirmed(other)):
                    return found
            if not is_any_accepted and (
                self._equations.contradiction or (refused is not None and search.accepts_nothing())
            ):
                return self._without_witness(
                    self._input_values(refused or next(self._samples())), refused is not None
                )
        return None

    def _samples(self) -> Iterator[dict[int, int]]:
        for position, inputs in enumerate(sample_inputs(self._equations)):
            if position < _MIN_SAMPLES or self._budget.spent < self._budget.steps // _SHARE_FOR_MORE_SAMPLES:
                yield inputs

    def _failed_constraint(self, inputs: Values, is_computed: bool = True) -> RunError | None:
        """Under both readings of aggregates, since a lost write is no evidence. Nor is an unwritten read."""
        errors = [
            instance.witnesses(Budget(4 * self._budget.steps), aggregates).failure(
                inputs, [0] * len(self._equations.system.nondets), is_computed
            )
            for instance in self._instance.in_each_field()
            for aggregates in ("copy", "alias")
        ]
        are_constraints = (
            e and e.stack and not e.culprit and e.stack[0].op.name.startswith("constrain.") for e in errors
        )
        return errors[0] if all(are_constraints) else None

    def _confirmed(self, accepted: Assignment) -> Rejection | None:
        inputs = self._input_values(accepted)
        if self._failure(accepted) or not (error := self._failed_constraint(inputs)):
            return None
        stack = [entry.op for entry in error.stack]
        return Rejection(inputs, stack, str(error), False, self._disagreement(stack[0], accepted))

    def _disagreement(self, op: Op, accepted: Assignment) -> Disagreement | None:
        system, computed, other = self._equations.system, self._computed(accepted), self._values(accepted)
        values = [computed.get(path, other.get(path)) for _, path in system.signals]
        for constraint in system.constraints:
            if constraint.op is op and system.ring.evaluated(constraint.polynomial, values):
                paths = (system.signals[signal].path for signal in variables(constraint.polynomial))
                if differing := [
                    path for path in paths if path in computed and computed[path] != other[path]
                ]:
                    path = max(differing, key=lambda path: computed[path].turn)
                    return Disagreement(path, computed[path].op, int(computed[path]), other[path])
        return None

    def _without_witness(self, inputs: Values, is_computed: bool) -> Rejection | None:
        if not self._instance.is_field_named and not all(
            Search(other.flat_equations, lambda inputs: None, self._budget).accepts_nothing()
            for other in self._instance.in_each_field()
        ):
            return None
        error = self._failed_constraint(inputs, is_computed)
        return Rejection(inputs, [entry.op for entry in error.stack], str(error), True) if error else None
