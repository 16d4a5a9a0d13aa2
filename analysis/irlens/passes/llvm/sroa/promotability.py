"""What would become of an alloca, worked out without changing anything: for hovers, actions and lenses."""

from typing import NamedTuple

from irlens.ir.core import Function, Op, Value, users
from irlens.llvm.module import LLVMModule
from irlens.llvm.types import LLVMType
from irlens.passes.llvm.sroa.alloca_slices import AllocaSlices, Obstacle
from irlens.passes.llvm.sroa.driver import is_worth_splitting
from irlens.passes.llvm.sroa.partitions import Partition, partitions_of
from irlens.passes.llvm.sroa.promotion import slot_of
from irlens.passes.llvm.sroa.view import View


class Promotability(NamedTuple):
    partitions: list[Partition]
    obstacle: Obstacle | None = None


def outlook(alloca: Op, module: LLVMModule) -> Promotability:
    """The function must have no error."""
    function: Function = alloca.block.function
    known = function.analysis(users)

    def users_of(value: Value) -> list[Op]:
        return known.get(value, [])

    if (slot := slot_of(alloca, module.layout, users_of)) and isinstance(slot.type, LLVMType):
        return Promotability([Partition(0, module.layout.store_size(slot.type) or 0, slot.type)])
    survey = AllocaSlices(alloca, View(module, users_of))
    if survey.obstacle:
        return Promotability([], survey.obstacle)
    partitions = partitions_of(survey)
    if is_worth_splitting(partitions):
        return Promotability(partitions)
    culprit = next((piece.op for piece in survey.slices if piece.pin), survey.slices[0].op)
    return Promotability([], Obstacle(culprit, partitions[0].pin))
