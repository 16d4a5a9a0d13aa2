"""The parser of top-level entities, and of the headers of functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Constant
from irlens.llvm.constants import Global
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.metadata import Metadata
from irlens.llvm.parser.attributes import (
    BEFORE_FUNCTION,
    BEFORE_GLOBAL,
    IN_HEADER,
    AttributeParser,
    Attributes,
)
from irlens.llvm.parser.lexer import ParseDiagnostic, canonical, is_hole, is_number, is_string, is_word
from irlens.llvm.parser.metadata import Attachment
from irlens.llvm.tables.attributes import ATTRIBUTES, LINKAGES, Position
from irlens.llvm.tables.keywords import COMDAT_KINDS
from irlens.llvm.types import (
    TOKEN,
    X86_AMX,
    FunctionType,
    LLVMType,
    PointerType,
    StructType,
    is_value_type,
)

if TYPE_CHECKING:
    from irlens.llvm.symbol_table import SymbolTable

_GLOBAL_KINDS = {"global": "variable", "constant": "constant", "alias": "alias", "ifunc": "ifunc"}


class Signature(NamedTuple):
    type: FunctionType
    attributes: Attributes
    """Of the function itself, from its attribute groups too; also its linkage and calling convention."""
    result_attributes: Attributes
    parameter_attributes: tuple[Attributes, ...]


class Header(NamedTuple):
    """A function's header, or a global up to its initialiser. What could not be read is None."""

    declared: Global | None
    signature: Signature | None
    tokens: list[str]
    diagnostics: list[ParseDiagnostic]
    attached: tuple[Attachment, ...]
    name_at: int
    parameter_names: dict[int, int]
    """The parameter that a token names."""
    parameter_spans: list[tuple[int, int]]
    """The first and the last token of each parameter."""


class GlobalParts(NamedTuple):
    declared: Global
    attributes: Attributes
    value: Constant | None
    """Its initialiser, or what an alias stands for."""


