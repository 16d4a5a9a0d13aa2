"""Swaps a loop with those directly in it, where no dependence forbids that."""

from irlens.passes.llvm.loops.driver import LoopPass
from irlens.passes.llvm.loops.plan import Plan, Request


def _plan(request: Request) -> Plan:
    from irlens.passes.llvm.loops.planning import interchange

    return interchange(request)


PASS = LoopPass("Interchange {loop} with its inner loop", _plan, least_depth=2).as_pass(
    "interchange-loops", "Swap nested loops where dependences allow"
)
