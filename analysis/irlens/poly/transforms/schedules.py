"""Orders in which a nest's statements can run: the original one, and interchanged and tiled ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

import islpy as isl

from irlens.flow.loops import Loop
from irlens.poly.model import Band, Statement
from irlens.poly.scop import Scop


class Level(NamedTuple):
    """A loop of the new order. It counts the iterations of an old loop, or with `tile`, groups of them."""

    loop: Loop
    children: Order
    tile: int = 1

    @property
    def inner(self) -> list[Level]:
        return [child for child in self.children if isinstance(child, Level)]


Order = Sequence[Level | Statement]


def original_order(scop: Scop, with_merges: bool = True) -> Order:
    """Without the statements that only count and branch, or, unless `with_merges`, only hand values on."""

    def matters(statement: Statement) -> bool:
        has_work = scop.scalars.ops(statement) or (with_merges and scop.scalars.accesses[statement])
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
    return reduce(lambda body, outer: Level(outer.loop, [body], size), reversed(chain), level)


def tilings(level: Level, size: int) -> Iterator[Order]:
    """The ways to tile a loop with all in it, the most thorough first."""
    yield [
        _tiled_chain(nest, size) if nest.inner or not level.inner else nest for nest in _perfect_nests(level)
    ]
    if len(level.children) == 1 and any(
        len(inner.children) > 1 and inner.inner for inner in levels_of([level])
    ):
        yield [_tiled_chain(level, size)]


def _counter(statement: Statement, level: Level) -> str:
    counter = f"i{statement.loops.index(level.loop)}"
    return counter if level.tile == 1 else f"floor({counter} / {level.tile})"


def _instance(statement: Statement) -> str:
    return f"{statement.name}[{','.join(f'i{n}' for n in range(len(statement.loops)))}]"


def times_of(order: Order) -> dict[Statement, isl.Map]:
    """From each statement's instances to points that run in lexical order."""

    def paths(order: Order, around: list[tuple[int, Level]]) -> Iterator[tuple[Statement, list[str]]]:
        for place, child in enumerate(order):
            if isinstance(child, Level):
                yield from paths(child.children, [*around, (place, child)])
            else:
                yield (
                    child,
                    [*(t for n, level in around for t in (str(n), _counter(child, level))), str(place)],
                )

    found = dict(paths(order, []))
    width = max(map(len, found.values()), default=0)
    return {
        s: isl.Map(
            f"{{ {_instance(s)} -> [{','.join(path + ['0'] * (width - len(path)))}] }}"
        ).intersect_domain(s.domain)
        for s, path in found.items()
    }


def _schedule(order: Order, limits: Mapping[Loop, str]) -> isl.Schedule:
    parts = []
    for child in order:
        if isinstance(child, Statement):
            parts.append(isl.Schedule.from_domain(isl.UnionSet.from_set(_limited(child, limits))))
            continue
        counters = "; ".join(
            f"{_instance(s)} -> [({_counter(s, child)})]" for s in statements_of(child.children)
        )
        band = isl.MultiUnionPwAff.from_union_pw_aff(isl.UnionPwAff(f"{{ {counters} }}"))
        parts.append(_schedule(child.children, limits).insert_partial_schedule(band))
    return reduce(isl.Schedule.sequence, parts)


def _limited(statement: Statement, limits: Mapping[Loop, str]) -> isl.Set:
    bounds = (
        isl.Set(f"[{limits[loop]}] -> {{ {_instance(statement)} : i{depth} <= {limits[loop]} }}")
        for depth, loop in enumerate(statement.loops)
        if loop in limits
    )
    return reduce(isl.Set.intersect, bounds, statement.domain)


def ast_of(order: Order, context: isl.Set, limits: Mapping[Loop, str] | None = None) -> isl.AstNode:
    """Loops that run a non-empty order, for parameters in `context`.

    `limits` names, for some old loops, a further parameter that no iteration's number is above.
    """
    return isl.AstBuild.from_context(context).node_from_schedule(_schedule(order, limits or {}))


def last_iterations(scop: Scop) -> dict[Loop, isl.PwAff]:
    """The highest iteration's number, for each loop whose count is a choice between several forms."""
    headers = (s for s in scop.statements if s.loops and s.nodes[0] is s.loops[-1].header)
    domains = {s.loops[-1]: s.domain.intersect_params(scop.assumed_context).coalesce() for s in headers}
    return {
        loop: domain.dim_max(domain.dim(isl.dim_type.set) - 1).coalesce()
        for loop, domain in domains.items()
        if domain.n_basic_set() > 1
    }
