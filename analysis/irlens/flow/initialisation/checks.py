"""Checks each suspect access as it is executed, and notes in the trace when it goes wrong."""

from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.initialisation.cells import UNBOUNDED, Run, Storage
from irlens.flow.initialisation.inline_policy import InlinePolicy
from irlens.flow.initialisation.instructions import Check
from irlens.flow.initialisation.local_effects import LocalEffect
from irlens.flow.initialisation.path_conditions import NEVER, Condition
from irlens.flow.initialisation.symbolic_memory import Memory, Region
from irlens.flow.initialisation.terms import (
    UNWRITTEN,
    Pointer,
    Term,
    UnwrittenBits,
    alternatives,
    join,
    narrow,
    unwritten_when,
)
from irlens.flow.initialisation.trace import AccessLog, Failure, Site
from irlens.ir.calls import Attempt, Product, Read, Write
from irlens.ir.core import Block, Op, Value
from irlens.ir.memory import Copy, Demand, EscapeByValue, Fill, Load, Place, Size, Store

_MAX_STRING_LENGTH = 256


class Checks:
    def __init__(self, policy: InlinePolicy, memory: Memory) -> None:
        self._focus = policy.focus
        self._memory = memory
        self._conditions = memory.conditions
        self._record = memory.record

    def check(self, op: Op, instruction: Check) -> None:
        memory, effect = self._memory, instruction.effect
        if memory.guard == NEVER:
            return
        if isinstance(effect, EscapeByValue):
            self._escape(op, effect)
        elif isinstance(effect, (Load, Read)):
            pointer, count = self._bounds(op, effect, effect.place, effect.size, "read")
            is_string = isinstance(effect, Read) and effect.size is None
            for region in memory.regions(pointer, 1 if is_string else count):
                if self._is_checked(op, region.storage):
                    use = self._use(self._record.reads, op, effect, effect.place.base, "read")
                    self._read(op, use, effect, self._string_end(region) if is_string else region)
            if not memory.calls:
                self._use(self._record.reads, op, effect, effect.place.base, "read")
        elif isinstance(effect, Copy):
            self._bounds(op, effect, effect.source, effect.size, "read")
            self._bounds(op, effect, effect.target, effect.size, "written")
        elif isinstance(effect, (Store, Fill, Write, Attempt)):
            for each in effect.writes if isinstance(effect, Attempt) else (effect,):
                self._bounds(op, effect, each.place, each.size, "written")

    def _is_checked(self, op: Op, storage: Storage) -> bool:
        """What a callee does to its own objects is found when that callee is analysed."""
        calls = self._memory.calls
        is_own = storage.calls[:1] == calls[:1] and not storage.is_borrowed
        return not (calls and is_own) or op in self._focus.get(op.block.function, ())

    def _use(
        self,
        uses: dict[tuple[Site, Value], AccessLog],
        op: Op,
        effect: LocalEffect,
        pointer: Value,
        action: str,
    ) -> AccessLog:
        memory = self._memory
        key = (Site(memory.calls, op), pointer)
        use = uses.get(key) or uses.setdefault(key, AccessLog(effect, action))
        use.guards[memory.guard] = None
        if memory.frames:
            use.entries[memory.frames[0].guard] = None
        return use

    def _bounds(
        self, op: Op, effect: LocalEffect, place: Place, size: Size | Product, action: str
    ) -> tuple[Term, int | None]:
        """Checks an access against the size of its object, and gives `Memory.target`."""
        memory = self._memory
        pointer, count = memory.target(place, size)
        if memory.semantics.parts(place.base.type) is not None:
            return pointer, count
        length = 1 if size is None else count
        for when, plain in alternatives(pointer):
            if isinstance(plain, Pointer) and self._is_checked(op, plain.storage):
                use, (storage, low, high) = (
                    self._use(self._record.bounds, op, effect, place.base, action),
                    plain,
                )
                if low != high or length is None or (storage.size == UNBOUNDED and low >= 0):
                    use.is_in_doubt = use.is_imprecise = True
                elif length and not 0 <= low <= storage.size - length:
                    use.is_in_doubt = True
                    guard = self._conditions.both(memory.guard, when)
                    use.add_failure(self._failure(guard, storage, low, length, length, place))
                else:
                    use.may_succeed = True
        return pointer, count

    def _string_end(self, first: Region) -> Region:
        """The first cell of a string that is not known to hold a character."""
        guard, storage, start, _, is_exact = first
        for low, high, content in (
            storage.runs(start, min(storage.size, start + _MAX_STRING_LENGTH)) if is_exact else ()
        ):
            character = narrow(self._conditions, content, guard)
            if not (high - low == 1 and isinstance(character, int) and character):
                return first._replace(start=low, end=low + 1)
        return first

    def _read(self, op: Op, use: AccessLog, effect: Load | Read, region: Region) -> None:
        memory, both, (guard, storage, start, end, is_exact) = self._memory, self._conditions.both, region
        runs = memory.runs(storage, start, end)
        if is_exact and any(isinstance(plain, UnwrittenBits) for _, plain in alternatives(runs[0][2])):
            use.is_bit_field, mask = True, memory.semantics.bit_field(op) or 0
            parts = alternatives(runs[0][2])
            lacking = [
                (c, UNWRITTEN if isinstance(p, UnwrittenBits) and p.mask & mask else p) for c, p in parts
            ]
            runs[0] = (*runs[0][:2], join(self._conditions, lacking))
        use.may_succeed |= any(narrow(self._conditions, run[2], guard) is not UNWRITTEN for run in runs)
        is_written = all(both(unwritten_when(run[2]), guard) == NEVER for run in runs)
        if is_written and not storage.is_imprecise:
            return
        demand = memory.semantics.demand(op, storage.type, start) if isinstance(effect, Load) else Demand.SOME
        if demand is Demand.NOTHING:
            return
        use.is_in_doubt = True
        use.is_imprecise |= storage.is_imprecise or not is_exact or storage.size == UNBOUNDED
        use.was_forgotten |= storage.was_forgotten
        size, wholly = end - start, both(guard, memory.all_unwritten(runs))
        if wholly != NEVER:
            use.add_failure(
                self._failure(wholly, storage, start if is_exact else None, size, size, effect.place)
            )
        if is_exact and demand is Demand.ALL:
            for condition, (_, count) in self._unwritten(runs, guard).items():
                use.add_failure(self._failure(condition, storage, start, size, count, effect.place))

    def _escape(self, op: Op, effect: EscapeByValue) -> None:
        memory = self._memory
        use = self._use(self._record.reads, op, effect, effect.value, effect.how)
        for guard, storage, start, end, _ in memory.regions(memory.term(effect.value), None):
            use.is_in_doubt = use.is_imprecise = use.is_imprecise or storage.is_imprecise
            use.was_forgotten |= storage.was_forgotten
            for condition, (first, count) in self._unwritten(memory.runs(storage, start, end), guard).items():
                use.add_failure(Failure(condition, storage, first, 1, count, memory.iterations))

    def _unwritten(self, runs: list[Run], guard: Condition) -> dict[Condition, tuple[int, int]]:
        """The first and the number of the cells that are unwritten under each condition."""
        found: dict[Condition, tuple[int, int]] = {}
        for start, end, content in runs:
            if (condition := self._conditions.both(guard, unwritten_when(content))) != NEVER:
                first, count = found.get(condition, (start, 0))
                found[condition] = (first, count + end - start)
        return found

    def _failure(
        self, condition: Condition, storage: Storage, start: int | None, size: int, count: int, place: Place
    ) -> Failure:
        memory, pointer = self._memory, None
        if memory.semantics.parts(place.base.type) is None and isinstance(place.base.owner, (Op, Block)):
            values = memory.frames[0].values if memory.frames else memory.values
            function = (memory.calls[0].block if memory.calls else _block_of(place.base.owner)).function
            for value in memory.calls[0].operands if memory.calls else [place.base]:
                base = function.analysis(AliasAnalysis).resolve(Place(value)).base
                for _, plain in alternatives(values.get(base, 0)):
                    if isinstance(plain, Pointer) and plain.storage is storage and plain.low == plain.high:
                        pointer = (base, plain.low)
        return Failure(condition, storage, start, size, count, memory.iterations, pointer)


def _block_of(owner: Op | Block) -> Block:
    return owner.block if isinstance(owner, Op) else owner
