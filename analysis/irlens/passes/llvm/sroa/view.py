"""What is needed to judge an alloca, whether its function is being rewritten or only looked at."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from irlens.ir.core import Op, Value
from irlens.llvm.module import LLVMModule

Users = Callable[[Value], Sequence[Op]]


class View(NamedTuple):
    module: LLVMModule
    users: Users
    settle: Callable[[], None] = lambda: None
    """Brings the blocks' lists of ops up to date. That takes time, so it waits until they are needed."""

    def around(self, op: Op) -> tuple[list[Op], list[Op]]:
        """The ops of its block that come before and after it."""
        self.settle()
        index = op.block.ops.index(op)
        return op.block.ops[:index], op.block.ops[index + 1 :]
