"""Constraint systems: polynomial equations over the signals of one struct, and its calls of subcomponents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property

from irlens.adt.named_tuple import NamedTuple
from irlens.constraints.polynomials import Polynomial, Ring, variables
from irlens.flow.budget import Budget
from irlens.ir.core import Op

SignalPath = tuple[str | int, ...]
"""The number of an argument of `@constrain`, then members, records and indices. `SELF` starts a member."""
SELF = 0
Phrase = tuple[str | Op, ...]
"""A sentence in which an op stands for its line, which an edit elsewhere may change."""


class SignalKind(Enum):
    INPUT = auto()
    OUTPUT = auto()
    PRIVATE = auto()
    """A member that is not public, or a part of a subcomponent."""
    AUXILIARY = auto()
    """An intermediate result or an `llzk.nondet`. It has no path."""


class Signal(NamedTuple):
    kind: SignalKind
    path: SignalPath = ()


class Constraint(NamedTuple):
    polynomial: Polynomial
    """Must be zero."""
    op: Op
    is_auxiliary: bool = False
    """It only defines an auxiliary signal."""


class Application(NamedTuple):
    """An op that is no polynomial, such as a comparison: the result is a function of the operands."""

    result: int
    operands: Sequence[int]
    function: Callable[[list[int]], int]
    op: Op


class Bound(NamedTuple):
    """A signal is from `low` to `high`; if there is a condition, then where that signal has that value."""

    signal: int
    low: int
    high: int
    condition: tuple[int, int] | None = None


class Dependency(NamedTuple):
    """A functional dependency: two witnesses that agree on all the sources agree on the targets."""

    sources: Sequence[int]
    targets: Sequence[int]
    op: Op


class Call(NamedTuple):
    """A subcomponent's `@constrain`."""

    system: ConstraintSystem
    path: SignalPath
    """The subcomponent's."""
    arguments: dict[int, int]
    """The caller's signal for each input and output of the callee."""
    determined: frozenset[int]
    """The callee's signals that its inputs are proved to determine."""
    op: Op
    nondets_before: int
    """How many of the caller's `nondets` come before it."""


class Gap(NamedTuple):
    """Something that could not be modelled, so that constraints may be missing."""

    reason: str
    op: Op | None = None


class ConstraintSystem:
    """Signals are numbered. Each witness that satisfies the struct satisfies this, gaps or not."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.signals: list[Signal] = []
        self.constraints: list[Constraint] = []
        self.applications: list[Application] = []
        self.bounds: list[Bound] = []
        self.dependencies: list[Dependency] = []
        self.calls: list[Call] = []
        self.nondets: list[int] = []
        """The signals of the `llzk.nondet` ops, in the order in which those run."""
        self.gaps: list[Gap] = []
        self.limit = ""
        """Why it was not built to its end, if a budget is the reason."""
        self.uncalled: dict[SignalPath, None] = {}
        """The subcomponents whose `@constrain` is never called."""
        self.at_path: dict[SignalPath, int] = {}

    def signal(self, kind: SignalKind, path: SignalPath = ()) -> int:
        """The signal at a path, made if there is none; without a path, a new one."""
        if path in self.at_path:
            return self.at_path[path]
        if path:
            self.at_path[path] = len(self.signals)
        self.signals.append(Signal(kind, path))
        return len(self.signals) - 1

    def of_kind(self, kind: SignalKind) -> list[int]:
        return [index for index, signal in enumerate(self.signals) if signal.kind is kind]

    def mentions(self) -> dict[int, list[Op]]:
        """For each signal that is constrained or passed to a subcomponent, the ops that do so."""
        found: dict[int, list[Op]] = {}
        for signals, op in (
            *((variables(constraint.polynomial), constraint.op) for constraint in self.constraints),
            *((application.operands, application.op) for application in self.applications),
            *((call.arguments.values(), call.op) for call in self.calls),
        ):
            for signal in signals:
                found.setdefault(signal, []).append(op)
        return found

    @cached_property
    def flat_size(self) -> int:
        """The signals and terms in it and in all its subcomponents. Ask once it is complete."""
        own = len(self.signals) + sum(len(constraint.polynomial) for constraint in self.constraints)
        return own + sum(call.system.flat_size for call in self.calls)

    def flattened(self, budget: Budget) -> ConstraintSystem:
        """With the constraints of all subcomponents in place of the calls. Signals keep their numbers."""
        if not self.calls:
            return self
        budget.spend(self.flat_size)
        flat = ConstraintSystem(self.ring)
        flat.signals, flat.at_path, flat.gaps = self.signals.copy(), self.at_path.copy(), self.gaps
        flat._inline(self, list(range(len(self.signals))), (SELF,))
        return flat

    def _inline(self, system: ConstraintSystem, names: list[int], path: SignalPath) -> None:
        def all_of(signals: Sequence[int]) -> list[int]:
            return [names[signal] for signal in signals]

        for polynomial, op, is_auxiliary in system.constraints:
            self.constraints.append(Constraint(self.ring.renamed(polynomial, names), op, is_auxiliary))
        for result, operands, function, op in system.applications:
            self.applications.append(Application(names[result], all_of(operands), function, op))
        for signal, low, high, when in system.bounds:
            self.bounds.append(Bound(names[signal], low, high, when and (names[when[0]], when[1])))
        self.dependencies += (
            Dependency(all_of(d.sources), all_of(d.targets), d.op) for d in system.dependencies
        )
        done = 0
        for call in system.calls:
            self.nondets += all_of(system.nondets[done : call.nondets_before])
            done, inner_path = call.nondets_before, path + call.path[1:]
            inner = [
                names[call.arguments[index]]
                if index in call.arguments
                else self.signal(kind, own_path and inner_path + own_path[1:])
                for index, (kind, own_path) in enumerate(call.system.signals)
            ]
            inputs = [inner[index] for index in call.system.of_kind(SignalKind.INPUT)]
            self.dependencies.append(Dependency(inputs, [inner[index] for index in call.determined], call.op))
            self._inline(call.system, inner, inner_path)
        self.nondets += all_of(system.nondets[done:])

    def call_summaries(self, assume_determined: bool = False) -> list[Dependency]:
        """What is proved of each subcomponent, or what would be if all were determined."""
        summaries = []
        for call in self.calls:
            inputs = [call.arguments[index] for index in call.system.of_kind(SignalKind.INPUT)]
            targets = [
                ours for its, ours in call.arguments.items() if assume_determined or its in call.determined
            ]
            summaries.append(Dependency(inputs, targets, call.op))
        return summaries
