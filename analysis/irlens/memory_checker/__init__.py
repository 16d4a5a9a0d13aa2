"""The memory checker: unwritten reads and accesses out of bounds, as findings.

Symbolic execution comes first, the polyhedral model refines what that leaves undecided, and `messages` puts
the results of both into words.
"""

from collections.abc import Iterator

from irlens.flow.call_graph import CallGraph, call_graph
from irlens.flow.initialisation import initialisation
from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.poly.detection.prefilter import may_be_out_of_bounds
from irlens.workspace.document import Document
from irlens.workspace.settings import Budgets


def findings(code: str, function: Function, document: Document) -> Iterator[Finding]:
    """Those of one of the rules that share the checker. Some may lie in the function's callees."""
    found = call_graph(document).cached(function, _check, document.settings.budgets)
    return (finding for finding in found if finding.code == code)


def _check(function: Function, graph: CallGraph, budgets: Budgets) -> list[Finding]:
    found = initialisation(function, budgets.init_steps, graph)
    far_reaching = may_be_out_of_bounds(found.indexed)
    if not (found.accesses or found.limits or found.undecided or far_reaching):
        return []
    from irlens.memory_checker.messages import Renderer
    from irlens.memory_checker.polyhedral import refined

    return Renderer(function, graph).findings(refined(found, far_reaching, budgets.isl_operations))
