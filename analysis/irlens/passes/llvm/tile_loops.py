"""Runs a loop nest tile by tile, where no dependence forbids that."""

from irlens.passes.llvm.loops.driver import LoopPass

PASS = LoopPass("Tile {loop}", "tiling", least_inner_depth=2).as_pass(
    "tile-loops", "Tile loop nests where dependences allow"
)
