"""The memory checker: unwritten reads and accesses out of bounds, as findings.

Symbolic execution comes first, the polyhedral model refines what that leaves undecided, and `messages` puts
the results of both into words.
"""

from collections.abc import Iterator

from irlens.flow.initialisation import initialisation
from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.poly.detection.prefilter import may_be_out_of_bounds
from irlens.workspace.document import Document
from irlens.workspace.settings import Budgets


def findings(code: str, function: Function, document: Document) -> Iterator[Finding]:
    """Those of one of the rules that share the checker."""
    known, budgets = function.analysis(_findings_by_budgets), document.settings.budgets
    if budgets not in known:
        known[budgets] = _check(function, document, budgets)
    return (finding for finding in known[budgets] if finding.code == code)


def _findings_by_budgets(function: Function) -> dict[Budgets, list[Finding]]:
    return {}


def _check(function: Function, document: Document, budgets: Budgets) -> list[Finding]:
    found, far_reaching = initialisation(function, budgets.init_steps), may_be_out_of_bounds(function)
    if not (any(found) or far_reaching):
        return []
    from irlens.checker.messages import render
    from irlens.checker.polyhedral import refined

    return render(refined(found, far_reaching, budgets.isl_operations), function, document.module)
