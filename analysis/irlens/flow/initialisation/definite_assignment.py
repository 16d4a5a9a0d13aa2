"""Definite assignment: a quick dataflow pass that clears most accesses, so that most functions need no more.

It visits the ops in order, keeping a bit for each object and each stored range that is written on every path.
Where it errs, it clears an access, which costs a warning and never causes one. With a function's parameters
taken as objects, the same pass gives the function's summary.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.budget import Budget, OutOfBudgetError
from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.abstract_memory import AbstractMemory, AbstractObject, Target, reachable
from irlens.flow.initialisation.summaries import (
    MAX_CALLEE_LINES,
    MAX_OPS_IF_SHORT,
    MAX_SUMMARY_DEPTH,
    ParameterSummary,
    Summary,
    declared_effects,
    op_count,
)
from irlens.ir.calls import Attempt, Call, DynamicAllocate, Extract, Read, Return, Write
from irlens.ir.core import UNKNOWN, Constant, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import (
    Allocate,
    Capture,
    Copy,
    Demand,
    EscapeByValue,
    Fill,
    Load,
    Place,
    Reset,
    Size,
    Store,
)
from irlens.ir.semantics import Operator


class DefiniteAssignment(NamedTuple):
    suspects: dict[Op, list[Value]]
    """The ops that may read unwritten cells, hand them out or leave an object, and the objects concerned."""
    indexed: list[Op]
    """Those with a subscript into an object whose size may be known."""
    changes_parts: bool
    """An aggregate enters or leaves a container, and some aggregate is written to."""


def definite_assignment(function: Function, graph: CallGraph) -> DefiniteAssignment:
    """Ask through `graph.cached`."""
    done = _settled(function, graph, MAX_SUMMARY_DEPTH, with_parameters=False)
    if done.has_undefined_target:
        return DefiniteAssignment({}, [], False)
    return DefiniteAssignment(done.suspects, list(done.indexed), done.has_moves and done.has_writes)


def summary_of(graph: CallGraph, callee: Hashable, depth: int = MAX_SUMMARY_DEPTH) -> Summary | None:
    """None for a function that is too long. Calls are followed `depth` deep, which also ends recursion."""
    return graph.ask(_summary, callee, depth)


def _summary(graph: CallGraph, callee: Hashable, depth: int) -> Summary | None:
    function = graph.callee(callee, MAX_CALLEE_LINES)
    if function is None:
        return None
    return graph.cached(function, _summarise, depth - 1) if depth else Summary()


def _summarise(function: Function, graph: CallGraph, depth: int) -> Summary | None:
    try:
        return _settled(function, graph, depth, with_parameters=True).summary()
    except OutOfBudgetError:
        return None


def _settled(function: Function, graph: CallGraph, depth: int, with_parameters: bool) -> "_Pass":
    first = _Pass(function, graph, depth, with_parameters, set())
    return _Pass(function, graph, depth, with_parameters, first.unsettled) if first.unsettled else first


class _Pass(AbstractMemory):
    def __init__(
        self, function: Function, graph: CallGraph, depth: int, with_parameters: bool, unsettled: set[Node]
    ) -> None:
        super().__init__(function.semantics)
        self.unsettled = unsettled
        """The headers of loops that make cells unwritten again. Nothing counts as written there."""
        self.suspects: dict[Op, list[Value]] = {}
        self.indexed: dict[Op, None] = {}
        self._in_globals: set[Value] = set()
        self.has_moves = self.has_writes = self.has_undefined_target = False
        self._function = function
        self._graph = graph
        self._depth = depth
        self._on_return = -1
        self._has_met_loop = False
        self._returned: list[Value] = []
        self._parameters = [
            self._allocate(argument, UNKNOWN, None) if self._is_pointer(argument) else None
            for argument in (function.arguments if with_parameters else ())
        ]
        self._length = Budget(MAX_CALLEE_LINES) if with_parameters else None
        if self._length:
            self._length.spend(function.analysis(op_count))
        self._run()

    def summary(self) -> Summary:
        written = self._on_return
        parameters = tuple(
            ParameterSummary(
                each.is_read,
                each.is_indexed,
                each.may_write,
                each.is_captured,
                bool(written & each.whole),
                frozenset(cells for cells, bit in each.ranges.items() if written & bit),
            )
            if each
            else ParameterSummary(False, False, False, False)
            for each in self._parameters
        )
        parameters = tuple(
            each._replace(is_given_up=False, written=frozenset())
            if self._graph.copied_argument(value)
            else each
            for each, value in zip(parameters, self._function.arguments, strict=True)
        )
        handed_out = [self._targets[value][0] for value in self._returned if value in self._targets]
        handed_out += filter(None, self._parameters)
        allocates = any(each in self._heap for start in handed_out for each in reachable(start))
        return Summary(
            parameters,
            allocates,
            any(map(self._is_partly_unwritten, self._returned)),
            self._length.spent if self._length else 0,
        )

    def _run(self) -> None:
        effects, targets = self._function.analysis(declared_effects), self._targets
        known = targets.keys()
        written_before: dict[Node, int] = {}
        written_after: dict[Node, int] = {}
        for node in self._function.flow.reverse_postorder:
            self._enter(node, written_after)
            written_before[node] = self._written
            for op in node.ops:
                if (found := effects.get(op)) is None:
                    if op.results and not known.isdisjoint(op.operands):
                        self._derive(op)
                    elif op.operands and (op.operands[0].owner is None or op.operands[0] in self._in_globals):
                        self._in_globals.update(op.results)
                elif len(found) == 1 and type(found[0]) is Load:
                    self._load(op, found[0])
                elif len(found) == 1 and type(found[0]) is Store:
                    self._store(op, found[0])
                elif refined := self._graph.effects(op, found):
                    self._apply(op, refined)
            written_after[node] = self._written
            for header in node.successors:
                for merge in header.merges if header in written_before and self._parameters else ():
                    carried = {targets[each][0] for each in merge.incoming if each in targets}
                    for each in carried - {targets.get(merge.value, (None,))[0]}:
                        each.is_read = each.may_write = each.is_captured = True
                if written_before.get(header, 0) & self._forgotten & ~self._written:
                    self.unsettled.add(header)

    def _enter(self, node: Node, written_after: dict[Node, int]) -> None:
        states = [written_after.get(predecessor, -1) for predecessor in node.predecessors]
        self._written = -1 if states and node not in self.unsettled else 0
        self._has_met_loop = self._has_met_loop or not all(map(written_after.__contains__, node.predecessors))
        for state in states:
            self._written &= state
        for merge in node.merges:
            if not self._in_globals.isdisjoint(merge.incoming) or any(
                v.owner is None for v in merge.incoming
            ):
                self._in_globals.add(merge.value)
            self._merge(merge.value, list(zip(merge.incoming, states, strict=False)))
            if -1 in states and merge.value in self._targets and self._is_pointer(merge.value):
                self._targets[merge.value] = (self._targets[merge.value][0], None)

    def _derive(self, op: Op) -> None:
        if place := self._semantics.address(op):
            if target := self._locate(place):
                self._targets[op.results[0]] = target
        elif (found := self._semantics.computation(op)) and found.operator in _CHOICES:
            self._merge(op.results[0], [(value, self._written) for value in found.operands])

    def _apply(self, op: Op, effects: Sequence[Any]) -> None:
        for effect in effects:
            if handler := _HANDLERS.get(type(effect)):
                handler(self, op, effect)

    def _load(self, op: Op, effect: Load) -> None:
        place = effect.place
        if place.steps or place.base in self._in_globals:
            self.indexed[op] = None
        if (target := self._locate(place) if place.steps else self._targets.get(place.base)) is None:
            return
        source = target[0]
        if not (self._written & source.whole and target[1] == 0 and effect.size == source.size is not None):
            self._read(op, place, target, effect.size)
        if (pointers := source.pointers) and self._is_pointer(effect.value):
            held = [each for at, each in pointers.items() if at == target[1] or None in (at, target[1])]
            if held:
                self._targets[effect.value] = self._either([(each, self._written) for each in held])

    def _store(self, op: Op, effect: Store) -> None:
        place, size, value, _ = effect
        target, stored = self._locate(place), self._targets.get(value)
        self.has_writes |= not op.results
        if place.steps or place.base in self._in_globals:
            self.indexed[op] = None
        if target is None:
            self._note_undefined(place.base)
            if stored:
                self._give_up(stored[0])
            return
        if stored and self._has_met_loop:
            stored[0].may_write = True  # through an access that comes earlier in the loop
        if stored and not self._hold(target, stored) and self._is_short:
            # Accesses through the pointer that were cleared may run again, in a loop, at another offset.
            self._suspect(op, value)
        self._reach(op, place, target, size)
        is_variable = value.type is target[0].type and self._is_variable(target[0])
        if not is_variable and self._is_returned_unwritten(value):
            self._forget(target[0])
        elif value.type is not target[0].type and self._semantics.bit_field(op):
            target[0].may_write = True
        else:
            self._write(target, size)

    def _copy(self, op: Op, effect: Copy) -> None:
        self._note_moves(op)
        self.has_writes |= not op.results
        self.indexed[op] = None
        source, target = self._locate(effect.source), self._locate(effect.target)
        is_written = source is None or self._is_written(source, effect.size)
        if source:
            self._reach(op, effect.source, source, effect.size)
            source[0].is_read |= not is_written
            for held in list(source[0].pointers.values()):
                self._hold((target[0], None), held) if target else self._give_up(held[0])
        if target:
            self._reach(op, effect.target, target, effect.size)
            self._write(target, effect.size) if is_written else self._forget(target[0])

    def _fill(self, op: Op, effect: Fill | Write) -> None:
        self.indexed[op] = None
        if target := self._locate(effect.place):
            size = self._count(effect.size)
            if effect.size is None and isinstance(effect, Write):
                target[0].may_write = True
                self._written |= target[0].whole if not target[1] else 0
            else:
                self._reach(op, effect.place, target, size)
                self._write(target, size)

    def _library_read(self, op: Op, effect: Read) -> None:
        if target := self._locate(effect.place):
            is_whole = self._written & target[0].whole
            self._read(
                op, effect.place, target, 0 if is_whole and effect.size is None else self._count(effect.size)
            )

    def _attempt(self, op: Op, effect: Attempt) -> None:
        for write in effect.writes:
            if target := self._locate(write.place):
                target[0].may_write = True
                self._reach(op, write.place, target, self._count(write.size) if write.size else 0)
        self._merge(effect.value, [(v, self._written) for v, _ in effect.outcomes if isinstance(v, Value)])

    def _capture(self, op: Op, effect: Capture) -> None:
        if target := self._targets.get(effect.value):
            if effect.may_write or effect.may_keep:
                self._give_up(target[0])
            else:
                for held, _ in target[0].pointers.values():
                    self._give_up(held)
        elif effect.may_write or effect.may_keep:
            self._note_undefined(effect.value)

    def _escape(self, op: Op, effect: EscapeByValue) -> None:
        self._note_moves(op)
        if (target := self._targets.get(effect.value)) and not self._written & target[0].whole:
            self._suspect(op, effect.value)

    def _reset(self, op: Op, effect: Reset) -> None:
        if target := self._targets.get(effect.value):
            self._forget(target[0])

    def _allocation(self, op: Op, effect: Allocate) -> None:
        self._note_moves(op)
        self._allocate(effect.value, effect.type, effect.size)

    def _dynamic_allocation(self, op: Op, effect: DynamicAllocate) -> None:
        created = self._allocate(effect.value, UNKNOWN, self._count(effect.size))
        self._heap.append(created)
        old = self._targets.get(effect.old) if effect.old else None
        if old:
            created.pointers |= old[0].pointers
            old[0].is_read = True
        is_foreign = effect.old and not old and not isinstance(effect.old, Constant)
        if effect.is_zeroed or is_foreign:
            self._written |= created.whole

    def _return(self, op: Op, effect: Return) -> None:
        self._on_return &= self._written
        self._returned += effect.values
        for value in effect.values:
            if target := self._targets.get(value):
                target[0].is_captured = True

    def _call(self, op: Op, call: Call) -> None:
        passed = [(at, value) for at, value in enumerate(call.arguments) if value in self._targets]
        result = op.results[0] if op.results and self._is_pointer(op.results[0]) else None
        passed = [(at, value) for at, value in passed if self._is_pointer(value)]
        for value in call.arguments if self.suspects else ():
            if self._is_partly_unwritten(value):
                self._suspect(op, value)
        if isinstance(call.callee, Value):
            summary = Summary(allocates=False) if passed and self._may_know_target(call.callee) else None
        else:
            summary = summary_of(self._graph, call.callee, self._depth) if passed or result else None
        if self._length and passed and not isinstance(call.callee, Value):
            self._length.spend(
                MAX_CALLEE_LINES
                if summary is None
                else summary.length * (call.callee != self._graph.key(self._function))
            )
        if summary is None:
            self._apply(op, call.effects)
            return
        fresh = AbstractObject(UNKNOWN, None, self._new_bit()) if summary.allocates else None
        self._heap += filter(None, [fresh])
        kept = []
        for position, value in passed:
            self._pass(op, value, parameter := summary.parameter(position))
            target = self._targets[value]
            if fresh and parameter.may_write:
                self._hold((target[0], None), (fresh, None))
            if parameter.is_captured or target[0].pointers:
                kept += [(target[0], None), *target[0].pointers.values()]
        for position, value in passed if len(passed) > 1 else ():
            for held in kept if summary.parameter(position).may_write else ():
                if held[0] is not self._targets[value][0]:
                    self._hold((self._targets[value][0], None), held)
        if result and (sources := [(fresh, None)] if fresh else kept):
            self._targets[result] = self._either([(each, self._written) for each in sources])

    def _may_know_target(self, pointer: Value) -> bool:
        """Whether a function pointer may be one that the function has chosen itself, or was given."""
        loads = self._semantics.effects(pointer.owner) if isinstance(pointer.owner, Op) else ()
        if any(isinstance(each, Load) and each.place.base not in self._targets for each in loads):
            return False
        if self._parameters:
            return all(
                isinstance(each, Load) and self._is_variable(self._targets[each.place.base][0])
                for each in loads
            )
        return self._mentions_function

    @property
    def _is_short(self) -> bool:
        """In a long function, subscripts that are not constants are seldom decided, and dear to try."""
        return self._function.analysis(op_count) <= MAX_OPS_IF_SHORT

    @cached_property
    def _mentions_function(self) -> bool:
        ops = (op for op in self._function.walk() if op.operands)
        return any(
            self._graph.function_at(v)
            for op in ops
            for v in op.operands[not op.form.spec.is_pure and self._is_call(op) :]
            if v.owner is None
        )

    def _is_call(self, op: Op) -> bool:
        return any(isinstance(each, Call) for each in self._graph.effects(op, ()))

    def _pass(self, op: Op, value: Value, parameter: ParameterSummary) -> None:
        passed, offset = self._targets[value]
        for each in reachable(passed):
            is_read = parameter.is_read and not self._is_written((each, 0), each.size)
            if is_read or (
                parameter.is_indexed and each is passed and self._is_short and not self._is_record(each)
            ):
                self._suspect(op, value)
            each.is_read |= is_read
            each.may_write |= parameter.may_write or each is not passed
        passed.is_indexed |= parameter.is_indexed
        passed.is_captured |= parameter.is_captured
        if parameter.is_given_up:
            self._give_up(passed)
        for start, size in parameter.written if offset is not None else ():
            self._write((passed, (offset or 0) + start), size)

    def _read(self, op: Op, place: Place, target: Target, size: Size) -> None:
        if not self._is_written(target, size):
            target[0].is_read = True
            if target[1] is not None or target[0].type is not UNKNOWN or self._is_short:
                self._suspect(op, place.base)
        self._reach(op, place, target, size)

    def _reach(self, op: Op, place: Place, target: Target, size: Size) -> None:
        """Notes an access that may leave its object. An array with subscripts of its own is left to isl."""
        reached, offset = target
        if offset == 0 and (size == 0 or (size == reached.size and size is not None)):
            return
        if offset is None or not isinstance(size, int):
            reached.is_indexed = True
        elif offset >= 0 and (
            reached.size is None or (isinstance(reached.size, int) and offset + size <= reached.size)
        ):
            reached.is_indexed |= offset > 0 and not any(step.record for step in place.steps)
            return
        if self._semantics.parts(place.base.type) is None:
            self.indexed[op] = None
            if self._is_short:
                self._suspect(op, place.base)

    def _suspect(self, op: Op, value: Value) -> None:
        self.suspects.setdefault(op, []).append(value)

    def _is_partly_unwritten(self, value: Value) -> bool:
        """Whether a load gave it that carries an aggregate, some of whose cells may be unwritten."""
        op = value.owner
        if not isinstance(op, Op) or op not in self.suspects:
            return self._is_returned_unwritten(value) if value in self._returned else False
        loads = [effect for effect in self._semantics.effects(op) if isinstance(effect, Load)]
        target = self._locate(loads[0].place) if loads else None
        if target is None or target[1] is None or not self._is_record(target[0]):
            return False
        return self._semantics.demand(op, target[0].type, target[1]) is not Demand.ALL

    def _is_returned_unwritten(self, value: Value) -> bool:
        call = returning_call(self._graph, value)
        summary = (
            summary_of(self._graph, call.callee, self._depth)
            if call and not isinstance(call.callee, Value)
            else None
        )
        return summary is not None and summary.returns_unwritten

    def _note_undefined(self, target: Value) -> None:
        """A misspelt name may stand for any object, and one mistake should give one diagnostic."""
        if target.owner is None and not isinstance(target, Constant):
            self.has_undefined_target = True

    def _note_moves(self, op: Op) -> None:
        self.has_moves = self.has_moves or bool(self._semantics.moves(op))


def returning_call(graph: CallGraph, value: Value) -> Call | None:
    """The call whose result the value is, or is a part of."""
    op = value.owner
    if not isinstance(op, Op) or not op.operands:
        return None
    for effect in graph.effects(op, ()):
        if isinstance(effect, Extract) and effect.aggregate is not value:
            op = effect.aggregate.owner
            return (
                next((e for e in graph.effects(op, ()) if isinstance(e, Call)), None)
                if isinstance(op, Op)
                else None
            )
        if isinstance(effect, Call):
            return effect
    return None


_CHOICES = (Operator.COPY, Operator.SELECT)
_HANDLERS: dict[type, Callable[[_Pass, Op, Any], None]] = {
    Load: _Pass._load,
    Store: _Pass._store,
    Copy: _Pass._copy,
    Fill: _Pass._fill,
    Write: _Pass._fill,
    Read: _Pass._library_read,
    Attempt: _Pass._attempt,
    Capture: _Pass._capture,
    EscapeByValue: _Pass._escape,
    Reset: _Pass._reset,
    Allocate: _Pass._allocation,
    DynamicAllocate: _Pass._dynamic_allocation,
    Return: _Pass._return,
    Call: _Pass._call,
}
