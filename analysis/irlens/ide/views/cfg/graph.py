"""The control-flow graph as plain data: names, lines and text."""

import re

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.loops import Loop, LoopForest, loops
from irlens.flow.ssa_view import ssa_view
from irlens.ir.core import Function, Op
from irlens.ir.flow import Node
from irlens.ir.module import Module
from irlens.scev import scalar_evolution
from irlens.scev.pretty import trip_count

_MAX_ROW_WIDTH = 52
_MAX_ROWS = 10


class Row(NamedTuple):
    line: int
    text: str


class Edge(NamedTuple):
    target: int
    label: str
    """`true`, `false`, a case's value or `default`; empty if nothing is tested."""
    is_back: bool


class Box(NamedTuple):
    """A node of the flow view."""

    name: str
    line: int
    last_line: int
    rows: tuple[Row, ...]
    """Its ops. Of many, only the first and the last few."""
    edges: tuple[Edge, ...]
    loop: int | None
    """The innermost loop around it."""
    is_reachable: bool


class NaturalLoop(NamedTuple):
    """A natural loop."""

    header: int
    parent: int | None
    trips: str | None
    """How often it runs, if that is known."""


class Graph(NamedTuple):
    """Boxes and loops refer to each other by index. A loop comes before those in it."""

    name: str
    boxes: tuple[Box, ...]
    loops: tuple[NaturalLoop, ...]

    def captions(self) -> dict[int, str]:
        """What to say about each box that is a loop's header."""
        return {loop.header: f"trip count {loop.trips or 'unknown'}" for loop in self.loops}

    def as_json(self) -> dict[str, object]:
        blocks = [
            {
                "name": box.name,
                "line": box.line,
                "reachable": box.is_reachable,
                "loop": box.loop,
                "successors": [
                    {"block": e.target, "when": e.label or None, "back": e.is_back} for e in box.edges
                ],
            }
            for box in self.boxes
        ]
        cycles = [{"header": c.header, "parent": c.parent, "trip_count": c.trips} for c in self.loops]
        return {"name": self.name, "blocks": blocks, "loops": cycles}


def graph_of(module: Module, function: Function) -> Graph:
    forest = function.analysis(loops)
    numbers: dict[Loop | None, int] = {loop: number for number, loop in enumerate(forest.loops)}
    reachable = set(function.flow.reverse_postorder)
    written = set(function.walk())
    boxes: list[Box] = []
    for node in function.flow.nodes:
        ops = _ops_shown(node, written)
        lines = _lines(module, node, ops, boxes)
        name = module.node_name(node) or "entry"
        loop = numbers.get(forest.loop_of.get(node))
        boxes.append(
            Box(
                name,
                min(lines),
                max(lines),
                _rows(module, ops),
                _edges(node, forest),
                loop,
                node in reachable,
            )
        )
    cycles = (
        NaturalLoop(
            loop.header.index,
            numbers.get(loop.parent),
            _trip_count(function, loop),
        )
        for loop in forest.loops
    )
    return Graph(function.symbol, tuple(boxes), tuple(cycles))


def _trip_count(function: Function, loop: Loop) -> str | None:
    view = function.analysis(ssa_view)
    return trip_count(view.function.analysis(scalar_evolution).count(view.loop(loop)), view.loop(loop))


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_ROW_WIDTH else text[: _MAX_ROW_WIDTH - 1] + "…"


def _ops_shown(node: Node, written: set[Op]) -> list[Op]:
    """A structured op is shown where it starts a loop or branches; what it implies is not."""
    phis = (m.value.owner for m in node.merges if isinstance(m.value.owner, Op) and not m.value.owner.regions)
    ops = [node.loop_op, *phis, *node.ops, node.branch and node.branch.op]
    return [op for op in dict.fromkeys(ops) if op and op in written and not op.name.startswith("#dbg_")]


def _lines(module: Module, node: Node, ops: list[Op], earlier: list[Box]) -> list[int]:
    """Those of the node's ops and label. With neither, it is placed after what leads to it."""
    block_line = module.source.lines.line_of(node.block.span.start) + 1
    lines = [module.line(op) for op in ops]
    if node.block.start < node.block.end and node.name == node.block.name:
        lines.append(block_line)
    behind = (earlier[source.index].last_line for source in node.predecessors if source.index < node.index)
    return lines or [max([block_line, *behind])]


def _rows(module: Module, ops: list[Op]) -> tuple[Row, ...]:
    def row(op: Op) -> Row:
        start, end = module.own_spans(op)[0]
        text = module.source.data[start : min(end, start + 4 * _MAX_ROW_WIDTH)].decode(errors="ignore")
        essence = re.split(module.spelling.annotation, " ".join(text.split()))[0]
        return Row(module.line(op), shortened(essence.removesuffix(" {")))

    if len(ops) <= _MAX_ROWS:
        return tuple(map(row, ops))
    head, hidden, tail = ops[: _MAX_ROWS - 4], ops[_MAX_ROWS - 4 : -3], ops[-3:]
    return (*map(row, head), Row(module.line(hidden[0]), f"… {len(hidden)} more"), *map(row, tail))


def _edges(node: Node, forest: LoopForest) -> tuple[Edge, ...]:
    labels = [""] * len(node.successors)
    branch = node.branch
    if branch and branch.condition:
        domain = node.block.function.semantics.domain(branch.condition.type)
        is_boolean = branch.cases == (1,) and (domain is None or domain.bits == 1)
        labels = ["true", "false"] if is_boolean else [*map(str, branch.cases), "default"]
    by_target: dict[Node, list[str]] = {}
    for target, label in zip(node.successors, labels, strict=False):
        by_target.setdefault(target, []).append(label)
    return tuple(
        Edge(target.index, ", ".join(filter(None, names)), _is_back_edge(node, target, forest))
        for target, names in by_target.items()
    )


def _is_back_edge(source: Node, target: Node, forest: LoopForest) -> bool:
    loop = forest.headed_by(target)
    return loop is not None and source in loop.nodes
