"""Rebuilds a loop nest from its polyhedral model, in the same order."""

from irlens.passes.llvm.loops.driver import LoopPass

PASS = LoopPass("Regenerate {loop} from its polyhedral model", "regeneration").as_pass(
    "regenerate-loops", "Rebuild loop nests from their polyhedral models"
)
