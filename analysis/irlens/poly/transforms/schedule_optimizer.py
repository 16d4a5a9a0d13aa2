"""The schedule optimizer, as Polly's: isl's scheduler finds permutable bands, and each is then tuned.

Any order of a permutable band's loops is legal, and so is any tiling or unroll-and-jam of them. The cost
model chooses among those. No instance changes, so floating-point results stay bit for bit.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, permutations, product
from math import prod

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.poly.analysis.array_dataflow import united
from irlens.poly.analysis.dependence_graph import DependenceGraph
from irlens.poly.budget import limited
from irlens.poly.model import NotModelledError, Statement
from irlens.poly.transforms.cost_model import Cost, CostModel, coefficients
from irlens.poly.transforms.schedules import Dimension, Hyperplane, Level, Order, function_of, statements_of

_INNER_TILES = (512, 256, 128, 32)
_OUTER_TILES = (64, 32, 16, 8)
_JAMS = ((4,), (2,), (8,), (2, 4), (4, 2), (2, 2))
_MAX_JAMMED_WORK = 160
"""Issue slots in an unrolled body."""
_MAX_PERMUTED = 4
_MAX_STATEMENTS = 24
_MAX_COEFFICIENT = 8
_SCHEDULER_SHARE = 4
"""The operations of isl's scheduler are slow ones, so it gets only a part of the budget."""
_MARGIN = 0.95
"""More loops, or more code, have to be worth this much."""

_Node = isl.schedule_node_type
Dimensions = tuple[Dimension, ...]


class BandChoice(NamedTuple):
    """How one permutable band runs."""

    dimensions: Dimensions
    """Outermost first."""
    tiles: Mapping[Dimension, int] = {}
    jams: Mapping[Dimension, int] = {}


class Schedule(NamedTuple):
    order: Order
    cost: Cost
    heaviest: tuple[BandChoice, Statement]
    """The statement with the most instances, and how its innermost band runs."""

    @property
    def is_skewed(self) -> bool:
        choice, main = self.heaviest
        return any(sum(map(bool, coefficients(function_of(d, main)))) > 1 for d in choice.dimensions)


def best_schedule(model: CostModel) -> Schedule:
    """Raises `NotModelledError`."""
    graph, found, seen = model.graph, [], set()
    if len(graph.groups) > _MAX_STATEMENTS:
        raise NotModelledError(f"it has more than {_MAX_STATEMENTS} statements", is_limit=True)
    failure = NotModelledError("isl finds no affine schedule for it")
    for may_fuse in (False, True)[: len(graph.groups)]:
        try:
            with limited(graph.scop.operations):
                tree = _isl_schedule(graph, may_fuse)
                if str(tree) not in seen:
                    seen.add(str(tree))
                    tuner = _Tuner(model)
                    order = tuner.tuned(tree.get_root(), ())
                    main = max(tuner.choices or graph.groups, key=model.instances)
                    choice = tuner.choices.get(main, BandChoice(main.loops))
                    found.append(Schedule(order, model.cost(order), (choice, main)))
        except NotModelledError as error:
            failure = error
    if not found:
        raise failure
    return reduce(
        lambda best, other: other if other.cost.cycles < _MARGIN * best.cost.cycles else best, found
    )


