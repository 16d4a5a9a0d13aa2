"""Widening stands in for the iterations that are not run one by one: what they may change becomes `TOP`."""

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import Path, origins
from irlens.flow.dominators import dominators
from irlens.flow.initialisation.cells import Storage
from irlens.flow.initialisation.instructions import (
    Address,
    Check,
    Compute,
    Enter,
    Havoc,
    Instruction,
    StoreBits,
    TrackAliases,
)
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_memory import Memory, anywhere_in, whole
from irlens.flow.initialisation.terms import TOP, Pointer, Term, abandon, narrow, storages_of
from irlens.flow.loops import Loop
from irlens.ir.calls import Attempt, Call, DynamicAllocate, Product, Read, Write
from irlens.ir.core import Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Place, Reset, Size, Store

_WITHOUT_WRITES = (Load, Compute, Address, Havoc)


class _Source(NamedTuple):
    """What a pointer in the loop is computed from: a value from before the loop, and the steps from it."""

    base: Value
    steps: Path | None
    loads: int = 0
    """1 if the steps start from the pointer that is kept at `base`. 2 stands for all that is reached through
    that pointer, and 3 for all that is reached through the pointers which it leads to."""


class _Write(NamedTuple):
    op: Op
    source: _Source
    size: Size | Product


class Widening:
    def __init__(self, slice: Slice, loop: Loop) -> None:
        self._slice = slice
        self._defined = {m.value for node in loop.nodes for m in node.merges}
        self._defined.update(result for node in loop.nodes for op in node.ops for result in op.results)
        self._known_origins: dict[Value, dict[Value, Path | None]] = {}
        self._writes: list[_Write] = []
        self._lost: dict[_Source, None] = {}
        """Pointers that the loop may keep in memory, or give away."""
        self._watched: dict[_Source, None] = {}
        self._starts_objects = False
        self.has_aliased_writes = self.has_checks = False
        self.size = sum(len(slice.instructions(node)) + 1 for node in loop.nodes)
        self.tests = _tests(slice, loop)
        for node in loop.nodes:
            for op, instruction in slice.instructions(node):
                if not isinstance(instruction, _WITHOUT_WRITES):
                    self._note(op, instruction)

    def _note(self, op: Op, effect: Instruction) -> None:
        if isinstance(effect, (Allocate, Reset)):
            self._starts_objects |= self._starts_unwritten(op, effect.value)
            if isinstance(effect, Reset):
                self._note_write(op, Place(effect.value), None, is_whole=True)
        elif isinstance(effect, TrackAliases):
            self.has_aliased_writes = True
        elif isinstance(effect, Check):
            checked = effect.effect
            if isinstance(checked, (Load, Read, EscapeByValue)):
                self._watch(checked.value if isinstance(checked, EscapeByValue) else checked.place.base)
            if isinstance(checked, (Load, Store, Read, Fill, Write)):
                self.has_checks |= (
                    self._slice.effects.is_pointer(checked.place.base) and checked.place.base in self._defined
                )
        elif isinstance(effect, (Store, Fill, Write)):
            self._note_write(op, effect.place, effect.size)
            if isinstance(effect, Store):
                self._lose(effect.value)
        elif isinstance(effect, StoreBits):
            self._note(op, effect.store)
        elif isinstance(effect, Copy):
            self._watch(effect.source.base)
            self._note_write(op, effect.target, effect.size)
            self._lose(effect.source.base, loads=2)
        elif isinstance(effect, Attempt):
            for write in effect.writes:
                self._note(op, write)
        elif isinstance(effect, DynamicAllocate) and effect.old:
            self._lose(effect.old)
        elif isinstance(effect, Capture):
            self._note_passed(op, effect.value, effect.may_write, effect.may_keep)
        elif isinstance(effect, Enter):
            self.has_checks |= op in self._slice.checked
            for position, value in enumerate(effect.call.arguments):
                parameter = effect.summary.parameter(position)
                if self._slice.effects.is_pointer(value):
                    self._note_passed(op, value, parameter.may_write, parameter.is_captured)

    def _note_passed(self, op: Op, value: Value, may_write: bool, may_keep: bool) -> None:
        self._watch(value)
        self._writes += [
            _Write(op, _Source(each.base, None, 2), None) for each in self._sources(value) if not each.loads
        ]
        self._writes += [
            _Write(op, _Source(each.base, None, 3), None) for each in self._sources(value) if each.loads
        ]
        if may_keep:
            self._lose(value)
        elif may_write:
            self._note_write(op, Place(value), None, is_whole=True)

    def _note_write(self, op: Op, place: Place, size: Size | Product, is_whole: bool = False) -> None:
        self._watch(place.base)
        for base, steps, loads in self._sources(place.base):
            steps = None if steps is None or is_whole else steps + place.steps
            self._writes.append(_Write(op, _Source(base, steps, loads), size))

    def _watch(self, value: Value) -> None:
        if self._slice.effects.set_of(value) in self._slice.watched:
            self._watched |= {source._replace(steps=None): None for source in self._sources(value)}

    def _lose(self, value: Value, loads: int = 0) -> None:
        if (self._slice.effects.set_of(value) and self._slice.effects.is_pointer(value)) or not loads:
            for source in self._sources(value) if self._slice.effects.set_of(value) else ():
                self._lost[
                    _Source(source.base, None, (3 if source.loads else 2) if loads else source.loads)
                ] = None

    def _starts_unwritten(self, op: Op, value: Value) -> bool:
        """Whether a watched object starts with unwritten cells of its own, and not as a copy."""
        effects = self._slice.function.semantics.effects(op)
        sizes = {effect.size for effect in effects if isinstance(effect, Allocate)}
        is_filled = any(
            isinstance(effect, (Copy, Fill, Store)) and effect.size in sizes for effect in effects
        )
        return self._slice.effects.set_of(value) in self._slice.watched and not is_filled

    def _origins(self, value: Value) -> dict[Value, Path | None]:
        if value not in self._defined:
            return {value: ()}
        if value not in self._known_origins:
            found = origins(self._slice.function, value, lambda each: each not in self._defined)
            self._known_origins[value] = found
        return self._known_origins[value]

    def _sources(self, value: Value) -> list[_Source]:
        found, seen = [], {value}
        pending = [(value, 0)]
        for current, loads in pending:
            for base, steps in self._origins(current).items():
                if base not in self._defined:
                    found.append(_Source(base, None, loads) if loads else _Source(base, steps))
                    continue
                assert isinstance(base.owner, Op)
                for _, effect in (
                    self._slice.effects.by_op.get(base.owner, ()) if self._slice.effects.set_of(base) else ()
                ):
                    if isinstance(effect, Load):
                        holder = effect.place.base
                        if not loads and not effect.place.steps and holder not in self._defined:
                            found.append(_Source(holder, steps, 1))
                            continue
                        earlier = [(holder, 2)]
                    elif isinstance(effect, (Call, Attempt)):
                        earlier = [(each, n) for each in base.owner.operands for n in (loads, 2)]
                        found += [
                            _Source(each, None, loads)
                            for each in base.owner.operands
                            if each not in self._defined
                        ]
                    else:
                        continue
                    pending += [pair for pair in earlier if pair[0] not in seen]
                    seen.update(each for each, _ in earlier)
        return found

    def matters(self, memory: Memory) -> bool:
        """Whether the loop may yet touch an unwritten cell that is of interest."""
        return (
            self._starts_objects
            or self.has_aliased_writes
            or any(
                storage.has_unwritten(memory.guard)
                for source in self._watched
                for storage in _storages(memory, source)
            )
        )

    def apply(self, memory: Memory, carried: dict[Value, Term]) -> None:
        """Makes the state, given with the header's merges, one that covers the start of any iteration."""
        for value in self._defined.difference(self._slice.constants):
            memory.values.pop(value, None)
        targets = [(write.op, target) for write in self._writes for target in _targets(memory, write)]
        lost = [storage for source in self._lost for storage in _storages(memory, source)]
        for op, (pointer, count) in targets:
            memory.weakly_update(op, pointer, count)
        for storage in lost:
            storage.abandon()
        memory.values |= {value: self._widened(memory, value, term) for value, term in carried.items()}

    def _widened(self, memory: Memory, value: Value, term: Term) -> Term:
        found = self._origins(value)
        if len(found) == 1:
            if list(found.values()) == [()]:
                return term
            if isinstance(term, Pointer):
                return anywhere_in(term.storage)
        for each in (term, *map(memory.term, found)):
            abandon(each)
        for source in self._sources(value) if self._slice.effects.set_of(value) else ():
            for storage in _storages(memory, source):
                storage.abandon()
        return TOP


