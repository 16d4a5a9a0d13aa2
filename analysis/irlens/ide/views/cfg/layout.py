"""Layout of the control-flow graph. Graphviz places empty shapes, so it depends on no font."""

from functools import lru_cache

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.views.cfg.dot import statements
from irlens.ide.views.cfg.graph import Box, Edge, Graph, shortened

LETTER_WIDTH = 7.3
ROW_HEIGHT = 16
PADDING = 8
_POINTS_PER_INCH = 72

Point = tuple[float, float]


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Route(NamedTuple):
    curve: list[Point]
    """A start, then three points for each Bézier piece."""
    tip: Point
    label: Point | None


class Layout(NamedTuple):
    frame: Rectangle
    boxes: list[Rectangle]
    loops: list[Rectangle]
    routes: dict[tuple[int, int], Route]


def layout_of(graph: Graph) -> Layout:
    # The limits on Graphviz's iterations keep a large function to seconds.
    head = 'digraph { ranksep=0.22 nodesep=0.35 nslimit=4 nslimit1=4 newrank=true node [shape=box label=""]'
    source = "\n".join((head, *statements(graph, _box_size, _edge_size), "}"))
    return _laid_out(source, len(graph.boxes))


def _box_size(box: Box, caption: str) -> str:
    title = f"{shortened(box.name)}   {shortened(caption)}".rstrip()
    letters = max([len(title), *(len(row.text) for row in box.rows)])
    width, height = letters * LETTER_WIDTH + 2 * PADDING, (1 + len(box.rows)) * ROW_HEIGHT + PADDING
    return f"fixedsize=true width={width / _POINTS_PER_INCH:.3f} height={height / _POINTS_PER_INCH:.3f}"


def _edge_size(edge: Edge) -> str:
    if not edge.label:
        return ""
    size = f'width="{round(len(shortened(edge.label)) * LETTER_WIDTH) + PADDING}" height="{ROW_HEIGHT}"'
    return f'label=<<table border="0" cellspacing="0" cellpadding="0"><tr><td {size}></td></tr></table>>'


@lru_cache(maxsize=4)
def _laid_out(source: str, box_count: int) -> Layout:
    """Cached, since the editor asks again whenever the cursor moves."""
    import json

    from pygraphviz import AGraph  # type: ignore[import-untyped]

    with AGraph(string=source) as graph:
        result = json.loads(graph.draw(format="json0", prog="dot"))
    frame = _rectangle(result["bb"])
    parts = {part["name"]: part for part in result["objects"]}
    numbers = {parts[f"n{number}"]["_gvid"]: number for number in range(box_count)}
    return Layout(
        frame,
        [_node(parts[f"n{number}"]) for number in range(box_count)],
        [_rectangle(parts[f"cluster{number}"]["bb"]) for number in range(len(parts) - box_count)],
        {(numbers[edge["tail"]], numbers[edge["head"]]): _route(edge) for edge in result.get("edges", ())},
    )


def _point(text: str) -> Point:
    """Graphviz's y grows upwards."""
    x, y = text.removeprefix("e,").split(",")
    return float(x), -float(y)


def _rectangle(corners: str) -> Rectangle:
    left, bottom, right, top = map(float, corners.split(","))
    return Rectangle(left, -top, right - left, top - bottom)


def _node(node: dict[str, str]) -> Rectangle:
    x, y = _point(node["pos"])
    width, height = (float(node[side]) * _POINTS_PER_INCH for side in ("width", "height"))
    return Rectangle(x - width / 2, y - height / 2, width, height)


def _route(edge: dict[str, str]) -> Route:
    tip, *curve = map(_point, edge["pos"].split())
    return Route(curve, tip, _point(edge["lp"]) if edge.get("lp") else None)
