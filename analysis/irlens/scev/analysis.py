"""The scalar evolution of one function, as LLVM's ScalarEvolution."""

from __future__ import annotations

from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.semantics import Domain, Operator, Semantics
from irlens.scev.brute_force import MAX_ITERATIONS, simulate
from irlens.scev.comparisons import Comparison
from irlens.scev.counts import UNCOUNTED, BackedgeCount
from irlens.scev.exits import ExitAnalysis
from irlens.scev.expressions import (
    COULD_NOT_COMPUTE,
    Const,
    Expr,
    MinMax,
    Pool,
    Recurrence,
    SequentialMin,
    TooLargeError,
    Unknown,
    Wrap,
)
from irlens.scev.guards import Guards, Outcome
from irlens.scev.intervals import Range
from irlens.scev.no_wrap import WrapProver
from irlens.scev.notation import notation
from irlens.scev.ranges import known_value, range_of
from irlens.scev.rewriters import Visitor, at_iteration
from irlens.scev.values import MAX_PENDING, ScevBuilder

_STEPS_PER_LOOP = 3000
_STEPS_PER_QUESTION = 3000
_LEARNING = frozenset({Operator.ZEXT, Operator.SEXT, Operator.FROM_FIELD, Operator.SUB, Operator.UREM})
"""Operators whose translation can find flags that no op has."""
_COUNT_WEIGHT = 4
"""A count that waits takes as much of the stack as so many merges."""


class ScalarEvolution:
    """Loops are analysed at once and in order, so that no answer depends on what was asked before."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.graph = function.flow
        self.forest = function.analysis(loops)
        self.pool = Pool(function.analysis(dominators), self.forest.loops, notation)
        self._values = ScevBuilder(function, self.pool, self)
        self._guards = Guards(function, self._values.of)
        self._wrap_prover = WrapProver(self._guards, lambda loop: self._counts.get(loop, UNCOUNTED).bound)
        self.pool.oracle = self._wrap_prover
        self._exits = ExitAnalysis(function, self.pool, self._guards, self._values.of, self._seen_from)
        self._counts: dict[Loop, BackedgeCount] = {}
        self._counted_early: list[Loop] = []
        self.too_large_loops: set[Loop] = set()
        """Those that have no count only because of a limit."""
        for loop in self.forest.loops:
            self._analyse_loop(loop)
        self._record_flags()

    def of(self, value: Value) -> Expr:
        """`COULD_NOT_COMPUTE` for what is not a number or an address."""
        return self._values.of(value)

    def constant(self, number: int, domain: Domain) -> Const:
        return self.pool.constant(number, domain)

    def unknown(self, value: Value) -> Expr:
        """The value taken as it is, whatever it is computed from. It may be one that a pass has just made."""
        domain = self._values.domain(value)
        return self._values.unknown(value, domain) if domain else COULD_NOT_COMPUTE

    def is_too_large(self, value: Value) -> bool:
        """Whether the value is an unknown only because of a limit."""
        return isinstance(self.of(value), Unknown) and value in self._values.too_large

    def count(self, loop: Loop) -> BackedgeCount:
        if loop not in self._counts:
            self._count(loop)
            self._counted_early.append(loop)
        return self._counts[loop]

    def at_scope(self, expr: Expr, scope: Loop | None) -> Expr:
        """The expression as seen from `scope`, or from outside all loops.

        A recurrence of a loop that has ended becomes its last value. It stays if that loop has no count.
        """
        if all(loop.encloses(scope) for loop in expr.loops):
            return expr
        found = _LastValues(self, scope).rewrite(expr)
        return expr if found is COULD_NOT_COMPUTE else found

    def exit_value(self, value: Value, loop: Loop) -> Expr | None:
        """What a value of the loop is after it, in terms of what was known before.

        None unless the value is computed in the last iteration, whichever exit ends it.
        """
        node, dominates = self.graph.defining_node(value), self.pool.dominators.dominates
        if node and node in loop.nodes and not all(dominates(node, source) for source, _ in loop.exits):
            return None
        return self.value_after(value, loop)

    def conditions_at(self, node: Node) -> list[Comparison]:
        """What the branches and assumptions that lead to `node` say, the nearest first."""
        return self._guards.at(node)

    def comparison(self, condition: Value) -> Comparison | None:
        """What it means for a Boolean to be true."""
        return self._guards.comparison(Outcome(condition, 1, True))

    def proves(self, claim: Comparison, node: Node) -> bool:
        """Whether the claim is sure to hold whenever `node` starts. False means "not known"."""
        try:
            with self.pool.allowance(_STEPS_PER_QUESTION):
                return self._wrap_prover.prover_at(node).proves(claim)
        except TooLargeError:
            return False

    def range_at(self, expr: Expr, node: Node) -> Range:
        """`range_of`, narrowed by the conditions that lead to `node`."""
        try:
            with self.pool.allowance(_STEPS_PER_QUESTION):
                return self._wrap_prover.prover_at(node).range(expr)
        except TooLargeError:
            return range_of(expr)

    def under_guards(self, expr: Expr, loop: Loop) -> Expr:
        """Without the sides of minima and maxima that the conditions ahead of a loop rule out."""
        found = _GuardRewriter(self, loop.header).rewrite(expr)
        return expr if found is COULD_NOT_COMPUTE else found

    def forget_early_counts(self) -> None:
        """Drops the counts that were needed out of turn, and so found when less was known."""
        while self._counted_early:
            del self._counts[self._counted_early.pop()]

    def _analyse_loop(self, loop: Loop) -> None:
        mark = len(self._values.known)
        for merge in loop.header.merges:
            self.of(merge.value)
        self.forget_early_counts()
        self._count(loop)

        def count_could_improve(value: Value, expr: Expr) -> bool:
            if owner := self._values.header_loop(value):
                return owner is not loop and loop in expr.loops
            return self.graph.defining_node(value) in loop.nodes

        self._values.forget_since(mark, count_could_improve)

    def _record_flags(self) -> None:
        """An op's flags are noted on its expression, which others share, so they are read in one order."""
        semantics = self.function.semantics
        for node in self.graph.reverse_postorder:
            for op in node.ops:
                if len(op.results) == 1 and _may_record_flags(op, semantics, node in self.forest.loop_of):
                    self.of(op.results[0])

    def _count(self, loop: Loop) -> None:
        self._counts[loop] = UNCOUNTED
        self.too_large_loops.discard(loop)
        self._values.pending += _COUNT_WEIGHT
        try:
            if self._values.pending > MAX_PENDING:
                raise TooLargeError
            with self.pool.allowance(_STEPS_PER_LOOP):
                self._counts[loop] = self._exits.count(loop, self._wrap_prover.prover_at(loop.header))
        except TooLargeError:
            self.too_large_loops.add(loop)
        finally:
            self._values.pending -= _COUNT_WEIGHT
        if (most := self._counts[loop].most) is not None:
            self.pool.most_backedges[loop] = most
            self.pool.ranges.clear()

    def _seen_from(self, expr: Expr, node: Node) -> Expr:
        return self.at_scope(expr, self.forest.loop_of.get(node))

    def value_after(self, value: Value, loop: Loop) -> Expr | None:
        """`exit_value`, for a place after the loop where the value is in scope."""
        expr = self.of(value)
        if expr is COULD_NOT_COMPUTE:
            return None
        last = self.at_scope(expr, loop.parent)
        if last.is_invariant(loop):
            return last
        exact = self.count(loop).exact
        count = known_value(exact) if exact else None
        if count is not None and count < MAX_ITERATIONS and not expr.is_pointer:
            for iteration, number in enumerate(
                simulate(value, loop, self.graph, self.function.semantics, self.of)
            ):
                if iteration == count:
                    return expr.constant(number)
        return None


