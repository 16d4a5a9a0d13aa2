"""Recomputes or reloads a value in the block that uses it, so that it no longer ties two blocks together."""

from irlens.passes.llvm.loops.driver import LoopPass

PASS = LoopPass("Forward operands to their uses in {loop}", "operand_forwarding").as_pass(
    "forward-operands", "Recompute or reload the values that pass between the blocks of a loop"
)
