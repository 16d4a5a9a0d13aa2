"""New blocks, written one after the other."""

from irlens.ir.core import Block, Op, Value
from irlens.llvm.module import LLVMModule
from irlens.passes.llvm_edits import Intrinsics, insert_phi
from irlens.passes.rewriter import Point, Rewriter, at_end, at_start


class Code:
    """A branch to a block that comes later is added once that exists, through its `source`."""

    def __init__(self, module: LLVMModule, rewriter: Rewriter, previous: Block, name: str) -> None:
        self.rewriter = rewriter
        self.layout = module.layout
        self.intrinsics = Intrinsics(module, rewriter)
        self.block = rewriter.new_block(previous, name)
        self._computed: dict[tuple[Block, str, tuple[Value, ...]], Value] = {}

    @property
    def point(self) -> Point:
        return at_end(self.block)

    def start_block(self, name: str) -> Block:
        self.block = self.rewriter.new_block(self.block, name)
        return self.block

    def continue_in(self, name: str) -> Block:
        """Starts a block that the current one jumps to."""
        source = self.block
        self.jump(source, self.start_block(name))
        return self.block

    def emit(self, text: str, name: str, *operands: Value) -> Value:
        return self.rewriter.insert(self.point, f"%? = {text}", name, *operands).results[0]

    def compute(self, text: str, name: str, *operands: Value) -> Value:
        """Like `emit`, for an op without effects, which a block needs only once."""
        key = (self.block, text, operands)
        if key not in self._computed:
            self._computed[key] = self.emit(text, name, *operands)
        return self._computed[key]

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
