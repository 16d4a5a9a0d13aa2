"""Follows the places that copying leaves stale, to see whether an execution really uses one."""

from collections.abc import Hashable

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.flow.initialisation.instructions import TrackAliases
from irlens.flow.initialisation.path_conditions import NEVER, Condition
from irlens.flow.initialisation.slice import Slice
from irlens.flow.initialisation.symbolic_memory import Memory
from irlens.flow.initialisation.terms import TOP, Choice, Pointer
from irlens.flow.initialisation.trace import MAX_FAILURES, StaleUse
from irlens.flow.sharing.accesses import PathAccess, PathOp
from irlens.flow.sharing.aliased_writes import AliasedWrite
from irlens.ir.core import Op, Value
from irlens.ir.memory import Place

_MAX_MARKS = 32  # in one object

_Path = tuple[Hashable, ...]
"""Record names and subscripts, with None for a subscript that is not known."""


class _Mark(NamedTuple):
    path: _Path
    condition: Condition
    op: Op
    aliased: AliasedWrite


class Staleness:
    def __init__(self, slice: Slice, memory: Memory) -> None:
        self._memory = memory
        self._aliases = slice.function.analysis(AliasAnalysis)
        self._marks: dict[Hashable, list[_Mark]] = {}

    def track(self, op: Op, instruction: TrackAliases) -> None:
        for access in instruction.accesses if self._marks else ():
            self._apply(op, access)
        for aliased in instruction.aliased_writes:
            self._write_alias(op, aliased)

    def forget(self) -> None:
        """On the current paths, anything may have been stored back."""
        for holder in list(self._marks):
            self._clear(holder, ())

    def _apply(self, op: Op, access: PathAccess) -> None:
        holder, path = self._resolve(access.place)
        part = self._holder(access.value) if access.value else None
        if access.kind in (PathOp.WRITE, PathOp.PUT):
            self._clear(holder, path)
        if access.kind is PathOp.PUT and None not in path:
            for mark in list(self._marks.get(part, ())):
                self._add(holder, mark._replace(path=path + mark.path))
        if access.kind in (PathOp.READ, PathOp.TAKE) and None not in path:
            for mark in [m for m in self._marks.get(holder, ()) if _agree(m.path, path)]:
                if access.kind is PathOp.TAKE:
                    self._add(part, mark._replace(path=mark.path[len(path) :]))
                else:
                    self._see(op, mark)

    def _see(self, op: Op, mark: _Mark) -> None:
        guard = self._memory.guard
        condition = self._memory.conditions.both(guard, mark.condition)
        seen = self._memory.record.stale_uses.setdefault(mark.op, [])
        if condition != NEVER and len(seen) < MAX_FAILURES:
            seen.append(StaleUse(mark.aliased, op, guard, condition))

    def _write_alias(self, op: Op, aliased: AliasedWrite) -> None:
        """Execution goes on as if aggregates were shared, so that one fault does not cause others."""
        memory, write = self._memory, aliased.write
        is_known = aliased.is_certain and write.kind is PathOp.WRITE
        content = memory.term(write.value) if is_known and write.value else TOP
        pointer, count = memory.target(aliased.place, write.size)
        old = [storage.runs(start, end) for _, storage, start, end, _ in memory.regions(pointer, count)]
        memory.write(op, pointer, count, content)
        is_change = content is TOP or [run[2] for runs in old for run in runs] != [content]
        holder, path = self._resolve(aliased.place)
        if aliased.is_certain and is_change and not aliased.may_be_void and None not in path:
            self._clear(holder, path)
            self._add(holder, _Mark(path, memory.guard, op, aliased))

    def _add(self, holder: Hashable, mark: _Mark) -> None:
        condition = self._memory.conditions.both(mark.condition, self._memory.guard)
        if holder and condition != NEVER and len(self._marks.get(holder, ())) < _MAX_MARKS:
            self._marks.setdefault(holder, []).append(mark._replace(condition=condition))

    def _clear(self, holder: Hashable, path: _Path) -> None:
        """A write whose target is not known may have been to anything."""
        both, elsewhere = self._memory.conditions.both, -self._memory.guard
        for each in [holder] if holder else list(self._marks):
            marks = [
                mark._replace(condition=both(mark.condition, elsewhere))
                if _may_meet(mark.path, path)
                else mark
                for mark in self._marks.pop(each, ())
            ]
            if marks := [mark for mark in marks if mark.condition != NEVER]:
                self._marks[each] = marks

    def _resolve(self, place: Place) -> tuple[Hashable, _Path]:
        path: list[Hashable] = []
        for step in place.steps:
            term = step.subscript if isinstance(step.subscript, int) else self._memory.term(step.subscript)
            path.append(step.record or (None if term is TOP or isinstance(term, Choice) else term))
        return self._holder(place.base), tuple(path)

    def _holder(self, value: Value) -> Hashable:
        """An aggregate's storage; for an argument or a struct, which have none here, its first name."""
        term = self._memory.term(value)
        if isinstance(term, Pointer):
            return term.storage
        roots = self._aliases.underlying_objects(value)
        return roots[0] if len(roots) == 1 else None


def _agree(first: _Path, second: _Path) -> bool:
    return all(a == b for a, b in zip(first, second, strict=False))


def _may_meet(first: _Path, second: _Path) -> bool:
    pairs = zip(first, second, strict=False)
    return not any(a != b and isinstance(a, int | str) and isinstance(b, int | str) for a, b in pairs)
