"""Turns the record of an abstract execution into faults, each with what explains it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain

from irlens.flow.arithmetic import signed
from irlens.flow.dominators import dominators
from irlens.flow.initialisation.algebra import sources_of
from irlens.flow.initialisation.cells import Storage
from irlens.flow.initialisation.feasibility import Witness, may_be_dead, one_branch_witness, witness
from irlens.flow.initialisation.memory import Memory
from irlens.flow.initialisation.path_conditions import ALWAYS, Condition, Literal, Unknown
from irlens.flow.initialisation.results import BadAccess, Decision, LostWrite, Scenario
from irlens.flow.initialisation.slice import Slice, object_of
from irlens.flow.initialisation.terms import FIRST_ARGUMENT
from irlens.flow.initialisation.trace import Fork, Sighting, Use
from irlens.flow.loops import loops
from irlens.ir.core import Op, Type, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Copy, EscapeByValue, Load, Step, Store


class Reporter:
    def __init__(self, program: Slice, memory: Memory) -> None:
        self._program = program
        self._function = program.function
        self._conditions = memory.conditions
        self._record = memory.record
        self._loop_of = program.function.analysis(loops).loop_of
        self._tree = program.function.analysis(dominators)

    def lost_writes(self) -> Iterator[LostWrite]:
        for op, uses in self._record.stale_uses.items():
            for aliased, use, guard, condition in uses:
                if found := one_branch_witness(self._conditions, guard, condition):
                    yield LostWrite(op, aliased, use, self._scenario(found, ()))
                    break

    def faults(self) -> Iterator[BadAccess]:
        for (op, _), use in self._record.uses.items():
            if use.sightings and (fault := self._judge(op, use)):
                yield fault

    def _judge(self, op: Op, use: Use) -> BadAccess | None:
        conditions = self._conditions
        reached = conditions.any(use.guards)
        is_certain = conditions.implies(reached, conditions.any(use.sightings))
        sightings = sorted(use.sightings.values(), key=lambda sighting: sighting.condition != reached)
        for sighting in sightings:
            if sighting.condition == reached:
                break
            if found := witness(conditions, reached, sighting.condition, self._counts):
                scenario = self._scenario(found, _skipped_writes(sighting))
                return self._fault(op, use, sighting, is_certain, scenario)
        if is_certain and (_is_never_written(sightings[0]) or not may_be_dead(conditions, reached)):
            return self._fault(op, use, sightings[0], True, Scenario())
        return None

    def _fault(self, op: Op, use: Use, sighting: Sighting, is_certain: bool, scenario: Scenario) -> BadAccess:
        storage, start = _sources(sighting)[-1]
        value, type, _ = storage.allocation
        is_never_written = _is_never_written(sighting)
        return BadAccess(
            op,
            use.effect.how if isinstance(use.effect, EscapeByValue) else "read",
            value,
            None
            if sighting.start is None
            else self._function.semantics.part_name(type, start, sighting.size),
            scenario,
            tuple((loop.op, count) for loop, count in sighting.iterations if count is not None),
            None,
            sighting.size,
            sighting.cell_count,
            is_certain,
            is_never_written,
            is_certain and not use.may_succeed,
            self._untaken_branch(use.effect, sighting) if is_never_written else None,
            self._filling_loops.get(self._program.effects.set_of(value)) if is_never_written else None,
        )

    def _scenario(self, found: Witness, writes: Collection[Op]) -> Scenario:
        nodes = [self._function.flow.node_of[op] for op in writes]
        decisions: dict[Decision, None] = {}
        arguments = []
        for literal in found.decisive:
            fork, taken = self._decided_fork(literal, found, nodes)
            if fork:
                decisions[self._describe(fork, taken)] = None
            if isinstance(argument := literal.unknown.origin, Value) and literal.unknown.size > 2:
                arguments.append((argument, self._example(argument, literal, fork.guard if fork else ALWAYS)))
        return Scenario(tuple(decisions), tuple(arguments))

    def _example(self, argument: Value, literal: Literal, guard: Condition) -> int:
        """The value nearest to zero, of those with which the branch that is named runs at all."""
        conditions, domain = self._conditions, self._function.semantics.domain(argument.type)
        assert domain
        path = next(conditions.paths(conditions.both(guard, conditions.within(*literal)), lambda _: True), [])
        _, low, high = next((each for each in path if each.unknown is literal.unknown), literal)
        return min(signed(low, domain), signed(high - 1, domain), key=abs)

    def _decided_fork(self, literal: Literal, found: Witness, writes: list[Node]) -> tuple[Fork | None, int]:
        """A branch that the literal decides, and its way: if there is one, a way round a write."""
        forks = self._forks_on.get(literal.unknown, {})
        guarding = (node for write in writes for node in self._branches_around(write) if node in forks)
        for node in chain(guarding, forks):
            for fork in forks[node]:
                possible = [self._conditions.is_possible(outcome, found.path) for outcome in fork.outcomes]
                if sum(possible) == 1 and self._conditions.is_possible(fork.guard, found.path):
                    return fork, possible.index(True)
        return None, 0

    @cached_property
    def _forks_on(self) -> dict[Unknown, dict[Node, list[Fork]]]:
        found: dict[Unknown, dict[Node, list[Fork]]] = {}
        for fork in self._record.forks:
            for unknown in {each for outcome in fork.outcomes for each in self._conditions.unknowns(outcome)}:
                found.setdefault(unknown, {}).setdefault(fork.node, []).append(fork)
        return found

    @cached_property
    def _counts(self) -> int:
        """The arguments, as sources, on which it depends whether a loop starts or goes on."""
        found = self._function.analysis(loops).loops
        tests = {node for loop in found for node in (*loop.header.predecessors, *(n for n, _ in loop.exits))}
        outcomes = {each for fork in self._record.forks if fork.node in tests for each in fork.outcomes}
        unknowns = {unknown for outcome in outcomes for unknown in self._conditions.unknowns(outcome)}
        return sources_of(list(unknowns)) & -FIRST_ARGUMENT

    def _branches_around(self, node: Node) -> Iterator[Node]:
        """Those that `node` lies in one arm of, innermost first."""
        while parent := self._tree.parent.get(node):
            if parent.branch and set(node.predecessors) == {parent}:
                yield parent
            node = parent

    def _describe(self, fork: Fork, taken: int) -> Decision:
        op, condition, cases = fork.branch
        assert condition
        domain = self._function.semantics.domain(condition.type)
        is_boolean = domain is not None and domain.modulus == 2 and cases == (1,)
        case = cases[taken] if taken < len(cases) else 0 if is_boolean else None
        if case and domain and not is_boolean:
            case = signed(case, domain)
        loop = self._loop_of.get(fork.node)
        is_loop_test = loop and fork.node is loop.header and fork.node.branch is fork.branch
        leaves = loop and is_loop_test and fork.node.successors[taken] not in loop.nodes
        is_whole_body = loop and fork.node in loop.latches
        count = fork.iterations[-1][1] if leaves and not is_whole_body else None
        return Decision(op, condition, case, is_boolean, count)

    def _untaken_branch(self, effect: Load | EscapeByValue, sighting: Sighting) -> Op | None:
        if isinstance(effect, EscapeByValue):
            return None
        base, steps, _ = effect.place
        for alias_set, node in self._stores_that_never_ran.get((base.type, steps), ()):
            if sighting.storage.source or alias_set is self._program.effects.set_of(base):
                while node not in self._record.visited:
                    node = self._tree.parent[node]
                return node.branch.op if node.branch else None
        return None

    @cached_property
    def _stores_that_never_ran(self) -> dict[tuple[Type, tuple[Step, ...]], list[tuple[Value, Node]]]:
        found: dict[tuple[Type, tuple[Step, ...]], list[tuple[Value, Node]]] = {}
        for alias_set, effects in self._program.effects.by_set.items():
            for op, effect in effects:
                node = self._function.flow.node_of[op]
                is_direct = isinstance(effect, Store) and (
                    effect.place.steps or effect.place.base is alias_set
                )
                if is_direct and isinstance(effect, Store) and node not in self._record.visited:
                    found.setdefault((effect.place.base.type, effect.place.steps), []).append(
                        (alias_set, node)
                    )
        return found

    @cached_property
    def _filling_loops(self) -> dict[Value | None, tuple[Op, int]]:
        """For an alias set, the one loop of constant length that writes its elements."""
        found: dict[Value | None, tuple[Op, int]] = {}
        for alias_set in self._program.watched:
            around = {
                self._loop_of.get(self._function.flow.node_of[op])
                for op, effect in self._program.effects.by_set[alias_set]
                if isinstance(effect, Store | Copy) and self._is_indexed(effect)
            }
            if len(around) == 1 and (loop := around.pop()) and loop in self._record.trip_counts:
                is_tested_last = any(node in loop.latches for node, _ in loop.exits)
                found[alias_set] = (loop.op, self._record.trip_counts[loop] + is_tested_last)
        return found

    def _is_indexed(self, write: Store | Copy) -> bool:
        semantics, owner = self._function.semantics, object_of(write).owner
        place = write.place if isinstance(write, Store) else write.target
        address = semantics.address(owner) if isinstance(owner, Op) else None
        subscripts = [step.subscript for step in place.steps + (address.steps if address else ())]
        return any(isinstance(each, Value) and semantics.constant(each) is None for each in subscripts)


def _sources(sighting: Sighting) -> list[tuple[Storage, int]]:
    """Where the cells are in their object, in the one that it was taken from, and so on."""
    found = [(sighting.storage, sighting.start or 0)]
    while sighting.start is not None and (source := found[-1][0].source):
        found.append((source[0], source[1] + found[-1][1]))
    return found


def _is_never_written(sighting: Sighting) -> bool:
    if sighting.start is None:
        return sighting.storage.is_untouched(0, sighting.storage.size)
    return all(storage.is_untouched(start, start + sighting.size) for storage, start in _sources(sighting))


def _skipped_writes(sighting: Sighting) -> list[Op]:
    return [
        op
        for storage, start in _sources(sighting)
        for low, high, op in storage.skipped_writes
        if low < start + sighting.size and start < high
    ]
