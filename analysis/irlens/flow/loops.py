"""Natural loops, and how they nest."""

from __future__ import annotations

from functools import cached_property

from irlens.flow.dominators import Dominators, dominators
from irlens.ir.core import Function, Op
from irlens.ir.flow import FlowGraph, Node


class Loop:
    def __init__(self, header: Node, latches: list[Node]) -> None:
        self.header = header
        self.latches = latches
        """The sources of the back edges."""
        self.nodes: dict[Node, None] = {}
        """In reverse postorder, with those of inner loops."""
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        self.depth = 1

    @property
    def op(self) -> Op:
        """The op by which a user knows the loop."""
        tests = [source.branch.op for source, _ in self.exits if source.branch]
        return self.header.loop_op or (tests[0] if tests else self.latches[0].block.ops[-1])

    def encloses(self, other: Loop | None) -> bool:
        """A loop encloses itself."""
        return other is not None and other.header in self.nodes

    @cached_property
    def exits(self) -> list[tuple[Node, Node]]:
        """The edges that leave the loop."""
        return [(node, after) for node in self.nodes for after in node.successors if after not in self.nodes]

    def __repr__(self) -> str:
        return f"<loop {self.header.name}>"


class LoopForest:
    def __init__(self, graph: FlowGraph, tree: Dominators) -> None:
        self.loops: list[Loop] = []
        """Each before the loops in it and after it."""
        self.loop_of: dict[Node, Loop] = {}
        """The innermost loop around each node that is in one."""
        self.irreducible_edges: list[tuple[Node, Node]] = []
        """Edges that close a cycle with several entries. Such a cycle is no `Loop`."""
        rank = {node: index for index, node in enumerate(graph.reverse_postorder)}
        for header in reversed(rank):
            behind = [
                node for node in dict.fromkeys(header.predecessors) if rank.get(node, -1) >= rank[header]
            ]
            latches = [node for node in behind if tree.dominates(header, node)]
            self.irreducible_edges += [(node, header) for node in behind if node not in latches]
            if latches:
                self._discover(Loop(header, latches), tree)
        self.loops.reverse()
        for loop in self.loops:
            if loop.parent:
                loop.parent.children.append(loop)
                loop.depth = loop.parent.depth + 1
        for node in rank:
            around = self.loop_of.get(node)
            while around:
                around.nodes[node] = None
                around = around.parent

    def headed_by(self, node: Node) -> Loop | None:
        loop = self.loop_of.get(node)
        return loop if loop and loop.header is node else None

    def _discover(self, loop: Loop, tree: Dominators) -> None:
        """Walks back from the latches. Inner loops are known already, and are stepped over."""
        self.loops.append(loop)
        self.loop_of[loop.header] = loop
        pending = list(loop.latches)
        while pending:
            node = pending.pop()
            inner = self.loop_of.get(node)
            if inner is None:
                if tree.is_reachable(node):
                    self.loop_of[node] = loop
                    pending += node.predecessors
                continue
            while inner.parent:
                inner = inner.parent
            if inner is not loop:
                inner.parent = loop
                pending += inner.header.predecessors

    @property
    def outermost(self) -> list[Loop]:
        return [loop for loop in self.loops if loop.parent is None]


def loops(function: Function) -> LoopForest:
    """Ask through `function.analysis(loops)`."""
    return LoopForest(function.flow, function.analysis(dominators))
