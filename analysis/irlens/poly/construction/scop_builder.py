"""SCoP construction for one region, as in Polly's ScopBuilder.

The first attempt assumes that nothing wraps and that every loop ends. Where that is false, or too much to
assume, the culprit is modelled with more care or put in a box, and the region is modelled again.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

import islpy as isl

from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop
from irlens.ir.core import Value
from irlens.ir.flow import Node
from irlens.poly.budget import limited
from irlens.poly.construction.affinator import (
    LARGE_MODULUS,
    Affinator,
    Loops,
    Obligation,
    Wrapping,
    parameter_box,
    simplified,
)
from irlens.poly.construction.domains import BranchNotAffineError, Domains
from irlens.poly.construction.footprints import BuildContext
from irlens.poly.construction.memory_accesses import AccessBuilder
from irlens.poly.construction.parameters import Parameters
from irlens.poly.construction.polynomials import (
    Condition,
    Counter,
    NotAffineError,
    Param,
    PhiNotAffineError,
    Poly,
    Wrapped,
)
from irlens.poly.construction.scev_translation import ScevTranslator
from irlens.poly.detection.region_tree import RegionNode, region_tree
from irlens.poly.model import (
    Array,
    Assumption,
    AssumptionKind,
    Band,
    NotModelledError,
    Obstacle,
    Region,
    Statement,
)
from irlens.poly.scop import Scop

MAX_NODES = 600
_MAX_ATTEMPTS = 8
_MAX_GUARDS = 8
_ACCESSES_PER_BUDGET = 12
_MAX_BUDGETS = 12
"""Unrolling multiplies a loop's accesses, so their budget grows with their number."""
_SIZES = (4, 100)
"""Parameters for some of which an array's rows must fit."""
_ORDINARY = (8, 100)
"""Parameters for which code is surely meant to work, so that what happens for them is not assumed away."""


def build_scop(region: Region, operations: int, may_assume: bool) -> Scop:
    """Raises `NotModelledError`."""
    if len(region.nodes) > MAX_NODES:
        raise NotModelledError(f"it has more than {MAX_NODES} blocks", is_limit=True)
    opaque: set[Value] = set()
    builder: _Builder | None = None
    attempts = 0
    while attempts < _MAX_ATTEMPTS:
        try:
            with limited(operations):
                builder = builder or _Builder(region, operations, may_assume, opaque)
                scop, attempts = builder.attempt(), attempts + 1
                # Assumptions that are each fair may still contradict one another.
                if (
                    scop
                    and scop.assumptions
                    and scop.assumed_context.is_empty()
                    and not scop.context.is_empty()
                ):
                    return build_scop(region, operations, False)
        except PhiNotAffineError as error:
            opaque |= {error.value} if len(opaque) < _MAX_ATTEMPTS else set(region.function.flow.merges)
            builder, attempts = None, 0
        else:
            if scop:
                return scop
    raise NotModelledError("too many of its numbers wrap, or of its loops may not end", is_limit=True)


