"""Stands in for the iterations of a loop that are not run one by one: what they may change becomes vague."""

from typing import NamedTuple

from irlens.flow.alias_analysis import Path, origins
from irlens.flow.initialisation.memory import Memory, anywhere_in
from irlens.flow.initialisation.slice import Slice, Track, object_of
from irlens.flow.initialisation.terms import TOP, Pointer, Term, abandon, alternatives
from irlens.flow.loops import Loop
from irlens.ir.core import Op, Value
from irlens.ir.flow import Node
from irlens.ir.memory import Allocate, Capture, Copy, EscapeByValue, Fill, Load, Place, Reset, Size, Store


class _Write(NamedTuple):
    op: Op
    base: Value
    steps: Path | None
    size: Size


class Widening:
    def __init__(self, program: Slice, loop: Loop) -> None:
        self._program = program
        self._defined = {m.value for node in loop.nodes for m in node.merges}
        self._defined.update(result for node in loop.nodes for op in node.ops for result in op.results)
        self._writes: list[_Write] = []
        self._exposures: list[tuple[Op, Capture]] = []
        self._watched: set[Value] = set()
        self._starts_objects = False
        self.has_aliased_writes = False
        self.size = sum(len(program.instructions(node)) + 1 for node in loop.nodes)
        self.tests = [node for node, _ in loop.exits if _is_test(node, loop)]
        for node in loop.nodes:
            for op, instruction in program.instructions(node):
                if isinstance(instruction, Allocate | Reset):
                    self._starts_objects |= self._is_blank_start(op, instruction.value)
                    if isinstance(instruction, Reset):
                        self._writes += [
                            _Write(op, v, None, None) for v in self._outer_origins(instruction.value)
                        ]
                elif isinstance(instruction, Track):
                    self.has_aliased_writes = True
                elif isinstance(instruction, Load | Store | Copy | Fill | EscapeByValue | Capture):
                    self._note(op, instruction)

    def _is_blank_start(self, op: Op, value: Value) -> bool:
        """Whether a watched object starts with unwritten cells of its own, and not as a copy."""
        effects = self._program.function.semantics.effects(op)
        sizes = {effect.size for effect in effects if isinstance(effect, Allocate)}
        is_filled = any(
            isinstance(effect, Copy | Fill | Store) and effect.size in sizes for effect in effects
        )
        return self._program.effects.set_of(value) in self._program.watched and not is_filled

    def _note(self, op: Op, effect: Load | Store | Copy | Fill | EscapeByValue | Capture) -> None:
        outer = self._outer_origins(object_of(effect))
        touched = [*outer, *self._outer_origins(effect.source.base)] if isinstance(effect, Copy) else outer
        self._watched.update(v for v in touched if self._program.effects.set_of(v) in self._program.watched)
        if isinstance(effect, Capture):
            self._exposures += [(op, effect._replace(value=base)) for base in outer]
        elif not isinstance(effect, Load | EscapeByValue):
            last = (effect.target if isinstance(effect, Copy) else effect.place).steps
            for base, steps in outer.items():
                self._writes.append(_Write(op, base, None if steps is None else steps + last, effect.size))

    def _origins(self, value: Value) -> dict[Value, Path | None]:
        return origins(self._program.function, value, lambda each: each not in self._defined)

    def _outer_origins(self, value: Value) -> dict[Value, Path | None]:
        return {base: steps for base, steps in self._origins(value).items() if base not in self._defined}

    def matters(self, memory: Memory) -> bool:
        """Whether the loop may yet touch an unwritten cell that is of interest."""
        pointers = (plain for value in self._watched for _, plain in alternatives(memory.term(value)))
        return (
            self._starts_objects
            or self.has_aliased_writes
            or any(
                isinstance(pointer, Pointer) and pointer.storage.has_unwritten(memory.guard)
                for pointer in pointers
            )
        )

    def apply(self, memory: Memory, carried: dict[Value, Term]) -> None:
        """Makes the state, given with the header's merges, one that covers the start of any iteration."""
        for value in self._defined.difference(self._program.constants):
            memory.values.pop(value, None)
        for op, base, steps, size in self._writes:
            if steps is None:
                memory.blur(op, memory.whole(base), None)
            else:
                memory.blur(op, memory.locate(Place(base, steps)), size)
        for op, exposure in self._exposures:
            memory.expose(op, exposure)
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
        return TOP


def _is_test(node: Node, loop: Loop) -> bool:
    """Whether an exit is where a loop's counter would be tested."""
    is_own_branch = node.branch is not None and node.branch.op is loop.header.loop_op
    return node is loop.header or node in loop.latches or is_own_branch
