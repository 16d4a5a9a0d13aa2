"""Which cells of a function's own objects are read, or handed out, before they are written.

`survey` clears most reads cheaply. For the rest, `program` cuts the function down to what bears on them,
`machine` executes that on all paths at once, and `judge` keeps the faults for which there is `evidence`.
"""

from irlens.flow.initialisation.definite_assignment import survey
from irlens.flow.initialisation.results import Initialisation
from irlens.ir.core import Function


def initialisation(function: Function, steps: int) -> Initialisation:
    """Computed once for each budget."""
    results = function.analysis(_results_by_budget)
    if steps not in results:
        found = function.analysis(survey)
        if found.suspects or found.changes_parts:
            from irlens.flow.initialisation.analyse import analyse

            results[steps] = analyse(function, found, steps)
        else:
            results[steps] = Initialisation()
    return results[steps]


def _results_by_budget(function: Function) -> dict[int, Initialisation]:
    return {}
