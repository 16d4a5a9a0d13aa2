"""Rebuilds a loop nest from its polyhedral model, in the same order."""

from irlens.passes.llvm.loops.driver import LoopPass
from irlens.passes.llvm.loops.plan import Plan, Request


def _plan(request: Request) -> Plan:
    from irlens.passes.llvm.loops.planning import regeneration

    return regeneration(request)


PASS = LoopPass("Regenerate {loop} from its polyhedral model", _plan).as_pass(
    "regenerate-loops", "Rebuild loop nests from their polyhedral models"
)
