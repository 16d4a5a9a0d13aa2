"""AST generation: from a schedule tree to loops, by isl, as in Polly's IslAst."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import product

import islpy as isl

from irlens.flow.loops import Loop
from irlens.poly.model import Statement
from irlens.poly.scop import Scop
from irlens.poly.transforms.schedules import (
    Hyperplane,
    Level,
    Order,
    as_map,
    function_of,
    levels_of,
    statements_of,
)

_IN, _OUT, _SET = isl.dim_type.in_, isl.dim_type.out, isl.dim_type.set


def ast_of(
    order: Order,
    context: isl.Set,
    limits: Mapping[Loop, str] | None = None,
    annotate: Callable[[isl.AstNode, isl.AstBuild], isl.AstNode] | None = None,
) -> isl.AstNode:
    """Loops that run a non-empty order, for parameters in `context`. `annotate` sees each of them.

    `limits` names, for some old loops, a further parameter that no iteration's number is above.
    """
    domains = {statement: _limited(statement, limits or {}) for statement in statements_of(order)}
    root = isl.Schedule.from_domain(_union([*domains.values()])).get_root()
    schedule = _inserted(root.child(0), order, (), domains).get_schedule()
    build = isl.AstBuild.from_context(context)
    if annotate:
        # The callback lives only as long as its handle.
        build, _handle = build.set_after_each_for(annotate)
    return build.node_from_schedule(schedule)


def last_iterations(scop: Scop) -> dict[Loop, isl.PwAff]:
    """The highest iteration's number, for each loop whose count is a choice between several forms."""
    headers = (s for s in scop.statements if s.loops and s.nodes[0] is s.loops[-1].header)
    domains = {s.loops[-1]: s.domain.intersect_params(scop.assumed_context).coalesce() for s in headers}
    return {
        loop: domain.dim_max(domain.dim(_SET) - 1).coalesce()
        for loop, domain in domains.items()
        if domain.n_basic_set() > 1
    }


def _union(sets: Sequence[isl.Set]) -> isl.UnionSet:
    return reduce(isl.UnionSet.union, map(isl.UnionSet.from_set, sets))


def _inserted(
    leaf: isl.ScheduleNode, order: Order, around: tuple[Level, ...], domains: Mapping[Statement, isl.Set]
) -> isl.ScheduleNode:
    """Grows the order at a leaf of isl's tree, and gives the node that is then in its place."""
    if len(order) > 1:
        filters = isl.UnionSetList.alloc(isl.DEFAULT_CONTEXT, len(order))
        for child in order:
            filters = filters.add(
                _union([isl.Set.universe(s.domain.get_space()) for s in statements_of([child])])
            )
        node = leaf.insert_sequence(filters)
        for place, child in enumerate(order):
            node = _inserted(node.child(place).child(0), [child], around, domains).parent().parent()
        return node
    if isinstance(order[0], Statement):
        return leaf
    band, statements = [order[0]], statements_of(order)
    while band[-1].inner and band[-1].inner[0].is_unrolled:
        band += band[-1].inner
    members = (
        reduce(isl.UnionPwAff.union_add, (isl.UnionPwAff.from_aff(level.counter(s)) for s in statements))
        for level in band
    )
    node = leaf.insert_partial_schedule(
        reduce(isl.MultiUnionPwAff.flat_range_product, map(isl.MultiUnionPwAff.from_union_pw_aff, members))
    )
    if len(band) > 1:
        deepest = max(len(statement.loops) for statement in statements)
        full = (_full_tiles(s, domains[s], around, band) for s in statements if len(s.loops) == deepest)
        unrolled = "; ".join(f"[isolate[] -> unroll[{member}]]" for member in range(1, len(band)))
        isolated = reduce(isl.Map.intersect, full).coalesce().wrap().set_tuple_name("isolate")
        node = node.band_set_ast_build_options(_union([isolated]).union(isl.UnionSet(f"{{ {unrolled} }}")))
    elif _is_shared_tile_loop(band[0]):
        # Shifted statements would otherwise split each tile loop into pieces, and those again.
        node = node.band_member_set_ast_loop_type(0, isl.ast_loop_type.atomic)
    return _inserted(node.child(0), band[-1].children, (*around, *band), domains).parent()


def _is_shared_tile_loop(level: Level) -> bool:
    is_jammed = any(inner.is_unrolled for inner in levels_of([level]))
    is_shared = isinstance(level.dimension, Hyperplane) and len(statements_of([level])) > 1
    return level.tile > 1 and is_shared and not is_jammed


def _full_tiles(statement: Statement, domain: isl.Set, around: Sequence[Level], band: list[Level]) -> isl.Map:
    """From the outer counters to the band's, where the statement runs at all corners of the unrolled tile."""
    outer = [level.counter(statement) for level in (*around, band[0])]
    unrolled = [function_of(level.dimension, statement) for level in band[1:]]
    points = domain.apply(as_map(statement, outer + unrolled))
    tiles = [max(n for n, level in enumerate(around) if level.dimension is u.dimension) for u in band[1:]]
    names = ",".join(f"c{n}" for n in range(len(outer)))
    corners = product(*([f"{around[n].tile}c{n} + {end}" for end in (0, around[n].tile - 1)] for n in tiles))
    full = reduce(
        isl.Set.intersect,
        (
            points.preimage_multi_aff(isl.MultiAff(f"{{ [{names}] -> [{names},{','.join(c)}] }}"))
            for c in corners
        ),
    )
    return isl.Map.from_range(full.add_dims(_SET, len(unrolled))).move_dims(_IN, 0, _OUT, 0, len(around))


def _limited(statement: Statement, limits: Mapping[Loop, str]) -> isl.Set:
    instance = f"{statement.name}[{','.join(f'i{n}' for n in range(len(statement.loops)))}]"
    bounds = (
        isl.Set(f"[{limits[loop]}] -> {{ {instance} : i{depth} <= {limits[loop]} }}")
        for depth, loop in enumerate(statement.loops)
        if loop in limits
    )
    return reduce(isl.Set.intersect, bounds, statement.domain)
