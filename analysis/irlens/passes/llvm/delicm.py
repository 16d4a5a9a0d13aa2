"""Keeps a scalar that a loop carries in the array element it ends up in, so that its dependence goes."""

from irlens.passes.llvm.loops.driver import LoopPass

PASS = LoopPass("Keep the scalars of {loop} in array elements", "scalar_mapping").as_pass(
    "delicm", "Map the scalars that loops carry onto array elements"
)
