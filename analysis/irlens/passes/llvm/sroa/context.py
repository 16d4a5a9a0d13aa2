"""The rewrite context of one function: its rewriter, its dominator tree, and dead code elimination."""

from irlens.flow.dominators import Dominators, dominators
from irlens.ir.core import Function, Op, Value
from irlens.ir.flow import FlowGraph
from irlens.llvm.constants import Poison
from irlens.llvm.module import LLVMModule
from irlens.llvm.semantics import is_debug
from irlens.passes.llvm.sroa.debug_info import DebugInfo
from irlens.passes.rewriter import Rewriter


class Context:
    def __init__(self, module: LLVMModule, rewriter: Rewriter, debug: DebugInfo, function: Function) -> None:
        self.module = module
        self.layout = module.layout
        self.rewriter = rewriter
        self.debug = debug
        self.function = function
        self._maybe_dead: list[Value] = []
        self._edges: tuple[FlowGraph, Dominators] | None = None

    def edges(self) -> tuple[FlowGraph, Dominators]:
        """Kept while ops come and go, so only their blocks and edges are to be trusted."""
        self.rewriter.settle()
        self._edges = self._edges or (self.function.flow, self.function.analysis(dominators))
        return self._edges

    def forget_edges(self) -> None:
        self._edges = None

    def erase(self, op: Op) -> None:
        """Whatever still uses its result, such as a debug record, gets poison."""
        if not self.rewriter.is_erased(op):
            self._maybe_dead += op.operands
            self.rewriter.erase(op)
            for result in op.results:
                if self.rewriter.users(result):
                    self.rewriter.replace_uses(result, Poison(result.type))

    def replace(self, op: Op, value: Value) -> None:
        self.rewriter.replace_uses(op.results[0], value)
        self._maybe_dead += (value, *op.operands)
        self.rewriter.erase(op)

    def erase_with_users(self, op: Op) -> None:
        pending = [op]
        while pending:
            op = pending.pop()
            pending += (user for r in op.results for user in self.rewriter.users(r) if not is_debug(user))
            self.erase(op)

    def sweep(self) -> None:
        """Deletes the ops that lost their last use. What was dead to begin with is the user's to delete."""
        while self._maybe_dead:
            value = self._maybe_dead.pop()
            op = value.owner
            if not isinstance(op, Op) or self.rewriter.is_erased(op):
                continue
            if _is_removable(op) and not self.rewriter.has_user(value, lambda user: not is_debug(user)):
                self.erase(op)


def _is_removable(op: Op) -> bool:
    if op.name == "load":
        return bool(op.attributes["is_simple"])
    return op.form.spec.is_pure and op.name != "alloca"
