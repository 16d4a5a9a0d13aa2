"""Poison analysis: when the wrap flags of one op hold for its expression as a whole.

An op that breaks its flag only gives poison, and another op may compute the same expression without a flag.
So a flag counts only if the op runs whenever its operands are defined, and poison from it is undefined
behaviour.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Load, Store
from irlens.ir.semantics import Operator
from irlens.scev.expressions import Expr

_MAX_SCAN = 40
"""Ops looked at, before or after the flagged one."""
_MAX_SCAN_IN_LOOP = 400
_DIVIDING = (Operator.UDIV, Operator.SDIV, Operator.UREM, Operator.SREM)


def loops_with_abnormal_exits(function: Function) -> set[Loop]:
    """Those that something other than a branch can end. Ask through `function.analysis`."""
    found: set[Loop] = set()
    for node, innermost in function.analysis(loops).loop_of.items():
        loop = innermost if any(map(function.semantics.may_not_return, node.ops)) else None
        while loop and loop not in found:
            found.add(loop)
            loop = loop.parent
    return found


class PoisonAnalysis:
    def __init__(self, function: Function) -> None:
        self._semantics = function.semantics
        self._graph = function.flow
        self._abnormal = function.analysis(loops_with_abnormal_exits)
        self._dominators = function.analysis(dominators)
        self._certain: dict[Loop, list[Op]] = {}
        """Ops that run in a loop's last iteration too."""
        self._positions: dict[Node, dict[Op, int]] = {}

    def flags_hold(self, op: Op, operands: Sequence[Expr]) -> bool:
        return self.always_runs(op, operands) and self._is_fatal(op, self._onwards(op), stops=True)

    def always_runs(self, op: Op, operands: Sequence[Expr]) -> bool:
        """Whether `op` is sure to run once the last of the operands is defined."""
        definitions = {u.value.owner for operand in operands for u in operand.unknowns if not u.symbol}
        starts = {loop.header for operand in operands for loop in operand.loops}
        starts |= {unknown.node for operand in operands for unknown in operand.unknowns if unknown.node}
        node, budget = self._graph.node_of[op], _MAX_SCAN
        earlier = node.ops[max(0, self._position(op) - budget) : self._position(op)]
        while (budget := budget - len(earlier) - 1) > 0:
            for other in reversed(earlier):
                if other in definitions:
                    return not self._semantics.may_not_return(other)
                if self._semantics.may_not_return(other):
                    return False
            if node in starts or node not in self._dominators.parent:
                return True
            above = self._dominators.parent[node]
            if above.successors != [node]:
                return False
            node, earlier = above, above.ops[-budget:]
        return False

    def update_never_wraps(self, op: Op, loop: Loop) -> bool:
        """Whether the op that steps a counter keeps its flags in the last iteration too."""
        if loop not in self._certain:
            exiting = {node for node, _ in loop.exits}
            node = exiting.pop() if len(exiting) == 1 and loop not in self._abnormal else None
            certain: list[Op] = []
            while node and node in loop.nodes and len(certain) < _MAX_SCAN_IN_LOOP:
                certain[:0] = _all_ops(node)
                node = self._dominators.parent.get(node)
            self._certain[loop] = certain[-_MAX_SCAN_IN_LOOP:]
        return self._is_fatal(op, iter(self._certain[loop]), stops=False)

    def _position(self, op: Op) -> int:
        node = self._graph.node_of[op]
        if node not in self._positions:
            self._positions[node] = {other: position for position, other in enumerate(node.ops)}
        return self._positions[node][op]

    def _onwards(self, op: Op) -> Iterator[Op]:
        """The ops after `op`, up to the first branch."""
        node, first = self._graph.node_of[op], self._position(op) + 1
        seen = {node}
        yield from islice(_all_ops(node, first), _MAX_SCAN)
        while len(node.ops) - first < _MAX_SCAN > len(seen) and len(node.successors) == 1:
            node, first = node.successors[0], 0
            if node in seen:
                return
            seen.add(node)
            yield from islice(_all_ops(node), _MAX_SCAN)

    def _is_fatal(self, source: Op, later: Iterator[Op], stops: bool) -> bool:
        poisoned = set(source.results)
        for op in later:
            if not poisoned.isdisjoint(op.operands):
                if not poisoned.isdisjoint(self._must_be_defined(op)):
                    return True
                if self._passes_on(op, poisoned):
                    poisoned.update(op.results)
            if stops and self._semantics.may_not_return(op):
                break
        return False

    def _must_be_defined(self, op: Op) -> Iterator[Value | int | None]:
        node = self._graph.node_of.get(op)
        if node and node.branch and node.branch.op is op:
            yield node.branch.condition
        elif computation := self._semantics.computation(op):
            yield from computation.operands[1:] if computation.operator in _DIVIDING else ()
        else:
            yield from (e.place.base for e in self._semantics.effects(op) if isinstance(e, Load | Store))

    def _passes_on(self, op: Op, poisoned: set[Value]) -> bool:
        computation = self._semantics.computation(op)
        if computation and computation.operator is Operator.SELECT:
            return computation.operands[0] in poisoned
        return bool(computation or self._semantics.address(op))


def _all_ops(node: Node, first: int = 0) -> Iterator[Op]:
    yield from (node.ops[position] for position in range(first, len(node.ops)))
    if node.branch and node.ops[-1:] != [node.branch.op]:
        yield node.branch.op
