"""The request that a loop pass is given for a nest, and the plan that it answers with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple

if TYPE_CHECKING:
    import islpy as isl

    from irlens.flow.loops import Loop
    from irlens.ir.core import Function, Op
    from irlens.llvm.module import LLVMModule
    from irlens.passes.registry import Options
    from irlens.poly.construction.scalar_accesses import Scalars
    from irlens.poly.model import Statement
    from irlens.poly.scop import Scop
    from irlens.poly.transforms.schedules import Order

FALLBACK = "irlens.fallback"
"""The metadata on a run-time check's branch, whose second target is the old nest."""


class Request(NamedTuple):
    module: LLVMModule
    function: Function
    loop: Loop
    operations: int
    """isl's budget."""
    options: Options
    is_chosen: bool
    """The user pointed at this loop."""
    line: Callable[[Op], int]
    """In the user's file, whatever passes have run since."""


class Plan(NamedTuple):
    scop: Scop
    scalars: Scalars
    order: Order
    needs_distinct_arrays: bool = False
    """It changes the order or the number of accesses, which is right only if no arrays overlap unforeseen."""
    groups: Mapping[Statement, list[Statement]] = {}
    """Where a statement of `order` stands for several."""
    tuned_for: isl.Set | None = None
    """Set where the new code is meant for LLVM's vectoriser: the parameters for which it is to run."""
    remark: str = ""
    """A clause on what was done, for a note."""
    slowdown: float | None = None
    """How many times slower the cost model expects the nest to be, if it expects a loss."""

    @property
    def context(self) -> isl.Set:
        """The parameters for which the new code runs."""
        return self.scop.assumed_context if self.tuned_for is None else self.tuned_for
