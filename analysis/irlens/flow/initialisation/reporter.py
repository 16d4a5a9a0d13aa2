"""Turns the trace of an execution into a verdict on each access, with what explains it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.arithmetic import signed
from irlens.flow.dominators import dominators
from irlens.flow.initialisation.algebra import sources_of
from irlens.flow.initialisation.cells import UNBOUNDED, Storage
from irlens.flow.initialisation.feasibility import Witness, may_be_dead, one_branch_witness, witness
from irlens.flow.initialisation.path_conditions import ALWAYS, Condition, Literal, Unknown
from irlens.flow.initialisation.results import BadAccess, Decision, LostWrite, Scenario
from irlens.flow.initialisation.root_causes import RootCauses
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_memory import Memory
from irlens.flow.initialisation.terms import ARGUMENTS, OUTSIDE
from irlens.flow.initialisation.trace import AccessLog, Failure, Fork, Site
from irlens.flow.loops import loops
from irlens.ir.core import UNKNOWN, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Load, Place, Step, Store


class Key(NamedTuple):
    op: Op
    call: Op | None
    """The outermost one that leads to it."""
    is_about_bounds: bool


class Verdict(NamedTuple):
    access: BadAccess | None = None
    is_in_doubt: bool = False
    is_imprecise: bool = False
    was_forgotten: bool = False
    """As in `AccessLog`."""
    may_be_dead: bool = False
    """The access is bad if it runs, but that rests on a number which was lost."""
    sources: int = 0
    """Of the unknowns on which it depends whether the access runs and fails."""
    is_void: bool = False
    """Something else went wrong in the same run."""


class Reporter:
    def __init__(self, slice: Slice, memory: Memory) -> None:
        self._slice = slice
        self._semantics = slice.function.semantics
        self._conditions = memory.conditions
        self._record = memory.record
        self._layout = memory.layout
        self._causes = RootCauses(slice, memory)

    def lost_writes(self) -> Iterator[LostWrite]:
        for op, uses in self._record.stale_uses.items():
            for aliased, use, guard, condition in uses:
                if found := one_branch_witness(self._conditions, guard, condition):
                    yield LostWrite(op, aliased, use, self._scenario(found, ()))
                    break

    def verdicts(self, is_concrete: bool = False) -> dict[Key, Verdict]:
        """For each access that ran and was checked."""
        found: dict[Key, Verdict] = {}
        for is_about_bounds, uses in ((True, self._record.bounds), (False, self._record.reads)):
            for (site, _), use in uses.items():
                key = Key(site.op, site.calls[0] if site.calls else None, is_about_bounds)
                earlier = found.setdefault(key, Verdict())
                if (use.is_in_doubt or use.failures) and not earlier.access:
                    verdict = self._verdict(site, use, is_about_bounds, is_concrete)
                    found[key] = verdict._replace(is_imprecise=verdict.is_imprecise or earlier.is_imprecise)
        return found

    def _verdict(self, site: Site, use: AccessLog, is_about_bounds: bool, is_concrete: bool) -> Verdict:
        conditions, verdict = self._conditions, Verdict(None, True, use.is_imprecise, use.was_forgotten)
        if not use.failures:
            return verdict
        reached, failing = conditions.any(use.guards), conditions.any(use.failures)
        verdict = verdict._replace(
            sources=sources_of([*conditions.unknowns(failing), *conditions.unknowns(reached)])
        )
        is_certain = conditions.implies(reached, failing) and not self._record.has_dropped_paths
        failures = sorted(use.failures.values(), key=lambda failure: failure.condition != reached)
        first, is_doubtful = failures[0], may_be_dead(conditions, reached)
        if not self._is_reached_in_callee(site, use, reached):
            return verdict
        if is_about_bounds:
            # A test of memory may be just what ends the walk, as in a vectorised loop.
            is_masked = any(
                each.sources & OUTSIDE and not each.origin for each in conditions.unknowns(reached)
            )
            is_plain = (
                not is_masked if is_concrete else reached == ALWAYS or not _may_be_unrolled(site, use, first)
            )
            access = self._overrun(site, use, first) if is_certain and is_plain and not is_doubtful else None
            return verdict._replace(access=access)
        for failure in failures:
            if failure.condition == reached and is_certain:
                break
            found = witness(conditions, reached, failure.condition, self.loop_sources & ARGUMENTS)
            sources = sources_of([literal.unknown for literal in found.decisive]) if found else 0
            # Where the test is of the object's size, the cell may not exist.
            if found and not sources & failure.storage.size_sources:
                scenario = self._scenario(found, _skipped_writes(failure))
                access = self._unwritten(site, use, failure, is_certain, scenario)
                return verdict._replace(
                    access=access._replace(depends_on_arguments=bool(sources & ARGUMENTS) and not is_certain)
                )
        if is_certain and (_is_never_written(first) or not is_doubtful):
            access = self._unwritten(site, use, first, True, Scenario())
            return verdict._replace(
                access=access, may_be_dead=is_doubtful and self._record.has_imprecise_load
            )
        return verdict

    def _is_reached_in_callee(self, site: Site, use: AccessLog, reached: Condition) -> bool:
        """A callee serves many callers, so that its code exists is no evidence that this call runs it."""
        conditions, entered = self._conditions, self._conditions.any(use.entries)
        if not site.calls or entered == reached:
            return True
        found = witness(conditions, entered, reached, self.loop_sources & ARGUMENTS)
        if site.op.block.function in self._slice.policy.focus:
            return found is not None or not may_be_dead(conditions, reached)
        return found is not None and all(
            each.unknown.origin or not each.unknown.sources & OUTSIDE for each in found.decisive
        )

    def _access(
        self, site: Site, use: AccessLog, failure: Failure, storage: Storage, start: int
    ) -> BadAccess:
        part, place = None, None
        if failure.start is not None:
            if self._layout:
                part = self._layout.part_name(storage.type, start)
            elif storage.type is UNKNOWN or not storage.is_fixed or not 0 <= start < storage.size:
                part = f"[{start // failure.size}]" if start % failure.size == 0 else f" + {start}"
            else:
                part = self._semantics.part_name(storage.type, start, failure.size)
            base, offset = failure.pointer or (storage.value, failure.start - start)
            place = Place(base, (Step(failure.start - offset, 1),))
        elif failure.pointer:
            place = Place(failure.pointer[0])
        iterations = tuple((loop.op, count) for loop, count in failure.iterations if count is not None)
        access = BadAccess(site.op, use.action, storage.value, part, Scenario(), iterations)
        return access._replace(
            size=failure.size,
            cell_count=failure.cell_count,
            place=place,
            calls=site.calls,
            has_fixed_size=storage.is_fixed,
        )

    def _overrun(self, site: Site, use: AccessLog, failure: Failure) -> BadAccess:
        storage = failure.storage
        is_fixed = storage.is_fixed and storage.type is not UNKNOWN
        size = (
            "before its start"
            if storage.size == UNBOUNDED
            else f"{storage.size:,} byte{'s' * (storage.size != 1)}"
        )
        access = self._access(site, use, failure, storage, failure.start or 0)
        start = failure.start or 0
        inside = storage.size - start if 0 <= start < storage.size else failure.size
        return access._replace(bounds=str(storage.type) if is_fixed else size, cell_count=inside)

    def _unwritten(
        self, site: Site, use: AccessLog, failure: Failure, is_certain: bool, scenario: Scenario
    ) -> BadAccess:
        storage, start = _sources(failure)[-1]
        access = self._access(site, use, failure, storage, start)._replace(
            scenario=scenario,
            is_bit_field=use.is_bit_field,
            is_certain=is_certain,
            is_never_written=_is_never_written(failure),
            is_always_unwritten=is_certain and not use.may_succeed,
        )
        return (
            self._causes.explained(access, use.effect, failure)
            if access.is_never_written and not site.calls
            else access
        )

    def _scenario(self, found: Witness, writes: Collection[Op]) -> Scenario:
        nodes = [op.block.function.flow.node_of[op] for op in writes]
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
        conditions, domain = self._conditions, self._semantics.domain(argument.type)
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
    def loop_sources(self) -> int:
        """Those on which it depends whether a loop starts or goes on."""
        functions = {fork.node.block.function for fork in self._record.forks}
        found = [loop for function in functions for loop in function.analysis(loops).loops]
        tests = {node for loop in found for node in (*loop.header.predecessors, *(n for n, _ in loop.exits))}
        outcomes = {each for fork in self._record.forks if fork.node in tests for each in fork.outcomes}
        unknowns = {unknown for outcome in outcomes for unknown in self._conditions.unknowns(outcome)}
        return sources_of(list(unknowns))

    @cached_property
    def branch_sources(self) -> int:
        """Those on which any branch depends."""
        outcomes = {each for fork in self._record.forks for each in fork.outcomes}
        return sources_of([unknown for outcome in outcomes for unknown in self._conditions.unknowns(outcome)])

    def _branches_around(self, node: Node) -> Iterator[Node]:
        """Those that `node` lies in one arm of, innermost first."""
        while parent := node.block.function.analysis(dominators).parent.get(node):
            if parent.branch and set(node.predecessors) == {parent}:
                yield parent
            node = parent

    def _describe(self, fork: Fork, taken: int) -> Decision:
        op, condition, cases = fork.branch
        assert condition
        domain = self._semantics.domain(condition.type)
        is_boolean = domain is not None and domain.modulus == 2 and cases == (1,)
        case = cases[taken] if taken < len(cases) else 0 if is_boolean else None
        if case and domain and not is_boolean:
            case = signed(case, domain)
        loop = fork.node.block.function.analysis(loops).loop_of.get(fork.node)
        is_loop_test = loop and fork.node is loop.header and fork.node.branch is fork.branch
        leaves = loop and is_loop_test and fork.node.successors[taken] not in loop.nodes
        is_whole_body = loop and fork.node in loop.latches
        count = fork.iterations[-1][1] if leaves and not is_whole_body else None
        return Decision(op, condition, case, is_boolean, count)


def _may_be_unrolled(site: Site, use: AccessLog, failure: Failure) -> bool:
    """Whether it may be a copy of a loop's body that only a count which is too large would reach."""
    is_on_stack = failure.storage.type is not UNKNOWN and not site.calls
    return is_on_stack and isinstance(use.effect, (Load, Store)) and not any(n for _, n in failure.iterations)


def _sources(failure: Failure) -> list[tuple[Storage, int]]:
    """Where the cells are in their object, in the one that it was taken from, and so on."""
    found = [(failure.storage, failure.start or 0)]
    while failure.start is not None and (source := found[-1][0].source):
        found.append((source[0], source[1] + found[-1][1]))
    return found


def _is_never_written(failure: Failure) -> bool:
    if failure.start is None:
        return failure.storage.is_untouched(0, failure.storage.size)
    return all(storage.is_untouched(start, start + failure.size) for storage, start in _sources(failure))


def _skipped_writes(failure: Failure) -> list[Op]:
    return [
        op
        for storage, start in _sources(failure)
        for low, high, op in storage.skipped_writes
        if low < start + failure.size and start < high
    ]
