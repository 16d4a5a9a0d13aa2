"""Carries out effects on objects, each under the condition of the paths that reach it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from irlens.flow.arithmetic import signed
from irlens.flow.budget import Budget
from irlens.flow.initialisation.cells import UNBOUNDED, Run, Storage
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Conditions
from irlens.flow.initialisation.terms import (
    TOP,
    UNWRITTEN,
    Choice,
    Plain,
    Pointer,
    Term,
    alternatives,
    blurred,
    join,
    narrow,
    unwritten_when,
)
from irlens.flow.initialisation.trace import MAX_SIGHTINGS, Glimpse, Iterations, Sighting, Trace, Use
from irlens.ir.core import Op, Value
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
    Step,
    Store,
)
from irlens.ir.semantics import Semantics


class Region(NamedTuple):
    """The cells that an access touches on some paths."""

    guard: Condition
    storage: Storage
    start: int
    end: int
    is_exact: bool
    """It touches all of them, and not just some that are not known."""


class Memory:
    """There is one state for all paths: a cell that differs between them holds a `Choice`."""

    def __init__(self, semantics: Semantics, budget: Budget, suspects: Collection[Op]) -> None:
        self.conditions = Conditions(budget)
        self.record = Trace()
        self.values: dict[Value, Term] = {}
        self.guard = ALWAYS
        """The paths that reach the current op."""
        self.is_alone = True
        """No other path is still of interest."""
        self.iterations: Iterations = ()
        self._semantics = semantics
        self._budget = budget
        self._suspects = suspects

    @property
    def is_summarising(self) -> bool:
        return any(count is None for _, count in self.iterations)

    def term(self, value: Value) -> Term:
        term = self.values.get(value, TOP)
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

    def whole(self, value: Value) -> Term:
        """Points anywhere in the object that `value` points into."""
        parts = alternatives(self.term(value))
        pointers = [(when, anywhere_in(each.storage)) for when, each in parts if isinstance(each, Pointer)]
        return Choice(tuple(pointers))

    def _advance(self, pointer: Plain, step: Step, index: Plain) -> Plain:
        if not isinstance(pointer, Pointer):
            return TOP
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
                    yield Region(guard, storage, start, end, is_exact)

    def allocate(self, op: Op, effect: Allocate) -> None:
        size = self.term(effect.size) if isinstance(effect.size, Value) else effect.size
        storage = Storage(effect, size if isinstance(size, int) else UNBOUNDED, self.guard, self.conditions)
        self.values[effect.value] = Pointer(storage, 0, 0)

    def load(self, op: Op, effect: Load) -> None:
        pointer = self.locate(effect.place)
        use = self._use(op, effect)
        self.values[effect.value] = TOP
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
        return join(self.conditions, [(c, TOP if p is UNWRITTEN else p) for c, p in alternatives(content)])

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
        use.is_in_doubt |= storage.is_blurred
        if all(self.conditions.both(unwritten_when(run[2]), guard) == NEVER for run in runs):
            return
        demand = self._semantics.demand(op, storage.allocation.type, runs[0][0])
        if demand is Demand.NOTHING:
            use.is_in_doubt = False
            return
        use.is_in_doubt = True
        start, size = runs[0][0], runs[-1][1] - runs[0][0]
        wholly = self.conditions.both(guard, self._all_unwritten(runs))
        self._sight(use, Sighting(wholly, storage, start if is_exact else None, size, size, self.iterations))
        if is_exact and demand is Demand.ALL:
            for condition, (_, count) in self._unwritten(runs, guard).items():
                self._sight(use, Sighting(condition, storage, start, size, count, self.iterations))

    def consume(self, op: Op, effect: EscapeByValue) -> None:
        if use := self._use(op, effect):
            for guard, storage, start, end, _ in self.regions(self.term(effect.value), None):
                use.is_in_doubt |= storage.is_blurred
                unwritten = self._unwritten(self._runs(storage, start, end), guard)
                for condition, (first, count) in unwritten.items():
                    self._sight(use, Sighting(condition, storage, first, 1, count, self.iterations))

    def _use(self, op: Op, effect: Load | EscapeByValue) -> Use | None:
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
            content = TOP
        self.write(op, self.locate(effect.place), effect.size, content)

    def fill(self, op: Op, effect: Fill) -> None:
        is_zero = effect.value is not None and self.term(effect.value) == 0
        self.write(op, self.locate(effect.place), effect.size, 0 if is_zero else TOP)

    def reset(self, op: Op, effect: Reset) -> None:
        for guard, storage, start, _, _ in self.regions(self.term(effect.value), None):
            if start == 0:
                storage.reset(ALWAYS if self.is_alone and guard == self.guard else guard, op)

    def expose(self, op: Op, effect: Capture) -> None:
        if effect.may_write or effect.may_keep:
            for guard, storage, start, end, _ in self.regions(self.whole(effect.value), None):
                self._put(op, storage, [(start, end, TOP)], guard)
                storage.is_exposed |= effect.may_keep

    def write(self, op: Op, pointer: Term, size: Size, content: Term) -> None:
        for region in self.regions(pointer, size):
            guard, storage, start, end, is_exact = region
            if is_exact:
                self._put(op, storage, [(start, end, content)], guard)
            else:
                self._blur(op, region)

    def blur(self, op: Op, pointer: Term, size: Size) -> None:
        """The cells may have been written."""
        for region in self.regions(pointer, size):
            self._blur(op, region)

    def _blur(self, op: Op, region: Region) -> None:
        guard, storage, start, end, _ = region
        storage.is_blurred = storage.is_blurred or storage.has_unwritten(guard)
        self._put(op, storage, [(start, end, TOP)], ALWAYS if storage.is_elastic else guard)

    def blur_choices(self) -> None:
        """Forgets all that differs between paths."""
        self.conditions.is_overtaxed = True
        self._budget.spend(len(self.values) // 8)
        self.values.update({value: blurred(term) for value, term in self.values.items()})
        for storage in {term.storage for term in self.values.values() if isinstance(term, Pointer)}:
            storage.blur_choices()

    def copy(self, op: Op, effect: Copy) -> None:
        target, source = self.locate(effect.target), self.locate(effect.source)
        read = [(region, self._runs(*region[1:4])) for region in self.regions(source, effect.size)]
        if not read or isinstance(source, Choice):
            self.write(op, target, effect.size, TOP)
        for region in self.regions(target, effect.size):
            if region.is_exact:
                for origin, runs in read:
                    self._copy_runs(op, region, origin, runs)
            else:
                self._blur(op, region)

    def _copy_runs(self, op: Op, target: Region, source: Region, runs: list[Run]) -> None:
        guard, storage, start, end, _ = target
        storage.is_blurred |= source.storage.is_blurred
        if source.is_exact:
            distance = start - source.start
            runs = [(low + distance, high + distance, term) for low, high, term in runs] if distance else runs
            if end - start == storage.size and storage.allocation.value in op.results:
                storage.source = (source.storage, source.start)
        else:
            storage.is_blurred |= source.storage.has_unwritten(guard)
            blank = self._all_unwritten(runs)
            runs = [(start, end, join(self.conditions, ((blank, UNWRITTEN), (-blank, TOP))))]
        self._put(op, storage, runs, self.conditions.both(guard, source.guard))

    def _put(self, op: Op, storage: Storage, runs: list[Run], guard: Condition) -> None:
        storage.write(runs, ALWAYS if self.is_alone and guard == self.guard else guard, op)

    def look(self, value: Value) -> None:
        for guard, storage, start, end, _ in self.regions(self.whole(value), None):
            runs = [(a, b, narrow(self.conditions, c, guard)) for a, b, c in self._runs(storage, start, end)]
            self._budget.spend(len(runs))
            self.record.looks.append(
                Glimpse(storage.allocation.type, runs, storage.is_blurred or storage.is_exposed)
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
