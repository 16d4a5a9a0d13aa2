"""Promotability: what would become of an alloca, worked out without changing anything."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from irlens.adt.named_tuple import NamedTuple
from irlens.flow.alias_analysis import AliasAnalysis
from irlens.ir.core import Op, Value, users
from irlens.llvm.module import LLVMModule
from irlens.llvm.types import LLVMType
from irlens.passes.llvm.sroa.alloca_slices import AllocaSlices, Obstacle
from irlens.passes.llvm.sroa.partitions import Partition, is_worth_splitting, partitions_of
from irlens.passes.llvm.sroa.pointers import Users
from irlens.passes.llvm.sroa.promotion import slot_of
from irlens.passes.llvm.sroa.speculation import Speculation


class Promotability(NamedTuple):
    partitions: list[Partition]
    obstacle: Obstacle | None = None


def promotability(allocas: Sequence[Op], module: LLVMModule) -> Iterator[Promotability]:
    """Of some allocas of one function, which must have no error. For hovers, actions and lenses."""

    def users_of(value: Value) -> list[Op]:
        return allocas[0].block.function.analysis(users).get(value, [])

    judged = cache(partial(judge, module=module, users=users_of, speculation=Speculation(module, users_of)))
    for alloca in allocas:
        found = judged(alloca)
        if found.obstacle and (store := found.obstacle.op).name == "store":
            holder, *others = alloca.block.function.analysis(AliasAnalysis).underlying_objects(
                store.operands[1]
            )
            other = None if others else holder.owner
            if isinstance(other, Op) and other.name == "alloca" and not judged(other).obstacle:
                reason = f"its address is stored in {holder.name}, until that is scalarized"
                found = Promotability([], Obstacle(store, reason))
        yield found


def judge(alloca: Op, module: LLVMModule, users: Users, speculation: Speculation) -> Promotability:
    """Also of a function that is being rewritten."""
    if (slot := slot_of(alloca, module.layout, users)) and isinstance(slot.type, LLVMType):
        return Promotability([Partition(0, module.layout.store_size(slot.type) or 0, slot.type)])
    uses = AllocaSlices(alloca, module.layout, users, speculation)
    if uses.obstacle:
        return Promotability([], uses.obstacle)
    partitions = partitions_of(uses)
    if is_worth_splitting(partitions):
        return Promotability(partitions)
    first = partitions[0]
    inside = [piece for piece in uses.slices if piece.begin < first.end and first.begin < piece.end]
    return Promotability(
        [], Obstacle(next((p for p in inside if p.pin == first.pin), inside[0]).op, first.pin)
    )
