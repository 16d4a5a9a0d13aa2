"""Schedule trees: the original order of a nest's statements, and interchanged and tiled ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop
from irlens.poly.construction.scalar_accesses import Scalars
from irlens.poly.model import Band, Statement
from irlens.poly.scop import Scop


@dataclass(eq=False)
class Hyperplane:
    """A dimension of a schedule that is no old loop: for each statement, a function of its counters."""

    functions: dict[Statement, isl.Aff]


Dimension = Loop | Hyperplane


class Level(NamedTuple):
    """A loop of the new order. It counts along its dimension or, with `tile`, in groups of so many."""

    dimension: Dimension
    children: Order
    tile: int = 1
    is_unrolled: bool = False
    """It runs through one tile of a level further out, and is unrolled where that tile is full."""

    @property
    def inner(self) -> list[Level]:
        return [child for child in self.children if isinstance(child, Level)]

    def counter(self, statement: Statement) -> isl.Aff:
        function = function_of(self.dimension, statement)
        return function if self.tile == 1 else function.scale_down_val(isl.Val(self.tile)).floor()


Order = Sequence[Level | Statement]


def function_of(dimension: Dimension, statement: Statement) -> isl.Aff:
    if isinstance(dimension, Hyperplane):
        return dimension.functions[statement]
    space = isl.LocalSpace.from_space(statement.domain.get_space())
    return isl.Aff.var_on_domain(space, isl.dim_type.set, statement.loops.index(dimension))


def as_map(statement: Statement, functions: Sequence[isl.Aff]) -> isl.Map:
    """From all points of the statement's space to the values of the functions."""
    start = isl.Map.from_domain(isl.Set.universe(statement.domain.get_space()))
    return reduce(isl.Map.flat_range_product, map(isl.Map.from_aff, functions), start)


def original_order(scop: Scop, scalars: Scalars | None = None, with_merges: bool = True) -> Order:
    """Without the statements that only count and branch, or, unless `with_merges`, only hand values on."""
    needs = scalars or scop.scalars

    def matters(statement: Statement) -> bool:
        has_work = (
            needs.ops(statement) or needs.stores(statement) or (with_merges and needs.accesses[statement])
        )
        return bool(has_work) and not statement.domain.is_empty()

    def converted(children: Sequence[Band | Statement]) -> Iterator[Level | Statement]:
        for child in children:
            if isinstance(child, Band):
                if body := list(converted(child.children)):
                    yield Level(child.loop, body)
            elif matters(child):
                yield child

    return list(converted(scop.tree))


def statements_of(order: Order) -> list[Statement]:
    return [
        s for child in order for s in (statements_of(child.children) if isinstance(child, Level) else [child])
    ]


def levels_of(order: Order) -> Iterator[Level]:
    """Each before those in it."""
    for child in order:
        if isinstance(child, Level):
            yield child
            yield from levels_of(child.children)


def replaced(order: Order, old: Level, new: Order) -> Order:
    def parts(child: Level | Statement) -> Order:
        if child is old:
            return new
        return [
            child._replace(children=replaced(child.children, old, new)) if isinstance(child, Level) else child
        ]

    return [part for child in order for part in parts(child)]


def _distributed(level: Level) -> list[Level]:
    """One copy of a loop for each inner loop, and for each run of statements between those."""
    copies = []
    for is_loop, children in groupby(level.children, key=lambda child: isinstance(child, Level)):
        run = list(children)
        bodies = [[child] for child in run] if is_loop else [run]
        copies += [level._replace(children=body) for body in bodies]
    return copies


def interchanged(level: Level) -> Order:
    """Swaps a loop with those directly in it. What else it holds gets loops of its own."""
    return [
        copy.inner[0]._replace(children=[copy._replace(children=copy.inner[0].children)])
        if copy.inner
        else copy
        for copy in _distributed(level)
    ]


def _perfect_nests(level: Level) -> list[Level]:
    children = [part for c in level.children for part in (_perfect_nests(c) if isinstance(c, Level) else [c])]
    return _distributed(level._replace(children=children))


def _tiled_chain(level: Level, size: int) -> Level:
    """Tiles a loop together with those that are all that it holds."""
    chain = [level]
    while len(chain[-1].children) == 1 and chain[-1].inner:
        chain += chain[-1].inner
    return reduce(lambda body, outer: Level(outer.dimension, [body], size), reversed(chain), level)


def tilings(level: Level, size: int) -> Iterator[Order]:
    """The ways to tile a loop with all in it, the most thorough first."""
    yield [
        _tiled_chain(nest, size) if nest.inner or not level.inner else nest for nest in _perfect_nests(level)
    ]
    if len(level.children) == 1 and any(
        len(inner.children) > 1 and inner.inner for inner in levels_of([level])
    ):
        yield [_tiled_chain(level, size)]


def paths_of(order: Order, around: tuple[Level, ...] = ()) -> dict[Statement, tuple[Level, ...]]:
    """The levels around each statement, outermost first."""
    found: dict[Statement, tuple[Level, ...]] = {}
    for child in order:
        found |= paths_of(child.children, (*around, child)) if isinstance(child, Level) else {child: around}
    return found


def times_of(order: Order) -> dict[Statement, isl.Map]:
    """From each statement's instances to points that run in lexical order."""

    def functions(order: Order) -> Iterator[tuple[Statement, list[int | isl.Aff]]]:
        for place, child in enumerate(order):
            if isinstance(child, Level):
                yield from ((s, [place, child.counter(s), *rest]) for s, rest in functions(child.children))
            else:
                yield child, [place]

    def time(statement: Statement, path: list[int | isl.Aff]) -> isl.Map:
        zero = isl.Aff.zero_on_domain(isl.LocalSpace.from_space(statement.domain.get_space()))
        padded = [*path, *[0] * (width - len(path))]
        return as_map(
            statement, [zero.add_constant_val(isl.Val(f)) if isinstance(f, int) else f for f in padded]
        )

    found = dict(functions(order))
    width = max(map(len, found.values()), default=0)
    return {s: time(s, path).intersect_domain(s.domain) for s, path in found.items()}
