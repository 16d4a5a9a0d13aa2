"""The cost model: the cycles that a schedule takes, from its cache misses and its innermost loops.

Misses come from footprints, as in Sarkar's and Wolf and Lam's models: a line is fetched once by a loop whose
iterations each fit the cache. An innermost loop takes the time of its throughput or of its recurrence,
whichever is longer. Only ratios between schedules mean anything.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.ir.core import Op, Value
from irlens.ir.memory import Load, Store
from irlens.poly.analysis.dependence_graph import DependenceGraph
from irlens.poly.construction.affinator import parameter_box
from irlens.poly.model import Access, Array, ArrayKind, Statement, Stride
from irlens.poly.transforms.schedules import Dimension, Level, Order, function_of, paths_of


class Cache(NamedTuple):
    capacity: int
    """The bytes that a loop can count on, which are fewer than the cache has."""
    transfer: float
    """Cycles to fill a line."""
    latency: float
    """Further cycles for the first line of a run, which no prefetcher foresees."""


CACHES = (Cache(24 << 10, 2, 4), Cache(512 << 10, 10, 40))
"""For a core with 32 KiB at the first level and 1 MiB at the second."""
LINE = 64
VECTOR = 16
"""In bytes: the width that every 64-bit target has."""
REGISTERS = 10
"""Those that are left for values which an innermost loop does not change."""
LARGE = 2000
"""What a parameter is taken to be, unless the code rules that out."""
_ISSUE_WIDTH = 3
_LOOP_ENTRY = 15
_FULLY_UNROLLED = 8
_UNKNOWN_STRIDE = 1 << 20

Path = tuple[Level, ...]


class Cost(NamedTuple):
    core: float
    memory: float
    vectorised: float
    """The share of the instances whose innermost loop can be vectorised."""

    @property
    def cycles(self) -> float:
        return self.core + self.memory + 1


class Reference(NamedTuple):
    """An access, as a byte offset from its array: each counter times its stride, plus `offsets`."""

    array: Array
    strides: tuple[int, ...]
    offsets: tuple[int, ...]
    """The constant of each subscript."""
    size: int
    is_write: bool


class _Motion(NamedTuple):
    """What one step along a dimension does to a statement."""

    trips: float
    strides: tuple[float, ...]
    """For each reference, in bytes."""


class _Body(NamedTuple):
    extents: list[int]
    references: list[Reference]
    halos: dict[tuple[Array, tuple[int, ...]], list[tuple[int, int]]]
    """For references that differ only in their offsets: each dimension's stride, and how many they have."""
    work: float
    """Issue slots for all but loads and stores."""
    latency: float
    """From the load of an element that it also writes, or from a phi, to its end."""
    is_plain: bool
    """It has only loads, stores and arithmetic."""


