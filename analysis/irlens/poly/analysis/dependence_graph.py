"""The dependence graph that a scheduler needs: value-based dependences between groups of statements."""

from collections.abc import Iterator, Sequence
from itertools import product

import islpy as isl

from irlens.poly.analysis.array_dataflow import maps_of, to_point, united
from irlens.poly.construction.scalar_accesses import Scalars
from irlens.poly.model import Access, AccessKind, Array, ArrayKind, Statement
from irlens.poly.scop import Scop
from irlens.poly.transforms.schedules import (
    Dimension,
    Level,
    Order,
    as_map,
    function_of,
    original_order,
    times_of,
)

_IN, _OUT, _SET = isl.dim_type.in_, isl.dim_type.out, isl.dim_type.set
_MAX_DISTANCE = 8

Window = tuple[tuple[Dimension, int], ...]
"""Two instances are in a window if they are less than so far apart in each of these dimensions."""


class DependenceGraph:
    """True for the parameters in `context`, which must meet the SCoP's assumptions.

    Use it under an isl budget. Statements that always run one after the other are a group, for which the
    first stands. A scalar that stays within a group is then no dependence.
    """

    def __init__(self, scop: Scop, scalars: Scalars, context: isl.Set) -> None:
        self.scop, self.scalars, self.context = scop, scalars, context
        self.groups: dict[Statement, list[Statement]] = {}
        self.order = self._grouped(original_order(scop, scalars))
        """The original one."""
        self.edges: dict[tuple[Statement, Statement], isl.Map] = {}
        self._distances: dict[tuple[Statement, Statement, tuple[Dimension, ...]], isl.Set] = {}
        self._answers: dict[tuple[Statement, Statement, Window, Dimension | None], bool] = {}
        named = {statement.name: statement for statement in self.groups}
        for pairs in maps_of(self._dependences()):
            source, target = (named[pairs.get_tuple_name(side) or ""] for side in (_IN, _OUT))
            self.edges[source, target] = _simplified(pairs.gist_params(context).coalesce())

    def memory(self, leader: Statement) -> list[Access]:
        return [access for statement in self.groups[leader] for access in self.scalars.memory(statement)]

    def of_leaders(self, order: Order) -> Order:
        """An order that keeps each group together, with only the statements that stand for them."""
        return [
            child._replace(children=self.of_leaders(child.children)) if isinstance(child, Level) else child
            for child in order
            if isinstance(child, Level) or child in self.groups
        ]

    def allows(self, order: Order) -> bool:
        times = times_of(order)
        return all(
            pairs.intersect_params(self.context).is_disjoint(times[source].lex_ge_map(times[target]))
            for (source, target), pairs in self.edges.items()
        )

    def depends(
        self, source: Statement, target: Statement, window: Window, along: Dimension | None = None
    ) -> bool:
        """Whether there is a dependence within a window; with `along`, one that this dimension carries."""
        key = source, target, window, along
        if key not in self._answers:
            self._answers[key] = (source, target) in self.edges and self._has_distance(*key)
        return self._answers[key]

    def components(self, statements: Sequence[Statement], window: Window) -> list[list[Statement]]:
        """The strongly connected components within a window, in an order in which they can run."""
        reaches = {
            pair: pair[0] is pair[1] or self.depends(*pair, window)
            for pair in product(statements, statements)
        }
        for between, source, target in product(statements, statements, statements):
            reaches[source, target] |= reaches[source, between] and reaches[between, target]
        found: list[list[Statement]] = []
        pending = list(statements)
        while pending:
            first = next(s for s in pending if all(reaches[s, o] for o in pending if reaches[o, s]))
            found.append([other for other in pending if reaches[other, first]])
            pending = [other for other in pending if not reaches[other, first]]
        return found

    def _has_distance(
        self, source: Statement, target: Statement, window: Window, along: Dimension | None
    ) -> bool:
        dimensions = tuple(dimension for dimension, _ in window) + ((along,) if along else ())
        if (source, target, dimensions) not in self._distances:
            before, after = (as_map(s, [function_of(d, s) for d in dimensions]) for s in (source, target))
            pairs = self.edges[source, target].apply_domain(before).apply_range(after)
            self._distances[source, target, dimensions] = pairs.deltas()
        distances = self._distances[source, target, dimensions]
        for position, (_, width) in enumerate(window):
            distances = distances.lower_bound_val(_SET, position, isl.Val(1 - width))
            distances = distances.upper_bound_val(_SET, position, isl.Val(width - 1))
        if along:
            return not distances.is_subset(distances.fix_val(_SET, len(window), isl.Val(0)))
        return not distances.is_empty()

    def _grouped(self, order: Order) -> Order:
        kept: list[Level | Statement] = []
        for child in order:
            last = kept[-1] if kept else None
            if isinstance(child, Level):
                kept.append(child._replace(children=self._grouped(child.children)))
            elif isinstance(last, Statement) and last.domain.is_equal(child.domain.set_tuple_name(last.name)):
                self.groups[last].append(child)
            else:
                self.groups[child] = [child]
                kept.append(child)
        return kept

    def _dependences(self) -> isl.UnionMap:
        by_kind: dict[AccessKind, list[isl.Map]] = {kind: [] for kind in AccessKind}
        for leader, kind, relation in self._accesses():
            by_kind[kind].append(relation.set_tuple_name(_IN, leader.name))
        reads, must, may = (
            united(by_kind[kind]).intersect_params(self.context).coalesce()
            for kind in (AccessKind.READ, AccessKind.MUST_WRITE, AccessKind.MAY_WRITE)
        )
        times = united(times_of(self.order).values())

        def flow(sinks: isl.UnionMap, others: isl.UnionMap) -> isl.UnionMap:
            info = isl.UnionAccessInfo.from_sink(sinks).set_must_source(must).set_may_source(others)
            return info.set_schedule_map(times).compute_flow().get_may_dependence()

        return flow(reads, may).union(flow(must.union(may), may.union(reads))).coalesce()

    def _accesses(self) -> Iterator[tuple[Statement, AccessKind, isl.Map]]:
        scalars: dict[Array, list[tuple[Statement, Access]]] = {}
        for leader, members in self.groups.items():
            yield from ((leader, access.kind, access.relation) for access in self.memory(leader))
            for access in (access for member in members for access in self.scalars.accesses[member]):
                scalars.setdefault(access.array, []).append((leader, access))
        for array, accesses in scalars.items():
            first, opening = accesses[0]
            is_carried = array.kind is ArrayKind.PHI and not opening.is_write
            if array.is_live_out or is_carried or any(leader is not first for leader, _ in accesses):
                for leader, access in accesses:
                    # A phi's predecessor writes whichever way it then goes.
                    yield leader, access.kind, to_point(access.statement.domain, array.name)


def _simplified(pairs: isl.Map) -> isl.Map:
    """A superset. isl's scheduler can take hours over the many faces that a stencil's dependence has."""
    depth, result = pairs.dim(_IN), isl.Map.empty(pairs.get_space())
    for piece in map(isl.Map.from_basic_map, pairs.get_basic_maps()):
        if depth == pairs.dim(_OUT) and piece.get_basic_maps()[0].n_constraint() > 4 * depth:
            distances = piece.reset_tuple_id(_IN).reset_tuple_id(_OUT).deltas().project_out_all_params()
            ends = (end for n in range(depth) for end in (distances.dim_min_val(n), distances.dim_max_val(n)))
            if all(end.is_int() and abs(int(str(end))) <= _MAX_DISTANCE for end in ends):
                uniform = distances.translation().set_tuple_id(_IN, pairs.get_tuple_id(_IN))
                result = result.union(uniform.set_tuple_id(_OUT, pairs.get_tuple_id(_OUT)))
                continue
        result = result.union(piece)
    return result
