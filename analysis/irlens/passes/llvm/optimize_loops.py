"""Gives a loop nest the order, tiles and unrolling that a cost model expects to be fastest.

It leaves a nest alone unless it expects a gain. Floating-point results stay bit for bit.
"""

from irlens.passes.llvm.loops.driver import LoopPass

PASS = LoopPass("Optimize the loop nest {loop}", "optimization", 2, 2, takes_whole_nest=True).as_pass(
    "optimize-loops", "Reorder, tile and unroll loop nests where that is expected to pay"
)
