"""The symbolic store: carries out effects on objects, each under the condition of the paths that reach it."""

from collections.abc import Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import wrapped_offset
from irlens.flow.arithmetic import signed
from irlens.flow.budget import Budget
from irlens.flow.initialisation.algebra import sources_of
from irlens.flow.initialisation.cells import UNBOUNDED, Run, Storage
from irlens.flow.initialisation.layout import Layout
from irlens.flow.initialisation.path_conditions import ALWAYS, NEVER, Condition, Conditions, Unknown
from irlens.flow.initialisation.terms import (
    FOREIGN,
    TOP,
    UNWRITTEN,
    AggregateValue,
    Choice,
    LatticeElement,
    Plain,
    Pointer,
    Shifted,
    Term,
    abandon,
    alternatives,
    join,
    narrow,
    storages_of,
    unwritten_when,
    without_choice,
)
from irlens.flow.initialisation.trace import CellDump, Iterations, Trace
from irlens.ir.calls import Product
from irlens.ir.core import Op, Type, Value
from irlens.ir.memory import Allocate, Capture, Copy, Fill, Place, Reset, Size, Step, Store
from irlens.ir.semantics import Semantics

_SCALARS = frozenset({int, Unknown, Shifted, Pointer, LatticeElement})


class Region(NamedTuple):
    """The cells that an access touches on some paths."""

    guard: Condition
    storage: Storage
    start: int
    end: int
    is_exact: bool
    """It touches all of them, and not just some that are not known."""


class Frame(NamedTuple):
    """A caller that waits for its callee."""

    values: dict[Value, Term]
    guard: Condition
    is_alone: bool


