"""The graph in Graphviz's DOT language."""

from collections.abc import Callable, Iterator

from irlens.ide.views.cfg.graph import Box, Edge, Graph, shortened


def as_dot(graph: Graph) -> str:
    lines = [
        f'digraph "{_escaped(graph.name)}" {{',
        "  graph [style=rounded color=steelblue]",
        "  node [fontname=monospace shape=box]",
        "  edge [fontname=monospace]",
        *(f"  {line}" for line in statements(graph, _box, _edge)),
        "}",
    ]
    return "\n".join(lines) + "\n"


def statements(graph: Graph, box: Callable[[Box, str], str], edge: Callable[[Edge], str]) -> Iterator[str]:
    """Nodes `n0`, ... in a nested `cluster0`, ... for each loop, then edges.

    The functions give the attributes of a box with its caption, and of an edge.
    """
    captions = graph.captions()
    members: dict[int | None, list[str]] = {}
    for number, shown in enumerate(graph.boxes):
        members.setdefault(shown.loop, []).append(f"n{number} [{box(shown, captions.get(number, ''))}]")
    for number, loop in reversed(list(enumerate(graph.loops))):
        members.setdefault(loop.parent, []).extend(
            (f"subgraph cluster{number} {{", *members.pop(number), "}")
        )
    yield from members.get(None, ())
    for number, shown in enumerate(graph.boxes):
        yield from (f"n{number} -> n{leaving.target} [{edge(leaving)}]" for leaving in shown.edges)


def _box(box: Box, caption: str) -> str:
    title = f"{box.name} ({caption})" if caption else box.name
    label = "".join(f"{_escaped(text)}\\l" for text in (title, *(f"  {row.text}" for row in box.rows)))
    return f'id="line-{box.line}" label="{label}"' + ("" if box.is_reachable else " style=dashed")


def _edge(edge: Edge) -> str:
    return f'label="{shortened(edge.label)}"' + (" color=steelblue" if edge.is_back else "")


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
