"""The last step of `sroa` alone."""

from functools import partial

from irlens.passes.llvm import sroa
from irlens.passes.registry import Pass

PASS = Pass(
    "mem2reg",
    "Promote allocas that are only loaded and stored whole to SSA values",
    ("llvm",),
    partial(sroa.run, may_split=False),
)