class _Builder:
    def __init__(self, region: Region, operations: int, may_assume: bool, opaque: set[Value]) -> None:
        self._region, self._operations, self._may_assume = region, operations, may_assume
        self._parameters = Parameters(region)
        self._translator = ScevTranslator(region, self._parameters, may_assume, opaque)
        self._wrapping: dict[Wrapped, Wrapping] = {}
        self._boxed: dict[Node | Loop, Obstacle] = {}
        self._affine = Affinator(self._wrapping)
        self._guards = self._find_guards() if region.loop else []
        self._assumed: list[isl.Set] = []
        self._context: tuple[int, isl.Set] | None = None

    def attempt(self) -> Scop | None:
        self._affine, self._context = Affinator(self._wrapping), None
        parts = region_tree(self._region, self._obstacle_at)
        try:
            domains = Domains(self._region, parts, self._affine, self._cases)
        except BranchNotAffineError as error:
            self._boxed[error.node] = error.obstacle
            return None
        assumptions = self._settle(domains.obligations())
        if assumptions is None:
            return None
        self._assumed = [each.holds for each in assumptions if each.holds is not None]
        statements: list[Statement] = []
        tree = self._statements(parts, (), (), domains, statements)
        build = BuildContext(self._translator, self._parameters, self._affine, self._is_fair)
        effects = self._region.function.semantics.effects
        in_loops = sum(
            bool(effects(op)) for s in statements if s.loops for node in s.nodes for op in node.ops
        )
        with limited(self._operations * min(_MAX_BUDGETS, 1 + in_loops // _ACCESSES_PER_BUDGET)):
            memory = AccessBuilder(self._region, statements, build, self._may_assume)
            if (more := self._settle(memory.obligations)) is None:
                return None
        obstacles = [statement.obstacle for statement in statements if statement.obstacle] + memory.obstacles
        return Scop(
            self._region,
            statements,
            tree,
            memory.arrays,
            list(self._affine.parameters),
            self._known(),
            _without_repeats(assumptions + more, self._known()) + memory.assumptions + self._passing_checks(),
            list(dict.fromkeys(obstacles)),
            self._inductions(statements),
            self._operations,
            domains,
        )

    def _passing_checks(self) -> list[Assumption]:
        checks = {f"{a.name} and {b.name}": op for op, (a, b) in self._translator.overlap_checks.items()}
        claim = "the run-time check finds {} apart"
        return [
            Assumption(AssumptionKind.CHECK_PASSES, op, claim.format(names)) for names, op in checks.items()
        ]

    def _cases(self, node: Node) -> list[Condition]:
        branch = node.branch
        assert branch is not None
        if branch.condition is None:
            raise NotAffineError("where it goes does not follow from a condition")
        domain = self._region.function.semantics.domain(branch.condition.type)
        if domain is None or domain.bits > 1:
            return [self._translator.equals(branch.condition, case) for case in branch.cases]
        holds = self._translator.condition(branch.condition)
        return [holds if case else holds.negated() for case in branch.cases]

    def _obstacle_at(self, place: Node | Loop) -> Obstacle | None:
        if place not in self._boxed and isinstance(place, Node) and place.branch:
            try:
                self._cases(place)
            except NotAffineError as error:
                self._boxed[place] = Obstacle(place.branch.op, str(error))
        return self._boxed.get(place)

    def _statements(
        self,
        parts: Sequence[RegionNode],
        loops: Loops,
        places: tuple[int, ...],
        domains: Domains,
        found: list[Statement],
    ) -> list[Band | Statement]:
        tree: list[Band | Statement] = []
        for place, part in enumerate(parts):
            if part.loop:
                body = self._statements(part.children, (*loops, part.loop), (*places, place), domains, found)
                tree.append(Band(part.loop, body))
                continue
            name = f"S{len(found)}"
            domain = domains.of(part.entry).set_tuple_name(name)
            may_leave = bool(part.obstacle) and not all(node.successors for node in part.nodes)
            found.append(
                Statement(name, part.nodes, loops, domain, (*places, place), part.obstacle, [], may_leave)
            )
            tree.append(found[-1])
        return tree

    def _inductions(self, statements: list[Statement]) -> dict[Loop, tuple[Value, isl.PwAff]]:
        found = {}
        for nest in dict.fromkeys(statement.loops for statement in statements if statement.loops):
            for merge in reversed(nest[-1].header.merges):
                with suppress(NotAffineError):
                    poly = self._translator.unwrapped(merge.value)
                    others = Poly({m: 1 for m in poly.terms if not all(isinstance(a, Counter) for a in m)})
                    if nest[-1] in poly.loops and self._mentions_only_parameters(others):
                        found[nest[-1]] = merge.value, self._affine.value(poly, nest, {})
        return found

    def _find_guards(self) -> list[Condition]:
        """The conditions of the branches that lead to a nest, the nearest first."""
        parent = self._region.function.analysis(dominators).parent
        guards: list[Condition] = []
        node: Node | None = self._region.nodes[0]
        while node and len(guards) < _MAX_GUARDS:
            sources = [p for p in node.predecessors if not self._parameters.repeats(p)]
            source = sources[0] if len(sources) == 1 else None
            if source and source.branch and len(source.successors) == 2:
                try:
                    holds = self._cases(source)[0]
                    guards.append(holds if source.successors[0] is node else holds.negated())
                except NotAffineError:
                    break
            node = parent.get(node)
        return guards

    def _known(self) -> isl.Set:
        parameters = self._affine.parameters
        if self._context is None or self._context[0] != len(parameters):
            known = parameter_box({p: (p.low, p.high) for p in parameters})
            for guard in self._guards:
                if all(map(self._mentions_only_parameters, guard.polys())):
                    known = known.intersect(self._affine.holds(guard, (), {}).params()).coalesce()
            self._context = len(parameters), known
        return self._context[1]

    def _mentions_only_parameters(self, poly: Poly) -> bool:
        return all(
            isinstance(atom, Param) and atom.parameter in self._affine.parameters for atom in poly.atoms()
        )

    def _settle(self, obligations: list[Obligation]) -> list[Assumption] | None:
        """The assumptions that meet the obligations; or None, after a change for the next attempt."""
        assumptions: list[Assumption] = []
        culprits: dict[Wrapped | Loop, None] = {}
        assumed: dict[tuple[Array, ...], isl.Set] = {}
        for obligation in obligations:
            known = assumed.get(obligation.arrays, self._known())
            if obligation.broken.intersect_params(known).is_empty():
                continue
            if obligation.culprit and not self._is_fair(obligation):
                culprits[obligation.culprit] = None
            else:
                holds = simplified(self._known().subtract(simplified(obligation.broken.params())))
                if not obligation.culprit:
                    assumed[obligation.arrays] = simplified(known.intersect(holds))
                holds = holds.gist(self._known())
                assumptions.append(
                    Assumption(obligation.kind, obligation.op, obligation.claim, holds, obligation.arrays)
                )
        # A loop may seem endless only because a number was taken not to wrap, and the reverse.
        endless = [culprit for culprit in culprits if isinstance(culprit, Loop)]
        causes = [c for c in culprits if isinstance(c, Wrapped) and c.loops.isdisjoint(endless)]
        for culprit in (causes or endless) if endless else culprits:
            if isinstance(culprit, Loop):
                self._boxed[culprit] = Obstacle(culprit.op, "the loop may never end")
            else:
                self._wrapping[culprit] = Wrapping(self._wrapping.get(culprit, Wrapping.NEVER) + 1)
        return None if culprits else assumptions

    def _is_fair(self, obligation: Obligation) -> bool:
        """Whether it is met, or may be assumed: it fails only for far-fetched parameters."""
        broken = obligation.broken.intersect_params(self._known()).params()
        if broken.is_empty():
            return True
        if not self._may_assume:
            return False
        reached = obligation.reached.params().intersect(self._known())
        if obligation.kind is AssumptionKind.IN_RANGE:
            # Rows that fit only where loops are tiny or endless are not the array's rows.
            sensible = reduce(isl.Set.intersect, self._assumed, reached.intersect(self._within(*_SIZES)))
            reached = reached if sensible.is_empty() else sensible
        if reached.is_subset(broken):
            return False
        if not isinstance(obligation.culprit, Wrapped):
            return True
        is_wide = (obligation.culprit.modulus or LARGE_MODULUS) >= LARGE_MODULUS
        return is_wide and broken.is_disjoint(self._within(*_ORDINARY))

    def _within(self, low: int, high: int) -> isl.Set:
        """Where each parameter that can take all of these values has one of them."""
        return parameter_box(
            {p: (low, high) for p in self._affine.parameters if p.low <= low < high <= p.high}
        )


def _without_repeats(assumptions: list[Assumption], context: isl.Set) -> list[Assumption]:
    """Leaves out each that follows from another about the same arrays."""
    kept: list[tuple[Assumption, isl.Set]] = []
    for assumption in assumptions:
        holds = context if assumption.holds is None else context.intersect(assumption.holds)
        peers = [(other, known) for other, known in kept if other.arrays == assumption.arrays]
        if not any(known.is_subset(holds) for _, known in peers):
            implied = [other for other, known in peers if holds.is_subset(known)]
            kept = [each for each in kept if not any(each[0] is other for other in implied)] + [
                (assumption, holds)
            ]
    return [assumption for assumption, _ in kept]