class CostModel:
    def __init__(self, graph: DependenceGraph, instruction_cost: Callable[[Op], tuple[float, float]]) -> None:
        """`instruction_cost` gives an op's issue slots and its latency."""
        self.graph, self._instruction_cost = graph, instruction_cost
        scop = graph.scop
        sizes = parameter_box(dict.fromkeys(scop.parameters, (0, LARGE))).intersect(graph.context)
        self._sizes = graph.context if sizes.is_empty() else sizes
        self.bodies = {leader: self._body(leader) for leader in graph.groups}
        self._motions: dict[tuple[Statement, tuple[Dimension, ...]], dict[Dimension, _Motion]] = {}

    def instances(self, statement: Statement) -> int:
        return prod(self.bodies[statement].extents)

    def cost(self, order: Order, around: Sequence[Dimension] = ()) -> Cost:
        """`around` are the loops that the order is in."""
        for dimension in reversed(around):
            order = [Level(dimension, order)]
        paths = paths_of(order)
        motions = {s: self.motions(s, _point_dimensions(path)) for s, path in paths.items()}
        memory = sum(_Misses(self, cache, paths, motions).of(order, 0) for cache in CACHES)
        cores = [(self.instances(s), *self._core(s, paths, motions[s])) for s in paths]
        vectorised = sum(count for count, _, is_vector in cores if is_vector)
        total = sum(count for count, _, _ in cores) or 1
        return Cost(sum(count * cycles for count, cycles, _ in cores), memory, vectorised / total)

    def motions(self, statement: Statement, dimensions: Sequence[Dimension]) -> dict[Dimension, _Motion]:
        """For those of the dimensions that are independent of the ones before them."""
        key = statement, tuple(dimensions)
        if key not in self._motions:
            body, rows = self.bodies[statement], [coefficients(function_of(d, statement)) for d in dimensions]
            self._motions[key] = {
                dimensions[index]: _Motion(
                    min(extent / abs(step) for extent, step in zip(body.extents, steps, strict=True) if step),
                    tuple(sum(a * b for a, b in zip(r.strides, steps, strict=True)) for r in body.references),
                )
                for index, steps in _directions(rows).items()
            }
        return self._motions[key]

    def _core(
        self, statement: Statement, paths: dict[Statement, Path], motions: dict[Dimension, _Motion]
    ) -> tuple[float, bool]:
        """The cycles of one instance, and whether it is vectorised."""
        body, path = self.bodies[statement], paths[statement]
        loops = [level for level in path if not level.is_unrolled]
        if not loops or loops[-1].dimension not in motions:
            return body.work + len(body.references) + _LOOP_ENTRY, False
        inner, tiles = loops[-1], {level.dimension: level.tile for level in loops[:-1]}
        jammed = {
            d: tiles[d] for d in (level.dimension for level in path if level.is_unrolled) if d in motions
        }
        motion, copies = motions[inner.dimension], prod(jammed.values())
        if isinstance(inner.dimension, Loop) and motion.trips <= _FULLY_UNROLLED:
            # LLVM unrolls such a loop of the source, and may then vectorise the one around it.
            return (body.work + len(body.references) / 2) / _ISSUE_WIDTH / 2, False
        slots, invariants, streams, serial, carried_serial = body.work * copies + 1, 0, 0, 1, 1
        for index, reference in enumerate(body.references):
            distinct = prod(factor for d, factor in jammed.items() if motions[d].strides[index])
            serial = max(serial, copies // distinct * reference.is_write)
            if motion.strides[index]:
                slots += distinct * (2 if reference.is_write else 1)
                streams += distinct * (not reference.is_write)
            else:
                carried_serial = max(carried_serial, copies // distinct * reference.is_write)
                invariants += distinct * (not reference.is_write)
        slots += 2 * max(0, invariants - REGISTERS) + max(0, streams - REGISTERS) / 2
        window = tuple((d, tile) for d, tile in tiles.items() if d is not inner.dimension)
        peers = [
            other
            for other, own in paths.items()
            if own[len(loops) - 1 : len(loops)] and own[len(loops) - 1] is inner
            if len(other.loops) >= len(statement.loops)
        ]
        is_carried = any(self.graph.depends(statement, other, window, inner.dimension) for other in peers)
        strides = zip(motion.strides, body.references, strict=True)
        is_vector = body.is_plain and not is_carried and all(abs(s) in (0, r.size) for s, r in strides)
        lanes = max(1, VECTOR // max((r.size for r in body.references), default=VECTOR)) if is_vector else 1
        # Without a dependence between iterations, the processor overlaps only some of a long chain.
        chain = body.latency * max(carried_serial * is_carried, serial / (3 * lanes))
        trips = min(motion.trips, tiles.get(inner.dimension, motion.trips))
        entry = (_LOOP_ENTRY * (1 + is_vector) + invariants) / max(1, trips)
        return (max(slots / _ISSUE_WIDTH / lanes, chain) + entry) / copies, is_vector

    def _body(self, leader: Statement) -> _Body:
        scalars, semantics = self.graph.scalars, self.graph.scop.function.semantics
        points = leader.domain.intersect_params(self._sizes).project_out_all_params()
        ends = (points.dim_max_val(depth) for depth in range(len(leader.loops)))
        extents = [min(int(str(end)) + 1, 1 << 24) if end.is_int() else LARGE for end in ends]
        accesses = [a for a in self.graph.memory(leader) if a.is_direct or a.effect is None]
        references = {
            access: _reference(access) for access in accesses if access.array.kind is ArrayKind.MEMORY
        }
        written = {r[:2] for r in references.values() if r.is_write}
        ready: dict[Value | None, float] = {
            a.value: 0 for a, r in references.items() if not a.is_write and r[:2] in written
        }
        members = self.graph.groups[leader]
        ready |= {a.value: 0 for s in members for a in scalars.accesses[s] if not a.is_write}
        ops = [op for s in members for op in (*scalars.recomputed(s), *scalars.ops(s))]
        work = 0.0
        for op in ops:
            if not _is_access(op):
                slots, latency = self._instruction_cost(op)
                work += slots
                if op.results and (inputs := [ready[value] for value in op.operands if value in ready]):
                    ready[op.results[0]] = max(inputs) + latency
        is_plain = all(_is_access(op) or not semantics.effects(op) for op in ops)
        is_plain &= all(access.is_certain or not access.is_write for access in accesses)
        distinct = list(dict.fromkeys(references.values()))
        return _Body(extents, distinct, _halos(distinct), work, max([1, *ready.values()]), is_plain)


class _Misses:
    """The cycles that one order spends on filling one cache."""

    def __init__(
        self,
        model: CostModel,
        cache: Cache,
        paths: dict[Statement, Path],
        motions: dict[Statement, dict[Dimension, _Motion]],
    ) -> None:
        self._model, self._cache, self._paths, self._motions = model, cache, paths, motions

    def of(self, order: Order, depth: int) -> float:
        total = 0.0
        for child in order:
            statements = list(paths_of([child]))
            if isinstance(child, Level):
                one_iteration = sum(lines for lines, _ in self._footprints(statements, depth + 1))
                if one_iteration * LINE > self._cache.capacity:
                    total += self.of(child.children, depth + 1)
                    continue
            total += sum(lines * cycles for lines, cycles in self._footprints(statements, depth))
        return total

    def _footprints(self, statements: list[Statement], depth: int) -> Iterable[tuple[float, float]]:
        """With the outermost `depth` loops fixed: the lines of each part of an array that is touched, and the
        cycles for one of those, times how often the loops come to it."""
        found: dict[object, tuple[float, float]] = {}
        for statement in statements:
            motions, tiles = self._motions[statement], self._paths[statement][:depth]
            widths = {level.dimension: level.tile for level in tiles}
            spans = {d: min(motion.trips, widths.get(d, motion.trips)) for d, motion in motions.items()}
            runs = self._model.instances(statement) / max(1, prod(spans.values()))
            innermost = [
                level.dimension for level in reversed(self._paths[statement]) if not level.is_unrolled
            ]
            halos = self._model.bodies[statement].halos
            for index, reference in enumerate(self._model.bodies[statement].references):
                moves = {
                    d: abs(m.strides[index]) for d, m in motions.items() if m.strides[index] and spans[d] > 1
                }
                walk = next((d for d in innermost if d in moves), None)
                run = spans[walk] * moves[walk] / LINE if walk and moves[walk] <= LINE else 1
                cycles = runs * (self._cache.transfer + self._cache.latency / max(1, run))
                lines = _lines(
                    reference.size,
                    sorted([*((stride, spans[d]) for d, stride in moves.items()), *halos[reference[:2]]]),
                )
                key = reference.array, frozenset(moves.items())
                found[key] = max(found.get(key, (0, 0)), (lines, cycles), key=prod)
        return found.values()


def coefficients(function: isl.Aff) -> list[int]:
    counters = range(function.dim(isl.dim_type.in_))
    return [int(str(function.get_coefficient_val(isl.dim_type.in_, n).floor())) for n in counters]


def subscripts_of(access: Access) -> list[isl.PwAff]:
    """Of the first element that each instance touches."""
    # The hull has one form for all instances, where the relation may treat a first iteration on its own.
    hull = isl.Map.from_basic_map(access.relation.remove_divs().affine_hull())
    first = (hull if hull.is_single_valued() else access.relation).lexmin_pw_multi_aff()
    first = first.gist(access.relation.domain())
    return [first.get_pw_aff(dimension) for dimension in range(access.array.rank)]


def _point_dimensions(path: Path) -> list[Dimension]:
    return [level.dimension for level in path if level.tile == 1]


def _is_access(op: Op) -> bool:
    effects = op.block.function.semantics.effects(op)
    return len(effects) == 1 and isinstance(effects[0], Load | Store) and effects[0].is_simple


def _reference(access: Access) -> Reference:
    array, depth = access.array, len(access.statement.loops)
    size = getattr(access.effect, "size", None)
    size = size if isinstance(size, int) else array.strides[-1].cells if array.strides else 1
    with suppress(ValueError):
        if access.is_exact and array.strides:
            strides, offsets = [0] * depth, []
            for stride, subscript in zip(array.strides, subscripts_of(access), strict=True):
                cells, functions = _bytes(stride), (function for _, function in subscript.get_pieces())
                function = max(functions, key=lambda piece: sum(map(bool, coefficients(piece))))
                strides = [a + cells * b for a, b in zip(strides, coefficients(function), strict=True)]
                offsets.append(int(str(function.get_constant_val().floor())))
            return Reference(array, tuple(strides), tuple(offsets), size, access.is_write)
    return Reference(array, tuple(_UNKNOWN_STRIDE << 12 * n for n in range(depth)), (), size, access.is_write)


def _bytes(stride: Stride) -> int:
    return stride.cells * prod(LARGE for _ in stride.factors)


def _halos(references: list[Reference]) -> dict[tuple[Array, tuple[int, ...]], list[tuple[int, int]]]:
    offsets: dict[tuple[Array, tuple[int, ...]], list[tuple[int, ...]]] = {}
    for reference in references:
        offsets.setdefault(reference[:2], []).append(reference.offsets)
    return {
        key: [(_bytes(stride), len(set(own))) for stride, *own in zip(key[0].strides, *all, strict=False)]
        for key, all in offsets.items()
    }


def _lines(size: int, moves: list[tuple[float, float]]) -> float:
    """The cache lines under loops that each step by so many bytes so many times, the least stride first."""
    run, blocks, pitch, count = float(size), 1.0, 0.0, 1.0
    for stride, trips in moves:
        if not pitch and stride <= max(run, LINE):
            run += stride * (trips - 1)
        elif stride <= pitch * count:
            count += stride / pitch * (trips - 1)
        else:
            blocks, pitch, count = blocks * count, stride, trips
    return blocks * count * (1 + (run - size) / LINE)


def _directions(rows: list[list[int]]) -> dict[int, list[float]]:
    """For each row that is independent of those before it: a step that adds 1 to it and 0 to the others."""
    width = len(rows[0]) if rows else 0
    pivots: dict[int, list[Fraction]] = {}
    independent = []
    # Gauss-Jordan elimination, with the identity beside the rows.
    for index, row in enumerate(rows):
        reduced = [*map(Fraction, row), *(Fraction(n == index) for n in range(len(rows)))]
        for column, pivot in pivots.items():
            reduced = [a - reduced[column] * b for a, b in zip(reduced, pivot, strict=True)]
        if (leading := next((n for n in range(width) if reduced[n]), None)) is not None:
            reduced = [a / reduced[leading] for a in reduced]
            for column, pivot in pivots.items():
                pivots[column] = [a - pivot[leading] * b for a, b in zip(pivot, reduced, strict=True)]
            pivots[leading] = reduced
            independent.append(index)
    return {n: [float(pivots[c][width + n]) if c in pivots else 0 for c in range(width)] for n in independent}
