"""The region tree: loops, blocks, and boxes (non-affine subregions, in Polly) around other control flow."""

from __future__ import annotations

from collections.abc import Callable

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop, loops
from irlens.ir.flow import Node
from irlens.poly.model import NotModelledError, Obstacle, Region

MAX_LOOP_DEPTH = 8


class RegionNode(NamedTuple):
    """A node; a loop with its `children`; or, with an `obstacle`, a box."""

    nodes: list[Node]
    loop: Loop | None = None
    children: tuple[RegionNode, ...] = ()
    obstacle: Obstacle | None = None

    @property
    def entry(self) -> Node:
        return self.nodes[0]

    def edges_out(self) -> list[tuple[Node, Node]]:
        inside = set(self.nodes)
        return [(node, after) for node in self.nodes for after in node.successors if after not in inside]


def region_tree(region: Region, obstacle_at: Callable[[Node | Loop], Obstacle | None]) -> list[RegionNode]:
    """`obstacle_at` says why a node's branch, or a loop, has to be boxed. Raises `NotModelledError`."""
    forest = region.function.analysis(loops)
    for source, _ in forest.irreducible_edges:
        if region.loop is None or source in region.loop.nodes:
            raise NotModelledError("a cycle has several entries", source.block.ops[-1])
    builder = _TreeBuilder(region, obstacle_at)
    if region.loop is None:
        parts = builder.body(None, 0)
        assert not isinstance(parts, Obstacle)  # With no back edge and no exit, a box can always grow.
        return parts
    nest = builder.loop(region.loop, 1)
    if nest.obstacle:
        raise NotModelledError(nest.obstacle.reason, nest.obstacle.op)
    return [nest]


class _TreeBuilder:
    def __init__(self, region: Region, obstacle_at: Callable[[Node | Loop], Obstacle | None]) -> None:
        self._region = region
        self._obstacle_at = obstacle_at
        self._loop_of = region.function.analysis(loops).loop_of
        self._rank = {node: index for index, node in enumerate(region.nodes)}

    def loop(self, loop: Loop, depth: int) -> RegionNode:
        obstacle = self._obstacle_at(loop)
        if depth > MAX_LOOP_DEPTH:
            obstacle = Obstacle(loop.op, f"loops nest more than {MAX_LOOP_DEPTH} deep")
        elif not loop.exits:
            obstacle = Obstacle(loop.op, "the loop never ends")
        body = obstacle or self.body(loop, depth)
        if isinstance(body, Obstacle):
            return RegionNode(list(loop.nodes), obstacle=body)
        return RegionNode(list(loop.nodes), loop, tuple(body))

    def body(self, loop: Loop | None, depth: int) -> list[RegionNode] | Obstacle:
        """The parts of one iteration, or the reason why it is not known whether there is another."""
        parts: dict[Node, RegionNode] = {}
        for node in loop.nodes if loop else self._region.nodes:
            inner = self._loop_of.get(node)
            if inner is loop:
                parts[node] = RegionNode([node], obstacle=self._obstacle_at(node))
            elif inner and inner.header is node and inner.parent is loop:
                parts[node] = self.loop(inner, depth + 1)
        holder = {node: part.entry for part in parts.values() for node in part.nodes}
        for entry in list(parts):
            if entry in parts and (obstacle := parts[entry].obstacle):
                members = self._grow(entry, parts, holder, loop)
                if members is None:
                    return obstacle
                nodes = sorted(
                    (n for member in members for n in parts.pop(member).nodes), key=self._rank.__getitem__
                )
                parts[nodes[0]] = RegionNode(nodes, obstacle=obstacle)
                holder.update(dict.fromkeys(nodes, nodes[0]))
        return sorted(parts.values(), key=lambda part: self._rank[part.entry])

    def _grow(
        self, start: Node, parts: dict[Node, RegionNode], holder: dict[Node, Node], loop: Loop | None
    ) -> set[Node] | None:
        """The fewest parts around `start` that have one way in and lead to one node."""
        header = loop.header if loop else None
        members: set[Node] = set()
        targets: set[Node] = set()
        first, pending = start, [start]
        while True:
            while pending:
                member = pending.pop()
                if member in members:
                    continue
                members.add(member)
                targets.update(after for _, after in parts[member].edges_out())
                if member is header and header in header.successors:
                    targets.add(member)
                if member is not first:
                    first, later = sorted((first, member), key=self._rank.__getitem__)
                    pending += [holder[node] for node in later.predecessors if node in holder]
            targets = {target for target in targets if target is header or target not in members}
            if len(targets) < 2:
                return members
            inside = [target for target in targets if target in parts and target is not header]
            if not inside:
                return None
            pending.append(min(inside, key=self._rank.__getitem__))
