"""Carries out what allocators and library functions do."""

from irlens.flow.initialisation.algebra import size_of, sources_of
from irlens.flow.initialisation.cells import UNBOUNDED
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Unknown
from irlens.flow.initialisation.symbolic_memory import Memory
from irlens.flow.initialisation.terms import (
    FOREIGN,
    OUTSIDE,
    TOP,
    UNFOLLOWED,
    UNWRITTEN,
    Pointer,
    Term,
    alternatives,
    join,
)
from irlens.ir.calls import Attempt, DynamicAllocate, Write
from irlens.ir.core import Op, Value

_MAX_TEXT_LENGTH = 32


class LibraryCalls:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._conditions = memory.conditions

    def allocate(self, op: Op, effect: DynamicAllocate) -> None:
        memory = self._memory
        old = memory.term(effect.old) if effect.old else 0
        storage = memory.create(effect.value, effect.type, memory.count(effect.size))
        storage.size_sources = sources_of(
            [memory.term(each) for each in effect.size if isinstance(each, Value)]
        )
        storage.is_fixed = all(
            memory.semantics.constant(each) is not None for each in effect.size if isinstance(each, Value)
        )
        if effect.may_fail:
            storage.failed = self._ways(op, 2, 0)[0]
            memory.record.failures.add(abs(storage.failed))
        start, guard = Pointer(storage, 0, 0), memory.guard
        if effect.is_zeroed:
            memory.write(op, start, storage.size, 0)
        for when, plain in alternatives(old):
            memory.guard, is_alone = self._conditions.both(guard, when), memory.is_alone
            memory.is_alone &= when == ALWAYS
            if isinstance(plain, Pointer) and plain.low == plain.high == 0:
                storage.is_imprecise |= UNBOUNDED in (storage.size, plain.storage.size)
                memory.move(op, start, min(storage.size, plain.storage.size), plain)
            elif plain != 0:
                memory.write(op, start, storage.size, TOP)
            memory.is_alone = is_alone
        memory.guard = guard

    def write(self, op: Op, effect: Write, when: Condition = ALWAYS) -> None:
        memory = self._memory
        pointer, count = memory.target(effect.place, effect.size)
        for region in memory.regions(pointer, count):
            guard, storage, start, end, is_exact = region
            if (guard := self._conditions.both(guard, when)) == NEVER:
                continue
            if is_exact and effect.text and len(effect.text) <= _MAX_TEXT_LENGTH:
                characters = [(at, at + 1, byte) for at, byte in enumerate(effect.text, start)]
                memory.put(op, storage, characters, guard)
            elif is_exact:
                memory.put(op, storage, [(start, end, TOP if effect.text else FOREIGN)], guard)
            elif effect.size is None:
                memory.forget_pointers(storage, start, end)
                runs = [
                    (a, b, FOREIGN if old is UNWRITTEN else TOP) for a, b, old in storage.runs(start, end)
                ]
                memory.put(op, storage, runs, guard)
            else:
                memory.weakly_update_region(op, region._replace(guard=guard))

    def attempt(self, op: Op, effect: Attempt) -> None:
        memory, ways = self._memory, self._ways(op, len(effect.outcomes), OUTSIDE)
        domain = memory.semantics.domain(effect.value.type)
        results: list[tuple[Condition, Term]] = [
            (
                way,
                memory.term(value)
                if isinstance(value, Value)
                else value % size_of(domain)
                if domain
                else TOP,
            )
            for way, (value, _) in zip(ways, effect.outcomes, strict=True)
        ]
        memory.values[effect.value] = join(self._conditions, results)
        for index, write in enumerate(effect.writes):
            done = (way for way, (_, count) in zip(ways, effect.outcomes, strict=True) if count > index)
            self.write(op, write, self._conditions.any(done))

    def _ways(self, op: Op, count: int, sources: int) -> list[Condition]:
        """Conditions of which one holds, as the world outside chooses."""
        is_known = not self._memory.is_summarising
        choice = Unknown(count, sources if is_known else UNFOLLOWED, is_known, op)
        return [self._conditions.within(choice, index, index + 1) for index in range(count)]
