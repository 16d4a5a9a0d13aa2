"""New blocks, written one after the other."""

from collections.abc import Iterator
from contextlib import contextmanager

from irlens.ir.core import Block, Op, Value
from irlens.llvm.module import LLVMModule
from irlens.passes.llvm.edits import Intrinsics, insert_phi
from irlens.passes.rewriter import Point, Rewriter, at_end, at_start


class Code:
    """A branch to a block that comes later is added once that exists, through its `source`."""

    def __init__(self, module: LLVMModule, rewriter: Rewriter, previous: Block, name: str) -> None:
        self.rewriter = rewriter
        self.layout = module.layout
        self.intrinsics = Intrinsics(module, rewriter)
        self.block = rewriter.new_block(previous, name)
        self._blocks = [self.block]
        self._computed: dict[tuple[str, tuple[Value, ...]], Value] = {}

    @property
    def point(self) -> Point:
        return at_end(self.block)

    def start_block(self, name: str) -> Block:
        self.block = self.rewriter.new_block(self.block, name)
        self._blocks.append(self.block)
        return self.block

    def continue_in(self, name: str) -> Block:
        """Starts a block that the current one jumps to."""
        source = self.block
        self.jump(source, self.start_block(name))
        return self.block

    def emit(self, text: str, name: str, *operands: Value) -> Value:
        return self.rewriter.insert(self.point, f"%? = {text}", name, *operands).results[0]

    def compute(self, text: str, name: str, *operands: Value) -> Value:
        """Like `emit`, for an op without effects, which is reused where it has run already."""
        key = (text, operands)
        if key not in self._computed:
            self._computed[key] = self.emit(text, name, *operands)
        return self._computed[key]

    @contextmanager
    def conditionally(self) -> Iterator[None]:
        """Around code that may be skipped, and so has nothing for later code to reuse."""
        outer = dict(self._computed)
        yield
        self._computed = outer

    def jump(self, source: Block, target: Block) -> Op:
        return self.rewriter.insert(at_end(source), "br label %?", target)

    def branch(self, source: Block, condition: Value, if_true: Block, if_false: Block) -> None:
        self.rewriter.insert(at_end(source), "br i1 %?, label %?, label %?", condition, if_true, if_false)

    def merged(self, name: str, incoming: list[tuple[Value, Block]]) -> Value:
        """A phi in the current block, unless all the values are the same."""
        first = incoming[0][0]
        if all(value is first for value, _ in incoming):
            return first
        phi = Value(name, first.type, None)
        insert_phi(self.rewriter, at_start(self.block), phi, incoming)
        return phi

    def skip_empty_blocks(self) -> None:
        """Removes the new blocks that only jump to one without phis."""
        for block in self._blocks:
            jump, *others = self.rewriter.ops_of(block)
            if others or jump.operands or len(jump.labels) != 1 or jump.labels[0] is block:
                continue
            if not self.phis(target := jump.labels[0]):
                for user in self.rewriter.users(block):
                    self.rewriter.replace_label(user, block, target)
                self.rewriter.erase_block(block)

    def phis(self, block: Block) -> list[Op]:
        """With the counter that the expander may have given to a loop around the nest."""
        return [op for op in self.rewriter.ops_of(block) if op.name == "phi"]
