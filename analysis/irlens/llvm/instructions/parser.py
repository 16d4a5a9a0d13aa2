"""The parser of what all instructions share: operands, labels, flags and attached metadata."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Constant
from irlens.ir.form import Hole, OpSpec, Role
from irlens.ir.semantics import Operator
from irlens.llvm.constants import Expression, FloatConstant, IntConstant, Null
from irlens.llvm.metadata import Metadata, Reference
from irlens.llvm.metadata_lookup import node_named
from irlens.llvm.parser.attributes import AttributeParser, Attributes
from irlens.llvm.parser.constants import CONSTANT_WORDS
from irlens.llvm.parser.entities import Signature
from irlens.llvm.parser.lexer import is_hole, is_word
from irlens.llvm.parser.types import is_type_word
from irlens.llvm.tables.attributes import ATTRIBUTES
from irlens.llvm.tables.keywords import FAST_MATH_FLAGS, FLAGS, RESERVED
from irlens.llvm.type_rules import KIND_NAMES
from irlens.llvm.types import FloatType, IntType, LLVMType, PointerType, scalar_of

if TYPE_CHECKING:
    from irlens.llvm.symbol_table import SymbolTable

FAST_MATH = frozenset(FAST_MATH_FLAGS)
WRAPS = frozenset({"nuw", "nsw"})


class Argument(NamedTuple):
    type: LLVMType
    value: Metadata
    """None for a local value."""
    attributes: Attributes
    declared: Attributes
    """The attributes of the callee's parameter."""
    first: int
    last: int

    @property
    def is_literal(self) -> bool:
        """As `immarg` needs. A constant expression may be folded to a number."""
        return isinstance(self.value, IntConstant | FloatConstant | Null | Expression)


class Bundle(NamedTuple):
    tag: str
    operands: tuple[tuple[LLVMType, Metadata], ...]
    at: int


class CallSite(NamedTuple):
    """A call as it is written, without what its callee adds. Places are tokens."""

    callee_at: int
    last: int
    """The end of its attributes."""
    signature: Signature | None
    constraints: str | None
    """Of inline assembly."""
    result_attributes: Attributes
    attributes: Attributes
    arguments: list[Argument]
    bundles: tuple[Bundle, ...]


class InstructionSpec(OpSpec):
    read: Callable[[InstructionParser], LLVMType]
    """Reads what follows the opcode, and gives the type of the result."""
    flags: frozenset[str] = frozenset()
    operator: Operator | None = None


class InstructionParser(AttributeParser):
    spec: InstructionSpec
    call: CallSite | None = None

    def __init__(self, text: str, symbols: SymbolTable) -> None:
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
        """An unknown word is noted and taken, since it may be a newer LLVM's."""
        found = set()
        while is_word(self.token) and not is_type_word(self.token) and self.token not in until:
            if self.token in self.spec.flags:
                pass
            elif any(self.token in words for words in (FLAGS, ATTRIBUTES, RESERVED, CONSTANT_WORDS)):
                raise self.error("invalid-op", f"{self.spec.name} takes no `{self.token}`", self.at)
            else:
                self.unknown_word(self.at, f"flag of {self.spec.name}", [*self.spec.flags, *until])
                self.facts["has_unknown_word"] = True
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

    def wrapped_value(self) -> Constant | None:
        self.wrapped_positions.add(len(self.operand_types))
        return self.operand(self.value_type())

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
        self.list_of("[", "]", self.label)

    def take_comma(self) -> bool:
        """Unless it leads to metadata."""
        return self.token == "," and self.peek()[:1] != "!" and self.take(",")

    def attachments(self) -> None:
        while self.take(","):
            if not self.at_attachment():
                raise self.expected("metadata such as `!dbg`")
            kind, node, _ = self.attachment()
            if kind == "range" and isinstance(node, Reference):
                self.is_particular = True
                listed = node_named(self.symbols, node.name)
                bounds = [x.signed for x in (listed.operands if listed else ()) if isinstance(x, IntConstant)]
                self.facts["range"] = tuple(zip(bounds[::2], bounds[1::2], strict=False))
            elif kind == "llvm.loop" and isinstance(node, Reference):
                self.is_particular = True
                self.facts["must_progress"] = self.symbols.must_progress(node.name)
        self.facts["attachments"] = tuple([attachment.kind for attachment in self.attached])