def _kept_pointer(memory: Memory, holder: Value) -> Term | None:
    """The pointer that is all a variable holds."""
    term = memory.term(holder)
    if isinstance(term, Pointer) and term.low == term.high == 0 < term.storage.size:
        runs = term.storage.runs(0, term.storage.size)
        return narrow(memory.conditions, runs[0][2], memory.guard) if len(runs) == 1 else None
    return None


def _storages(memory: Memory, source: _Source) -> list[Storage]:
    found = storages_of(memory.term(source.base))
    for _ in range(1 + (source.loads == 3) if source.loads else 0):
        found = [held for storage in found for held in storage.held()]
    return [each for storage in found for each in storage.reachable()] if source.loads > 1 else found


def _targets(memory: Memory, write: _Write) -> list[tuple[Term, int | None]]:
    base, steps, loads = write.source
    if steps is not None and not loads:
        return [memory.target(Place(base, steps), write.size)]
    if steps is not None and (kept := _kept_pointer(memory, base)) is not None:
        return [(memory.moved(kept, steps), memory.count(write.size))]
    if not loads:
        return [(whole(memory.term(base)), None)]
    return [(anywhere_in(storage), None) for storage in _storages(memory, write.source)]


def _tests(slice: Slice, loop: Loop) -> list[Node]:
    """The exits at which the loop's counter would be tested."""
    exits = [node for node, _ in loop.exits]
    # A conditional `goto` ends in a node that only jumps.
    ends = [
        latch.predecessors[0]
        if len(latch.ops) == 1 and not latch.branch and not loop.header.loop_op
        else latch
        for latch in loop.latches
    ]
    own = (node for node in exits if node.branch and node.branch.op is loop.header.loop_op)
    if usual := [
        *own,
        *(
            node
            for node in exits
            if node is loop.header or (node in ends and node.branch and node.branch.cases == (1,))
        ),
    ]:
        return usual
    dominates = slice.function.analysis(dominators).dominates
    return [node for node in exits if all(dominates(node, latch) for latch in loop.latches)]
