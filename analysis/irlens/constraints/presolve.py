"""Presolving: a constraint system with its copies merged and its constants propagated."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property

from irlens.constraints.polynomials import Polynomial, degree, is_constant, variables
from irlens.constraints.ranges import Interval, infer_ranges
from irlens.constraints.system import Application, ConstraintSystem, Dependency, SignalKind
from irlens.flow.budget import Budget
from irlens.flow.union_find import UnionFind
from irlens.ir.core import Op


class Equations:
    """What the prover and the solver work on. A variable is the first of some signals that are equal."""

    def __init__(
        self, system: ConstraintSystem, budget: Budget, summaries: Sequence[Dependency] = ()
    ) -> None:
        """The system's calls are left out, but for the `summaries` given."""
        self.system, self.ring, self._budget = system, system.ring, budget
        budget.spend(len(system.signals) + sum(len(c.polynomial) for c in system.constraints))
        names = self.variable_of = _merged_copies(system)
        self.inputs = list(dict.fromkeys(names[s] for s in system.of_kind(SignalKind.INPUT)))
        self.outputs = list(dict.fromkeys(names[s] for s in system.of_kind(SignalKind.OUTPUT)))
        self.polynomials: list[Polynomial] = []
        self.ops: list[Op] = []
        self.occurrences: list[list[int]] = [[] for _ in names]
        """For each variable, the positions in `polynomials` of those that have it."""
        for constraint in system.constraints:
            if polynomial := self.ring.renamed(constraint.polynomial, names):
                for index in variables(polynomial):
                    self.occurrences[index].append(len(self.polynomials))
                self.polynomials.append(polynomial)
                self.ops.append(constraint.op)
        self.applications = [
            Application(names[a.result], [names[s] for s in a.operands], a.function, a.op)
            for a in system.applications
        ]
        self.dependencies = [
            Dependency(list({names[s] for s in sources}), [names[s] for s in targets], op)
            for sources, targets, op in (
                *summaries,
                *system.dependencies,
                *((a.operands, [a.result], a.op) for a in system.applications),
            )
        ]
        self.constants: list[int | None] = [None] * len(names)
        self.fixed_by: dict[int, Op] = {}
        """The constraint that makes each of the `constants` one."""
        self.contradiction: Op | None = None
        """A constraint that nothing satisfies together with the others, if that is plain."""
        self._propagate_constants()
        self.variables = [variables(polynomial) for polynomial in self.polynomials]

    def _propagate_constants(self) -> None:
        pending = deque(position for position, p in enumerate(self.polynomials) if len(p) <= 2)
        queued = set(pending)
        while pending:
            queued.remove(position := pending.popleft())
            self._budget.spend(len(self.polynomials[position]))
            polynomial = self.polynomials[position] = self.ring.evaluated(
                self.polynomials[position], self.constants
            )
            if is_constant(polynomial):
                self.contradiction = self.contradiction or (self.ops[position] if polynomial else None)
            elif len(polynomial) == 1 + (() in polynomial) and degree(polynomial) == 1:
                (index,) = max(polynomial)
                self.constants[index], self.fixed_by[index] = (
                    self.ring.roots(polynomial)[0],
                    self.ops[position],
                )
                pending += (other for other in self.occurrences[index] if other not in queued)
                queued.update(self.occurrences[index])

    @cached_property
    def ranges(self) -> dict[int, Interval]:
        names = self.variable_of
        bounds = [
            (names[signal], (low, high))
            for signal, low, high, when in self.system.bounds
            if when is None or self.constants[names[when[0]]] == when[1]
        ]
        return infer_ranges(self.ring, self.polynomials, self.occurrences, bounds, self._budget)


def _merged_copies(system: ConstraintSystem) -> list[int]:
    copies: UnionFind[int] = UnionFind()
    for constraint in system.constraints:
        if len(constraint.polynomial) == 2:
            (left, a), (right, b) = constraint.polynomial.items()
            if len(left) == len(right) == 1 and a + b == system.ring.prime:
                copies.join(*sorted((copies.find(left[0]), copies.find(right[0]))))
    leaders = copies.leaders()
    return [leaders.get(index, index) for index in range(len(system.signals))]