class EntityParser(AttributeParser):
    def __init__(self, text: str, symbols: SymbolTable) -> None:
        super().__init__(text, symbols)
        self.defined_type: LLVMType | None = None
        self._declared: Global | None = None
        self._signature: Signature | None = None
        self._parameter_names: dict[int, int] = {}
        self._parameter_spans: list[tuple[int, int]] = []
        self._name_at = 0
        self._prefixes: Attributes = {}

    def head(self) -> Header:
        self.looks_up_globals = False
        is_function = self.token in ("define", "declare")
        with self.noting_error():
            if is_function:
                self._function_header()
            else:
                self._global_head()
        tokens = self.tokens if is_function else []
        places = self._name_at, self._parameter_names, self._parameter_spans
        return Header(self._declared, self._signature, tokens, self.diagnostics, self.attached, *places)

    def _function_header(self) -> None:
        is_definition = self.advance() == "define"
        while not is_definition and self.at_attachment():
            self.attachment()
        leading = self.attributes(BEFORE_FUNCTION)
        first, result = self.at, self.type()
        self.check_result_type(result, first)
        if self.token[:1] != "@" or len(self.token) == 1:
            raise self.expected("the function's name")
        self._name_at, name = self.at, canonical(self.advance())
        types, attributes, is_variadic = self._parameters()
        trailing = self.attributes(IN_HEADER)
        type = FunctionType(result, tuple(types), is_variadic)
        space = trailing.get("addrspace", self.symbols.layout().address_spaces["P"])
        linkage = _linkage(leading, is_definition)
        pointer = self.pointer_to(type, space)
        self._declared = Global(pointer, name, "function", type, trailing.get("align"), linkage)
        self._signature = Signature(type, {**_function_part(leading), **trailing}, leading, tuple(attributes))
        while is_definition and self.at_attachment():
            self.attachment()
        self._check_comdat(trailing, name)
        self.expect_end()

    def _parameters(self) -> tuple[list[LLVMType], list[Attributes], bool]:
        types: list[LLVMType] = []
        attributes: list[Attributes] = []
        self.expect("(")
        while self.has_next(")", not types):
            if self.take("..."):
                self.expect(")")
                return types, attributes, True
            first = self.at
            types.append(self.parameter_type())
            attributes.append(self.attributes(Position.PARAMETER))
            self._parameter_spans.append((first, self.at - 1))
            if self.token[:1] == "%" and is_hole(self.token):
                self._parameter_names[self.at] = len(types) - 1
                self.advance()
        return types, attributes, False

    def _check_comdat(self, attributes: Attributes, owner: str) -> None:
        if "comdat" in attributes:
            is_implied = attributes["comdat"] is True
            name = "$" + owner[1:] if is_implied else canonical(attributes["comdat"][0])
            if not self.symbols.is_defined(name):
                at = self.tokens.index("comdat") + (0 if is_implied else 2)
                message = f"the comdat {name} is not defined"
                self.diagnostics.append(ParseDiagnostic("undefined-name", message, at, at, cause=name))

    def _global_head(self) -> LLVMType | None:
        """Reads up to the initialiser, and gives its type if one is due."""
        name = canonical(self.advance())
        self.expect("=")
        attributes = self._prefixes = self.attributes(BEFORE_GLOBAL)
        if self.token not in _GLOBAL_KINDS:
            raise self.expected("`global`, `constant`, `alias` or `ifunc`")
        kind = _GLOBAL_KINDS[self.advance()]
        first, type = self.at, self.type()
        if kind in ("alias", "ifunc"):
            return self._alias_head(name, kind, type)
        self.require(
            is_value_type(type) and type not in (TOKEN, X86_AMX), f"a global cannot hold {type}", first
        )
        pointer = self.pointer_to(type, attributes.get("addrspace", 0))
        linkage = _linkage(attributes, "external" not in attributes)
        self._declared = Global(pointer, name, kind, type, self._later_alignment(), linkage)
        return None if "external" in attributes or "extern_weak" in attributes else type

    def _alias_head(self, name: str, kind: str, type: LLVMType) -> LLVMType | None:
        self.expect(",")
        first = self.at
        is_bare = self.token in ("bitcast", "getelementptr", "addrspacecast", "inttoptr")
        target = self._skimmed_type() if is_bare else self.type()
        if not isinstance(target, PointerType):
            raise self.error("type-mismatch", f"the target of an {kind} must be a pointer", first)
        pointer = self.pointer_to(type, target.address_space)
        self._declared = Global(pointer, name, kind, type, None, _linkage(self._prefixes, True))
        return target

    def _skimmed_type(self) -> LLVMType:
        """The type of the expression that is next, found without a look at the globals in it."""
        first = self.at
        if self.token == "getelementptr":
            while self.token and self.advance() != "(":
                pass
            self.type()
            self.expect(",")
        else:
            self.move_to(
                max((at + 1 for at, token in enumerate(self.tokens) if token == "to"), default=first)
            )
        type = self.type()
        self.move_to(first)
        return type

    def _later_alignment(self) -> int | None:
        if "align" not in self.tokens:
            return None
        number = self.tokens[self.tokens.index("align") + 1]
        return int(number) if is_number(number) and len(number) < 12 else None

    def global_definition(self) -> GlobalParts:
        value = None
        if type := self._global_head():
            first, value = self.at, self.constant(type)
            self.require(type.is_sized, f"{type} has no size", first)
        attributes = dict(self._prefixes)
        while self.take(","):
            if self.at_attachment():
                self.attachment()
            elif properties := self.attributes(Position.PROPERTY):
                self._check_comdat(properties, canonical(self.tokens[0]))
                attributes.update(properties)
            else:
                raise self.expected("a property of the global")
        self.attributes(Position.FUNCTION)
        assert self._declared
        return GlobalParts(self._declared, attributes, value)

    def type_definition(self) -> None:
        name = canonical(self.advance())
        self.expect("=", "type")
        type = StructType(None, False, name) if self.take("opaque") else self.type()
        if isinstance(type, StructType) and not type.name:
            type = StructType(type.fields, type.is_packed, name)
        self.defined_type = type

    def comdat_definition(self) -> None:
        self.advance()
        self.expect("=", "comdat")
        if self.token not in COMDAT_KINDS:
            raise self.expected(f"one of {', '.join(COMDAT_KINDS)}")
        self.advance()

    def attribute_group(self) -> Attributes:
        self.expect("attributes")
        if self.token[:1] != "#" or not is_number(self.token[1:]):
            raise self.expected("a number such as `#0`")
        self.advance()
        self.expect("=", "{")
        if nested := next((at for at, t in enumerate(self.tokens) if at > 1 and t[:1] == "#"), None):
            raise self.error("syntax-error", "an attribute group cannot name another", nested, nested)
        attributes = self.attributes(Position.FUNCTION)
        self.expect("}")
        return attributes

    def metadata_definition(self) -> Metadata:
        self.advance()
        self.expect("=")
        if not (self.token in ("!", "distinct") or self.at_attachment()) or is_string(self.peek()):
            raise self.expected("`!{` or a specialised node")
        return self.metadata()

    def summary_entry(self) -> None:
        self.advance()
        self.expect("=")
        if not is_word(self.token):
            raise self.expected("the kind of summary")
        self.advance()
        self.expect(":")
        if self.token == "(":
            self.pass_brackets()
        else:
            self.number()

    def directive(self) -> None:
        word = self.advance()
        if word == "module":
            self.expect("asm")
            if self.token == "(":
                self.pass_brackets()
            self.string()
            while is_string(self.token):
                self.advance()
        elif word == "source_filename":
            self.expect("=")
            self.string()
        elif word == "target":
            self._target()
        else:
            # The order of use lists, and `deplibs`, say nothing about the program.
            self.move_to(self.tokens.index(""))

    def _target(self) -> None:
        if self.token not in ("triple", "datalayout"):
            raise self.expected("`triple` or `datalayout`")
        is_layout = self.advance() == "datalayout"
        self.expect("=")
        first, description = self.at, self.string()[1:-1]
        try:
            layout = DataLayout(description if is_layout else "")
        except ValueError as error:
            raise self.error("syntax-error", str(error), first) from None
        for item in layout.unknown_specifiers[:1]:
            self.note("unknown-keyword", f"irlens does not know `{item}`, and so knows no offsets", first)

    def stray_text(self) -> None:
        raise self.expected("a definition or declaration")


PARSE_BY_KIND: dict[str, Callable[[EntityParser], object]] = {
    "global_definition": EntityParser.global_definition,
    "type_definition": EntityParser.type_definition,
    "comdat_definition": EntityParser.comdat_definition,
    "attribute_group": EntityParser.attribute_group,
    "metadata_definition": EntityParser.metadata_definition,
    "summary_entry": EntityParser.summary_entry,
    "directive": EntityParser.directive,
    "stray_text": EntityParser.stray_text,
}


def _linkage(attributes: Attributes, is_definition: bool) -> str:
    written = next((name for name in attributes if name in LINKAGES and name != "external"), "")
    return written or ("" if is_definition else "external")


def _function_part(leading: Attributes) -> Attributes:
    """Of the words before the result type, those that speak of the function rather than its result."""
    return {
        name: argument
        for name, argument in leading.items()
        if name in LINKAGES or (name in ATTRIBUTES and ATTRIBUTES[name].positions is Position.CONVENTION)
    }
