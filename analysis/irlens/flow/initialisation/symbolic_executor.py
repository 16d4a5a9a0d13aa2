"""Abstract execution: runs each node once per iteration, for all the paths that reach it at the same time."""

from collections.abc import Callable
from typing import Any

from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.evaluator import Evaluator
from irlens.flow.initialisation.memory import Memory
from irlens.flow.initialisation.path_conditions import ALWAYS
from irlens.flow.initialisation.slice import Address, Assume, Compute, Havoc, Look, Slice, Track
from irlens.flow.initialisation.stale_copies import Staleness
from irlens.flow.initialisation.terms import TOP, Term, any_of
from irlens.flow.initialisation.widening import Widening
from irlens.flow.initialisation.worklist import Arrival, Worklist
from irlens.flow.loops import Loop, loops
from irlens.ir.core import Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Reset, Store

MAX_LOOP_DEPTH = 64
MAX_ITERATIONS = 5_000
_MAX_ITERATIONS_WITH_EARLY_EXITS = 16
_STEPS_FOR_OTHER_LOOPS = 200  # loops that touch no unwritten cell may still compute a subscript


class SymbolicExecutor:
    def __init__(self, program: Slice, budget: Budget) -> None:
        self.memory = memory = Memory(program.function.semantics, budget, program.suspects)
        self._program = program
        self._budget = budget
        self._conditions = memory.conditions
        self._paths = Worklist(program, memory)
        self._evaluator = evaluator = Evaluator(program, memory)
        self._staleness = Staleness(program, memory)
        self._bodies: dict[Loop | None, list[Node | Loop]] = {}
        self._summaries: dict[Loop, Widening] = {}
        self._went_one_way: dict[Node, bool] = {}
        self._spare_steps = _STEPS_FOR_OTHER_LOOPS
        self._handlers: dict[type, Callable[[Op, Any], None]] = {
            Compute: evaluator.compute,
            Address: evaluator.address,
            Havoc: evaluator.guess,
            Assume: evaluator.assume,
            Track: self._staleness.track,
            Look: lambda _, look: memory.look(look.value),
            Allocate: memory.allocate,
            Load: memory.load,
            Store: memory.store,
            Copy: memory.copy,
            Fill: memory.fill,
            Reset: memory.reset,
            EscapeByValue: memory.consume,
            Capture: memory.expose,
        }

    def run(self) -> None:
        """Raises `OutOfBudgetError`."""
        function = self._program.function
        forest = function.analysis(loops)
        if any(target in self._program.relevant for _, target in forest.irreducible_edges):
            raise OutOfBudgetError("it has a cycle with several entries")
        if any(loop.depth > MAX_LOOP_DEPTH for loop in forest.loops):
            raise OutOfBudgetError(f"its loops nest more than {MAX_LOOP_DEPTH} deep")
        for node in function.flow.reverse_postorder:
            loop = forest.loop_of.get(node)
            if loop and loop.header is node:
                self._bodies.setdefault(loop.parent, []).append(loop)
                self._bodies[loop] = []
            else:
                self._bodies.setdefault(loop, []).append(node)
        self._run_body(None)

    def _run_body(self, loop: Loop | None) -> None:
        for item in self._bodies[loop]:
            if isinstance(item, Loop):
                if item.header in self._paths.arrivals:
                    self._run_loop(item)
            elif item in self._paths.arrivals:
                self.memory.values.update(self._paths.enter(item))
                self._run_node(item)

    def _run_node(self, node: Node) -> None:
        instructions, count = self._program.instructions(node), len(node.successors)
        self._budget.spend(len(instructions) + 2)
        self.memory.record.visited.add(node)
        for op, instruction in instructions:
            self._handlers[type(instruction)](op, instruction)
        outcomes = self._evaluator.outcomes(node.branch, node, count) if count > 1 else [ALWAYS]
        self._went_one_way[node] = self._paths.leave(node, outcomes)

    def _run_loop(self, loop: Loop) -> None:
        memory, paths, outer = self.memory, self._paths, self.memory.iterations
        if loop not in self._summaries:
            self._summaries[loop] = Widening(self._program, loop)
        leaving = list(self._program.leaving.get(loop, ()))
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
        summary = self._summaries[loop]
        decided = [self._went_one_way.pop(node, False) for node in summary.tests]
        goes_on = any(decided) and (not has_exited or count < _MAX_ITERATIONS_WITH_EARLY_EXITS)
        if not goes_on and count >= (2 if summary.has_aliased_writes else 1):
            return False
        if (count < 16 or count % 16 == 0) and not summary.matters(self.memory):
            self._spare_steps -= summary.size
            return self._spare_steps > 0
        if count >= MAX_ITERATIONS:
            self.memory.record.cut_short[loop] = f"it runs more than {MAX_ITERATIONS:,} times"
        elif 2 * self._budget.spent > self._budget.steps:
            self.memory.record.cut_short[loop] = f"that needs more than {self._budget.steps // 2:,} steps"
        else:
            return True
        return False

    def _run_iteration(self, loop: Loop) -> None:
        self._run_node(loop.header)
        self._run_body(loop)

    def _summarise(self, loop: Loop, carried: dict[Value, Term]) -> None:
        """Runs one iteration that stands for all the rest. The loop is taken to end, by one of its exits."""
        arrivals, conditions = self._paths.arrivals, self._conditions
        self._summaries[loop].apply(self.memory, carried)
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
