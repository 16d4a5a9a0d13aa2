"""The first accesses of a SCoP for chosen parameter values, and the zones between them."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from heapq import merge
from itertools import groupby, islice
from typing import Any

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import loops
from irlens.ir.memory import Allocate, Copy, Reset
from irlens.ir.module import Module
from irlens.poly import Access, AccessKind, Array
from irlens.poly.budget import limited
from irlens.poly.construction.affinator import parameter_box
from irlens.poly.construction.scalar_accesses import ValueKind
from irlens.poly.model import Statement
from irlens.poly.printing.points import Point, at, contains, points_in_order
from irlens.poly.printing.pretty import element_name
from irlens.poly.scop import Scop

MAX_STEPS = 150
MAX_ROWS = 80
_PREFERRED = (4, 6, 8, 2, 0, 16)
_PREFERRED_IN_DEEP_NESTS = (2, 3, *_PREFERRED)

ENTRY, UNWRITTEN, UNKNOWN = "on entry", "unwritten", "unknown"


@dataclass
class Zone:
    start: int
    """The step that writes it; -1 before the first."""
    value: str
    """A value's name, or one of `ENTRY`, `UNWRITTEN` and `UNKNOWN`."""
    iterations: Point = ()
    """Those in which the value was computed."""
    line: int | None = None


class Mark(NamedTuple):
    step: int
    kind: str
    """`read`, `may-read`, `unwritten-read`, `write` or `may-write`."""


@dataclass
class Row:
    name: str
    zones: list[Zone]
    marks: list[Mark] = field(default_factory=list)


@dataclass
class Step:
    line: int
    iterations: Point
    is_loop: bool = False
    """It stands for all the accesses of a loop that is not modelled, whose number and order are not known."""


@dataclass
class Timeline:
    parameters: dict[str, int]
    labels: dict[str, str]
    """How the text writes each parameter."""
    steps: list[Step]
    rows: list[list[Row]]
    """By array."""
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


class _Event(NamedTuple):
    time: Point
    access: Access
    iterations: Point
    elements: isl.Set


def timeline_of(scop: Scop, module: Module, wanted: Mapping[str, int]) -> Timeline:
    """Raises `NotModelledError`."""
    # Listing points takes many small operations, and their number is limited here.
    with limited(10 * scop.operations):
        chosen = _choose(scop, wanted)
        values = parameter_box({p: (chosen[p.name], chosen[p.name]) for p in scop.parameters})
        streams = (_events(scop, access, values) for access in scop.accesses if access.array.base)
        events = list(islice(merge(*streams, key=lambda event: event.time), MAX_STEPS + 1))
        recorder = _Recorder(scop, module, values, events[:MAX_STEPS])
        notes = _omissions(recorder) + [
            f"This assumes that {a.claim}, which is false here."
            for a in scop.assumptions
            if a.holds is not None and a.holds.is_disjoint(values)
        ]
    notes += [f"Only the first {MAX_STEPS} accesses are drawn."] * (len(events) > MAX_STEPS)
    notes += [f"Only {MAX_ROWS} elements are drawn."] * recorder.has_more_rows
    notes += ["Nothing is accessed for these parameter values."] * (not events)
    rows = [[own[element] for element in sorted(own)] for own in recorder.rows.values() if own]
    return Timeline(chosen, {p.name: p.label for p in scop.parameters}, recorder.steps, rows, notes)


def _omissions(recorder: "_Recorder") -> list[str]:
    """A sentence for each loop and access that the picture cannot show in its true order and place."""
    notes = [
        f"The loop at line {line} is not modelled, because {obstacle.reason}. One column stands for it."
        for statement, line in recorder.boxed_loops.items()
        if (obstacle := statement.obstacle)
    ]
    if lines := sorted(recorder.undrawn_lines):
        listed = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:8]))}{', …' * (len(lines) > 8)}"
        notes.append(f"Not drawn, since the elements are not known: the accesses at {listed}.")
    return notes


def _boxed_loops(scop: Scop, module: Module) -> dict[Statement, int]:
    """The boxes that access memory and hold a loop, each with the line of its first."""
    forest, found = scop.function.analysis(loops), {}
    for statement in (s for s in scop.statements if s.obstacle and s.accesses):
        headed = filter(None, map(forest.headed_by, statement.nodes))
        if own := next((loop for loop in headed if loop not in statement.loops), None):
            found[statement] = module.line(own.op)
    return found


def _choose(scop: Scop, wanted: Mapping[str, int]) -> dict[str, int]:
    """A parameter that the user has not set gets a small value for which as much as possible runs."""
    chosen: dict[str, int] = {}
    domains = [s.domain.params() for s in scop.statements if s.accesses]
    allowed = scop.assumed_context
    is_deep = any(s.domain.dim(isl.dim_type.set) >= 3 for s in scop.statements)
    preferred = _PREFERRED_IN_DEEP_NESTS if is_deep else _PREFERRED
    for parameter in scop.parameters:
        tried = [min(max(number, parameter.low), parameter.high) for number in preferred]
        options = {
            number: allowed.intersect(parameter_box({parameter: (number, number)}))
            for number in ([wanted[parameter.name]] if parameter.name in wanted else tried)
        }
        running = {n: sum(not domain.is_disjoint(rest) for domain in domains) for n, rest in options.items()}
        chosen[parameter.name] = max(running, key=running.__getitem__)
        allowed = options[chosen[parameter.name]]
    return chosen


