"""A program slice: the accesses to some objects, the branches on the way to them, and their inputs."""

from collections.abc import Iterable
from functools import cached_property

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.control_dependence import ControlDependence
from irlens.flow.initialisation.definite_assignment import returning_call
from irlens.flow.initialisation.inline_policy import InlinePolicy, Suspects
from irlens.flow.initialisation.instructions import (
    Address,
    Assume,
    Check,
    Compute,
    Dump,
    Enter,
    Havoc,
    Instruction,
    StoreBits,
    TrackAliases,
)
from irlens.flow.initialisation.local_effects import LocalEffect, LocalEffects
from irlens.flow.initialisation.summaries import MAX_OPS_IF_SHORT, Summary, op_count
from irlens.flow.initialisation.terms import PARAMETER, FunctionPointer, Term
from irlens.flow.loops import Loop, loops
from irlens.flow.sharing.aliased_writes import AliasedWrites
from irlens.ir.calls import Attempt, Call, DynamicAllocate, Exit, Extract, Read, Return, Write
from irlens.ir.core import Constant, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Place, Reset, Store
from irlens.ir.semantics import Domain, DomainKind

_ACCESSES = (Load, Store, Copy, Fill, Read, Write, Attempt, EscapeByValue)
_POINTER_SIZE = 8


class Criterion(NamedTuple):
    """Asks for the state of the object that `value` names, after `op` or else at the start of `node`."""

    value: Value
    node: Node
    op: Op | None


class Context(NamedTuple):
    """How a callee is called."""

    pointers: tuple[Value, ...]
    """The parameters that point into objects of its callers."""
    aggregates: tuple[Value, ...]
    """Those that are small aggregates with unwritten cells."""
    needs_result: bool


