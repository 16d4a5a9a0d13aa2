"""A quick first pass, which clears most reads so that most functions need nothing more.

It visits the ops in order, keeping a bit for each object and each stored range that is written on every path.
Where it errs, it clears a read, which costs a warning and never causes one.
"""

from typing import NamedTuple

from irlens.ir.core import Constant, Function, Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import (
    Allocate,
    Capture,
    Copy,
    Effect,
    EscapeByValue,
    Fill,
    Load,
    Place,
    Reset,
    Size,
    Store,
)
from irlens.ir.semantics import Operator

_MAX_BITS = 16_384  # keeps this pass linear; what gets no bit is never cleared


class _Object:
    __slots__ = ("bits", "ranges", "size", "whole")

    def __init__(self, size: Size, whole: int) -> None:
        self.size = size
        self.whole = whole
        self.ranges: dict[tuple[int | None, Size], int] = {}
        self.bits = whole


_Target = tuple[_Object, int | None]


class DefiniteAssignment(NamedTuple):
    suspects: dict[Op, list[Value]]
    """The ops that read or hand out cells which are not plainly written, and the objects concerned."""
    changes_parts: bool
    """An aggregate enters or leaves a container, and some aggregate is written to."""


def survey(function: Function) -> DefiniteAssignment:
    """Ask through `function.analysis(survey)`."""
    first = _Surveyor(function, set())
    found = first.run()
    return _Surveyor(function, first.unsettled).run() if first.unsettled else found


class _Surveyor:
    def __init__(self, function: Function, unsettled: set[Node]) -> None:
        self.unsettled = unsettled
        """The headers of loops that make cells unwritten again. Nothing counts as written there."""
        self._function = function
        self._semantics = function.semantics
        self._targets: dict[Value, _Target] = {}
        self._suspects: dict[Op, list[Value]] = {}
        self._has_moves = self._has_writes = self._has_undefined_target = False
        self._written = self._forgotten = 0
        self._next_bit = 1

    def run(self) -> DefiniteAssignment:
        effects, targets = self._semantics.effects, self._targets
        written_before: dict[Node, int] = {}
        written_after: dict[Node, int] = {}
        for node in self._function.flow.reverse_postorder:
            self._enter(node, written_after)
            written_before[node] = self._written
            for op in node.ops:
                if found := effects(op):
                    for effect in found:
                        self._apply(op, effect)
                elif op.results and not targets.keys().isdisjoint(op.operands):
                    self._derive(op)
            written_after[node] = self._written
            for header in node.successors:
                if written_before.get(header, 0) & self._forgotten & ~self._written:
                    self.unsettled.add(header)
        if self._has_undefined_target:
            return DefiniteAssignment({}, False)
        return DefiniteAssignment(self._suspects, self._has_moves and self._has_writes)

    def _enter(self, node: Node, written_after: dict[Node, int]) -> None:
        states = [written_after.get(predecessor, -1) for predecessor in node.predecessors]
        self._written = -1 if states and node not in self.unsettled else 0
        for state in states:
            self._written &= state
        for merge in node.merges:
            self._merge(merge.value, list(zip(merge.incoming, states, strict=False)))

    def _derive(self, op: Op) -> None:
        if place := self._semantics.address(op):
            if target := self._locate(place):
                self._targets[op.results[0]] = target
        elif (found := self._semantics.computation(op)) and found.operator in (
            Operator.COPY,
            Operator.SELECT,
        ):
            self._merge(op.results[0], [(value, self._written) for value in found.operands])

    def _merge(self, value: Value, incoming: list[tuple[Value, int]]) -> None:
        """A value that may name several objects counts as one of its own."""
        known = [(self._targets[source], state) for source, state in incoming if source in self._targets]
        if len({target for target, _ in known}) == 1:
            self._targets[value] = known[0][0]
        elif known:
            merged = self._allocate(value, None)
            if all(state & target[0].whole for target, state in known):
                self._written |= merged.whole

    def _apply(self, op: Op, effect: Effect) -> None:
        if isinstance(effect, Load):
            if not self._is_written(self._locate(effect.place), effect.size):
                self._suspects.setdefault(op, []).append(effect.place.base)
        elif isinstance(effect, Store):
            self._write(self._locate(effect.place), effect.size)
            self._write_all(effect.value)
            self._has_writes |= not op.results
            self._note_undefined(effect.place.base)
        elif isinstance(effect, Allocate):
            self._note_moves(op)
            self._allocate(effect.value, effect.size)
        elif isinstance(effect, Capture):
            if effect.may_write or effect.may_keep:
                self._write_all(effect.value)
                self._note_undefined(effect.value)
        elif isinstance(effect, Fill):
            self._write(self._locate(effect.place), effect.size)
        elif isinstance(effect, Copy):
            self._note_moves(op)
            self._has_writes |= not op.results
            if self._is_written(self._locate(effect.source), effect.size):
                self._write(self._locate(effect.target), effect.size)
            else:
                self._forget(effect.target.base)
        elif isinstance(effect, Reset):
            self._forget(effect.value)
        elif isinstance(effect, EscapeByValue):
            self._note_moves(op)
            if not self._is_written(self._targets.get(effect.value), None):
                self._suspects.setdefault(op, []).append(effect.value)

    def _note_undefined(self, target: Value) -> None:
        """A misspelt name may stand for any object, and one mistake should give one diagnostic."""
        if target.owner is None and not isinstance(target, Constant):
            self._has_undefined_target = True

    def _note_moves(self, op: Op) -> None:
        self._has_moves = self._has_moves or bool(self._semantics.moves(op))

    def _allocate(self, value: Value, size: Size) -> _Object:
        created = _Object(size, self._new_bit())
        self._targets[value] = (created, 0)
        if size == 0:
            self._written |= created.whole
        return created

    def _locate(self, place: Place) -> _Target | None:
        target = self._targets.get(place.base)
        if target is None or not place.steps:
            return target
        offset = target[1]
        for subscript, stride, _, _ in place.steps:
            number = subscript if isinstance(subscript, int) else self._semantics.constant(subscript)
            if offset is None or number is None or stride is None:
                return target[0], None
            offset += number * stride
        return target[0], offset

    def _is_written(self, target: _Target | None, size: Size) -> bool:
        if target is None or size == 0 or self._written & target[0].whole:
            return True
        return bool(self._written & target[0].ranges.get((target[1], size), 0))

    def _write(self, target: _Target | None, size: Size) -> None:
        if target is None or target[1] is None or not isinstance(size, int):
            return
        written, offset = target
        if size == written.size:
            self._written |= written.whole
            return
        if (offset, size) not in written.ranges:
            bit = written.ranges[offset, size] = self._new_bit()
            written.bits |= bit
        self._written |= written.ranges[offset, size]

    def _write_all(self, value: Value) -> None:
        if target := self._targets.get(value):
            self._written |= target[0].whole

    def _forget(self, value: Value) -> None:
        if target := self._targets.get(value):
            self._forgotten |= self._written & target[0].bits
            self._written &= ~target[0].bits

    def _new_bit(self) -> int:
        if self._next_bit.bit_length() > _MAX_BITS:
            return 0
        self._next_bit <<= 1
        return self._next_bit
