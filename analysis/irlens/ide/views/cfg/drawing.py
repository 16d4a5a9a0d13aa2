"""The graph as SVG."""

from irlens.ide.views import NothingToDrawError
from irlens.ide.views.cfg.graph import Box, Edge, Graph, shortened
from irlens.ide.views.cfg.layout import LETTER_WIDTH, PADDING, ROW_HEIGHT, Point, Rectangle, Route, layout_of
from irlens.ide.views.svg import Markup, element, picture

_MAX_BOXES_WITH_OPS = 80
_MAX_BOXES = 600
_MAX_EDGES = 1200
_MARGIN = 8
_COLOURS = {"back": "#0969da", "loop": "#0969da", "taken": "#1a7f37", "not-taken": "#cf222e"}


def as_svg(graph: Graph) -> str:
    """Raises `NothingToDrawError` for a graph that would take too long to lay out."""
    edge_count = sum(len(box.edges) for box in graph.boxes)
    if len(graph.boxes) > _MAX_BOXES or edge_count > _MAX_EDGES:
        raise NothingToDrawError(
            f"@{graph.name} has {len(graph.boxes)} blocks and {edge_count} edges; the most drawn are "
            f"{_MAX_BOXES} and {_MAX_EDGES}. `irlens show cfg --format dot` has no such limit."
        )
    if len(graph.boxes) > _MAX_BOXES_WITH_OPS:
        graph = graph._replace(boxes=tuple(box._replace(rows=()) for box in graph.boxes))
    layout = layout_of(graph)
    captions = graph.captions()
    boxes = (_box(box, captions.get(number), layout.boxes[number]) for number, box in enumerate(graph.boxes))
    arrows = (
        _arrow(edge, layout.routes[number, edge.target])
        for number, box in enumerate(graph.boxes)
        for edge in box.edges
    )
    x, y, width, height = layout.frame
    shift = f"translate({_pair((_MARGIN - x, _MARGIN - y))})"
    content = element("g", *map(_loop, layout.loops), *arrows, *boxes, transform=shift)
    return picture(width + 2 * _MARGIN, height + 2 * _MARGIN, content)


def _loop(place: Rectangle) -> Markup:
    frame = element("rect", **place._asdict(), rx=8, fill_opacity=0.07, stroke_opacity=0.6)
    return element(
        "g", frame, class_="loop", color=_COLOURS["loop"], fill="currentColor", stroke="currentColor"
    )


def _box(box: Box, caption: str | None, place: Rectangle) -> Markup:
    dashes = None if box.is_reachable else "4 3"
    frame = element(
        "rect",
        **place._asdict(),
        rx=4,
        fill="#fff",
        stroke="currentColor",
        stroke_opacity=0.5,
        stroke_dasharray=dashes,
    )
    title = [element("tspan", shortened(box.name), font_weight="bold")]
    if caption:
        blue = {"class_": "caption", "color": _COLOURS["loop"], "fill": "currentColor"}
        title.append(element("tspan", shortened(caption), dx=2 * LETTER_WIDTH, **blue))
    name = _text(Markup("".join(title)), place, 0)
    rows = (_text(row.text, place, number, data_line=row.line) for number, row in enumerate(box.rows, 1))
    return element("g", frame, name, *rows, class_="block", data_line=box.line, data_last_line=box.last_line)


def _text(text: str, place: Rectangle, row: int, **attributes: str | int) -> Markup:
    return element("text", text, x=place.x + PADDING, y=place.y + (row + 1) * ROW_HEIGHT, **attributes)


def _arrow(edge: Edge, route: Route) -> Markup:
    start, *rest = map(_pair, route.curve)
    parts = [
        element("path", d=f"M{start}C{' '.join(rest)}", fill="none", stroke="currentColor", stroke_width=1.3)
    ]
    (x, y), (tip_x, tip_y) = route.curve[-1], route.tip
    across_x, across_y = (tip_y - y) * 0.4, (x - tip_x) * 0.4
    corners = (route.tip, (x + across_x, y + across_y), (x - across_x, y - across_y))
    parts.append(element("polygon", points=" ".join(map(_pair, corners))))
    if route.label:
        x, y = route.label
        parts.append(element("text", shortened(edge.label), x=x, y=y + 4, text_anchor="middle"))
    kind = "back" if edge.is_back else {"true": "taken", "false": "not-taken"}.get(edge.label, "")
    return element("g", *parts, class_=kind or None, color=_COLOURS.get(kind), fill="currentColor")


def _pair(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"
