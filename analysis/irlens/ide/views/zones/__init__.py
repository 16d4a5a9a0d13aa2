"""The zone timeline: array elements against time, for chosen parameter values."""

from collections.abc import Mapping

from irlens.flow.ssa_view import ssa_view
from irlens.ide.cursor import Cursor
from irlens.ide.views import NothingToDrawError, Picture, View
from irlens.ir.core import Function
from irlens.ir.flow import Node
from irlens.poly import NotModelledError, require_isl, scop_at, scop_of
from irlens.workspace.document import Document


def draw(cursor: Cursor, parameters: Mapping[str, int]) -> Picture:
    if cursor.function is None or not cursor.function.regions:
        raise NothingToDrawError("Put the cursor in a function to see what its arrays hold.")
    node = cursor.function.flow.node_of.get(cursor.op) if cursor.op else None
    return picture_of(cursor.document, cursor.function, node, parameters)


def picture_of(
    document: Document, function: Function, node: Node | None, parameters: Mapping[str, int]
) -> Picture:
    """Of the SCoP at a node, or of the function's."""
    view = function.analysis(ssa_view)
    function, node = view.function, node and view.node(node)
    operations = document.settings.budgets.isl_operations
    try:
        require_isl()
        from irlens.ide.views.zones.drawing import as_svg
        from irlens.ide.views.zones.timeline import timeline_of

        scop = scop_at(function, node, operations) if node else scop_of(function, None, operations)
        timeline = timeline_of(scop, document.module, parameters)
    except NotModelledError as error:
        raise NothingToDrawError(f"@{function.symbol} has no zones, because {error}.") from error
    if not any(access.is_direct for access in scop.accesses):
        raise NothingToDrawError(f"@{function.symbol} does not read or write an array.")
    if not timeline.rows and timeline.steps:
        raise NothingToDrawError(
            " ".join([f"No access of @{function.symbol} can be drawn.", *timeline.notes])
        )
    return Picture(f"@{function.symbol}", as_svg(timeline), None, timeline.parameters, timeline.as_json())


VIEW = View("zones", draw)
