"""What a loop pass wants done to a nest."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from irlens.flow.loops import Loop
    from irlens.ir.core import Function
    from irlens.ir.module import Module
    from irlens.passes.registry import Options
    from irlens.poly.scop import Scop
    from irlens.poly.transforms.delicm import ElementMapping
    from irlens.poly.transforms.schedules import Order


class Request(NamedTuple):
    module: Module
    function: Function
    loop: Loop
    operations: int
    """isl's budget."""
    options: Options
    is_chosen: bool
    """The user pointed at this loop."""


class Plan(NamedTuple):
    scop: Scop
    order: Order
    needs_distinct_arrays: bool = False
    """It changes the order or the number of accesses, which is right only if no arrays overlap unforeseen."""
    mapping: ElementMapping | None = None
