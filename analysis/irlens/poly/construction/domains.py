"""Iteration domains, found by pushing each branch's condition along its edges."""

from collections.abc import Callable, Sequence
from functools import reduce

import islpy as isl

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.dominators import dominators
from irlens.flow.loops import Loop
from irlens.ir.core import Op
from irlens.ir.flow import Node
from irlens.poly.construction.affinator import Affinator, Loops, Obligation
from irlens.poly.construction.polynomials import Condition, NotAffineError, Wrapped
from irlens.poly.detection.region_tree import RegionNode
from irlens.poly.model import AssumptionKind, NotModelledError, Obstacle, Region

_MAX_DISJUNCTS = 24
_SET = isl.dim_type.set


class BranchNotAffineError(Exception):
    def __init__(self, node: Node, obstacle: Obstacle) -> None:
        super().__init__(obstacle.reason)
        self.node = node
        self.obstacle = obstacle


class _Edge(NamedTuple):
    target: Node
    taken: isl.Set
    source: Node | None
    """None where it stands for the edges from several nodes."""


class Domains:
    """A loop's body is first walked as if the loop never ended, and cut to size afterwards."""

    def __init__(
        self,
        region: Region,
        parts: Sequence[RegionNode],
        affine: Affinator,
        cases: Callable[[Node], list[Condition]],
    ) -> None:
        """`cases` gives the condition of each successor but the last."""
        self._affine = affine
        self._cases = cases
        self._dominator = region.function.analysis(dominators).parent
        self._headers: dict[Loop, isl.Set] = {}
        self._reached: dict[Node, tuple[Loops, isl.Set]] = {}
        self._taken: dict[tuple[Node, Node], tuple[Loops, isl.Set]] = {}
        self._obligations: list[tuple[Loops, Obligation]] = []
        self._walk(parts, (), isl.Set("{ [] }"))

    def of(self, entry: Node) -> isl.Set:
        """Of the part that starts at `entry`."""
        return self._cut(*self._reached[entry])

    def of_edge(self, source: Node, target: Node) -> isl.Set:
        """The instances of the part that starts at `source` which go on to `target`."""
        return self._cut(*self._taken[source, target])

    def obligations(self) -> list[Obligation]:
        cut = (
            (loops, o._replace(broken=self._cut(loops, o.broken)))
            for loops, o in self._obligations
            if not o.broken.is_empty()
        )
        return [
            o._replace(reached=self._cut(loops, o.reached)) for loops, o in cut if not o.broken.is_empty()
        ]

    def _cut(self, loops: Loops, instances: isl.Set) -> isl.Set:
        for depth, loop in enumerate(loops, 1):
            instances = instances.intersect(self._headers[loop].add_dims(_SET, len(loops) - depth)).coalesce()
        return instances.remove_redundancies()

    def _walk(self, parts: Sequence[RegionNode], loops: Loops, entered: isl.Set) -> list[_Edge]:
        """Gives the edges that leave the parts or lead back to the first."""
        incoming: dict[Node, list[_Edge]] = {part.entry: [] for part in parts[1:]}
        leaving: list[_Edge] = []
        walked: dict[Node, isl.Set] = {}
        for part in parts:
            domain = _union([edge.taken for edge in incoming[part.entry]]) if walked else entered
            if walked and not part.loop:
                self._affine.arrivals[part.entry] = loops, {e.source: e.taken for e in incoming[part.entry]}
            # After a branch has joined again, the set from before it is the simpler way to say the same.
            before = walked.get(self._dominator.get(part.entry, part.entry))
            if before is not None and domain.n_basic_set() > 1 and before.is_subset(domain):
                domain = before
            if domain.n_basic_set() > _MAX_DISJUNCTS:
                reason = f"more than {_MAX_DISJUNCTS} cases decide whether it runs"
                raise NotModelledError(reason, next(iter(part.entry.block.ops), None), is_limit=True)
            walked[part.entry] = domain
            for edge in self._loop(part, loops, domain) if part.loop else self._plain(part, loops, domain):
                if edge.target in incoming:
                    incoming[edge.target].append(edge)
                else:
                    leaving.append(edge)
        return leaving

    def _plain(self, part: RegionNode, loops: Loops, domain: isl.Set) -> list[_Edge]:
        node = part.entry
        self._reached[node] = loops, domain
        if part.obstacle:
            taken = {target: domain for _, target in part.edges_out()}
        else:
            taken = self._branch(node, loops, domain)
        self._taken.update({(node, target): (loops, instances) for target, instances in taken.items()})
        return [_Edge(*edge, None if part.obstacle else node) for edge in taken.items()]

    def _branch(self, node: Node, loops: Loops, domain: isl.Set) -> dict[Node, isl.Set]:
        if node.branch is None:
            return dict.fromkeys(node.successors, domain)
        wraps: dict[Wrapped, isl.Set] = {}
        try:
            holding = [self._affine.holds(case, loops, wraps) for case in self._cases(node)]
        except NotAffineError as error:
            raise BranchNotAffineError(node, Obstacle(node.branch.op, str(error))) from None
        self._obligations += [(loops, o) for o in wrap_obligations(wraps, node.branch.op, domain)]
        sides = [domain.intersect(case) for case in holding] + [reduce(isl.Set.subtract, holding, domain)]
        taken: dict[Node, list[isl.Set]] = {}
        for target, side in zip(node.successors, sides, strict=True):
            taken.setdefault(target, []).append(side)
        return {target: _union(sets) for target, sets in taken.items()}

    def _loop(self, part: RegionNode, around: Loops, entered: isl.Set) -> list[_Edge]:
        loop, depth = part.loop, len(around)
        assert loop is not None
        unending = entered.add_dims(_SET, 1).lower_bound_val(_SET, depth, isl.Val(0))
        edges = self._walk(part.children, (*around, loop), unending)
        exits = [edge for edge in edges if edge.target is not loop.header]
        stops = _union([unending.subtract(_union([e.taken for e in edges if e.target is loop.header]))])
        ends = stops.project_out(_SET, depth, 1).coalesce()
        endless = entered.subtract(ends)
        if endless.is_empty():
            ends = entered
        else:
            op = loop.op
            self._obligations.append(
                (around, Obligation(AssumptionKind.FINITE, op, "the loop ends", endless, entered, loop))
            )
            unending = unending.intersect(ends.add_dims(_SET, 1))
        header = self._headers[loop] = unending.subtract(stops.apply(_later_iterations(depth))).coalesce()
        self._affine.last_iterations[loop] = around, header
        if len({edge.target for edge in exits}) == 1 and stops.is_subset(_union([e.taken for e in exits])):
            return [_Edge(exits[0].target, ends, None if exits[1:] else exits[0].source)]
        return [e._replace(taken=e.taken.intersect(header).project_out(_SET, depth, 1)) for e in exits]


def wrap_obligations(wraps: dict[Wrapped, isl.Set], op: Op, domain: isl.Set) -> list[Obligation]:
    return [
        Obligation(atom.claim[0], op, atom.claim[1], broken.intersect(domain), domain, atom)
        for atom, broken in wraps.items()
    ]


def _union(sets: list[isl.Set]) -> isl.Set:
    return reduce(isl.Set.union, sets).coalesce()


def _later_iterations(depth: int) -> isl.Map:
    outer = "".join(f"o{index}, " for index in range(depth))
    return isl.Map(f"{{ [{outer}k] -> [{outer}later] : later > k }}")