def _may_record_flags(op: Op, semantics: Semantics, is_in_loop: bool) -> bool:
    if found := semantics.computation(op):
        return bool(Wrap.promised_by(found)) or found.is_exact or (is_in_loop and found.operator in _LEARNING)
    return semantics.address(op) is not None


class _LastValues(Visitor):
    def __init__(self, evolution: ScalarEvolution, scope: Loop | None) -> None:
        super().__init__()
        self._evolution = evolution
        self._scope = scope

    def visit_recurrence(self, expr: Recurrence) -> Expr:
        count = None if expr.loop.encloses(self._scope) else self._evolution.count(expr.loop).exact
        if count is None:
            return self.visit_operation(expr)
        return at_iteration([self.visit(operand) for operand in expr.operands], self.visit(count))


class _GuardRewriter(Visitor):
    def __init__(self, evolution: ScalarEvolution, node: Node) -> None:
        super().__init__()
        self._evolution = evolution
        self._node = node

    def visit_operation(self, expr: Expr) -> Expr:
        expr = super().visit_operation(expr)
        if isinstance(expr, MinMax) and not isinstance(expr, SequentialMin):
            beats = Operator[f"{'S' if expr.is_signed else 'U'}{'GE' if expr.is_max else 'LE'}"]
            for side in reversed(expr.operands):
                claims = (Comparison(beats, side, other) for other in expr.operands if other is not side)
                if all(self._evolution.proves(claim, self._node) for claim in claims):
                    return side
        return expr


def scalar_evolution(function: Function) -> ScalarEvolution:
    """Ask through `function.analysis(scalar_evolution)`."""
    return ScalarEvolution(function)
