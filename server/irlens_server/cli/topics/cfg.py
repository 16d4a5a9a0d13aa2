"""The control-flow graph, with loops and trip counts."""

import json
from argparse import Namespace
from collections.abc import Iterator

from irlens.ide.views import NothingToDrawError
from irlens.ide.views.cfg.dot import as_dot
from irlens.ide.views.cfg.drawing import as_svg
from irlens.ide.views.cfg.graph import Graph, graph_of
from irlens.ir.core import Function
from irlens.workspace.document import Document
from irlens_server.cli.errors import InputError
from irlens_server.cli.inputs import one_function
from irlens_server.cli.terminal import printable

FORMATS = ("text", "json", "dot", "svg")


def show(document: Document, functions: list[Function], arguments: Namespace) -> str:
    if arguments.format == "svg":
        return _picture(document, functions)
    graphs = [graph_of(document.module, function) for function in functions]
    if arguments.format == "json":
        return json.dumps({"functions": [graph.as_json() for graph in graphs]})
    if arguments.format == "dot":
        return "".join(map(as_dot, graphs))
    return "\n".join("".join(f"{printable(line)}\n" for line in _lines(graph)) for graph in graphs)


def _picture(document: Document, functions: list[Function]) -> str:
    try:
        return as_svg(graph_of(document.module, one_function(document, functions)))
    except NothingToDrawError as error:
        raise InputError(str(error)) from error


def _lines(graph: Graph) -> Iterator[str]:
    """Blocks are numbered, since those of structured ops share their names."""
    yield f"@{graph.name}"
    depths: dict[int | None, int] = {None: 0}
    for number, loop in enumerate(graph.loops):
        depths[number] = depths[loop.parent] + 1
    captions = {header: f"; loop, {caption}" for header, caption in graph.captions().items()}
    for number, box in enumerate(graph.boxes):
        remarks = captions.get(number, "") + ("" if box.is_reachable else "; unreachable")
        targets = ", ".join(
            f"{edge.target}" + (f" ({edge.label})" if edge.label else "") for edge in box.edges
        )
        indent = "  " * (1 + depths[box.loop])
        yield f"{indent}{number}: {box.name} (line {box.line}{remarks})" + (
            f" -> {targets}" if targets else ""
        )
