"""Runs a loop nest tile by tile, where no dependence forbids that."""

from irlens.passes.llvm.loops.driver import LoopPass
from irlens.passes.llvm.loops.plan import Plan, Request


def _plan(request: Request) -> Plan:
    from irlens.passes.llvm.loops.planning import tiling

    return tiling(request)


PASS = LoopPass("Tile {loop}", _plan, least_inner_depth=2).as_pass(
    "tile-loops", "Tile loop nests where dependences allow"
)
