"""The part of a function that bears on some objects: their accesses, the branches, and their inputs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.initialisation.terms import PARAMETER
from irlens.flow.loops import Loop, loops
from irlens.flow.sharing.accesses import Access
from irlens.flow.sharing.aliased_writes import AliasedWrite, AliasedWrites
from irlens.ir.core import Constant, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.form import Form
from irlens.ir.memory import Allocate, Capture, Clobber, Copy, EscapeByValue, Fill, Load, Place, Reset, Store
from irlens.ir.semantics import Computation, Domain, DomainKind, Semantics

T = TypeVar("T")


class Compute(NamedTuple):
    result: Value
    computation: Computation
    source: Domain | None
    domain: Domain | None


class Address(NamedTuple):
    result: Value
    place: Place


class Havoc(NamedTuple):
    """A number that comes from outside, or from an op whose meaning is not known."""

    result: Value
    domain: Domain
    operands: list[Value]
    source: int
    origin: Form | None
    """The form of a call, which calls of one function share."""


class Assume(NamedTuple):
    condition: Value


class Track(NamedTuple):
    """Keeps up with what copying leaves stale."""

    accesses: list[Access]
    aliased_writes: Sequence[AliasedWrite]


class Look(NamedTuple):
    """Notes the state of an object."""

    value: Value


LocalEffect = Allocate | Load | Store | Copy | Fill | Reset | EscapeByValue | Capture
Instruction = Compute | Address | Havoc | Assume | Track | Look | LocalEffect


class LocalEffects:
    """The effects on the function's own objects, by alias set. One allocation stands for each set."""

    def __init__(self, function: Function) -> None:
        semantics, nodes = function.semantics, function.flow.reverse_postorder
        effects = [(op, effect) for node in nodes for op in node.ops for effect in _effects(semantics, op)]
        aliases = function.analysis(AliasAnalysis)
        allocations = [effect.value for _, effect in effects if isinstance(effect, Allocate)]
        leaders = aliases.alias_sets(aliases.pointers(), allocations).leaders()
        self.set_of = leaders.get
        """None for what points into none of the function's objects."""
        self.by_set: dict[Value, list[tuple[Op, LocalEffect]]] = {each: [] for each in leaders.values()}
        self.by_op: dict[Op, list[tuple[Value, LocalEffect]]] = {}
        for op, effect in effects:
            if leader := leaders.get(object_of(effect)):
                self.by_set[leader].append((op, effect))
                self.by_op.setdefault(op, []).append((leader, effect))


class Probe(NamedTuple):
    """Asks for the state of the object that `value` names, after `op` or else at the start of `node`."""

    value: Value
    node: Node
    op: Op | None


