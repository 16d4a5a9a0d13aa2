"""The contents of one object, kept as runs of cells so that its size does not matter."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Conditions
from irlens.flow.initialisation.terms import (
    FOREIGN,
    TOP,
    UNWRITTEN,
    Choice,
    LatticeElement,
    Term,
    abandon,
    alternatives,
    join,
    storages_of,
    unwritten_when,
    without_choice,
)
from irlens.ir.core import Op, Type, Value

UNBOUNDED = 1 << 200
"""The size of an object whose size is not known."""

_MAX_SKIPPED_WRITES = 64

Run = tuple[int, int, Term]
"""A start, an end, and what the cells between them hold: one number together, or each the same
`LatticeElement` or 0."""


class Storage:
    """What one execution of an allocation made."""

    def __init__(self, value: Value, type: Type, size: int, guard: Condition, conditions: Conditions) -> None:
        self.value = value
        self.type = type
        self.size = size
        self.is_fixed = True
        """The size is the same in every run."""
        self.size_sources = 0
        """What a size that is not a number is computed from, as `Unknown.sources`."""
        self.calls: tuple[Op, ...] = ()
        """Those under way when it was allocated."""
        self.is_borrowed = False
        """A caller's cells were copied into it."""
        self.failed = NEVER
        """When the allocation gave a null pointer."""
        self.exposed = NEVER
        """When unknown code may write to it at any time."""
        self.has_pointers = False
        """A pointer to an object may be kept in it."""
        self.is_elastic = False
        """Its cells stand for a number of elements that is not known, and may be none."""
        self.is_imprecise = False
        """Cells became `TOP` for want of a trip count or a subscript, and may really be unwritten."""
        self.was_forgotten = False
        """Or because the conditions under which they were unwritten grew too entangled."""
        self.has_lost_numbers = False
        """Cells became `TOP` for those reasons, whether or not any was unwritten."""
        self.source: tuple[Storage, int] | None = None
        """The object that this is a copy of a part of, and that part's offset."""
        self.skipped_writes: list[tuple[int, int, Op]] = []
        """Ops that were the first to write some cells, but only on some paths."""
        self._has_been_used = False
        self._guard = guard
        self._conditions = conditions
        self._bounds = [0, size]
        self.contents: list[Term] = [UNWRITTEN]
        """Of each run."""

    def reachable(self) -> list[Storage]:
        """This object, those that it holds pointers to, and so on."""
        found, seen = [self], {self}
        for storage in found:
            for held in storage.held():
                if held not in seen:
                    seen.add(held)
                    found.append(held)
        return found

    def held(self) -> list[Storage]:
        return (
            [each for content in self.contents for each in storages_of(content)] if self.has_pointers else []
        )

    def abandon(self) -> None:
        for storage in self.reachable():
            storage.is_imprecise = storage.is_imprecise or storage.has_unwritten(ALWAYS)
            storage.exposed, storage.has_pointers = ALWAYS, False
            storage._bounds, storage.contents = [0, storage.size], [TOP]

    def reset(self, guard: Condition, op: Op) -> None:
        self._has_been_used |= self.contents != [UNWRITTEN]
        self.write([(0, self.size, UNWRITTEN)], guard, op)

    def is_untouched(self, start: int, end: int) -> bool:
        """Whether nothing has written to these cells so far, on any path."""
        return not self._has_been_used and all(run[2] is UNWRITTEN for run in self.runs(start, end))

    def has_unwritten(self, guard: Condition) -> bool:
        both, contents = self._conditions.both, self.contents
        return UNWRITTEN in contents or any(both(unwritten_when(each), guard) != NEVER for each in contents)

    def forget_choices(self) -> None:
        for index, content in enumerate(self.contents):
            if content is not UNWRITTEN and unwritten_when(content) != NEVER:
                self.is_imprecise = self.was_forgotten = True
            if (plain := without_choice(content)) is not content and self.exposed != ALWAYS:
                self.contents[index] = plain
            elif plain is not content:
                self._bounds, self.contents = [0, self.size], [TOP]
                return

    def runs(self, start: int, end: int) -> list[Run]:
        """The range must lie in the object, and not be empty."""
        bounds = self._bounds
        first = bisect_right(bounds, start) - 1
        if bounds[first] == start and bounds[first + 1] == end:
            return [(start, end, self.contents[first])]
        last = bisect_left(bounds, end)
        runs = list(
            zip(bounds[first:last], bounds[first + 1 : last + 1], self.contents[first:last], strict=True)
        )
        runs[0] = self._clipped(runs[0], start, end)
        runs[-1] = self._clipped(runs[-1], start, end)
        return runs

    def write(self, runs: Sequence[Run], guard: Condition, op: Op) -> None:
        """The runs are adjacent and in order. On the paths outside `guard` the cells stay as they are."""
        start, end = runs[0][0], runs[-1][1]
        if self.exposed != NEVER and self._conditions.both(self.exposed, guard) != NEVER:
            for run in runs:
                abandon(run[2])
            runs = [(a, b, FOREIGN if content is FOREIGN else TOP) for a, b, content in runs]
        if guard != ALWAYS and not self._conditions.implies(self._guard, guard):
            runs = self._blended(runs, guard, op)
        if len(runs) == len(self.contents) == 1 and end - start == self.size:
            self.contents[0] = runs[0][2]
            return
        first, last = self._cut(start), self._cut(end)
        self._bounds[first:last] = [run[0] for run in runs]
        self.contents[first:last] = [run[2] for run in runs]
        self._mend(first + len(runs))
        self._mend(first)

    def _blended(self, runs: Sequence[Run], guard: Condition, op: Op) -> list[Run]:
        blended: list[Run] = []
        for run in runs:
            for start, end, old in self.runs(run[0], run[1]):
                new = self._clipped(run, start, end)[2]
                if new != old:
                    is_first = unwritten_when(old) != NEVER == unwritten_when(new)
                    if is_first and len(self.skipped_writes) < _MAX_SKIPPED_WRITES:
                        self.skipped_writes.append((start, end, op))
                    new = join(self._conditions, ((guard, new), (-guard, old)))
                if blended and blended[-1][2] == new and _is_uniform(new):
                    start = blended.pop()[0]
                blended.append((start, end, new))
        return blended

    def _clipped(self, run: Run, start: int, end: int) -> Run:
        if start <= run[0] and run[1] <= end:
            return run
        return max(start, run[0]), min(end, run[1]), self._part_of(run[2])

    def _part_of(self, content: Term) -> Term:
        """What is known about some of the cells that hold `content` together."""
        if _is_uniform(content):
            return content
        abandon(content)
        parts = [(when, plain if _is_uniform(plain) else TOP) for when, plain in alternatives(content)]
        return join(self._conditions, parts)

    def _cut(self, offset: int) -> int:
        """Makes a run start at `offset`, and gives its index."""
        index = bisect_left(self._bounds, offset)
        if self._bounds[index] != offset:
            self._bounds.insert(index, offset)
            self.contents[index - 1 : index] = [self._part_of(self.contents[index - 1])] * 2
        return index

    def _mend(self, index: int) -> None:
        """Joins a run to the one before it, if they are alike."""
        contents = self.contents
        if (
            0 < index < len(contents)
            and contents[index - 1] == contents[index]
            and _is_uniform(contents[index])
        ):
            del self._bounds[index], contents[index]


def _is_uniform(content: Term) -> bool:
    if isinstance(content, Choice):
        return all(_is_uniform(plain) for _, plain in content.alternatives)
    return isinstance(content, LatticeElement) or content == 0
