"""What reading any instruction takes: operands, labels, flags and the items that trail it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from irlens.ir.core import Constant
from irlens.ir.form import Hole, OpSpec, Role
from irlens.ir.semantics import Operator
from irlens.llvm.parser.attributes import Reader
from irlens.llvm.parser.lexer import canonical, is_hole, is_word
from irlens.llvm.parser.types import is_type_word
from irlens.llvm.type_rules import KIND_NAMES
from irlens.llvm.types import FloatType, IntType, LLVMType, PointerType, scalar_of

if TYPE_CHECKING:
    from irlens.llvm.symbols import Symbols

FAST_MATH = frozenset({"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast"})
WRAPS = frozenset({"nuw", "nsw"})
_KNOWN_FLAGS = (
    FAST_MATH | WRAPS | {"exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "volatile", "atomic"}
)


class InstructionSpec(OpSpec):
    read: Callable[[InstructionReader], LLVMType]
    """Reads what follows the opcode, and gives the type of the result."""
    flags: frozenset[str] = frozenset()
    operator: Operator | None = None


class InstructionReader(Reader):
    spec: InstructionSpec

    def __init__(self, text: str, symbols: Symbols) -> None:
        super().__init__(text, symbols)
        self.operand_types: list[LLVMType] = []
        self.constants: dict[int, Constant] = {}
        self.holes: dict[int, Hole] = {}
        """By token."""
        self.label_count = 0
        self.wrapped_positions: set[int] = set()
        self.facts: dict[str, Any] = {"flags": frozenset()}
        """The form's attributes."""

    def flags(self, until: frozenset[str] = frozenset()) -> frozenset[str]:
        """A word that is no flag yet is taken for one of a newer LLVM."""
        found = set()
        while is_word(self.token) and not is_type_word(self.token) and self.token not in until:
            if self.token not in _KNOWN_FLAGS:
                self.unknown_word_at = self.at
            elif self.token not in self.spec.flags:
                raise self.error("invalid-op", f"{self.spec.name} takes no `{self.token}`", self.at)
            found.add(self.advance())
        flags = self.facts["flags"] = frozenset(found)
        return flags

    def add_operand(self, type: LLVMType, constant: Constant | None) -> None:
        if constant:
            self.constants[len(self.operand_types)] = constant
        self.operand_types.append(type)

    def operand(self, type: LLVMType) -> Constant | None:
        """Gives the operand if it is a constant."""
        constant = None
        if self.token[:1] == "%" and is_hole(self.token):
            self.holes[self.at] = Hole(Role.OPERAND, len(self.operand_types))
            self.advance()
        else:
            constant = self.constant(type)
        self.add_operand(type, constant)
        return constant

    def typed_operand(self) -> LLVMType:
        type = self.value_type()
        self.operand(type)
        return type

    def operand_of_type(self, wanted: LLVMType, what: str) -> Constant | None:
        first, type = self.at, self.value_type()
        self.require_type(type, wanted, first, what)
        return self.operand(type)

    def type_of_kind(
        self, kind: type[IntType | FloatType | PointerType], what: str, in_vectors: bool
    ) -> LLVMType:
        first, type = self.at, self.value_type()
        if not isinstance(scalar_of(type) if in_vectors else type, kind):
            raise self.error("type-mismatch", f"{what} must be {KIND_NAMES[kind]}, not {type}", first)
        return type

    def pointer_operand(self) -> None:
        self.operand(self.type_of_kind(PointerType, "the address", in_vectors=False))

    def wrapped_value(self) -> None:
        self.wrapped_positions.add(len(self.operand_types))
        self.typed_operand()

    def block(self) -> None:
        if self.token[:1] != "%" or not is_hole(self.token):
            raise self.expected("a block")
        self.holes[self.at] = Hole(Role.LABEL, self.label_count)
        self.label_count += 1
        self.advance()

    def label(self) -> None:
        self.expect("label")
        self.block()

    def label_list(self) -> None:
        self.expect("[")
        first = self.at
        while self.has_next("]", self.at == first):
            self.label()

    def take_comma(self) -> bool:
        """Unless it leads to metadata."""
        return self.token == "," and self.peek()[:1] != "!" and self.take(",")

    def attachments(self) -> None:
        kinds = []
        while self.take(","):
            if not self.at_attachment():
                raise self.expected("metadata such as `!dbg`")
            kind, node = self.attachment()
            kinds.append(kind)
            if kind == "range" and is_hole(node):
                self.is_particular = True
                self.facts["range"] = self.symbols.ranges(canonical(node))
            elif kind == "llvm.loop" and is_hole(node):
                self.is_particular = True
                self.facts["must_progress"] = self.symbols.must_progress(canonical(node))
        self.facts["attachments"] = tuple(kinds)