class Memory:
    """There is one state for all paths: a cell that differs between them holds a `Choice`."""

    def __init__(self, semantics: Semantics, budget: Budget, layout: Layout | None = None) -> None:
        self.conditions = Conditions(budget)
        self.record = Trace()
        self.values: dict[Value, Term] = {}
        """Of the function that is running."""
        self.frames: list[Frame] = []
        self.calls: tuple[Op, ...] = ()
        self.guard = ALWAYS
        """The paths that reach the current op."""
        self.is_alone = True
        """No other path is still of interest."""
        self.iterations: Iterations = ()
        self.semantics = semantics
        self.layout = layout
        self._budget = budget

    @property
    def is_summarising(self) -> bool:
        return None in [count for _, count in self.iterations]

    def term(self, value: Value) -> Term:
        term = self.values.get(value, TOP)
        return narrow(self.conditions, term, self.guard) if isinstance(term, Choice) else term

    def count(self, size: Size | Product) -> int | None:
        if isinstance(size, int):
            return size
        count: int | None = 1
        for factor in size if isinstance(size, tuple) else (size,):
            term = self.term(factor) if isinstance(factor, Value) else factor
            if isinstance(term, int):
                count = None if count is None else count * term
            else:
                count = None
                self.note_sizing(term or TOP)
        return count

    def note_sizing(self, term: Term) -> None:
        self.record.sizing |= sources_of([plain for _, plain in alternatives(term)])
        if isinstance(term, Choice):
            for unknown in {each for when, _ in term.alternatives for each in self.conditions.unknowns(when)}:
                self.record.sizing |= unknown.sources

    def target(self, place: Place, size: Size | Product) -> tuple[Term, int | None]:
        """Where an access starts, and how many cells it covers."""
        if self.layout:
            place, size = self.layout.place(place)
        return self.locate(place) if place.steps else self.term(place.base), self.count(size)

    def locate(self, place: Place) -> Term:
        return self.moved(self.term(place.base), place.steps)

    def moved(self, pointer: Term, steps: tuple[Step, ...]) -> Term:
        for step in steps:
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
            return TOP
        storage, low, high = pointer
        if step.stride is None:
            storage.is_elastic = True
            if isinstance(step.extent, str):
                self.record.dimensions[step.extent] = None
        elif isinstance(index, int):
            if isinstance(step.subscript, Value) and index > 0:
                domain = self.semantics.domain(step.subscript.type)
                index = signed(index, domain) if domain else index
            if isinstance(step.extent, int) and not 0 <= index < step.extent:
                self.record.has_left_array = True
                return TOP
            moved = wrapped_offset(low + index * step.stride, storage.value, self.semantics)
            return Pointer(storage, moved, moved + high - low)
        else:
            self.note_sizing(index)
            if isinstance(step.extent, int) and step.extent > 1:
                return Pointer(storage, low, high + (step.extent - 1) * step.stride)
        return anywhere_in(storage)

    def regions(self, pointer: Term, count: int | None) -> list[Region]:
        """What lies outside its object is left out."""
        found = []
        for condition, plain in alternatives(pointer):
            if isinstance(plain, Pointer):
                storage, low, high = plain
                end = storage.size if count is None else high + count
                is_exact = low == high and count is not None and low >= 0 and end <= storage.size
                start, end = max(low, 0), min(end, storage.size)
                guard = self.conditions.both(self.guard, condition)
                if start < end and guard != NEVER:
                    found.append(Region(guard, storage, start, end, is_exact))
        return found

    def variable(self, place: Place, size: Size) -> Storage | None:
        """The object that an access covers, if it is kept in one run: the usual case in unoptimised code."""
        pointer = self.values.get(place.base)
        if type(pointer) is Pointer and not (place.steps or pointer.low or pointer.high or self.layout):
            storage = pointer.storage
            if size == storage.size and size and len(storage.contents) == 1 and self.guard != NEVER:
                return storage
        return None

    def create(self, value: Value, type: Type, count: int | None) -> Storage:
        storage = Storage(value, type, UNBOUNDED if count is None else count, self.guard, self.conditions)
        storage.calls = self.calls
        self.values[value] = Pointer(storage, 0, 0)
        return storage

    def allocate(self, op: Op, effect: Allocate) -> None:
        self.create(
            effect.value,
            effect.type,
            self.layout.cells(effect.type) if self.layout else self.count(effect.size),
        )

    def store(self, op: Op, effect: Store) -> None:
        content = self.term(effect.value)
        if type(content) in _SCALARS and (storage := self.variable(effect.place, effect.size)):
            storage.has_pointers |= type(content) is Pointer
            self.put(op, storage, [(0, storage.size, content)], self.guard)
        else:
            self.write(op, *self.target(effect.place, effect.size), content)

    def fill(self, op: Op, effect: Fill) -> None:
        is_zero = effect.value is not None and self.term(effect.value) == 0
        self.write(op, *self.target(effect.place, effect.size), 0 if is_zero else TOP)

    def reset(self, op: Op, effect: Reset) -> None:
        for guard, storage, start, _, _ in self.regions(self.term(effect.value), None):
            if start == 0:
                storage.reset(ALWAYS if self.is_alone and guard == self.guard else guard, op)

    def capture(self, op: Op, effect: Capture) -> None:
        self.expose(op, self.term(effect.value), effect.may_write, effect.may_keep, FOREIGN)

    def expose(self, op: Op, pointer: Term, may_write: bool, may_keep: bool, content: Plain = TOP) -> None:
        """Unknown code gets the objects. `content` is what their unwritten cells then hold."""
        for guard, storage, *_ in self.regions(whole(pointer), None):
            changed = storage.reachable()[0 if may_write or may_keep else 1 :]
            for each in changed:
                if each.size:
                    runs = self.runs(each, 0, each.size)
                    blank = (UNWRITTEN, FOREIGN)
                    self.put(
                        op, each, [(a, b, content if old in blank else TOP) for a, b, old in runs], guard
                    )
                if may_keep or each is not storage:
                    each.exposed = self.conditions.either(each.exposed, guard)

    def write(self, op: Op, pointer: Term, count: int | None, content: Term) -> None:
        regions = self.regions(pointer, count)
        if has_pointer := isinstance(content, (Pointer, Choice)) and bool(storages_of(content)):
            if len(regions) < len(alternatives(pointer)) or not all(region.is_exact for region in regions):
                self.expose(op, content, True, True)
                content = TOP
        elif isinstance(content, Choice) and any(
            isinstance(plain, AggregateValue) for _, plain in content.alternatives
        ):
            content = TOP
        for region in regions:
            guard, storage, start, end, is_exact = region
            if not is_exact:
                self.weakly_update_region(op, region)
            elif isinstance(content, AggregateValue) and content.runs[-1][1] == end - start:
                storage.is_borrowed = True
                if content.source and storage.calls and content.source[0].calls != storage.calls:
                    storage.source = (content.source[0], content.source[1] - start)
                self.put(op, storage, [(start + a, start + b, term) for a, b, term in content.runs], guard)
            else:
                storage.has_pointers |= has_pointer
                self.put(
                    op,
                    storage,
                    [(start, end, TOP if isinstance(content, AggregateValue) else content)],
                    guard,
                )

    def weakly_update(self, op: Op, pointer: Term, count: int | None) -> None:
        """The cells may have been written."""
        for region in self.regions(pointer, count):
            self.weakly_update_region(op, region)

    def weakly_update_region(self, op: Op, region: Region) -> None:
        guard, storage, start, end, _ = region
        self.forget_pointers(storage, start, end)
        storage.is_imprecise = storage.is_imprecise or storage.has_unwritten(guard)
        storage.has_lost_numbers = True
        self.put(op, storage, [(start, end, TOP)], ALWAYS if storage.is_elastic else guard)

    def forget_pointers(self, storage: Storage, start: int, end: int) -> None:
        for run in storage.runs(start, end) if storage.has_pointers else ():
            abandon(run[2])

    def forget_choices(self) -> None:
        """Forgets all that differs between paths."""
        self.conditions.has_forgotten = True
        for values in (self.values, *(frame.values for frame in self.frames)):
            self._budget.spend(len(values) // 8)
            values.update({value: without_choice(term) for value, term in values.items()})
            pointed_to = {term.storage: None for term in values.values() if isinstance(term, Pointer)}
            for storage in {each: None for first in pointed_to for each in first.reachable()}:
                storage.forget_choices()

    def duplicate(self, op: Op, parameter: Value, pointer: Term, type: Type, size: int) -> Term:
        """Points to a callee's own copy of an argument."""
        storage = self.create(parameter, type, size)
        self.move(op, copy := self.values.pop(parameter), size, pointer)
        storage.source = (pointer.storage, pointer.low) if isinstance(pointer, Pointer) else None
        return copy

    def copy(self, op: Op, effect: Copy) -> None:
        self.move(op, *self.target(effect.target, effect.size), self.target(effect.source, effect.size)[0])

    def move(self, op: Op, target: Term, count: int | None, source: Term) -> None:
        read = [(region, self.runs(*region[1:4])) for region in self.regions(source, count)]
        written = self.regions(target, count)
        is_followed = len(written) == len(alternatives(target)) and all(each.is_exact for each in written)
        for origin, _ in read:
            if not (is_followed and origin.is_exact):
                self.forget_pointers(*origin[1:4])
        if not read or isinstance(source, Choice):
            self.write(op, target, count, TOP)
        for region in written:
            if region.is_exact:
                for origin, runs in read:
                    self._copy_runs(op, region, origin, runs)
            else:
                self.weakly_update_region(op, region)

    def _copy_runs(self, op: Op, target: Region, source: Region, runs: list[Run]) -> None:
        guard, storage, start, end, _ = target
        storage.is_imprecise |= source.storage.is_imprecise
        storage.has_lost_numbers |= source.storage.has_lost_numbers
        storage.has_pointers |= source.storage.has_pointers
        storage.is_borrowed |= source.storage.is_borrowed or source.storage.calls[:1] != storage.calls[:1]
        if source.is_exact:
            distance = start - source.start
            runs = [(low + distance, high + distance, term) for low, high, term in runs] if distance else runs
            if end - start == storage.size and storage.value in op.results:
                storage.source = (source.storage, source.start)
        else:
            storage.is_imprecise |= source.storage.has_unwritten(guard)
            storage.has_lost_numbers = True
            blank = self.all_unwritten(runs)
            runs = [(start, end, join(self.conditions, ((blank, UNWRITTEN), (-blank, TOP))))]
        self.put(op, storage, runs, self.conditions.both(guard, source.guard))

    def put(self, op: Op, storage: Storage, runs: Sequence[Run], guard: Condition) -> None:
        storage.write(runs, ALWAYS if self.is_alone and guard == self.guard else guard, op)

    def dump(self, value: Value) -> None:
        for guard, storage, start, end, _ in self.regions(whole(self.term(value)), None):
            runs = [(a, b, narrow(self.conditions, c, guard)) for a, b, c in self.runs(storage, start, end)]
            self._budget.spend(len(runs))
            self.record.dumps.append(
                CellDump(storage.type, runs, storage.is_imprecise or storage.exposed != NEVER)
            )

    def runs(self, storage: Storage, start: int, end: int) -> list[Run]:
        runs = storage.runs(start, end)
        self._budget.spent += len(runs) // 4
        return runs

    def all_unwritten(self, runs: list[Run]) -> Condition:
        return -self.conditions.any(-unwritten_when(content) for _, _, content in runs)


def anywhere_in(storage: Storage) -> Pointer:
    """Its range is so wide that no step takes it off a part of the object."""
    return Pointer(storage, -UNBOUNDED, 2 * UNBOUNDED)


def whole(pointer: Term) -> Term:
    """Points anywhere in the object that `pointer` points into."""
    parts = alternatives(pointer)
    return Choice(
        tuple((when, anywhere_in(each.storage)) for when, each in parts if isinstance(each, Pointer))
    )
