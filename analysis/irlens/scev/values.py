"""SCEV construction for the values of a function, as LLVM's createSCEV."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Protocol

from irlens.flow.loops import Loop, loops
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Merge, Node
from irlens.ir.memory import Place
from irlens.ir.semantics import Computation, Domain, DomainKind, Operator
from irlens.scev.brute_force import entry_and_backedge
from irlens.scev.casts import convert
from irlens.scev.comparisons import COMPARING, Comparison
from irlens.scev.expressions import (
    COULD_NOT_COMPUTE,
    MAX_BITS,
    Add,
    Const,
    Expr,
    Pool,
    Recurrence,
    TooLargeError,
    Unknown,
    Wrap,
    offsets_of,
)
from irlens.scev.guards import outcomes_of
from irlens.scev.intervals import Interval, Range
from irlens.scev.min_max import sequential_minimum
from irlens.scev.operators import as_division, choose, complement, express, result_range
from irlens.scev.poison import PoisonAnalysis
from irlens.scev.ranges import is_non_negative, range_of
from irlens.scev.rewriters import Visitor, apply
from irlens.scev.sums import add, multiply, recurrence, subtract

MAX_PENDING = 36
"""How many merges may wait for one another."""
_STEPS_PER_VALUE = 150


class LoopCounter(Protocol):
    def value_after(self, value: Value, loop: Loop) -> Expr | None: ...

    def forget_early_counts(self) -> None: ...


class ScevBuilder:
    """Works through operands with a stack of its own, so a chain of any length needs no recursion.

    A merge at a loop's header is an unknown while its update is translated. All that is found meanwhile is
    true, but what mentions that unknown is forgotten once the merge turns out to be a recurrence.
    """

    def __init__(self, function: Function, pool: Pool, counter: LoopCounter) -> None:
        self._semantics = function.semantics
        self._graph = function.flow
        self._forest = function.analysis(loops)
        self._pool = pool
        self._counter = counter
        self._poison = PoisonAnalysis(function)
        self._parameters: dict[tuple[str, Domain], Unknown] = {}
        self.known: dict[Value, Expr] = {}
        """In the order in which they were found."""
        self.too_large: set[Value] = set()
        self.pending = 0

    def of(self, goal: Value) -> Expr:
        known, stack, opened = self.known, [goal], set()
        while stack:
            value = stack[-1]
            if value in known:
                stack.pop()
            elif value not in opened:
                opened.add(value)
                stack += [operand for operand in self._inputs(value) if operand not in opened]
            else:
                opened.discard(stack.pop())
                known[value] = self._translate_within_limits(value)
        return known[goal]

    def forget_since(self, mark: int, is_stale: Callable[[Value, Expr], bool]) -> None:
        """Drops some of the expressions that were found after `known` had `mark` entries."""
        recent = [self.known.popitem() for _ in range(len(self.known) - mark)]
        self.known.update(entry for entry in reversed(recent) if not is_stale(*entry))

    def domain(self, value: Value) -> Domain | None:
        domain = self._semantics.domain(value.type)
        return domain if domain and domain.bits <= MAX_BITS else None

    def header_loop(self, value: Value) -> Loop | None:
        """The loop at whose header `value` is a merge."""
        return self._forest.headed_by(self._graph.merges[value][0]) if value in self._graph.merges else None

    def _inputs(self, value: Value) -> Sequence[Value]:
        node = self._graph.defining_node(value)
        if node is None or not self._pool.dominators.is_reachable(node) or self.domain(value) is None:
            return ()
        if value in self._graph.merges:
            incoming = self._graph.merges[value][1].incoming
            if loop := self.header_loop(value):
                return [
                    v
                    for v, source in zip(incoming, node.predecessors, strict=True)
                    if source not in loop.nodes
                ]
            choice = self._choice(node)
            return [*incoming, *(self._compared(choice[0]) if choice else ())]
        assert isinstance(value.owner, Op)
        if computation := self._semantics.computation(value.owner):
            is_select = computation.operator is Operator.SELECT
            return [*computation.operands, *(self._compared(computation.operands[0]) if is_select else ())]
        place = self._semantics.address(value.owner)
        return (
            [place.base, *(s.subscript for s in place.steps if isinstance(s.subscript, Value))]
            if place
            else ()
        )

    def _operand(self, value: Value) -> Expr:
        """One of `_inputs`. It is missing only on a cycle that is no loop, or if it was just forgotten."""
        domain = self.domain(value)
        return self.known.get(value) or (self.unknown(value, domain) if domain else COULD_NOT_COMPUTE)

    def _translate_within_limits(self, value: Value) -> Expr:
        domain = self.domain(value)
        if domain is None:
            return COULD_NOT_COMPUTE
        try:
            with self._pool.allowance(_STEPS_PER_VALUE):
                found = self._translate(value, domain)
        except TooLargeError:
            self.too_large.add(value)
            found = None
        return found if found and found.domain == domain else self.unknown(value, domain)

    def _translate(self, value: Value, domain: Domain) -> Expr | None:
        number = self._semantics.constant(value)
        if number is not None and domain.kind is not DomainKind.POINTER:
            return self._pool.constant(number, domain)
        node = self._graph.defining_node(value)
        if node is None or not self._pool.dominators.is_reachable(node):
            return None
        if loop := self.header_loop(value):
            return self._header_merge(value, domain, loop)
        if value in self._graph.merges:
            return self._merge(*self._graph.merges[value], domain)
        assert isinstance(value.owner, Op)
        if computation := self._semantics.computation(value.owner):
            return self._computed(value.owner, computation, domain)
        place = self._semantics.address(value.owner)
        return self._address(value.owner, place, domain) if place else None

    def unknown(self, value: Value, domain: Domain, node: Node | None = None) -> Unknown:
        key = (Unknown, value)
        if key not in self._pool.interned:
            fixed_from = node or self._graph.defining_node(value)
            unknown = self._pool.interned[key] = Unknown(self._pool, domain, value, fixed_from)
            unknown.may_be_poison = self._semantics.may_be_poison(value)
            number = self._semantics.constant(value)
            if declared := self._semantics.declared_range(value) if number is None else (number, number):
                unknown.declared_range = Range.of(domain, Interval(*declared))
        found: Unknown = self._pool.interned[key]
        return found

    def _with_range(self, unknown: Unknown, found: Range | None) -> Unknown:
        if found and not unknown.declared_range:
            unknown.declared_range = found
            self._pool.ranges.pop(unknown, None)
        return unknown

    def _computed(self, op: Op, computation: Computation, domain: Domain) -> Expr | None:
        operator, value = computation.operator, op.results[0]
        if operator is Operator.PARAMETER:
            symbol = "@" + computation.symbol.removeprefix("@")
            return self._parameters.setdefault(
                (symbol, domain), Unknown(self._pool, domain, value, None, symbol)
            )
        operands = [self._operand(operand) for operand in computation.operands]
        if COULD_NOT_COMPUTE in operands or not operands:
            return None
        if operator is Operator.SELECT:
            found = self._select(computation.operands[0], operands[1], operands[2])
        elif operator is Operator.SEXT and (sides := self._exact_difference(computation.operands[0])):
            found = express(Operator.SUB, [convert(side, domain, True) for side in sides], domain, Wrap.NSW)
        elif operator is Operator.OR and computation.is_exact:
            found = self._arithmetic(op, Operator.ADD, operands, domain, Wrap.NUW | Wrap.NSW)
        else:
            found = self._arithmetic(op, operator, operands, domain, Wrap.promised_by(computation))
        if found:
            return found
        unknown = self.unknown(value, domain, self._fixed_from(op, operands))
        unknown.division = as_division(operator, operands)
        return self._with_range(unknown, result_range(operator, operands, domain))

    def _arithmetic(
        self, op: Op, operator: Operator, operands: Sequence[Expr], domain: Domain, flags: Wrap
    ) -> Expr | None:
        if not flags or not self._poison.flags_hold(op, operands):
            return express(operator, operands, domain, Wrap.NONE)
        loop = self._forest.loop_of.get(self._graph.node_of[op])
        starts = [o.start if isinstance(o, Recurrence) and o.loop is loop else o for o in operands]
        if loop and starts != operands and all(start.is_invariant(loop) for start in starts):
            # The flags hold in the first iteration, and so for the starts, if the loop is always entered.
            express(operator, starts, domain, flags if self._poison.always_runs(op, starts) else Wrap.NONE)
        return express(operator, operands, domain, flags)

    def _exact_difference(self, value: Value) -> list[Expr]:
        """The sides of a subtraction that is poison if it wraps. As a sum it would lose that flag."""
        found = self._semantics.computation_of(value)
        if found and found.operator is Operator.SUB and found.no_signed_wrap:
            sides = [self._operand(side) for side in found.operands]
            return [] if COULD_NOT_COMPUTE in sides or value in self.too_large else sides
        return []

    def _fixed_from(self, op: Op, operands: Sequence[Expr]) -> Node:
        """Front ends leave invariant arithmetic inside structured loops, where it must not hide a count."""
        node = self._graph.node_of[op]
        loop = self._forest.loop_of.get(node)
        while loop and loop.header.loop_op and all(operand.is_invariant(loop) for operand in operands):
            node, loop = self._pool.dominators.parent[loop.header], loop.parent
        return node

    def _compared(self, condition: Value) -> Sequence[Value]:
        found = self._semantics.computation_of(condition)
        return found.operands if found and found.operator in COMPARING else ()

    def _select(self, condition: Value, if_true: Expr, if_false: Expr) -> Expr | None:
        if (number := self._semantics.constant(condition)) is not None:
            return if_true if number else if_false
        sides = [self._operand(side) for side in self._compared(condition)]
        computation = self._semantics.computation_of(condition)
        if computation and sides and COULD_NOT_COMPUTE not in sides:
            found = choose(Comparison(computation.operator, *sides), if_true, if_false)
            if found:
                return found
        if if_true.domain.modulus != 2:
            return None
        test = self._operand(condition)
        for taken, fixed, other in ((test, if_false, if_true), (complement(test), if_true, if_false)):
            if isinstance(fixed, Const):
                return add(fixed, sequential_minimum(taken, subtract(other, fixed)))
        return None

    def _address(self, op: Op, place: Place, domain: Domain) -> Expr | None:
        base, offsets = self._operand(place.base), offsets_of(domain)
        subscripts = [
            self._operand(s) if isinstance(s, Value) else self._pool.constant(s, offsets)
            for s, *_ in place.steps
        ]
        strides = [step.stride for step in place.steps if step.stride is not None]
        if COULD_NOT_COMPUTE in (base, *subscripts) or len(strides) < len(subscripts) or not base.is_pointer:
            return None
        is_exact = place.is_in_bounds and self._poison.flags_hold(op, [base, *subscripts])
        flags = Wrap.NSW if is_exact else Wrap.NONE
        terms = [
            multiply(convert(subscript, offsets, True), base.constant(stride), flags=flags)
            for subscript, stride in zip(subscripts, strides, strict=True)
        ]
        offset = add(*terms or [base.constant(0)], flags=flags)
        return add(base, offset, flags=Wrap.NUW if is_exact and is_non_negative(offset) else Wrap.NONE)

    def _choice(self, node: Node) -> tuple[Value, bool] | None:
        """The condition that decides between a node's two predecessors, and whether truth means the first."""
        tree = self._pool.dominators
        fork = tree.parent.get(node)
        if fork is None or len(node.predecessors) != 2 or len(fork.successors) != 2:
            return None
        decided = []
        for source in node.predecessors:
            arms = [
                arm for arm in fork.successors if arm.predecessors == [fork] and tree.dominates(arm, source)
            ]
            decided += (
                outcomes_of(fork, node) if source is fork else outcomes_of(fork, arms[0]) if arms else []
            )
        if (
            len(decided) != 2
            or decided[0] == decided[1]
            or not all(map(tree.is_reachable, node.predecessors))
        ):
            return None
        domain = self.domain(decided[0].value)
        is_true = decided[0].is_equal == bool(decided[0].number)
        return (decided[0].value, is_true) if domain and domain.modulus == 2 else None

    def _merge(self, node: Node, merge: Merge, domain: Domain) -> Expr | None:
        incoming = [self._operand(value) for value in merge.incoming]
        if not incoming or any(e is COULD_NOT_COMPUTE or e.domain != domain for e in incoming):
            return None
        left = self._forest.loop_of.get(node.predecessors[0])
        if len(incoming) == 1 and left and left.header.loop_op and node not in left.nodes:
            return self._counter.value_after(merge.incoming[0], left)
        if len(set(merge.incoming)) == 1 and merge.incoming[0] is not merge.value:
            return incoming[0]
        if all(expr.is_fixed_before(node) for expr in incoming):
            if len(set(incoming)) == 1:
                return incoming[0]
            choice = self._choice(node)
            if choice and (found := self._select(choice[0], *incoming[:: 1 if choice[1] else -1])):
                return found
        return self._with_range(
            self.unknown(merge.value, domain), reduce(Range.hull, map(range_of, incoming))
        )

    def _header_merge(self, value: Value, domain: Domain, loop: Loop) -> Expr | None:
        edges = entry_and_backedge(value, loop, self._graph)
        if edges is None:
            return None
        if self.pending >= MAX_PENDING:
            raise TooLargeError
        start, itself = self._operand(edges[0]), self.unknown(value, domain)
        if start is COULD_NOT_COMPUTE or start.domain != domain or not start.is_invariant(loop):
            return None
        mark = len(self.known)
        self.known[value] = itself
        self.pending += 1
        try:
            update = self.of(edges[1])
        finally:
            self.pending -= 1
        found = self._recurrence(itself, start, update, edges[1], loop)
        if found:
            self.forget_since(mark, lambda other, expr: itself in expr.unknowns or self._gave_up(other, expr))
            self._counter.forget_early_counts()
        return found

    def _gave_up(self, value: Value, expr: Expr) -> bool:
        return isinstance(expr, Unknown) and not self.header_loop(value)

    def _recurrence(
        self, itself: Unknown, start: Expr, update: Expr, updated: Value, loop: Loop
    ) -> Expr | None:
        if update is COULD_NOT_COMPUTE or update.domain != start.domain:
            return None
        if update in (itself, start):
            return start
        if not (isinstance(update, Add) and itself in update.operands):
            return _shifted_recurrence(update, start, loop)
        step = add(*(term for term in update.operands if term is not itself))
        if not step.is_invariant(loop):
            is_polynomial = isinstance(step, Recurrence) and step.loop is loop
            return recurrence([start, step], loop) if is_polynomial else None
        flags = self._step_flags(itself, step, updated)
        if flags and isinstance(updated.owner, Op) and self._poison.update_never_wraps(updated.owner, loop):
            recurrence([add(start, step), step], loop, flags)
        return recurrence([start, step], loop, flags)

    def _step_flags(self, itself: Unknown, step: Expr, updated: Value) -> Wrap:
        """A counter's own update keeps its promise in each iteration that is followed by another."""
        if updated in self._graph.merges or not isinstance(updated.owner, Op):
            return Wrap.NONE
        if computation := self._semantics.computation(updated.owner):
            operands = [self.known.get(operand) for operand in computation.operands]
            if computation.operator is Operator.ADD and itself in operands:
                return Wrap.promised_by(computation)
            if computation.operator is Operator.SUB and operands[0] is itself and isinstance(step, Const):
                is_negatable = step is not step.constant(-step.value)
                return Wrap.promised_by(computation) & Wrap.NSW if is_negatable else Wrap.NONE
            return Wrap.NONE
        place = self._semantics.address(updated.owner)
        if place and place.is_in_bounds and self.known.get(place.base) is itself:
            return Wrap.NUW if is_non_negative(step) else Wrap.NW
        return Wrap.NONE


class _PreviousIteration(Visitor):
    def __init__(self, loop: Loop) -> None:
        super().__init__()
        self._loop = loop

    def visit_recurrence(self, expr: Recurrence) -> Expr:
        if expr.loop is not self._loop:
            return expr
        operands = [expr.operands[-1]]
        for operand in reversed(expr.operands[:-1]):
            operands.insert(0, subtract(operand, operands[0]))
        return recurrence(operands, expr.loop)


def _shifted_recurrence(update: Expr, start: Expr, loop: Loop) -> Expr | None:
    """A merge that takes another's value is that value one iteration late, if its start fits."""
    inner = [other for other in update.loops if other is not loop and loop.encloses(other)]
    if (
        inner
        or loop not in update.loops
        or not all(unknown.is_invariant(loop) for unknown in update.unknowns)
    ):
        return None
    earlier = _PreviousIteration(loop).visit(update)
    return earlier if apply(earlier, {loop: start.constant(0)}) is start else None