class Slice:
    def __init__(
        self,
        function: Function,
        policy: InlinePolicy,
        suspects: Suspects,
        sharing: AliasedWrites | None = None,
        criterion: Criterion | None = None,
        context: Context | None = None,
    ) -> None:
        self.function = function
        self.policy = policy
        self.suspects = suspects
        self.effects = LocalEffects(
            function, policy.graph, policy.summary, context.pointers if context else ()
        )
        self.is_quick = not policy.is_thorough and function.analysis(op_count) > MAX_OPS_IF_SHORT
        """The first search of a long function, which takes the results of calls for numbers from outside."""
        self.checked: set[Op] = set(suspects)
        self.needed: set[Value] = set()
        self.constants: dict[Value, Term] = {}
        self.leaving: dict[Loop, dict[Value, None]] = {}
        """The values that each loop defines and that are needed after it."""
        self.watched: set[Value] = set()
        """The alias sets whose unwritten cells are of interest."""
        self._criterion, self._context = criterion, context
        self._graph, self._semantics = function.flow, function.semantics
        self._loop_of = function.analysis(loops).loop_of
        self._assumptions = function.analysis(_assumptions)
        self._tracked: dict[Value, bool] = {}
        self._pending: list[Value] = []
        self._control = function.analysis(ControlDependence)
        self._live: set[Node] = set()
        self._pending_nodes: list[Node] = []
        self._deciding: set[Node] = set()
        self._definitions: dict[Op, list[Instruction]] = {}
        self._bit_fields: dict[Op, int] = {}
        self._entered: dict[Op, Call] = {}
        self._tracks: dict[Op, TrackAliases] = {}
        self._instructions: dict[Node, list[tuple[Op, Instruction]]] = {}
        self._edges: dict[Node, list[tuple[Node, list[Value]]]] = {}
        policy.stored |= self.effects.stored

        self._start(suspects)
        if criterion:
            self.watched.update(self._track(criterion.value, with_numbers=True))
            self._need(criterion.node, [criterion.value])
        if sharing and sharing.by_op:
            self._follow_sharing(sharing)
        if context:
            self._follow_context(context)
        self.relevant = self._relevant_nodes()
        for node in filter(self.relevant.__contains__, self._graph.reverse_postorder):
            self._need_conditions(node)
        for node in self._control.before_endless_loops:
            self._decide(node)
        while self._pending or self._pending_nodes:
            while self._pending:
                self._define(self._pending.pop())
            while self._pending_nodes:
                for node in self._control.branches.get(self._pending_nodes.pop(), ()):
                    self._decide(node)

    def bypass(self, node: Node) -> list[Node] | None:
        """For a branch that decides nothing of interest: the node at which its ways meet again, if any."""
        if len(node.successors) < 2 or node in self._deciding:
            return None
        return list(filter(None, [self._control.post_dominator.get(node)]))

    def edges(self, node: Node) -> list[tuple[Node, list[Value]]]:
        """Each successor, with what its needed merges get from the node."""
        if node not in self._edges:
            self._edges[node] = []
            for successor in node.successors:
                merges = [merge for merge in successor.merges if merge.value in self.needed]
                position = successor.predecessors.index(node) if merges else 0
                self._edges[node].append((successor, [merge.incoming[position] for merge in merges]))
        return self._edges[node]

    def instructions(self, node: Node) -> list[tuple[Op, Instruction]]:
        if node not in self._instructions:
            ops = filter(self._active.__contains__, node.ops)
            found = [(op, each) for op in ops for each in self._instructions_of(op)]
            if self._criterion and self._criterion.node is node and self._criterion.op is None:
                found.insert(0, (self.function, Dump(self._criterion.value)))
            self._instructions[node] = found
        return self._instructions[node]

    @cached_property
    def _active(self) -> set[Op | None]:
        """The ops that may have instructions."""
        tracked = (op for leader in self._tracked for op, _ in self.effects.by_set[leader])
        groups = self._definitions, self.suspects, self.effects.others, self._tracks, self._assumptions
        return {self._criterion and self._criterion.op}.union(tracked, *groups)

    def _start(self, suspects: Suspects) -> None:
        for op, values in suspects.items():
            for value in values:
                self._watch(value, with_numbers=False)
            if isinstance(call := self.effects.others.get(op), Call):
                self._enter(op, call)
            for _, effect in self.effects.by_op.get(op, ()):
                if isinstance(effect, Read) and effect.size is None:
                    self._track(effect.place.base, with_numbers=True)
            for effect in self._outward_copies(op):
                self._need(self._graph.node_of[op], _inputs_of(effect, False))
        for op, call in self.effects.others.items() if self.policy.route else ():
            if isinstance(call, Call) and call.callee in self.policy.route:
                self.checked.add(op)

    def _watch(self, value: Value, with_numbers: bool) -> None:
        """Accesses through a pointer that was kept in memory are all checked, since none was cleared."""
        loaded = self._semantics.effects(value.owner) if isinstance(value.owner, Op) else ()
        if not self.effects.set_of(value) and loaded and isinstance(loaded[0], Load):
            value, with_numbers = loaded[0].place.base, True
        for leader in filter(None, (self.effects.set_of(value), *self._track(value, with_numbers))):
            if leader not in self.watched:
                self.watched.add(leader)
                if leader in self.effects.holders or self._context:
                    self.checked.update(
                        op for op, effect in self.effects.by_set[leader] if self._is_indirect(effect)
                    )

    def _is_indirect(self, effect: LocalEffect) -> bool:
        if isinstance(effect, (Load, Store)) and isinstance(owner := effect.place.base.owner, Op):
            return not any(isinstance(each, Allocate) for each in self._semantics.effects(owner))
        return isinstance(effect, (*_ACCESSES, Call))

    def _outward_copies(self, op: Op) -> list[Copy]:
        """Those of a suspect, whose source may be too short even if its target is of no interest."""
        effects = self.policy.graph.effects(op, self._semantics.effects(op)) if op in self.suspects else ()
        return [
            each for each in effects if isinstance(each, Copy) and self.effects.is_pointer(each.source.base)
        ]

    def _follow_context(self, context: Context) -> None:
        for value in context.pointers:
            self._watch(value, with_numbers=True)
        for leader in self._receivers(context.aggregates) if context.aggregates else ():
            self._watch(leader, with_numbers=True)
            self.checked.update(op for op, each in self.effects.by_set[leader] if isinstance(each, Load))
        for op, effect in self.effects.others.items():
            if isinstance(effect, Return):
                self._need(self._graph.node_of[op], ())
            if isinstance(effect, Return) and context.needs_result:
                self._need(self._graph.node_of[op], effect.values)
                for value in filter(self.effects.is_pointer, effect.values):
                    self._track(value, with_numbers=True)

    def _receivers(self, values: tuple[Value, ...]) -> list[Value]:
        """The alias sets in which the values are stored, and those to which they are copied from there."""
        effects = [(leader, each) for leader, own in self.effects.by_set.items() for _, each in own]
        found = [leader for leader, each in effects if isinstance(each, Store) and each.value in values]
        for source in found:
            found += {
                leader: None
                for leader, each in effects
                if isinstance(each, Copy)
                and self.effects.set_of(each.source.base) is source
                and leader not in found
            }
        return found

    def _relevant_nodes(self) -> set[Node]:
        """Those that lead to something of interest. Writes count, to tell "never" from "not yet"."""
        if self._criterion:
            goals = [self._criterion.node]
        else:
            effects = (each for leader in self.watched for each in self.effects.by_set[leader])
            writes = (op for op, effect in effects if not isinstance(effect, (Load, Reset, EscapeByValue)))
            ends = self.effects.others.items() if self._context else ()
            returns = (op for op, effect in ends if isinstance(effect, Return))
            goals = [self._graph.node_of[op] for op in (*self.checked, *self._tracks, *writes, *returns)]
        found = set(goals)
        while goals:
            earlier = [node for node in goals.pop().predecessors if node not in found]
            found.update(earlier)
            goals += earlier
        return found

    def _need_conditions(self, node: Node) -> None:
        for op in node.ops:
            if op in self.checked:
                self._need(node, ())
                for _, effect in self.effects.by_op.get(op, ()):
                    self._need(node, _inputs_of(effect, False) if isinstance(effect, Load) else ())
            if condition := self._assumptions.get(op):
                self._need(node, [condition])
            elif isinstance(other := self.effects.others.get(op), Exit):
                self._need(node, [other.status])
            elif isinstance(other, Call):
                self.policy.note_stores(other)
                if self.policy.decides_reach(other):
                    self._enter(op, other)

    def _decide(self, node: Node) -> None:
        if node not in self._deciding:
            self._deciding.add(node)
            condition = node.branch.condition if node.branch and node in self.relevant else None
            self._need(node, [condition] if condition else ())

    def _instructions_of(self, op: Op) -> list[Instruction]:
        found = list(self._definitions.get(op, ()))
        for leader, effect in self.effects.by_op.get(op, ()):
            if leader not in self._tracked or isinstance(effect, Call) or id(effect) in map(id, found):
                continue
            if op in self.checked and isinstance(effect, _ACCESSES):
                found.append(Check(effect))
            if isinstance(effect, Store) and op in self._bit_fields:
                found.append(StoreBits(effect, self._bit_fields[op]))
            elif isinstance(effect, Store) and not (self._tracked[leader] or self._is_carried(effect.value)):
                found.append(Fill(effect.place, effect.size, None))  # which keeps the cells in few runs
            elif isinstance(effect, Load):
                found += [effect] * (effect.value in self.needed or self._may_leak_pointer(leader, effect))
            elif not isinstance(effect, (Read, EscapeByValue)):
                found.append(effect)
        if not found and op in self.suspects:
            found += map(Check, self._outward_copies(op))
        other = self.effects.others.get(op)
        if call := self._entered.get(op):
            result = next((v for v in op.results[:1] if v in self.needed or self.effects.set_of(v)), None)
            found = [each for each in found if not isinstance(each, Havoc)]
            found.append(
                Enter(call, self.policy.callee(call), self.policy.summary(call) or Summary(), result)
            )
        elif isinstance(other, Exit) or (isinstance(other, Return) and self._context):
            found.append(other)
        if op in self._tracks:
            found.append(self._tracks[op])
        if condition := self._assumptions.get(op):
            found.append(Assume(condition))
        if self._criterion and self._criterion.op is op:
            found.append(Dump(self._criterion.value))
        return found

    def _follow_sharing(self, sharing: AliasedWrites) -> None:
        for aliased in (aliased for writes in sharing.by_op.values() for aliased in writes):
            self._track(aliased.place.base, with_numbers=True)
        for op, found in sharing.accesses.items():
            self._tracks[op] = TrackAliases(found, sharing.by_op.get(op, ()))
            for access in found:
                self._track(access.place.base, with_numbers=False)
                written = [access.value] if access.value and op in sharing.by_op else []
                self._need(self._graph.node_of[op], _values_of(access.place) + written)

    def _track(self, value: Value, with_numbers: bool) -> list[Value]:
        """Follows an object and those that are copied into it. Gives the alias sets that this adds."""
        added, pending = [], [value]
        while pending:
            leader = self.effects.set_of(pending.pop())
            if leader is None or self._tracked.get(leader) in (True, with_numbers):
                continue
            self._tracked[leader] = with_numbers
            added.append(leader)
            for op, effect in self.effects.by_set[leader]:
                if isinstance(effect, Call):
                    if self._may_change_arguments(op, effect):
                        self._enter(op, effect)
                    continue
                if isinstance(effect, Load) and not self._may_leak_pointer(leader, effect):
                    continue
                is_aggregate = isinstance(effect, Store) and not self._is_variable(effect.place.base)
                if is_aggregate and (mask := self._semantics.bit_field(op)):
                    self._bit_fields[op] = mask
                is_carried = isinstance(effect, Store) and self._is_carried(effect.value)
                self._need(self._graph.node_of[op], _inputs_of(effect, with_numbers or is_carried))
                if isinstance(effect, Copy):
                    pending.append(effect.source.base)
        return added

    def _is_variable(self, pointer: Value) -> bool:
        made = self.function.analysis(AliasAnalysis).allocation(pointer)
        return made is not None and self._semantics.domain(made.type) is not None

    def _may_leak_pointer(self, leader: Value, load: Load) -> bool:
        """By loading it as something else, which is not followed."""
        if leader not in self.effects.holders or self.effects.is_pointer(load.value):
            return False
        return not isinstance(load.size, int) or load.size >= _POINTER_SIZE

    def _may_change_arguments(self, op: Op, call: Call) -> bool:
        """Or read them, in a callee or where the read was not cleared."""
        summary = self.policy.summary(call) or Summary()
        leaders = [self.effects.set_of(value) for value in call.arguments]
        parameters = [summary.parameter(at) for at, leader in enumerate(leaders) if leader]
        is_holder = not self.effects.holders.isdisjoint(leaders)
        is_used = any(
            p.may_write or p.is_captured or (is_holder and (p.is_read or p.is_indexed)) for p in parameters
        )
        return is_used or summary.allocates or op in self.checked

    def _is_carried(self, value: Value) -> bool:
        """Whether it matters to a store what it stores, even if the object's numbers do not."""
        if self.effects.is_pointer(value):
            return bool(self.effects.set_of(value))
        call = returning_call(self.policy.graph, value) if value.owner in self.effects.others else None
        summary = self.policy.summary(call) if call else None
        return summary is not None and summary.returns_unwritten

    def _enter(self, op: Op, call: Call) -> None:
        if op not in self._entered and (isinstance(call.callee, Value) or self.policy.callee(call)):
            self._entered[op] = call
            self._need(self._graph.node_of[op], [call.callee] if isinstance(call.callee, Value) else ())
            self._need(self._graph.node_of[op], [*call.arguments, *filter(self.effects.set_of, op.results)])
            for value in filter(self.effects.is_pointer, (*call.arguments, *op.results)):
                self._track(value, with_numbers=True)

    def _need(self, user: Node | None, values: Iterable[Value]) -> None:
        if user and user not in self._live:
            self._live.add(user)
            self._pending_nodes.append(user)
        for value in values:
            if value not in self.needed:
                self.needed.add(value)
                self._pending.append(value)
            home = self._graph.defining_node(value) if self._loop_of else None
            loop = self._loop_of.get(home) if home else None
            while loop and user not in loop.nodes:
                self.leaving.setdefault(loop, {})[value] = None
                loop = loop.parent

    def _define(self, value: Value) -> None:
        domain = self._semantics.domain(value.type)
        if domain and (number := self._semantics.constant(value)) is not None:
            self.constants[value] = number
        elif value.owner is None and (callee := self.policy.graph.function_at(value)):
            self.constants[value] = FunctionPointer(callee)
        elif value in self._graph.merges:
            node, merge = self._graph.merges[value]
            self._need(node, ())
            for predecessor, incoming in zip(node.predecessors, merge.incoming, strict=False):
                self._need(predecessor, [incoming] if domain or self.effects.set_of(value) else ())
        elif isinstance(value.owner, Op) and value.owner in self._graph.node_of:
            self._define_result(value, value.owner, domain)

    def _define_result(self, value: Value, op: Op, domain: Domain | None) -> None:
        semantics, is_local = self._semantics, bool(self.effects.set_of(value))
        own = [effect for _, effect in self.effects.by_op.get(op, ())]
        if loads := [effect for effect in own if isinstance(effect, Load)]:
            self._track(loads[0].place.base, with_numbers=not self.effects.is_pointer(value) or not is_local)
            self._need(self._graph.node_of[op], _inputs_of(loads[0], False))
            return
        if any(isinstance(effect, DynamicAllocate) for effect in own):
            self._track(value, with_numbers=False)
            return
        other = self.effects.others.get(op)
        is_call = isinstance(other, Call) and len(op.results) == 1
        if (
            isinstance(other, Call)
            and is_call
            and (
                is_local
                or self._is_carried(value)
                or (domain and not self.is_quick and self.policy.follows_result(other))
            )
        ):
            self._enter(op, other)
        instruction: Instruction
        if isinstance(other, Attempt):
            instruction, inputs = other, _inputs_of(other, False)
            for base in [value, *(write.place.base for write in other.writes)]:
                self._track(base, with_numbers=False)
            if own:
                return
        elif isinstance(other, Extract) and self._is_carried(value):
            instruction, inputs = other, [other.aggregate]
        elif domain is None and not is_local:
            return
        elif computation := semantics.computation(op):
            source = semantics.domain(computation.operands[-1].type) if computation.operands else None
            instruction, inputs = Compute(value, computation, source, domain), list(computation.operands)
        elif place := semantics.address(op):
            if not is_local:
                return
            instruction, inputs = Address(value, place), _values_of(place)
        elif domain and not is_local:
            instruction = self._havoc(value, op, domain)
            inputs = instruction.operands
        else:
            return
        self._definitions.setdefault(op, []).append(instruction)
        self._need(self._graph.node_of[op], inputs)

    def _havoc(self, value: Value, op: Op, domain: Domain) -> Havoc:
        effects = self._semantics.effects(op)
        inputs = [v for v in op.operands if self._is_number(v) and not isinstance(v, Constant)]
        is_pure = op.form.spec.is_pure and not effects
        # Such as an array's length, which is related to other numbers in ways that are not modelled.
        is_count = is_pure and domain.kind is DomainKind.INTEGER and domain.bits > 1
        location = next((self.effects.location_of(e.place) for e in effects if isinstance(e, Load)), None)
        origin = op.form if not is_pure and location is None else None
        return Havoc(value, domain, inputs, PARAMETER if is_count else 0, origin, location)

    def _is_number(self, value: Value) -> bool:
        domain = self._semantics.domain(value.type)
        return domain is not None and domain.kind is not DomainKind.POINTER


