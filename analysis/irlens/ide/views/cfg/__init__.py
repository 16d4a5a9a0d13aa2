"""The control-flow graph of a function, with its loops and their trip counts."""

from collections.abc import Mapping

from irlens.ide.cursor import Cursor
from irlens.ide.views import NothingToDrawError, Picture, View
from irlens.ide.views.cfg.dot import as_dot
from irlens.ide.views.cfg.drawing import as_svg
from irlens.ide.views.cfg.graph import graph_of


def draw(cursor: Cursor, parameters: Mapping[str, int]) -> Picture:
    if cursor.function is None or not cursor.function.regions:
        raise NothingToDrawError("Put the cursor in a function to see its control flow.")
    graph = graph_of(cursor.module, cursor.function)
    return Picture(f"@{graph.name}", as_svg(graph), as_dot(graph), data=graph.as_json())


VIEW = View("cfg", draw)
