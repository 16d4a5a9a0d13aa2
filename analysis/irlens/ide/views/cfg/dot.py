"""The graph in Graphviz's DOT language."""

from collections.abc import Callable, Iterator

from irlens.ide.views.cfg.graph import Box, Cycle, Edge, Graph, shortened


def as_dot(graph: Graph) -> str:
    def box(box: Box) -> str:
        label = "".join(f"{_escaped(text)}\\l" for text in (box.name, *(f"  {row.text}" for row in box.rows)))
        return f'id="line-{box.line}" label="{label}"' + ("" if box.is_reachable else " style=dashed")

    def loop(loop: Cycle) -> str:
        return f'label="{_escaped(loop.caption)}" labeljust=l style=rounded color=steelblue'

    def edge(edge: Edge) -> str:
        return f'label="{shortened(edge.label)}"' + (" color=steelblue" if edge.is_back else "")

    lines = [
        f'digraph "{_escaped(graph.name)}" {{',
        "  graph [fontname=monospace]; node [fontname=monospace shape=box]; edge [fontname=monospace]",
        *(f"  {line}" for line in statements(graph, box, loop, edge)),
        "}",
    ]
    return "\n".join(lines) + "\n"


def statements(
    graph: Graph, box: Callable[[Box], str], loop: Callable[[Cycle], str], edge: Callable[[Edge], str]
) -> Iterator[str]:
    """Nodes `n0`, ... in nested clusters `cluster0`, ..., then edges; the functions give their attributes."""
    members: dict[int | None, list[str]] = {}
    for number, shown in enumerate(graph.boxes):
        members.setdefault(shown.loop, []).append(f"n{number} [{box(shown)}]")
    for number, cycle in reversed(list(enumerate(graph.loops))):
        cluster = [f"subgraph cluster{number} {{ graph [{loop(cycle)}]", *members.pop(number), "}"]
        members.setdefault(cycle.parent, []).extend(cluster)
    yield from members.get(None, ())
    for number, shown in enumerate(graph.boxes):
        yield from (f"n{number} -> n{leaving.target} [{edge(leaving)}]" for leaving in shown.edges)


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
