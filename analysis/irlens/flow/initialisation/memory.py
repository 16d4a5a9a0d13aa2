"""Carries out effects on objects, each under the condition of the paths that reach it."""

from collections.abc import Collection, Iterator

from irlens.flow.arithmetic import signed
from irlens.flow.budget import Budget
from irlens.flow.initialisation.cells import UNBOUNDED, Run, Storage
from irlens.flow.initialisation.conditions import ALWAYS, NEVER, Condition, Conditions
from irlens.flow.initialisation.record import MAX_SIGHTINGS, Iterations, Record, Sighting, Use
from irlens.flow.initialisation.terms import (
    UNWRITTEN,
    VAGUE,
    Choice,
    Plain,
    Pointer,
    Term,
    alternatives,
    join,
    narrow,
    unwritten_when,
)
from irlens.ir.core import Op, Value
from irlens.ir.meaning import Semantics
from irlens.ir.memory import (
    Allocate,
    Consume,
    Copy,
    Demand,
    Expose,
    Fill,
    Load,
    Place,
    Reset,
    Size,
    Step,
    Store,
)

Region = tuple[Condition, Storage, int, int, bool]
"""Under a condition, the cells of an object from a start to an end; and whether it is all or only some."""


class Memory:
    """There is one state for all paths: a cell that differs between them holds a `Choice`."""

    def __init__(self, semantics: Semantics, budget: Budget, suspects: Collection[Op]) -> None:
        self.conditions = Conditions(budget)
        self.record = Record()
        self.values: dict[Value, Term] = {}
        self.guard = ALWAYS
        """The paths that reach the current op."""
        self.iterations: Iterations = ()
        self._semantics = semantics
        self._budget = budget
        self._suspects = suspects

    def term(self, value: Value) -> Term:
        term = self.values.get(value, VAGUE)
        return narrow(self.conditions, term, self.guard) if isinstance(term, Choice) else term

    def locate(self, place: Place) -> Term:
        pointer = self.term(place.base)
        for step in place.steps:
            index = step.subscript if isinstance(step.subscript, int) else self.term(step.subscript)
            if isinstance(pointer, Choice) or isinstance(index, Choice):
                moved = [
                    (self.conditions.both(first, second), self._advance(start, step, number))
                    for first, start in alternatives(pointer)
                    for second, number in alternatives(index)
                ]
                pointer = join(self.conditions, moved)
            else:
                pointer = self._advance(pointer, step, index)
        return pointer

    def _advance(self, pointer: Plain, step: Step, index: Plain) -> Plain:
        if not isinstance(pointer, Pointer):
            return VAGUE
        storage, low, high = pointer
        if step.stride is None:
            storage.is_elastic = True
        elif isinstance(index, int):
            if isinstance(step.subscript, Value) and index > 0:
                domain = self._semantics.domain(step.subscript.type)
                index = signed(index, domain) if domain else index
            return Pointer(storage, low + index * step.stride, high + index * step.stride)
        elif isinstance(step.extent, int) and step.extent > 1:
            return Pointer(storage, low, high + (step.extent - 1) * step.stride)
        return anywhere_in(storage)

    def regions(self, pointer: Term, size: Size) -> Iterator[Region]:
        """What lies outside its object is left out."""
        count = self.term(size) if isinstance(size, Value) else size
        for condition, plain in alternatives(pointer):
            if isinstance(plain, Pointer):
                storage, low, high = plain
                end = high + count if isinstance(count, int) else storage.size
                is_exact = low == high and isinstance(count, int) and low >= 0 and end <= storage.size
                start, end = max(low, 0), min(end, storage.size)
                guard = self.conditions.both(self.guard, condition)
                if start < end and guard != NEVER:
                    yield guard, storage, start, end, is_exact

    def allocate(self, op: Op, effect: Allocate) -> None:
        size = self.term(effect.size) if isinstance(effect.size, Value) else effect.size
        storage = Storage(effect, size if isinstance(size, int) else UNBOUNDED, self.guard, self.conditions)
        self.values[effect.value] = Pointer(storage, 0, 0)

    def load(self, op: Op, effect: Load) -> None:
        pointer = self.locate(effect.place)
        use = self._use(op, effect)
        self.values[effect.value] = VAGUE
        parts = []
        for guard, storage, start, end, is_exact in self.regions(pointer, effect.size):
            runs = self._runs(storage, start, end)
            if use:
                self._check_load(op, use, effect, guard, storage, runs, is_exact)
            if is_exact and len(runs) == 1:
                parts.append((guard, self._as_value(runs[0][2], guard)))
        if len(parts) == len(alternatives(pointer)):
            self.values[effect.value] = parts[0][1] if len(parts) == 1 else join(self.conditions, parts)

    def _as_value(self, content: Term, guard: Condition) -> Term:
        content = narrow(self.conditions, content, guard)
        if unwritten_when(content) == NEVER:
            return content
        return join(self.conditions, [(c, VAGUE if p is UNWRITTEN else p) for c, p in alternatives(content)])

    def _check_load(
        self,
        op: Op,
        use: Use,
        effect: Load,
        guard: Condition,
        storage: Storage,
        runs: list[Run],
        is_exact: bool,
    ) -> None:
        use.may_succeed |= any(narrow(self.conditions, run[2], guard) is not UNWRITTEN for run in runs)
        if all(unwritten_when(run[2]) == NEVER for run in runs):
            return
        demand = self._semantics.demand(op, storage.allocation.type, runs[0][0])
        if demand is Demand.NOTHING:
            return
        start, size = runs[0][0], runs[-1][1] - runs[0][0]
        wholly = self.conditions.both(guard, self._all_unwritten(runs))
        self._sight(use, Sighting(wholly, storage, start if is_exact else None, size, size, self.iterations))
        if is_exact and demand is Demand.ALL:
            for condition, (_, count) in self._unwritten(runs, guard).items():
                self._sight(use, Sighting(condition, storage, start, size, count, self.iterations))

    def consume(self, op: Op, effect: Consume) -> None:
        if use := self._use(op, effect):
            for guard, storage, start, end, _ in self.regions(self.term(effect.value), None):
                for condition, (first, count) in self._unwritten(
                    self._runs(storage, start, end), guard
                ).items():
                    self._sight(use, Sighting(condition, storage, first, 1, count, self.iterations))

    def _use(self, op: Op, effect: Load | Consume) -> Use | None:
        if op not in self._suspects:
            return None
        use = self.record.uses.get((op, effect)) or self.record.uses.setdefault((op, effect), Use(effect))
        use.guards[self.guard] = None
        return use

    def _unwritten(self, runs: list[Run], guard: Condition) -> dict[Condition, tuple[int, int]]:
        """The first and the number of the cells that are unwritten under each condition."""
        found: dict[Condition, tuple[int, int]] = {}
        for start, end, content in runs:
            condition = self.conditions.both(guard, unwritten_when(content))
            first, count = found.get(condition, (start, 0))
            found[condition] = (first, count + end - start)
        return found

    def _sight(self, use: Use, sighting: Sighting) -> None:
        if sighting.condition != NEVER and len(use.sightings) < MAX_SIGHTINGS:
            use.sightings.setdefault(sighting.condition, sighting)

    def store(self, op: Op, effect: Store) -> None:
        content = self.term(effect.value)
        if any(isinstance(plain, Pointer) for _, plain in alternatives(content)):
            content = VAGUE
        self.write(op, self.locate(effect.place), effect.size, content)

    def fill(self, op: Op, effect: Fill) -> None:
        is_zero = effect.value is not None and self.term(effect.value) == 0
        self.write(op, self.locate(effect.place), effect.size, 0 if is_zero else VAGUE)

    def reset(self, op: Op, effect: Reset) -> None:
        for guard, storage, _, _, _ in self.regions(self.term(effect.value), None):
            storage.reset(guard, op)

    def expose(self, op: Op, effect: Expose) -> None:
        for condition, plain in alternatives(self.term(effect.value)):
            if isinstance(plain, Pointer) and (effect.may_write or effect.may_keep):
                self.write(op, Choice(((condition, anywhere_in(plain.storage)),)), None, VAGUE)
                plain.storage.is_exposed |= effect.may_keep

    def write(self, op: Op, pointer: Term, size: Size, content: Term) -> None:
        """Where the cells are not known exactly, all that may be meant become vague."""
        for guard, storage, start, end, is_exact in self.regions(pointer, size):
            paths = ALWAYS if storage.is_elastic else guard
            storage.write([(start, end, content if is_exact else VAGUE)], paths, op)

    def copy(self, op: Op, effect: Copy) -> None:
        target, source = self.locate(effect.target), self.locate(effect.source)
        read = [(r, self._runs(*r[1:4])) for r in self.regions(source, effect.size)]
        if len(read) != 1 or isinstance(source, Choice):
            self.write(op, target, effect.size, VAGUE)
        for (condition, origin, offset, _, is_exact_source), runs in read:
            for guard, storage, start, end, is_exact in self.regions(target, effect.size):
                if not is_exact:
                    copied: list[Run] = [(start, end, VAGUE)]
                elif is_exact_source:
                    copied = [(low - offset + start, high - offset + start, term) for low, high, term in runs]
                    if end - start == storage.size and storage.allocation.value in op.results:
                        storage.source = (origin, offset)
                else:
                    blank = self._all_unwritten(runs)
                    copied = [(start, end, join(self.conditions, ((blank, UNWRITTEN), (-blank, VAGUE))))]
                storage.write(
                    copied, ALWAYS if storage.is_elastic else self.conditions.both(guard, condition), op
                )

    def _runs(self, storage: Storage, start: int, end: int) -> list[Run]:
        runs = storage.runs(start, end)
        self._budget.spent += len(runs) // 4
        return runs

    def _all_unwritten(self, runs: list[Run]) -> Condition:
        return -self.conditions.any(-unwritten_when(content) for _, _, content in runs)


def anywhere_in(storage: Storage) -> Pointer:
    """Its range is so wide that no step takes it off a part of the object."""
    return Pointer(storage, -UNBOUNDED, 2 * UNBOUNDED)