def _assumptions(function: Function) -> dict[Op, Value]:
    assumption = function.semantics.assumption
    return {op: found for node in function.flow.nodes for op in node.ops if (found := assumption(op))}


def _inputs_of(effect: LocalEffect, with_numbers: bool) -> list[Value]:
    if isinstance(effect, (Reset, EscapeByValue, Capture)):
        return [effect.value]
    if isinstance(effect, Attempt):
        results = [value for value, _ in effect.outcomes if isinstance(value, Value)]
        return results + [value for write in effect.writes for value in _inputs_of(write, False)]
    assert not isinstance(effect, Call)
    factors = effect.size if isinstance(effect.size, tuple) else [effect.size]
    inputs = [factor for factor in factors if isinstance(factor, Value)]
    if isinstance(effect, (Allocate, DynamicAllocate)):
        return [*inputs, effect.old] if isinstance(effect, DynamicAllocate) and effect.old else inputs
    if isinstance(effect, Copy):
        return inputs + _values_of(effect.target) + _values_of(effect.source)
    if isinstance(effect, (Store, Fill)) and effect.value and with_numbers:
        inputs.append(effect.value)
    return inputs + _values_of(effect.place)


def _values_of(place: Place) -> list[Value]:
    if not place.steps:
        return [place.base]
    return [place.base, *[step.subscript for step in place.steps if isinstance(step.subscript, Value)]]
