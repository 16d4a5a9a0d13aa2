"""Finds reads of unwritten cells, and accesses outside an object, by symbolic execution.

`definite_assignment` clears most accesses cheaply. For the rest, `slice` cuts the function down to what bears
on them, `symbolic_executor` runs that on all paths at once, and `reporter` keeps what is feasible.
`concrete_execution` decides with small inputs what is left in doubt.
"""

from irlens.flow.call_graph import CallGraph
from irlens.flow.initialisation.definite_assignment import definite_assignment
from irlens.flow.initialisation.results import Initialisation
from irlens.ir.core import Function


def initialisation(function: Function, steps: int, graph: CallGraph | None = None) -> Initialisation:
    """Computed once for each budget. Without a call graph, every callee is unknown code."""
    return (graph or CallGraph()).cached(function, _initialisation, steps)


def _initialisation(function: Function, graph: CallGraph, steps: int) -> Initialisation:
    found = definite_assignment(function, graph)
    if not (found.suspects or found.changes_parts):
        return Initialisation(indexed=tuple(found.indexed))
    from irlens.flow.initialisation.search import search

    return search(function, graph, found, steps)