class Slice:
    """`suspects` are the ops to check, with the objects concerned."""

    def __init__(
        self,
        function: Function,
        suspects: Mapping[Op, Sequence[Value]],
        sharing: AliasedWrites | None = None,
        probe: Probe | None = None,
    ) -> None:
        self.function = function
        self.suspects = suspects
        self.effects = function.analysis(LocalEffects)
        self.needed: set[Value] = set()
        self.constants: dict[Value, int] = {}
        self.leaving: dict[Loop, dict[Value, None]] = {}
        """The values that each loop defines and that are needed after it."""
        self.watched: set[Value] = set()
        """Alias sets."""
        self._probe = probe
        self._graph, self._semantics = function.flow, function.semantics
        self._loop_of = function.analysis(loops).loop_of
        self._tracked: dict[Value, bool] = {}
        self._pending: list[Value] = []
        self._definitions: dict[Op, list[Instruction]] = {}
        self._tracks: dict[Op, Track] = {}
        self._instructions: dict[Node, list[tuple[Op, Instruction]]] = {}

        for value in (value for values in suspects.values() for value in values):
            self.watched.update(self._track(value, with_numbers=False))
        if probe:
            self.watched.update(self._track(probe.value, with_numbers=True))
            self._need(probe.node, [probe.value])
        if sharing and sharing.by_op:
            self._follow_sharing(sharing)
        self.relevant = self._relevant_nodes()
        for node in filter(self.relevant.__contains__, self._graph.reverse_postorder):
            conditions = [node.branch and node.branch.condition, *map(self._semantics.assumption, node.ops)]
            self._need(node, filter(None, conditions))
        while self._pending:
            self._define(self._pending.pop())

    def instructions(self, node: Node) -> list[tuple[Op, Instruction]]:
        if node not in self._instructions:
            found = [(op, each) for op in node.ops for each in self._instructions_of(op)]
            if self._probe and self._probe.node is node and self._probe.op is None:
                found.insert(0, (self.function, Look(self._probe.value)))
            self._instructions[node] = found
        return self._instructions[node]

    def _relevant_nodes(self) -> set[Node]:
        """Those that lead to something of interest. Writes count, to tell "never" from "not yet"."""
        if self._probe:
            goals = [self._probe.node]
        else:
            effects = (each for alias_set in self.watched for each in self.effects.by_set[alias_set])
            writes = (op for op, effect in effects if not isinstance(effect, Load | Reset | EscapeByValue))
            goals = [self._graph.node_of[op] for op in (*self.suspects, *self._tracks, *writes)]
        return _closure(goals, {node: node.predecessors for node in self._graph.nodes})

    def _instructions_of(self, op: Op) -> list[Instruction]:
        found = list(self._definitions.get(op, ()))
        for alias_set, effect in self.effects.by_op.get(op, ()):
            is_idle = isinstance(effect, Load) and op not in self.suspects and effect.value not in self.needed
            if alias_set in self._tracked and not is_idle:
                found.append(effect if self._tracked[alias_set] else _without_number(effect))
        if op in self._tracks:
            found.append(self._tracks[op])
        if condition := self._semantics.assumption(op):
            found.append(Assume(condition))
        if self._probe and self._probe.op is op:
            found.append(Look(self._probe.value))
        return found

    def _follow_sharing(self, sharing: AliasedWrites) -> None:
        for aliased in (aliased for writes in sharing.by_op.values() for aliased in writes):
            self._track(aliased.place.base, with_numbers=True)
        for op, found in sharing.accesses.items():
            self._tracks[op] = Track(found, sharing.by_op.get(op, ()))
            for access in found:
                self._track(access.place.base, with_numbers=False)
                written = [access.value] if access.value and op in sharing.by_op else []
                self._need(self._graph.node_of[op], _values_of(access.place) + written)

    def _track(self, value: Value, with_numbers: bool) -> list[Value]:
        """Follows an object and those that are copied into it. Gives the alias sets that this adds."""
        added, pending = [], [value]
        while pending:
            alias_set = self.effects.set_of(pending.pop())
            if alias_set is None or self._tracked.get(alias_set) in (True, with_numbers):
                continue
            self._tracked[alias_set] = with_numbers
            added.append(alias_set)
            for op, effect in self.effects.by_set[alias_set]:
                self._need(self._graph.node_of[op], _inputs_of(effect, with_numbers))
                if isinstance(effect, Copy):
                    pending.append(effect.source.base)
        return added

    def _need(self, user: Node | None, values: Iterable[Value]) -> None:
        for value in values:
            if value not in self.needed:
                self.needed.add(value)
                self._pending.append(value)
            home = self._graph.defining_node(value)
            loop = self._loop_of.get(home) if home else None
            while loop and user not in loop.nodes:
                self.leaving.setdefault(loop, {})[value] = None
                loop = loop.parent

    def _define(self, value: Value) -> None:
        domain = self._semantics.domain(value.type)
        if domain and (number := self._semantics.constant(value)) is not None:
            self.constants[value] = number
        elif domain is None and not self.effects.set_of(value):
            return
        elif value in self._graph.merges:
            node, merge = self._graph.merges[value]
            for predecessor, incoming in zip(node.predecessors, merge.incoming, strict=False):
                self._need(predecessor, [incoming])
        elif isinstance(value.owner, Op) and value.owner in self._graph.node_of:
            self._define_result(value, value.owner, domain)

    def _define_result(self, value: Value, op: Op, domain: Domain | None) -> None:
        semantics, node = self._semantics, self._graph.node_of[op]
        effects = semantics.effects(op)
        loaded = [e.place.base for e in effects if isinstance(e, Load) and self.effects.set_of(e.place.base)]
        instruction: Instruction
        if loaded:
            self._track(loaded[0], with_numbers=True)
            return
        if computation := semantics.computation(op):
            source = semantics.domain(computation.operands[-1].type) if computation.operands else None
            instruction, inputs = Compute(value, computation, source, domain), list(computation.operands)
        elif place := semantics.address(op):
            if not self.effects.set_of(value):
                return
            instruction, inputs = Address(value, place), _values_of(place)
        elif domain and not self.effects.set_of(value):
            inputs = [v for v in op.operands if self._is_number(v) and not isinstance(v, Constant)]
            is_pure = op.form.spec.is_pure and not effects
            # Such as an array's length, which is related to other numbers in ways that are not modelled.
            is_count = is_pure and domain.kind is DomainKind.INTEGER and domain.bits > 1
            is_call = not is_pure and not any(isinstance(effect, Load) for effect in effects)
            instruction = Havoc(
                value, domain, inputs, PARAMETER if is_count else 0, op.form if is_call else None
            )
        else:
            return
        self._definitions.setdefault(op, []).append(instruction)
        self._need(node, inputs)

    def _is_number(self, value: Value) -> bool:
        domain = self._semantics.domain(value.type)
        return domain is not None and domain.kind is not DomainKind.POINTER


def _effects(semantics: Semantics, op: Op) -> Iterator[LocalEffect]:
    """Pointers are not followed through memory, so storing one exposes its object."""
    for effect in semantics.effects(op):
        if not isinstance(effect, Clobber):
            yield effect
        if isinstance(effect, Store):
            yield Capture(effect.value)


def _without_number(effect: LocalEffect) -> LocalEffect:
    """Keeps an object's cells in few runs."""
    return Fill(effect.place, effect.size, None) if isinstance(effect, Store) else effect


def object_of(effect: LocalEffect) -> Value:
    """Points into the object that the effect changes, or else reads."""
    if isinstance(effect, Load | Store | Fill):
        return effect.place.base
    return effect.target.base if isinstance(effect, Copy) else effect.value


def _inputs_of(effect: LocalEffect, with_numbers: bool) -> list[Value]:
    if isinstance(effect, Reset | EscapeByValue | Capture):
        return [effect.value]
    inputs = [effect.size] if isinstance(effect.size, Value) else []
    if isinstance(effect, Copy):
        return inputs + _values_of(effect.target) + _values_of(effect.source)
    if isinstance(effect, Store | Fill) and effect.value and with_numbers:
        inputs.append(effect.value)
    return inputs if isinstance(effect, Allocate) else inputs + _values_of(effect.place)


def _values_of(place: Place) -> list[Value]:
    return [place.base, *(step.subscript for step in place.steps if isinstance(step.subscript, Value))]


def _closure(starts: list[T], neighbours: dict[T, list[T]]) -> set[T]:
    found, pending = set(starts), list(starts)
    while pending:
        for neighbour in neighbours.get(pending.pop(), ()):
            if neighbour not in found:
                found.add(neighbour)
                pending.append(neighbour)
    return found
