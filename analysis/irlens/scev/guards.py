"""Guards: the conditions that hold at a node, because of the branches and assumptions before it."""

from collections.abc import Callable, Iterator
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.dominators import dominators
from irlens.ir.core import Function, Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Computation, Operator
from irlens.scev.comparisons import CHECKING, COMPARING, Comparison, as_comparison
from irlens.scev.expressions import COULD_NOT_COMPUTE, Expr

MAX_GUARDS = 24
"""Only so many of the nearest conditions are heeded."""


class Outcome(NamedTuple):
    """That a value equals a number, or that it does not."""

    value: Value
    number: int
    is_equal: bool


class Junction(NamedTuple):
    """Both of two conditions, or either. If it is lazy, the second counts only where the first is open."""

    needs_both: bool
    first: Value
    second: Value
    is_lazy: bool


class Guards:
    def __init__(self, function: Function, expression_of: Callable[[Value], Expr]) -> None:
        self._semantics = function.semantics
        self._dominators = function.analysis(dominators)
        self._expression_of = expression_of
        self._own: dict[Node, tuple[list[Outcome], list[Outcome]]] = {}
        self._nearest: dict[Node, Node | None] = {}
        """The nearest proper dominator that adds any outcome."""
        for node in function.flow.reverse_postorder:
            assumed = filter(None, map(self._semantics.assumption, node.ops))
            self._own[node] = self._on_arrival(node), [Outcome(value, 1, True) for value in assumed]
            parent = self._dominators.parent.get(node)
            self._nearest[node] = parent and (parent if any(self._own[parent]) else self._nearest[parent])

    def at(self, node: Node) -> list[Comparison]:
        """What holds when `node` starts."""
        return self._comparisons([], node)

    def on_edge(self, source: Node, target: Node) -> list[Comparison]:
        return self._comparisons(outcomes_of(source, target) + self._own[source][1], source)

    def junction(self, condition: Value) -> Junction | None:
        match self._semantics.computation_of(condition):
            case Computation(Operator.AND | Operator.OR as operator, [first, second]):
                return Junction(operator is Operator.AND, first, second, False)
            case Computation(Operator.SELECT, [first, second, other]) if self._semantics.constant(other) == 0:
                return Junction(True, first, second, True)
            case Computation(Operator.SELECT, [first, other, second]) if self._semantics.constant(other) == 1:
                return Junction(False, first, second, True)
        return None

    def opposite(self, condition: Value) -> Value | None:
        """The condition that this one negates."""
        match self._semantics.computation_of(condition):
            case Computation(Operator.NOT, [operand]):
                return operand
            case Computation(Operator.XOR, [operand, other]) if self._semantics.constant(other) == 1:
                return operand
        return None

    def comparison(self, outcome: Outcome) -> Comparison | None:
        found = self._semantics.computation_of(outcome.value)
        if found and (found.operator in COMPARING or found.operator in CHECKING):
            left, right = map(self._expression_of, found.operands)
            comparison = (
                None if COULD_NOT_COMPUTE in (left, right) else as_comparison(found.operator, left, right)
            )
            is_true = outcome.is_equal == bool(outcome.number)
        elif (left := self._expression_of(outcome.value)) is COULD_NOT_COMPUTE:
            return None
        else:
            comparison, is_true = (
                Comparison(Operator.EQ, left, left.constant(outcome.number)),
                outcome.is_equal,
            )
        return comparison if is_true or comparison is None else comparison.negated()

    def truth(self, outcome: Outcome) -> bool | None:
        """None unless the value is a Boolean."""
        domain = self._semantics.domain(outcome.value.type)
        return outcome.is_equal == bool(outcome.number) if domain and domain.modulus == 2 else None

    def _on_arrival(self, node: Node) -> list[Outcome]:
        sources = [source for source in node.predecessors if not self._dominators.dominates(node, source)]
        return outcomes_of(sources[0], node) if len(sources) == 1 else []

    def _dominating(self, node: Node) -> Iterator[Outcome]:
        yield from self._own.get(node, ([], []))[0]
        above = self._nearest.get(node)
        while above:
            on_arrival, assumed = self._own[above]
            yield from reversed(assumed)
            yield from on_arrival
            above = self._nearest[above]

    def _comparisons(self, nearest: list[Outcome], node: Node) -> list[Comparison]:
        pending = [*nearest[:MAX_GUARDS], *islice(self._dominating(node), MAX_GUARDS)]
        found = []
        for outcome in islice(pending, 2 * MAX_GUARDS):
            truth = self.truth(outcome)
            if truth is not None and (opposite := self.opposite(outcome.value)):
                pending.append(Outcome(opposite, 1, not truth))
            elif truth is not None and (junction := self.junction(outcome.value)):
                if junction.needs_both == truth:
                    pending += [Outcome(junction.first, 1, truth), Outcome(junction.second, 1, truth)]
            elif comparison := self.comparison(outcome):
                found.append(comparison)
        return found


def outcomes_of(source: Node, target: Node) -> list[Outcome]:
    """What going from one node to the next says of its branch's condition."""
    branch = source.branch
    if branch is None or branch.condition is None or source.successors.count(target) != 1:
        return []
    position = source.successors.index(target)
    if position < len(branch.cases):
        return [Outcome(branch.condition, branch.cases[position], True)]
    return [Outcome(branch.condition, case, False) for case in branch.cases]
