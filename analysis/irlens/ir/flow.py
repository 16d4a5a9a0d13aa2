"""The flow view: structured regions and plain blocks as the same graph."""

from __future__ import annotations

from functools import cached_property

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Block, Op, Value


class Merge(NamedTuple):
    """A phi, a block argument or a result of a structured op. `incoming` follows the node's predecessors."""

    value: Value
    incoming: list[Value]


class Branch(NamedTuple):
    """Successor `i` is taken when `condition` equals `cases[i]`, and the last one otherwise.

    Without a condition (`invoke`, `indirectbr`) any successor may be taken.
    """

    op: Op
    condition: Value | None
    cases: tuple[int, ...] = (1,)


class Node:
    """Ops that run one after the other.

    `ops` holds neither phis nor structured ops that the graph spells out. It may hold ops that are in no
    block, such as the test and the step of a counted loop; those have the span of the op they stand for.
    An edge is listed as often as it exists. `branch` is set where there are several successors.
    """

    __slots__ = ("block", "branch", "index", "loop_op", "merges", "name", "ops", "predecessors", "successors")

    def __init__(self, index: int, name: str, block: Block) -> None:
        self.index = index
        self.name = name
        self.block = block
        self.loop_op: Op | None = None
        """The structured loop whose header this is. `Module.node_name` names such a node by its line."""
        self.merges: list[Merge] = []
        self.ops: list[Op] = []
        self.branch: Branch | None = None
        self.predecessors: list[Node] = []
        self.successors: list[Node] = []

    def __repr__(self) -> str:
        return f"<node {self.index} {self.name}>"


class FlowGraph:
    """The first node is the entry. Nodes that cannot be reached are listed too."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def add_node(self, name: str, block: Block) -> Node:
        node = Node(len(self.nodes), name, block)
        self.nodes.append(node)
        return node

    @staticmethod
    def add_edge(source: Node, target: Node) -> None:
        source.successors.append(target)
        target.predecessors.append(source)

    @cached_property
    def node_of(self) -> dict[Op, Node]:
        return {op: node for node in self.nodes for op in node.ops}

    @cached_property
    def merges(self) -> dict[Value, tuple[Node, Merge]]:
        """Look here before `Value.owner`: a merge's owner is a phi, a structured op or a block."""
        return {merge.value: (node, merge) for node in self.nodes for merge in node.merges}

    def defining_node(self, value: Value) -> Node | None:
        """None for constants and the function's arguments."""
        if value in self.merges:
            return self.merges[value][0]
        return self.node_of.get(value.owner) if isinstance(value.owner, Op) else None

    @cached_property
    def reverse_postorder(self) -> list[Node]:
        """The reachable nodes, each before its successors except along back edges."""
        if not self.nodes:
            return []
        order, seen = [], {self.nodes[0]}
        stack = [(self.nodes[0], reversed(self.nodes[0].successors))]
        while stack:
            for successor in stack[-1][1]:
                if successor not in seen:
                    seen.add(successor)
                    stack.append((successor, reversed(successor.successors)))
                    break
            else:
                order.append(stack.pop()[0])
        return order[::-1]
