"""Keeps a scalar that a loop carries in the array element it ends up in, so that its dependence goes."""

from irlens.passes.llvm.loops.driver import LoopPass
from irlens.passes.llvm.loops.plan import Plan, Request


def _plan(request: Request) -> Plan:
    from irlens.passes.llvm.loops.planning import scalar_mapping

    return scalar_mapping(request)


PASS = LoopPass("Keep the scalars of {loop} in array elements", _plan).as_pass(
    "delicm", "Map the scalars that loops carry onto array elements"
)