def _events(scop: Scop, access: Access, values: isl.Set) -> Iterator[_Event]:
    relation, places = access.relation.intersect_params(values), access.statement.places
    for iterations in points_in_order(relation.domain()):
        time = (
            *(number for pair in zip(places, iterations, strict=False) for number in pair),
            places[-1],
            access.position,
        )
        yield _Event(time, access, iterations, at(relation, iterations))


class _Recorder:
    def __init__(self, scop: Scop, module: Module, values: isl.Set, events: list[_Event]) -> None:
        self._scop, self._module, self._values = scop, module, values
        self.steps: list[Step] = []
        self.rows: dict[Array, dict[Point, Row]] = {array: {} for array in scop.arrays}
        self.has_more_rows = False
        self.boxed_loops = _boxed_loops(scop, module)
        self.undrawn_lines: set[int] = set()
        # Elements that are accessed one by one come first, if not all of a whole array fit.
        for event in sorted(events, key=lambda event: event.access.value is None):
            if event.access.is_exact and not isinstance(event.access.effect, Allocate | Reset):
                self._add_rows(event)
        for (statement, iterations), group in groupby(events, lambda e: (e.access.statement, e.iterations)):
            if statement in self.boxed_loops:
                self._record_loop(Step(self.boxed_loops[statement], iterations, is_loop=True), group)
            else:
                for event in group:
                    self._record(event)

    def _add_rows(self, event: _Event) -> None:
        array = event.access.array
        for element in islice(points_in_order(event.elements), MAX_ROWS + 1):
            if element not in self.rows[array]:
                if sum(map(len, self.rows.values())) >= MAX_ROWS:
                    self.has_more_rows = True
                    return
                name = element_name(self._scop, array, [str(number) for number in element])
                self.rows[array][element] = Row(
                    name, [Zone(-1, UNWRITTEN if array.is_local and not self._scop.region.loop else ENTRY)]
                )

    def _touched(self, event: _Event) -> list[Point]:
        rows = self.rows[event.access.array]
        if event.elements.is_singleton():
            return [element for element in points_in_order(event.elements) if element in rows]
        return [element for element in rows if contains(event.elements, element)]

    def _record_loop(self, step: Step, events: Iterator[_Event]) -> None:
        for event in (event for event in events if event.access.is_write):
            for row in (self.rows[event.access.array][element] for element in self._touched(event)):
                if row.zones[-1].start < len(self.steps):
                    row.zones.append(Zone(len(self.steps), UNKNOWN, (), step.line))
        self.steps.append(step)

    def _record(self, event: _Event) -> None:
        access, rows, touched = event.access, self.rows[event.access.array], self._touched(event)
        if access.op and access.is_direct and not (touched or access.is_exact):
            self.undrawn_lines.add(self._module.line(access.op))
        if not touched or access.op is None:
            return
        if isinstance(access.effect, Allocate | Reset) and all(
            rows[element].zones[-1].value == UNWRITTEN for element in touched
        ):
            return
        step, line = len(self.steps), self._module.line(access.op)
        self.steps.append(Step(line, event.iterations))
        for element in touched:
            row = rows[element]
            if access.is_write:
                row.zones.append(Zone(step, *self._written(event, element), line))
                if not isinstance(access.effect, Allocate | Reset):
                    row.marks.append(
                        Mark(step, "write" if access.kind is AccessKind.MUST_WRITE else "may-write")
                    )
            elif not (access.is_exact and access.is_certain):
                row.marks.append(Mark(step, "may-read"))
            else:
                is_fault = row.zones[-1].value == UNWRITTEN and not isinstance(access.effect, Copy)
                row.marks.append(Mark(step, "unwritten-read" if is_fault else "read"))

    def _written(self, event: _Event, element: Point) -> tuple[str, Point]:
        access, values = event.access, self._scop.zones.values
        if access.copy and access.kind is AccessKind.MUST_WRITE:
            read, moved = access.copy
            source = next(
                points_in_order(
                    at(moved.intersect_params(self._values).flatten(), event.iterations + element)
                ),
                None,
            )
            row = None if source is None else self.rows[read.array].get(source)
            return (row.zones[-1].value, row.zones[-1].iterations) if row else (UNKNOWN, ())
        instance = values.written(access).intersect_params(self._values)
        kind, value, _ = values.meanings[instance.get_tuple_name(isl.dim_type.out) or ""]
        if value is None:
            return UNWRITTEN if kind is ValueKind.UNWRITTEN else UNKNOWN, ()
        return value.name, next(points_in_order(at(instance, event.iterations)), ())
