"""Abstract execution: runs each node once per iteration, for all the paths that reach it at the same time."""

from collections.abc import Callable, Collection
from typing import Any

from irlens.flow.arithmetic import evaluate
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.initialisation.algebra import Algebra, size_of, sources_of
from irlens.flow.initialisation.conditions import ALWAYS, NEVER, Condition, Unknown
from irlens.flow.initialisation.memory import Memory
from irlens.flow.initialisation.program import Address, Assume, Compute, Guess, Program, Track
from irlens.flow.initialisation.record import Fork
from irlens.flow.initialisation.staleness import Staleness
from irlens.flow.initialisation.summary import Summary
from irlens.flow.initialisation.terms import FIRST_ARGUMENT, OUTSIDE, PARAMETER, UNFOLLOWED, VAGUE, Term, join
from irlens.flow.loops import Loop, loops
from irlens.flow.sharing.accesses import Names
from irlens.flow.sharing.echoes import Echo
from irlens.ir.core import Op, Value
from irlens.ir.flow import Branch, Node
from irlens.ir.meaning import Domain, DomainKind, Operator
from irlens.ir.memory import Allocate, Consume, Copy, Expose, Fill, Load, Reset, Store

MAX_LOOP_DEPTH = 64
MAX_ITERATIONS = 5_000
_MAX_ITERATIONS_WITH_EARLY_EXITS = 16
_STEPS_FOR_OTHER_LOOPS = 200  # loops that touch no unwritten cell may still compute a subscript
_WORK_PER_NODE = 20
_SAVED_WORK = 1_000

_Arrival = tuple[Condition, list[Term]]
"""The paths along one edge, and what they bring for the merges that are needed."""


