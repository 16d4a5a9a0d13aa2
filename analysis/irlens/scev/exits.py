"""Exit analysis: a loop's backedge-taken count, from the branches that leave it."""

from collections.abc import Callable

from irlens.flow.loops import Loop
from irlens.ir.core import Function, Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Domain
from irlens.scev.brute_force import simulate
from irlens.scev.counts import UNCOUNTED, BackedgeCount, earliest, exactly
from irlens.scev.exit_limits import ExitTest, count_while
from irlens.scev.expressions import Expr, Pool
from irlens.scev.guards import Guards, Outcome, outcomes_of
from irlens.scev.poison import loops_with_abnormal_exits
from irlens.scev.prover import Prover

_MAX_NESTING = 8
"""Of `and` and `or` in one condition."""


class ExitAnalysis:
    def __init__(
        self,
        function: Function,
        pool: Pool,
        guards: Guards,
        expression_of: Callable[[Value], Expr],
        seen_from: Callable[[Expr, Node], Expr],
    ) -> None:
        self._function = function
        self._pool = pool
        self._guards = guards
        self._expression_of = expression_of
        self._seen_from = seen_from

    def count(self, loop: Loop, prover: Prover) -> BackedgeCount:
        """`prover` knows what holds when the loop is entered."""
        semantics = self._function.semantics
        exiting = [
            node for node in dict.fromkeys(node for node, _ in loop.exits) if self._can_leave(node, loop)
        ]
        is_only_exit = len(exiting) == 1
        is_only_way_out = is_only_exit and loop not in self._function.analysis(loops_with_abnormal_exits)
        must_fail = is_only_way_out and semantics.must_terminate(list(loop.nodes), loop.latches)
        test = ExitTest(loop, prover, True, is_only_exit, is_only_way_out, must_fail)
        return earliest([self._count_at(node, test) for node in exiting])

    def _can_leave(self, node: Node, loop: Loop) -> bool:
        branch = node.branch
        number = self._function.semantics.constant(branch.condition) if branch and branch.condition else None
        if branch is None or number is None:
            return True
        return node.successors[branch.cases.index(number) if number in branch.cases else -1] not in loop.nodes

    def _count_at(self, node: Node, test: ExitTest) -> BackedgeCount:
        loop = test.loop
        if not all(self._pool.dominators.dominates(node, latch) for latch in loop.latches):
            return UNCOUNTED
        counts = []
        targets = [target for target in node.successors if target not in loop.nodes]
        for target in targets:
            leaving = outcomes_of(node, target)
            alone = test if len(targets) == 1 else test.among_others()
            counts.append(self._count_until(leaving[0], node, alone, 0) if len(leaving) == 1 else UNCOUNTED)
        return earliest(counts, is_lazy=False)

    def _count_until(self, leaving: Outcome, node: Node, test: ExitTest, nesting: int) -> BackedgeCount:
        guards, truth = self._guards, self._guards.truth(leaving)
        if truth is not None and nesting < _MAX_NESTING:
            if opposite := guards.opposite(leaving.value):
                return self._count_until(Outcome(opposite, 1, not truth), node, test, nesting + 1)
            if guards.junction(leaving.value):
                return self._count_junction(leaving.value, truth, node, test, nesting + 1)
        count = UNCOUNTED
        if comparison := guards.comparison(leaving):
            left, right = (self._seen_from(side, node) for side in (comparison.left, comparison.right))
            count = count_while(comparison._replace(left=left, right=right).negated(), test)
        return count if count.exact else self._count_by_running(leaving, test.loop) or count

    def _count_junction(
        self, condition: Value, truth: bool, node: Node, test: ExitTest, nesting: int
    ) -> BackedgeCount:
        junction = self._guards.junction(condition)
        assert junction
        parts, constant = [junction.first, junction.second], self._function.semantics.constant
        for part, other in (parts[::-1], parts):
            if (number := constant(part)) is not None:
                deciding = other if bool(number) == junction.needs_both else part
                return self._count_until(Outcome(deciding, 1, truth), node, test, nesting)
        either_ends = junction.needs_both != truth
        shared = test.among_others(is_decisive=either_ends)
        counts = [self._count_until(Outcome(part, 1, truth), node, shared, nesting) for part in parts]
        if either_ends:
            return earliest(counts, junction.is_lazy)
        if counts[0].exact and counts[0].exact is counts[1].exact:
            return counts[0]
        return self._count_by_running(Outcome(condition, 1, truth), test.loop) or UNCOUNTED

    def _count_by_running(self, leaving: Outcome, loop: Loop) -> BackedgeCount | None:
        for iteration, number in enumerate(
            simulate(leaving.value, loop, self._function.flow, self._function.semantics, self._expression_of)
        ):
            self._pool.spend()
            if (number == leaving.number) == leaving.is_equal:
                is_fixed = self._function.semantics.constant(leaving.value) is not None
                return exactly(self._pool.constant(iteration, Domain.integer(1 if is_fixed else 32)))
        return None
