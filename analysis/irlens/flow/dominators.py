"""Dominator trees, by the iterative algorithm of Cooper, Harvey and Kennedy."""

from collections.abc import Iterable
from functools import cached_property

from irlens.ir.core import Function
from irlens.ir.flow import FlowGraph, Node


class Dominators:
    """Covers the reachable nodes."""

    def __init__(self, graph: FlowGraph) -> None:
        self.order = graph.reverse_postorder
        self.parent: dict[Node, Node] = _immediate_dominators(self.order)
        """The entry has none."""
        self.children: dict[Node, list[Node]] = {node: [] for node in self.order}
        for node, parent in self.parent.items():
            self.children[parent].append(node)
        self._subtree = self._number_subtrees()

    def _number_subtrees(self) -> dict[Node, range]:
        sizes = dict.fromkeys(self.order, 1)
        for node in reversed(self.order[1:]):
            sizes[self.parent[node]] += sizes[node]
        subtrees = {node: range(sizes[node]) for node in self.order[:1]}
        for node in self.order:
            first = subtrees[node].start + 1
            for child in self.children[node]:
                subtrees[child] = range(first, first + sizes[child])
                first += sizes[child]
        return subtrees

    def is_reachable(self, node: Node) -> bool:
        return node in self._subtree

    def dominates(self, above: Node, below: Node) -> bool:
        """A node dominates itself, and every node dominates one that cannot be reached."""
        if below not in self._subtree:
            return True
        return self._subtree[below].start in self._subtree.get(above, ())

    @cached_property
    def frontiers(self) -> dict[Node, list[Node]]:
        frontiers: dict[Node, list[Node]] = {node: [] for node in self.order}
        for join in self.order:
            for node in join.predecessors:
                while node in frontiers and node is not self.parent.get(join):
                    if frontiers[node][-1:] == [join]:
                        break
                    frontiers[node].append(join)
                    node = self.parent.get(node, node)
        return frontiers

    def lowest_above(self, candidates: Iterable[Node], nodes: Iterable[Node]) -> Node:
        """The deepest candidate that strictly dominates all the nodes, or else the entry."""
        numbers = [self._subtree[node].start for node in nodes]
        low, high = min(numbers), max(numbers)
        above = (
            node for node in candidates if self._subtree[node].start < low and high in self._subtree[node]
        )
        return max(above, key=lambda node: self._subtree[node].start, default=self.order[0])

    def iterated_frontier(self, nodes: Iterable[Node], top: Node | None = None) -> set[Node]:
        """Where definitions in `nodes` meet others, and so need a merge. With `top`, only below that."""
        found: set[Node] = set()
        pending = list(nodes)
        while pending:
            for join in self.frontiers.get(pending.pop(), ()):
                if join not in found and join is not top and (top is None or self.dominates(top, join)):
                    found.add(join)
                    pending.append(join)
        return found


def dominators(function: Function) -> Dominators:
    """Ask through `function.analysis(dominators)`."""
    return Dominators(function.flow)


def _immediate_dominators(order: list[Node]) -> dict[Node, Node]:
    rank = {node: index for index, node in enumerate(order)}
    sources = [[rank[p] for p in node.predecessors if p in rank] for node in order]
    parents = [0] + [-1] * (len(order) - 1)
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            common = -1
            for other in sources[index]:
                if parents[other] < 0:
                    continue
                while common >= 0 and common != other:
                    if common > other:
                        common = parents[common]
                    else:
                        other = parents[other]
                common = other
            if parents[index] != common:
                parents[index], changed = common, True
    return {order[index]: order[parents[index]] for index in range(1, len(order))}
