"""Swaps a loop with those directly in it, where no dependence forbids that."""

from irlens.passes.llvm.loops.driver import LoopPass

PASS = LoopPass("Interchange {loop} with its inner loop", "interchange", least_depth=2).as_pass(
    "interchange-loops", "Swap nested loops where dependences allow"
)
