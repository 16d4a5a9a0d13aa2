"""Symbolic execution with state merging: each node runs once per iteration, for all its paths at once."""

from collections.abc import Callable
from functools import cache
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.checks import Checks
from irlens.flow.initialisation.evaluator import Evaluator, Inputs
from irlens.flow.initialisation.instructions import (
    Address,
    Assume,
    Check,
    Compute,
    Dump,
    Enter,
    Havoc,
    StoreBits,
    TrackAliases,
)
from irlens.flow.initialisation.layout import Layout
from irlens.flow.initialisation.library_calls import LibraryCalls
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER
from irlens.flow.initialisation.slice import Context, Slice
from irlens.flow.initialisation.stale_copies import Staleness
from irlens.flow.initialisation.symbolic_memory import Frame, Memory
from irlens.flow.initialisation.terms import TOP, AggregateValue, FunctionPointer, Term, any_of, storages_of
from irlens.flow.initialisation.widening import Widening
from irlens.flow.initialisation.worklist import Arrival, Worklist
from irlens.flow.loops import Loop, loops
from irlens.ir.calls import Attempt, Call, DynamicAllocate, Exit, Extract, Return, Write
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Allocate, Capture, Copy, Fill, Load, Reset, Store

MAX_DEPTH = 64  # of loops and calls together
MAX_ITERATIONS = 50_000
_MAX_CALL_DEPTH = 6
_MAX_CONCRETE_CALL_DEPTH = 24
_MAX_ITERATIONS_WITH_EARLY_EXITS = 20
_STEPS_FOR_OTHER_LOOPS = 200  # loops that touch no unwritten cell may still compute a subscript
_STEPS_AFTER_EXITS = 1_000  # for loops that some paths have left, whose conditions grow with each iteration
_STEPS_FOR_BOUNDS = 3_000
_STEPS_IN_CALLEES = 3_000


class _Code(NamedTuple):
    """A slice, with what is worked out once for all its executions."""

    slice: Slice
    bodies: dict[Loop | None, list[Node | Loop]]
    widenings: dict[Loop, Widening]


class Executable:
    """A function's slice, and those of its callees as they are met."""

    def __init__(self, root: Slice) -> None:
        self.root = _code_of(root)
        self.callee = cache(self._callee)

    def _callee(self, function: Function, context: Context) -> _Code:
        policy = self.root.slice.policy
        return _code_of(Slice(function, policy, policy.focus.get(function, {}), context=context))


