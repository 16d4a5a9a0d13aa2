"""Debug info salvaging: keeps a variable's records true when its memory is split or promoted."""

import re
from functools import partial

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Op, Value
from irlens.llvm.debug_types import DebugNode
from irlens.llvm.metadata import Reference
from irlens.llvm.metadata_lookup import node_named
from irlens.llvm.module import LLVMModule
from irlens.llvm.semantics import is_debug
from irlens.passes.llvm.edits import declare_intrinsic
from irlens.passes.rewriter import Point, Rewriter

_DECLARATION = re.compile(
    r"(?P<call>.*?(?:#dbg_|@llvm\.dbg\.))(?:declare|addr)\(\s*(?P<wrapper>metadata\s+)?.*?%\?\s*,"
    r"(?P<variable>\s*(?:metadata\s+)?(?P<node>![0-9]+)\s*,\s*(?:metadata\s+)?)"
    r"!DIExpression\((?:DW_OP_LLVM_fragment,\s*(?P<offset>[0-9]+),\s*(?P<bits>[0-9]+))?\)(?P<rest>.*)",
    re.DOTALL,
)


class Variable(NamedTuple):
    """A source variable, or a fragment of one, that a record says lives in an alloca."""

    record: Op
    parts: re.Match[str]
    offset: int
    bits: int
    """Of the fragment, or else of the variable. 0 if that is not known."""


class DebugInfo:
    def __init__(self, module: LLVMModule, rewriter: Rewriter) -> None:
        self._module = module
        self._rewriter = rewriter
        self._node_of = partial(node_named, module.scope)

    def variables_in(self, address: Value) -> list[Variable]:
        """A record with any other expression loses its location when the alloca goes."""
        found = []
        for record in filter(is_debug, self._rewriter.users(address)):
            if parts := _DECLARATION.fullmatch(self._rewriter.template(record)[0]):
                bits = int(parts["bits"] or DebugNode(self._node_of, Reference(parts["node"])).type.size)
                found.append(Variable(record, parts, int(parts["offset"] or 0), bits))
        return found

    def declare_part(self, variable: Variable, point: Point, address: Value, begin: int, end: int) -> None:
        """Says that the variable's bytes from `begin` to `end` now live at `address`."""
        bits = min(8 * end, variable.bits) - 8 * begin
        if bits > 0:
            self._emit("declare", variable, point, address, 8 * begin, bits)

    def assign(self, variable: Variable, point: Point, value: Value) -> None:
        """Says that the variable, or as much of its start as `value` covers, now has that value."""
        stored = 8 * (self._module.layout.size(value.type) or 0)
        if variable.parts["wrapper"]:
            declare_intrinsic(self._rewriter, "void", "@llvm.dbg.value", "metadata, metadata, metadata")
        self._emit("value", variable, point, value, 0, min(stored, variable.bits) or variable.bits)

    def _emit(
        self, kind: str, variable: Variable, point: Point, value: Value, offset: int, bits: int
    ) -> None:
        parts = variable.parts
        is_fragment = parts["bits"] or bits < variable.bits
        expression = f"DW_OP_LLVM_fragment, {variable.offset + offset}, {bits}" if is_fragment else ""
        operand = f"{parts['wrapper'] or ''}{value.type} %?"
        text = (
            f"{parts['call']}{kind}({operand},{parts['variable']}!DIExpression({expression}){parts['rest']}"
        )
        self._rewriter.insert(point, text, value)