class Machine:
    def __init__(
        self, program: Program, budget: Budget, suspects: Collection[Op], echoes: dict[Op, list[Echo]]
    ) -> None:
        function = program.function
        self.memory = memory = Memory(function.semantics, budget, suspects)
        self._program = program
        self._budget = budget
        self._conditions = memory.conditions
        self._algebra = Algebra(memory.conditions)
        self._staleness = Staleness(memory, echoes, Names(function))
        self._forest = function.analysis(loops)
        self._arrivals: dict[Node, list[_Arrival]] = {}
        self._edges: dict[Node, list[tuple[Node, list[Value]]]] = {}
        self._bodies: dict[Loop | None, list[Node | Loop]] = {}
        self._summaries: dict[Loop, Summary] = {}
        self._counted: set[Node] = set()
        """Nodes whose branch went one way only, when they last ran."""
        self._credit, self._work = _SAVED_WORK, 0
        self._spare_steps = _STEPS_FOR_OTHER_LOOPS
        self._handlers: dict[type, Callable[[Op, Any], None]] = {
            Compute: self._compute,
            Address: self._address,
            Guess: self._guess,
            Assume: self._assume,
            Track: lambda op, track: self._staleness.track(op, track.accesses),
            Allocate: memory.allocate,
            Load: memory.load,
            Store: memory.store,
            Copy: memory.copy,
            Fill: memory.fill,
            Reset: memory.reset,
            Consume: memory.consume,
            Expose: memory.expose,
        }

    def run(self) -> None:
        """Raises `OutOfBudgetError`."""
        function = self._program.function
        if self._forest.irreducible_edges:
            raise OutOfBudgetError("it has a cycle with several entries")
        if any(loop.depth > MAX_LOOP_DEPTH for loop in self._forest.loops):
            raise OutOfBudgetError(f"its loops nest more than {MAX_LOOP_DEPTH} deep")
        self.memory.values |= self._program.constants
        for position, argument in enumerate(function.arguments):
            if domain := function.semantics.domain(argument.type):
                self.memory.values[argument] = Unknown(
                    size_of(domain), FIRST_ARGUMENT << position, True, argument
                )
        for node in function.flow.reverse_postorder:
            loop = self._forest.loop_of.get(node)
            if loop and loop.header is node:
                self._bodies.setdefault(loop.parent, []).append(loop)
                self._bodies[loop] = []
            else:
                self._bodies.setdefault(loop, []).append(node)
        self._arrivals[function.flow.nodes[0]] = [(ALWAYS, [])]
        self._run_body(None)

    def _run_body(self, loop: Loop | None) -> None:
        for item in self._bodies[loop]:
            if isinstance(item, Loop):
                if item.header in self._arrivals:
                    self._run_loop(item)
            elif item in self._arrivals:
                self.memory.values.update(self._enter(item))
                self._run_node(item)

    def _enter(self, node: Node) -> dict[Value, Term]:
        """Gathers the paths that reach a node, and gives its merges."""
        self._keep_conditions_small()
        arrivals = self._arrivals.pop(node)
        self.memory.guard = self._conditions.any(guard for guard, _ in arrivals)
        merged = [merge.value for merge in node.merges if merge.value in self._program.needed]
        return self._joined(merged, arrivals) if merged else {}

    def _keep_conditions_small(self) -> None:
        """Once combining conditions gets dear, forgets which paths lead where. That only ever silences."""
        self._credit = min(self._credit + _WORK_PER_NODE, _SAVED_WORK) - (self._conditions.work - self._work)
        self._work = self._conditions.work
        if self._credit < 0:
            self._credit = _SAVED_WORK // 8
            pending = [(each, index) for each in self._arrivals.values() for index in range(len(each))]
            for (each, index), guard in zip(pending, self._any_of(len(pending) + 1), strict=False):
                each[index] = (guard, each[index][1])

    def _joined(self, values: list[Value], arrivals: list[_Arrival]) -> dict[Value, Term]:
        joined = dict(zip(values, arrivals[0][1], strict=True))
        for index, value in enumerate(values):
            if any(terms[index] != joined[value] for _, terms in arrivals):
                joined[value] = join(self._conditions, [(guard, terms[index]) for guard, terms in arrivals])
        return joined

    def _run_node(self, node: Node) -> None:
        memory, instructions = self.memory, self._program.instructions(node)
        self._budget.spend(len(instructions) + 2)
        memory.record.visited.add(node)
        for op, instruction in instructions:
            self._handlers[type(instruction)](op, instruction)
        guard, edges = memory.guard, self._edges_from(node)
        outcomes = self._outcomes(node.branch, node, len(edges)) if len(edges) > 1 else [ALWAYS]
        for (successor, incoming), outcome in zip(edges, outcomes, strict=False):
            memory.guard = self._conditions.both(guard, outcome)
            if memory.guard != NEVER:
                arrival = (memory.guard, [memory.term(value) for value in incoming])
                self._arrivals.setdefault(successor, []).append(arrival)
                (self._counted.add if memory.guard == guard else self._counted.discard)(node)

    def _edges_from(self, node: Node) -> list[tuple[Node, list[Value]]]:
        if node not in self._edges:
            self._edges[node] = []
            for successor in node.successors:
                merges = [merge for merge in successor.merges if merge.value in self._program.needed]
                position = successor.predecessors.index(node) if merges else 0
                self._edges[node].append((successor, [merge.incoming[position] for merge in merges]))
        return self._edges[node]

    def _outcomes(self, branch: Branch | None, node: Node, count: int) -> list[Condition]:
        if branch is None or branch.condition is None:
            return self._any_of(count)
        term = self.memory.term(branch.condition)
        if isinstance(term, int):
            taken = branch.cases.index(term) if term in branch.cases else count - 1
            return [ALWAYS if index == taken else NEVER for index in range(count)]
        outcomes = self._algebra.cases(term, branch.cases)
        self.memory.record.forks.append(Fork(branch, node, outcomes, self.memory.iterations))
        return outcomes

    def _any_of(self, count: int) -> list[Condition]:
        selector = Unknown(count, UNFOLLOWED, False)
        return [self._conditions.within(selector, index, index + 1) for index in range(count)]

    def _run_loop(self, loop: Loop) -> None:
        memory, outer = self.memory, self.memory.iterations
        leaving = list(self._program.leaving.get(loop, ()))
        exits: list[_Arrival] = []
        count = 0
        while loop.header in self._arrivals:
            is_exact = count > 0 and not exits
            was_counted = not self._counted.isdisjoint(self._tests(loop))
            self._counted.difference_update(self._tests(loop))
            carried = self._enter(loop.header)
            guard = memory.guard
            if self._may_unroll(loop, count, was_counted, is_exact):
                memory.iterations = (*outer, (loop, count))
                memory.values.update(carried)
                self._run_iteration(loop)
            else:
                memory.iterations = (*outer, (loop, None))
                self._summarise(loop, carried)
            again = self._conditions.any(paths for paths, _ in self._arrivals.get(loop.header, ()))
            if again != guard:
                exits.append(
                    (self._conditions.both(guard, -again), [memory.values.get(v, VAGUE) for v in leaving])
                )
            count += 1
        if len(exits) == 1 and memory.iterations[-1][1] is not None:
            memory.record.trip_counts[loop] = count - 1
        if exits:
            memory.values |= self._joined(leaving, exits)
        memory.iterations = outer

    @staticmethod
    def _tests(loop: Loop) -> list[Node]:
        """Where a loop's counter is tested."""
        return [
            node
            for node, _ in loop.exits
            if node is loop.header
            or node in loop.latches
            or (node.branch and node.branch.op is loop.header.loop_op)
        ]

    def _summary(self, loop: Loop) -> Summary:
        if loop not in self._summaries:
            self._summaries[loop] = Summary(self._program, loop)
        return self._summaries[loop]

    def _may_unroll(self, loop: Loop, count: int, was_counted: bool, is_exact: bool) -> bool:
        """Iterations run one by one while constants decide that there is another; the first one always."""
        summary = self._summary(loop)
        is_due = count >= (2 if summary.has_echoes else 1)
        if is_due and not (was_counted and (is_exact or count < _MAX_ITERATIONS_WITH_EARLY_EXITS)):
            return False
        if (count < 16 or count % 16 == 0) and not summary.matters(self.memory):
            self._spare_steps -= sum(len(self._program.instructions(node)) + 1 for node in loop.nodes)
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
        self._summary(loop).apply(self.memory, carried)
        self._staleness.forget()
        earlier = {after: len(self._arrivals.get(after, ())) for _, after in loop.exits}
        self._run_iteration(loop)
        again = self._conditions.any(guard for guard, _ in self._arrivals.pop(loop.header, ()))
        exits = [(a, i) for a, start in earlier.items() for i in range(start, len(self._arrivals.get(a, ())))]
        for (after, index), chosen in zip(exits, self._any_of(len(exits)), strict=True):
            guard, terms = self._arrivals[after][index]
            self._arrivals[after][index] = (
                self._conditions.either(guard, self._conditions.both(again, chosen)),
                terms,
            )

    def _compute(self, op: Op, instruction: Compute) -> None:
        result, computation, source, domain = instruction
        operator, terms = computation.operator, [self.memory.term(value) for value in computation.operands]
        numbers = [term for term in terms if isinstance(term, int)]
        term: Term | None = None
        if operator is Operator.COPY:
            term = terms[0]
        elif operator is Operator.SELECT:
            node = self._program.function.flow.node_of[op]
            outcomes = self._outcomes(Branch(op, computation.operands[0]), node, 2)
            term = join(self._conditions, zip(outcomes, terms[1:], strict=True))
        elif operator is Operator.PARAMETER and domain:
            term = self._algebra.parameter(computation.symbol, domain)
        elif source and domain and len(numbers) == len(terms):
            term = evaluate(operator, numbers, source, domain)
        elif source and domain:
            term = self._algebra.compute(operator, terms, source, domain)
        self.memory.values[result] = VAGUE if term is None else term

    def _address(self, op: Op, instruction: Address) -> None:
        self.memory.values[instruction.result] = self.memory.locate(instruction.place)

    def _guess(self, op: Op, instruction: Guess) -> None:
        result, domain, operands, is_call = instruction
        sources = sources_of([self.memory.term(operand) for operand in operands])
        if sources & UNFOLLOWED or any(count is None for _, count in self.memory.iterations):
            self.memory.values[result] = VAGUE
        elif (
            op.form.spec.is_pure and not self._program.function.semantics.effects(op) and not _is_data(domain)
        ):
            # Such as an array's length, which is related to other numbers in ways that are not modelled.
            self.memory.values[result] = Unknown(size_of(domain), sources | PARAMETER | OUTSIDE, False)
        else:
            origin = op.form if is_call else None
            self.memory.values[result] = Unknown(
                size_of(domain), sources | OUTSIDE, not sources & PARAMETER, origin
            )

    def _assume(self, op: Op, instruction: Assume) -> None:
        holds = self._algebra.cases(self.memory.term(instruction.condition), [1])[0]
        self.memory.guard = self._conditions.both(self.memory.guard, holds)


def _is_data(domain: Domain) -> bool:
    return domain.kind is not DomainKind.INTEGER or domain.bits == 1