class SymbolicExecutor:
    """With `inputs`, the run is concrete as far as those go. In a uniform one, each op gives the same number
    from outside in all iterations, as when a search finds nothing.
    """

    def __init__(
        self, executable: Executable, budget: Budget, inputs: Inputs | None = None, is_uniform: bool = False
    ) -> None:
        root = executable.root.slice
        self._executable = executable
        self._code = executable.root
        self._inputs = inputs = inputs or {}
        self._given = {name: number for name, number in inputs.items() if isinstance(name, str)}
        parameter, semantics = cache(self._parameter), root.function.semantics
        self.memory = memory = Memory(
            semantics, budget, Layout(semantics, parameter) if self._given else None
        )
        self._budget = budget
        self._conditions = memory.conditions
        self._paths = Worklist(root, memory)
        self._evaluator = evaluator = Evaluator(root, memory, inputs, parameter, is_uniform)
        self._staleness = Staleness(root, memory)
        self._went_one_way: dict[Node, bool] = {}
        self._spare_steps = _STEPS_FOR_OTHER_LOOPS
        self._steps_for_bounds = 0 if root.is_quick else _STEPS_FOR_BOUNDS
        self._steps_in_callees = _STEPS_IN_CALLEES * (16 if root.policy.is_thorough else 1)
        self._last_step_in_callee = 0
        self._steps_after_exits = _STEPS_AFTER_EXITS
        self._last_iteration: dict[Loop, int] = {}
        library = LibraryCalls(memory)
        self._handlers: dict[type, Callable[[Op, Any], None]] = {
            Compute: evaluator.compute,
            Address: evaluator.address,
            Havoc: evaluator.havoc,
            Assume: evaluator.assume,
            Exit: evaluator.assume,
            Load: evaluator.load,
            Extract: evaluator.extract,
            Check: Checks(root.policy, memory).check,
            TrackAliases: self._staleness.track,
            Dump: lambda _, dump: memory.dump(dump.value),
            Allocate: memory.allocate,
            Store: memory.store,
            StoreBits: evaluator.store_bits,
            Copy: memory.copy,
            Fill: memory.fill,
            Reset: memory.reset,
            Capture: memory.capture,
            DynamicAllocate: library.allocate,
            Write: library.write,
            Attempt: library.attempt,
            Enter: self._call,
            Return: lambda _, effect: self._paths.finish(effect.values),
        }

    def run(self) -> Memory:
        """Raises `OutOfBudgetError`."""
        if _depth(self._code.slice.function) > MAX_DEPTH:
            raise OutOfBudgetError(f"its loops nest more than {MAX_DEPTH} deep")
        self._run_body(None)
        return self.memory

    def _parameter(self, name: str) -> int | None:
        root = self._executable.root.slice
        if name in self._given:
            return self._given[name]
        return root.policy.graph.derived_parameter(root.function, name, self._given)

    def _run_body(self, loop: Loop | None) -> None:
        paths = self._paths
        for item in self._code.bodies[loop]:
            if isinstance(item, Loop):
                if item.header in paths.arrivals:
                    self._run_loop(item)
            elif item in paths.arrivals:
                self.memory.values.update(paths.enter(item))
                self._run_node(item)

    def _run_node(self, node: Node) -> None:
        instructions, count, handlers = (
            self._code.slice.instructions(node),
            len(node.successors),
            self._handlers,
        )
        self._budget.spend(len(instructions) + 2)
        self.memory.record.visited.add(node)
        for op, instruction in instructions:
            handlers[type(instruction)](op, instruction)
        if (after := self._code.slice.bypass(node)) is not None:
            self._paths.jump(node, after)
            return
        outcomes = self._evaluator.outcomes(node.branch, node, count) if count > 1 else [ALWAYS]
        self._went_one_way[node] = (
            self._paths.leave(node, outcomes) or abs(outcomes[0]) in self.memory.record.failures
        )

    def _call(self, op: Op, enter: Enter) -> None:
        memory, callee = self.memory, enter.callee or self._target(enter.call)
        terms = [memory.term(value) for value in enter.call.arguments]
        if memory.guard == NEVER:
            return
        if callee is None or not self._may_enter(callee):
            self._skip_call(op, enter, terms)
            return
        for extra in terms[len(callee.arguments) :]:
            memory.expose(op, extra, True, True)
        bound = dict(zip(callee.arguments, terms, strict=False))
        pointers = tuple(
            v for v, term in bound.items() if storages_of(term) and memory.semantics.domain(v.type)
        )
        aggregates = tuple(value for value, term in bound.items() if isinstance(term, AggregateValue))
        code = self._executable.callee(callee, Context(pointers, aggregates, enter.result is not None))
        for value in bound:
            if value not in pointers and storages_of(bound[value]):
                bound[value] = TOP
            elif value in pointers and (copied := code.slice.policy.graph.copied_argument(value)):
                bound[value] = memory.duplicate(op, value, bound[value], *copied)
        result = self._run_callee(op, code, bound)
        if enter.result:
            memory.values[enter.result] = result

    def _target(self, call: Call) -> Function | None:
        """Of a call through a pointer."""
        term = self.memory.term(call.callee) if isinstance(call.callee, Value) else TOP
        callee = (
            self._code.slice.policy.callee(call._replace(callee=term.callee))
            if isinstance(term, FunctionPointer)
            else None
        )
        types = [each.type for each in call.arguments]
        return callee if callee and [each.type for each in callee.arguments] == types else None

    def _run_callee(self, op: Op, code: _Code, arguments: dict[Value, Term]) -> Term:
        memory, caller, paths, spent = self.memory, self._code, self._paths, self._budget.spent
        if not memory.calls:
            self._last_step_in_callee = spent + self._steps_in_callees
        memory.frames.append(Frame(memory.values, memory.guard, memory.is_alone))
        memory.values, memory.calls = {**code.slice.constants, **arguments}, (*memory.calls, op)
        self._code, self._paths = code, Worklist(code.slice, memory)
        self._run_body(None)
        guard, result = self._paths.returned()
        self._code, self._paths = caller, paths
        memory.values, _, memory.is_alone = memory.frames.pop()
        memory.guard, memory.calls = guard, memory.calls[:-1]
        if not memory.calls:
            self._steps_in_callees -= self._budget.spent - spent
        return result

    def _may_enter(self, callee: Function) -> bool:
        memory = self.memory
        if len(memory.iterations) + len(memory.calls) + _depth(callee) >= MAX_DEPTH:
            return False
        if (self._last_step_in_callee - self._budget.spent if memory.calls else self._steps_in_callees) <= 0:
            return False
        if not any(op.block.function is callee for op in memory.calls[1:]):
            return len({op.block.function for op in memory.calls}) < _MAX_CALL_DEPTH
        # Recursion goes on while constants decide that it does.
        return memory.guard == memory.frames[-1].guard and len(memory.calls) < _MAX_CONCRETE_CALL_DEPTH

    def _skip_call(self, op: Op, enter: Enter, terms: list[Term]) -> None:
        """Goes by the callee's summary."""
        memory = self.memory
        for position, term in enumerate(terms):
            parameter = enter.summary.parameter(position)
            for storage in storages_of(term):
                storage.is_imprecise |= (
                    bool(enter.callee) and parameter.may_write and storage.has_unwritten(memory.guard)
                )
            if memory.semantics.domain(enter.call.arguments[position].type):
                memory.expose(op, term, parameter.may_write, parameter.is_captured)
        if enter.result:
            memory.values[enter.result] = TOP
        if self._code.slice.policy.never_returns(enter.call):
            memory.guard = NEVER

    def _run_loop(self, loop: Loop) -> None:
        memory, paths, outer = self.memory, self._paths, self.memory.iterations
        if loop not in self._code.widenings:
            self._code.widenings[loop] = Widening(self._code.slice, loop)
        leaving = list(self._code.slice.leaving.get(loop, ()))
        exits: list[Arrival] = []
        count = 0
        while loop.header in paths.arrivals:
            carried = paths.enter(loop.header)
            guard = memory.guard
            is_unrolled = self._may_unroll(loop, count, has_exited=bool(exits))
            memory.iterations = (*outer, (loop, count if is_unrolled else None))
            if is_unrolled:
                memory.values.update(carried)
                self._run_iteration(loop)
            else:
                self._summarise(loop, carried)
            if (again := paths.waiting_at(loop.header)) != guard:
                terms = [memory.values.get(value, TOP) for value in leaving]
                exits.append((self._conditions.both(guard, -again), terms))
            count += 1
        if len(exits) == 1 and is_unrolled:
            memory.record.trip_counts[loop] = count - 1
        if exits:
            memory.values |= paths.joined(leaving, exits)
        memory.iterations = outer

    def _may_unroll(self, loop: Loop, count: int, has_exited: bool) -> bool:
        """Iterations run one by one while constants decide that there is another; the first one always."""
        widening, memory = self._code.widenings[loop], self.memory
        decided = [self._went_one_way.pop(node, False) for node in widening.tests]
        goes_on = any(decided) and (not has_exited or count < _MAX_ITERATIONS_WITH_EARLY_EXITS)
        if not goes_on and count >= (2 if widening.has_aliased_writes else 1):
            return False
        if has_exited and count > 1:
            self._steps_after_exits -= self._budget.spent - self._last_iteration.get(loop, 0)
        self._last_iteration[loop] = self._budget.spent
        if has_exited and count > 1 and self._steps_after_exits < 0:
            return False
        if memory.calls and self._budget.spent > self._last_step_in_callee:
            return False
        if (count < 16 or count % 16 == 0 or widening.has_checks) and not widening.matters(memory):
            if widening.has_checks and self._steps_for_bounds > 0:
                self._steps_for_bounds -= widening.size
                return True
            self._spare_steps -= widening.size
            return self._spare_steps > 0 or (bool(self._inputs) and count <= _MAX_ITERATIONS_WITH_EARLY_EXITS)
        if count >= MAX_ITERATIONS:
            memory.record.cut_short[loop] = f"it runs more than {MAX_ITERATIONS:,} times"
        elif 2 * self._budget.spent > self._budget.steps:
            memory.record.cut_short[loop] = f"that needs more than {self._budget.steps // 2:,} steps"
        else:
            return True
        return False

    def _run_iteration(self, loop: Loop) -> None:
        self._run_node(loop.header)
        self._run_body(loop)

    def _summarise(self, loop: Loop, carried: dict[Value, Term]) -> None:
        """Runs one iteration that stands for all the rest. The loop is taken to end, by one of its exits."""
        arrivals, conditions = self._paths.arrivals, self._conditions
        self._code.widenings[loop].apply(self.memory, carried)
        self._staleness.forget()
        earlier = {after: len(arrivals.get(after, ())) for _, after in loop.exits}
        self._run_iteration(loop)
        again = self._paths.waiting_at(loop.header)
        arrivals.pop(loop.header, None)
        exits = [
            (node, i) for node, start in earlier.items() for i in range(start, len(arrivals.get(node, ())))
        ]
        for (node, index), chosen in zip(exits, any_of(conditions, len(exits)), strict=True):
            guard, terms = arrivals[node][index]
            arrivals[node][index] = (conditions.either(guard, conditions.both(again, chosen)), terms)


def _depth(function: Function) -> int:
    return max((loop.depth for loop in function.analysis(loops).loops), default=0)


def _code_of(slice: Slice) -> _Code:
    forest = slice.function.analysis(loops)
    bodies: dict[Loop | None, list[Node | Loop]] = {}
    for node in slice.function.flow.reverse_postorder:
        loop = forest.loop_of.get(node)
        if loop and loop.header is node:
            bodies.setdefault(loop.parent, []).append(loop)
            bodies[loop] = []
        else:
            bodies.setdefault(loop, []).append(node)
    return _Code(slice, bodies, {})
