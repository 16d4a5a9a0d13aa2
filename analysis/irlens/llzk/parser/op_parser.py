"""`OpAsmParser`: parses operands, arguments, regions and labels, and records what it has read."""

from typing import Any

from irlens.ir.core import UNKNOWN, Type
from irlens.ir.form import REGION, Hole, Role
from irlens.llzk.form import MapGroup
from irlens.llzk.parser.types_and_attributes import AsmParser, Definitions
from irlens.llzk.types import INDEX


class OpAsmParser(AsmParser):
    def __init__(self, template: str, definitions: Definitions) -> None:
        super().__init__(template, definitions)
        self.roles: dict[int, Hole] = {}
        """By the index of the hole's token."""
        self.operand_types: list[Type] = []
        self.results: list[Type] = []
        self.argument_types: list[Type] = []
        self.attributes: dict[str, Any] = {}
        self.map_groups: list[MapGroup] = []
        self.label_operands: list[int] = []

    def hole(self, role: Role, position: int, placeholder: str = "%?") -> int:
        self.expect(placeholder)
        self.roles[self.index - 1] = Hole(role, position)
        return position

    def operand(self, type: Type = UNKNOWN) -> int:
        """Gives its position, at which its type can be filled in later."""
        position = self.hole(Role.OPERAND, len(self.operand_types))
        self.operand_types.append(type)
        return position

    def operands(self, type: Type = UNKNOWN) -> list[int]:
        """Any number, with commas between them."""
        return self.listed(lambda: self.operand(type)) if self.next == "%?" else []

    def bracketed_operands(self, opener: str, type: Type = UNKNOWN) -> list[int]:
        return self.bracketed(opener, lambda: self.operand(type))

    def argument(self) -> int:
        position = self.hole(Role.ARGUMENT, len(self.argument_types))
        self.argument_types.append(UNKNOWN)
        return position

    def bound_operand(self) -> int:
        """`%argument = %operand`."""
        self.argument()
        self.expect("=")
        return self.operand()

    def typed_argument(self) -> None:
        position = self.argument()
        self.expect(":")
        self.argument_types[position] = self.type()

    def defined_name(self) -> None:
        self.attributes["sym_name"] = self.value_of("sym_name", self.name)

    def label(self) -> None:
        self.hole(Role.LABEL, len(self.label_operands), "^?")
        self.label_operands.append(0)

    def give_types(self, positions: list[int], types: list[Type] | tuple[Type, ...], first: int) -> None:
        """`first` is the index of the token at which the types start."""
        if len(positions) != len(types):
            message = f"expected as many types as values, which is {len(positions)}, found {len(types)}"
            raise self.error("type-mismatch", message, first)
        for position, type in zip(positions, types, strict=True):
            self.operand_types[position] = type

    def typed_operands(self) -> int:
        """`%a, %b : A, B`, or nothing. Gives their number."""
        if positions := self.operands():
            self.expect(":")
            first = self.index
            self.give_types(positions, self.listed(self.type), first)
        return len(positions)

    def signature(self, positions: list[int]) -> None:
        """`: (operand types) -> result types`."""
        self.expect(":")
        first = self.index
        type = self.function_type()
        self.give_types(positions, type.inputs, first)
        self.results += type.results

    def map_group(self) -> None:
        dimensions = self.bracketed_operands("(", INDEX)
        symbols = self.bracketed_operands("[", INDEX) if self.next == "[" else []
        self.map_groups.append(MapGroup(len(dimensions), len(symbols)))

    def braced_map_groups(self) -> None:
        if self.next == "{":
            self.bracketed("{", self.map_group)
        else:
            self.optional_dictionary()

    def region(self) -> None:
        if self.next == "{":
            self.advance()
            raise self.expected("an op")
        self.expect(REGION)
        self.braces.append(True)

    def more_attributes(self) -> None:
        self.attributes |= self.optional_dictionary()

    def keyword_attributes(self) -> None:
        if self.take("attributes"):
            self.attributes |= self.dictionary()
