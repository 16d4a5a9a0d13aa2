"""The cause of a counterexample: the first signal on which its witnesses differ, and why that is free."""

from __future__ import annotations

from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.llzk.counterexamples import Counterexample
from irlens.constraints.polynomials import collect, degree, is_constant, variables
from irlens.constraints.ranges import digit_sum
from irlens.constraints.system import Constraint, Phrase, SignalKind, SignalPath

if TYPE_CHECKING:
    from irlens.constraints.llzk.instance import Instance, InstanceKey


class Diagnosis(NamedTuple):
    output: SignalPath
    """One on which the witnesses differ."""
    cause: Phrase
    component: InstanceKey | None = None
    """The subcomponent at fault, if it is one."""


def diagnose(instance: Instance, counterexample: Counterexample) -> Diagnosis:
    return _Diagnoser(instance, counterexample).diagnosis()


class _Diagnoser:
    def __init__(self, instance: Instance, counterexample: Counterexample) -> None:
        self._instance, self._system = instance, instance.system
        self._first, second = counterexample.signals
        self._differing = {s for s, value in enumerate(self._first) if value != second[s]}
        turns = {path: turn for turn, path in enumerate(instance.assignments)}
        self._turns = [
            -2
            if kind is SignalKind.INPUT
            else turns.get(path, len(turns) if kind is SignalKind.OUTPUT else -1)
            for kind, path in self._system.signals
        ]

    def _path(self, signal: int) -> SignalPath:
        return self._system.signals[signal].path

    def _name(self, signal: int) -> str:
        return self._instance.signal_name(signal)

    def _constraints_on(self, signal: int) -> list[Constraint]:
        return [c for c in self._system.constraints if any(signal in monomial for monomial in c.polynomial)]

    def _latest(self, constraint: Constraint) -> int:
        return max(variables(constraint.polynomial), key=self._turns.__getitem__)

    def diagnosis(self) -> Diagnosis:
        system, named = self._system, sorted(s for s in self._differing if self._path(s))
        output = next(self._path(s) for s in named if system.signals[s].kind is SignalKind.OUTPUT)
        root = min(named, key=self._turns.__getitem__)
        for call in system.calls:
            changed = {its: ours for its, ours in call.arguments.items() if ours in self._differing}
            are_outputs = changed and all(call.system.signals[s].kind is SignalKind.OUTPUT for s in changed)
            if are_outputs and (root in changed.values() or not self._instance.assignments):
                cause = (f"the subcomponent {self._instance.name(call.path)} is under-constrained",)
                culprit = next((c.key for c in self._instance.components if c.system is call.system), None)
                return Diagnosis(output, cause, culprit)
        for path in system.uncalled:
            if any(self._path(signal)[: len(path)] == path for signal in named):
                return Diagnosis(output, (f"the @constrain of {self._instance.name(path)} is never called",))
        return Diagnosis(output, self._vanishing(root) or self._bad_sum(root) or self._missing(root))

    def _vanishing(self, signal: int) -> Phrase | None:
        for polynomial, op, _ in self._constraints_on(signal):
            terms = collect(polynomial, {signal})
            factor = terms.get((signal,), {})
            is_fixed = not is_constant(factor) and self._differing.isdisjoint(variables(factor))
            if (
                is_fixed
                and max(map(len, terms)) == 1
                and not self._system.ring.evaluated(factor, self._first)
            ):
                condition = self._system.ring.spell_equation(factor, self._name)
                free = f"{self._name(signal)} is free when {condition}, since the constraint at "
                return free, op, " then holds for any value"
        return None

    def _bad_sum(self, signal: int) -> Phrase | None:
        equations, ring = self._instance.flat_equations, self._system.ring
        ranges = {
            s: equations.ranges[v]
            for s in self._differing
            if (v := equations.variable_of[s]) in equations.ranges
        }
        for polynomial, op, _ in self._constraints_on(signal):
            changed = variables(polynomial) & self._differing
            if degree(polynomial) > 1 or len(changed) < 2 or changed.isdisjoint(ranges):
                continue
            if unbounded := sorted(changed - ranges.keys()):
                term = unbounded[0]
                is_sibling = any(self._path(term)[:2] == self._path(s)[:2] for s in changed & ranges.keys())
                if is_sibling or len(self._constraints_on(term)) == 1:
                    return self._short_loop(term) or (f"nothing bounds {self._name(term)} in the sum at ", op)
            elif digit_sum(ring, {s: polynomial[s,] for s in sorted(changed)}, ranges):
                return "the sum at ", op, " can wrap around the prime"
            else:
                return "the weights of the sum at ", op, " let different terms give the same total"
        return None

    def _short_loop(self, signal: int) -> Phrase | None:
        """The element before this last one has a constraint, in a loop, that this one lacks."""
        path, at_path = self._path(signal), self._system.at_path
        own = {
            constraint.op for constraint in self._constraints_on(signal) if self._latest(constraint) == signal
        }
        for position, index in enumerate(path):
            if position and isinstance(index, int):
                before, after = (
                    at_path.get((*path[:position], index + step, *path[position + 1 :])) for step in (-1, 1)
                )
                for constraint in (
                    self._constraints_on(before) if before is not None and after is None else ()
                ):
                    loops = [op for op in constraint.op.ancestors() if op.name in ("scf.for", "scf.while")]
                    if loops and constraint.op not in own and self._latest(constraint) == before:
                        return "the loop at ", loops[0], f" stops one short of {self._name(signal)}"
        return None

    def _missing(self, signal: int) -> Phrase:
        if short := self._short_loop(signal):
            return short
        name, assignment = self._name(signal), self._instance.assignments.get(self._path(signal))
        assigned = ("is assigned at ", assignment, " but never constrained") if assignment else ()
        if signal not in self._system.mentions():
            return f"{name} is in no constraint", *((": it ", *assigned) if assigned else ())
        constraints = self._constraints_on(signal)
        own = [constraint for constraint in constraints if self._latest(constraint) == signal]
        if assigned and not own:
            return f"{name} ", *assigned
        where = (" at ", (own or constraints)[0].op) if constraints else ()
        return (
            "the constraint" + "s" * (not where),
            *where,
            f" allow{'s' * bool(where)} {name} more than one value",
        )