def _isl_schedule(graph: DependenceGraph, may_fuse: bool) -> isl.Schedule:
    context, known = isl.DEFAULT_CONTEXT, graph.context
    context.set_schedule_serialize_sccs(int(not may_fuse))
    context.set_schedule_maximize_band_depth(1)
    context.set_schedule_max_coefficient(_MAX_COEFFICIENT)
    context.set_schedule_max_constant_term(4 * _MAX_COEFFICIENT)
    domains = (isl.UnionSet.from_set(s.domain.gist_params(known).coalesce()) for s in graph.groups)
    dependences = united(graph.edges.values())
    constraints = isl.ScheduleConstraints.on_domain(reduce(isl.UnionSet.union, domains))
    with limited(graph.scop.operations // _SCHEDULER_SHARE):
        return constraints.set_validity(dependences).set_proximity(dependences).compute_schedule()


class _Tuner:
    def __init__(self, model: CostModel) -> None:
        self._graph, self._model = model.graph, model
        self.choices: dict[Statement, BandChoice] = {}

    def tuned(self, node: isl.ScheduleNode, around: Dimensions, sunk: Dimensions = ()) -> Order:
        """The order for a node of isl's tree, with each innermost band in its best form.

        `sunk` are parallel dimensions from further out, which join the bands here.
        """
        kind, statements = _Node(node.get_type()), self._statements(node)
        children = [node.child(place) for place in range(node.n_children())]
        if kind not in (_Node.band, _Node.leaf):
            return [part for child in children for part in self.tuned(child, around, sunk)]
        band = sunk + (self._members(node) if kind == _Node.band else ())
        if not any(map(_has_band, children)):
            statements = [
                s for child in children for s in statements_of(self.tuned(child, around))
            ] or statements
            if not band:
                return statements
            choice = self._choose(band, statements, around)
            self.choices |= dict.fromkeys(statements, choice)
            return self._order(choice, statements, around)
        window = tuple((dimension, 1) for dimension in around)
        pairs = list(product(statements, statements))
        parallel = tuple(d for d in band if not any(self._graph.depends(*pair, window, d) for pair in pairs))
        options = []
        for inner in dict.fromkeys([(), parallel]):
            outer = tuple(dimension for dimension in band if dimension not in inner)
            order = _nested(
                [(dimension, 1) for dimension in outer], self.tuned(children[0], around + outer, inner)
            )
            options.append((self._model.cost(order, around).cycles, order, dict(self.choices)))
        _, order, self.choices = min(options, key=lambda option: option[0])
        return order

    def _statements(self, node: isl.ScheduleNode) -> list[Statement]:
        sets: list[isl.Set] = []
        node.get_domain().foreach_set(sets.append)
        names = {instances.get_tuple_name() for instances in sets}
        return [statement for statement in self._graph.groups if statement.name in names]

    def _members(self, node: isl.ScheduleNode) -> Dimensions:
        schedule, statements = node.band_get_partial_schedule(), self._statements(node)
        band = [Hyperplane({}) for _ in range(node.band_n_member())]
        for (position, member), statement in product(enumerate(band), statements):
            everywhere = isl.UnionSet.from_set(isl.Set.universe(statement.domain.get_space()))
            functions: list[isl.PwAff] = []
            schedule.get_union_pw_aff(position).intersect_domain(everywhere).foreach_pw_aff(functions.append)
            pieces = [function for each in functions for _, function in each.get_pieces()]
            if len(pieces) != 1 or pieces[0].dim(isl.dim_type.div):
                raise NotModelledError("isl's schedule for it is not affine")
            member.functions[statement] = pieces[0]
        return tuple(band)

    def _choose(self, band: Dimensions, statements: list[Statement], around: Dimensions) -> BandChoice:
        def cost(choice: BandChoice) -> Cost:
            return self._model.cost(self._order(choice, statements, around), around)

        def total(choice: BandChoice) -> float:
            return cost(choice).cycles / _MARGIN ** (bool(choice.tiles) + bool(choice.jams))

        band = self._aligned(band, statements, around)
        main = max(statements, key=self._model.instances)
        finalists = []
        for innermost in reversed(band):
            others = tuple(dimension for dimension in band if dimension is not innermost)
            plain = BandChoice((*others, innermost))
            jams = min(
                self._jams(plain, statements, around),
                key=lambda c: cost(c).core / _MARGIN ** (prod(c.jams.values()) ** 0.5),
            )
            finalists += [plain, jams][: 1 + bool(jams.jams)]
        finalists.sort(key=lambda choice: cost(choice).core)
        best = BandChoice(band)
        least = total(best)
        for finalist in finalists:
            # No tiling makes the innermost loop itself any quicker.
            if cost(finalist).core < least:
                best = min([best, *self._tilings(finalist, main, around)], key=total)
                least = total(best)
        return best

    def _aligned(self, band: Dimensions, statements: list[Statement], around: Dimensions) -> Dimensions:
        """Counters start at 0, so that of `for (j = i; ...)` is `j - i`. Adding `i` brings back the reuse."""

        def moving(band: Sequence[Dimension]) -> int:
            motions = ((s, self._model.motions(s, [*around, *band]).values()) for s in statements)
            return sum(
                self._model.instances(s) * sum(map(bool, m.strides)) for s, own in motions for m in own
            )

        for one, other in permutations(range(len(band)), 2):
            skewed = {s: function_of(band[one], s).add(function_of(band[other], s)) for s in statements}
            candidate = (*band[:one], Hyperplane(skewed), *band[one + 1 :])
            band = candidate if moving(candidate) < 0.9 * moving(band) else band
        return band

    def _jams(
        self, plain: BandChoice, statements: list[Statement], around: Dimensions
    ) -> Iterator[BandChoice]:
        yield plain
        main = max(statements, key=self._model.instances)
        body, motions = self._model.bodies[main], self._model.motions(main, around + plain.dimensions)
        *others, innermost = plain.dimensions
        is_serial = self._graph.depends(main, main, tuple((d, 1) for d in (*around, *others)), innermost)
        # Jamming pays by sharing an element between the copies, or by overlapping their recurrences.
        outer = [d for d in others if d in motions and (is_serial or not all(motions[d].strides))]
        for factors in _JAMS:
            if prod(factors) * (body.work + len(body.references)) <= _MAX_JAMMED_WORK and body.is_plain:
                for dimensions in combinations(outer, len(factors)):
                    jams = dict(zip(dimensions, factors, strict=True))
                    window = tuple((d, jams.get(d, 1)) for d in around + plain.dimensions[:-1])
                    # The partial tiles of several statements in two dimensions are too many cases for isl.
                    is_simple = len(jams) == 1 or len(self._graph.components(statements, window)) == len(
                        statements
                    )
                    if is_simple and all(motions[d].trips >= 2 * factor for d, factor in jams.items()):
                        yield plain._replace(jams=jams)

    def _tilings(self, choice: BandChoice, main: Statement, around: Dimensions) -> Iterator[BandChoice]:
        *others, innermost = choice.dimensions
        motions = self._model.motions(main, around + choice.dimensions)
        for outer in permutations(others) if len(others) < _MAX_PERMUTED else [tuple(others)]:
            permuted = choice._replace(dimensions=(*outer, innermost))
            yield permuted
            for inner_size, outer_size in product((0, *_INNER_TILES), _OUTER_TILES) if others else ():
                sizes = dict.fromkeys(outer, outer_size) | {innermost: inner_size}
                tiles = {
                    d: size for d, size in sizes.items() if d in motions and 0 < size < motions[d].trips / 2
                }
                yield permuted._replace(tiles=tiles)

    def _order(self, choice: BandChoice, statements: list[Statement], around: Dimensions) -> Order:
        """The innermost loop is distributed, so that its copies have plain bounds and can be vectorised."""
        *outer, innermost = choice.dimensions
        jams = choice.jams
        window = tuple((dimension, jams.get(dimension, 1)) for dimension in (*around, *outer))
        deepest = max(len(statement.loops) for statement in statements)
        parts: list[Level | Statement] = []
        for component in self._graph.components(statements, window):
            points = [(dimension, 1) for dimension in outer if dimension in jams]
            if any(len(statement.loops) == deepest for statement in component):
                parts += _nested([(innermost, 1)], _nested(points, component, is_unrolled=True))
            else:
                parts += _nested([*points, (innermost, 1)], component)
        tiles = [
            (dimension, choice.tiles[dimension])
            for dimension in choice.dimensions
            if dimension in choice.tiles
        ]
        return _nested([*tiles, *window[len(around) :]], parts)


def _has_band(node: isl.ScheduleNode) -> bool:
    children = (node.child(place) for place in range(node.n_children()))
    return _Node(node.get_type()) == _Node.band or any(map(_has_band, children))


def _nested(loops: Sequence[tuple[Dimension, int]], body: Order, is_unrolled: bool = False) -> Order:
    for dimension, tile in reversed(loops):
        body = [Level(dimension, body, tile, is_unrolled)]
    return body
