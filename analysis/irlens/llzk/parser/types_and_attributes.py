"""`AsmParser`: parses types, attributes and locations."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from irlens.ir.core import UNKNOWN, Type
from irlens.ir.findings import Finding
from irlens.ir.form import REGION
from irlens.ir.names import undefined_name
from irlens.llzk.attributes import (
    DYNAMIC,
    UNIT,
    AffineMap,
    FeltConstant,
    Field,
    OtherAttribute,
    Parameter,
    SymbolRef,
    Typed,
    quote,
    spell_symbol,
)
from irlens.llzk.form import NameRole, Names
from irlens.llzk.limits import MAX_BITS, MAX_DIMENSIONS
from irlens.llzk.parser.affine import read_affine_map
from irlens.llzk.parser.lexer import NAME_STARTS, Tokens, is_number, is_string, is_symbol, is_word
from irlens.llzk.parser.old_syntax import OLD_KEYS, OLD_TYPES, renamed
from irlens.llzk.types import (
    BUILTIN_FIELDS,
    FELT,
    I64,
    INDEX,
    NONE,
    STRING,
    ArrayType,
    FeltType,
    FunctionType,
    IntegerType,
    LlzkType,
    NamedType,
    PodType,
    ShapedType,
    StructType,
    TypeVariable,
    is_valid,
)
from irlens.syntax.patterns import lazy_pattern

_INTEGER_TYPE = re.compile(r"i[0-9]{1,7}")
_OTHER_BUILTIN_TYPE = lazy_pattern(r"index|none|[su]i[0-9]+|(?:bf|tf|f)[0-9]+\w*")
_SHAPED_TYPES = ("tensor", "vector", "memref", "tuple", "complex")
_SHAPE = lazy_pattern(r"((?:(?:[0-9]+|\[[0-9]+\]|[?*])x)*+)(!?[\w$]+)(,.*)?")
_BRACKETED_ATTRIBUTES = ("dense", "dense_resource", "sparse", "affine_set", "strided")
_TYPE_DIALECTS = ("felt", "array", "pod", "struct", "poly", "string", "llzk")
_GENERIC_DYNAMIC = -(1 << 63)
_NAME_ROLES = {
    "sym_name": NameRole.DEFINITION,
    "member_name": NameRole.FIELD,
    "record_name": NameRole.FIELD,
    "initializedRecords": NameRole.FIELD,
    "path": NameRole.FILE,
}


class Definitions(Protocol):
    """What the text before an op has defined."""

    def alias(self, name: str) -> Any:
        """None if there is no such alias, and `UNKNOWN` if its definition is broken."""

    def alias_names(self) -> Iterable[str]: ...

    def field(self, name: str) -> Field | None: ...


class AsmParser(Tokens):
    """A type with an undefined part reads as `UNKNOWN`, and the problem is noted."""

    def __init__(self, text: str, definitions: Definitions) -> None:
        super().__init__(text)
        self._definitions = definitions
        self.problems: list[Finding] = []
        self.fields: list[Field] = []
        self.braces: list[bool] = []
        self._names: dict[int, NameRole | PodType] = {}

    def value_of(self, key: str, read: Callable[[], Any]) -> Any:
        """Reads the attribute `key`, and notes the role of the names in it."""
        first, value = self.index, read()
        if key in _NAME_ROLES:
            self._names |= dict.fromkeys(range(first, self.index), _NAME_ROLES[key])
        return value

    def names(self) -> Names:
        if not self._names:
            return ()
        return [self._names.get(at) for at, token in enumerate(self.tokens[:-1]) if token[0] in NAME_STARTS]

    def type(self, dialect: str = "") -> Type:
        """With a `dialect`, its short form `<...>` is read too."""
        token, first = self.next, self.index
        if token[:1] == "!" and "." not in token and self.ahead(1) != "<" and len(token) > 1:
            aliased = self._alias()
            return aliased if isinstance(aliased, Type) else UNKNOWN
        if token == "index":
            self.advance()
            return INDEX
        with self.nested():
            type = self._type_body(dialect, first) if dialect and token == "<" else self._spelled_type()
        if isinstance(type, LlzkType) and type.depth > 1:
            self.limit_depth(type.depth)
        if isinstance(type, LlzkType) and not isinstance(type, FunctionType) and UNKNOWN in type.parts():
            return UNKNOWN
        return type

    def result_types(self) -> list[Type]:
        """What follows an arrow."""
        return self.bracketed("(", self.type) if self.next == "(" else [self.type()]

    def function_type(self) -> FunctionType:
        inputs = self.bracketed("(", self.type)
        self.expect("->")
        return FunctionType(tuple(inputs), tuple(self.result_types()))

    def _spelled_type(self) -> Type:
        token, first = self.next, self.index
        if token == "(":
            return self.function_type()
        if not self._starts_type(token):
            raise self.expected("a type")
        self.advance()
        if token in OLD_TYPES:
            self.problems.append(renamed(self.span(first), token, OLD_TYPES[token]))
            token = OLD_TYPES[token]
        dialect, dot, mnemonic = token[1:].partition(".")
        if token[0] != "!" or dialect not in _TYPE_DIALECTS:
            if _INTEGER_TYPE.fullmatch(token):
                return IntegerType(self._limited(int(token[1:]), MAX_BITS, "bits", first))
            has_body = self.next == "<" and (token[0] == "!" or token in _SHAPED_TYPES)
            return self._bracketed_type(token) if has_body else NamedType(token)
        if not dot:
            self.expect("<")
            mnemonic = self.word()
        if mnemonic != ("tvar" if dialect == "poly" else "type") or dialect == "llzk":
            raise self.error("syntax-error", f"the {dialect} dialect has no type `{mnemonic}`", first)
        type = self._type_body(dialect, first)
        if not dot:
            self.expect(">")
        return type

    def _bracketed_type(self, name: str) -> Type:
        body = self.skip_brackets()
        if name in ("vector", "tensor") and (shaped := _SHAPE.fullmatch("".join(body))):
            shape, element, encoding = shaped.groups("")
            if (
                self._starts_type(element)
                and (scalar := AsmParser(element, self._definitions).type()) is not UNKNOWN
            ):
                return ShapedType(f"{name}<{shape}", scalar, encoding + ">")
        return NamedType(f"{name}<{('' if name in _SHAPED_TYPES else ' ').join(body)}>")

    def _limited(self, count: int, most: int, noun: str, first: int) -> int:
        if count > most:
            raise self.error("input-limit", f"this has more than {most:,} {noun}", first)
        return count

    @staticmethod
    def _starts_type(token: str) -> bool:
        if token[:1] == "!":
            return len(token) > 1
        return token in _SHAPED_TYPES or bool(
            _INTEGER_TYPE.fullmatch(token) or _OTHER_BUILTIN_TYPE.fullmatch(token)
        )

    def _type_body(self, dialect: str, first: int) -> Type:
        if dialect == "string":
            return STRING
        if dialect == "felt" and not (self.next == "<" and is_string(self.ahead(1))):
            return FELT
        self.expect("<")
        match dialect:
            case "felt":
                type = self._felt_type()
            case "array":
                type = self._array_type(first)
            case "pod":
                type = self._pod_type()
            case "struct":
                symbol = self.symbol()
                parameters = self.parameters() if self.next == "<" else None
                type = StructType(symbol, parameters)
                if not type.is_valid:
                    raise self.error("type-mismatch", "a struct's argument must be of an LLZK type", first)
            case _:
                type = TypeVariable(self.name())
        self.expect(">")
        return type

    def _felt_type(self) -> Type:
        name = self.string()
        own = next((field for field in self.fields if field.name == name), None)
        if field := BUILTIN_FIELDS.get(name) or self._definitions.field(name) or own:
            return FeltType(field)
        message = f"the field {quote(name)} is neither built in nor declared in `llzk.fields` before this"
        self.problems.append(
            undefined_name(self.span(self.index - 1), quote(name), map(quote, BUILTIN_FIELDS), message)
        )
        return UNKNOWN

    def _array_type(self, first: int) -> Type:
        dimensions = self.listed(self._dimension)
        self._limited(len(dimensions), MAX_DIMENSIONS, "dimensions", first)
        self.expect("x")
        element = self.type()
        if isinstance(element, ArrayType):
            raise self.error("invalid-op", "an array's element cannot be an array: add a dimension", first)
        if not is_valid(element) and element is not NONE:
            raise self.error("type-mismatch", "an array's element must be of an LLZK type, or `none`", first)
        return UNKNOWN if UNKNOWN in dimensions else ArrayType(tuple(dimensions), element)

    def _dimension(self) -> Parameter:
        first = self.index
        if self.next == "x":
            raise self.expected("a dimension")
        dimension = self._parameter()
        if isinstance(dimension, FeltConstant | LlzkType):
            raise self.error("invalid-op", "a dimension is an integer, a symbol, an affine map or `?`", first)
        return dimension

    def _pod_type(self) -> Type:
        records: dict[str, Type] = {}

        def record() -> int:
            at, name = self.index, self.name()
            if name in records:
                message = f"the pod already has a record {spell_symbol(name)}"
                raise self.error("redefined-name", message, self.index - 1)
            self.expect(":")
            records[name] = self.type()
            return at

        declarations = self.bracketed("[", record)
        pod = PodType(tuple(records.items()))
        self._names |= dict.fromkeys(declarations, pod)
        return pod

    def parameters(self) -> tuple[Parameter, ...]:
        """`<[...]>`, as struct types and calls have it."""
        self.expect("<")
        parameters = tuple(self.bracketed("[", self._parameter)) if self.next != ">" else ()
        self.expect(">")
        return parameters

    def _parameter(self) -> Parameter:
        first = self.index
        return DYNAMIC if self.take("?") else self.as_parameter(self.attribute(), first)

    def as_parameter(self, attribute: object, first: int) -> Parameter:
        if isinstance(attribute, Typed) and isinstance(attribute.value, int):
            attribute = attribute.value
        if isinstance(attribute, int):
            if not _GENERIC_DYNAMIC <= attribute < 1 << 64:
                raise self.error("invalid-op", "this number does not fit an index, which has 64 bits", first)
            return DYNAMIC if attribute == _GENERIC_DYNAMIC else int(attribute)
        if isinstance(attribute, AffineMap) and len(attribute.results) != 1:
            raise self.error("invalid-op", "this affine map must have exactly one result", first)
        if not isinstance(attribute, SymbolRef | AffineMap | FeltConstant | Type):
            raise self.error(
                "invalid-op", "expected an integer, a felt, a symbol, a type, a map or `?`", first
            )
        return attribute

    def attribute(self) -> Any:
        token = self.next
        if is_number(token) or token == "-":
            return self._number()
        if is_string(token):
            text = self.string()
            return Typed(text, self.type()) if self.take(":") else text
        if is_symbol(token):
            return self.symbol()
        if token in ("true", "false", "unit"):
            return UNIT if self.advance() == "unit" else token == "true"
        if token == "(" or self._starts_type(token):
            return self.type()
        with self.nested():
            return self._compound_attribute(token)

    def _number(self) -> Typed:
        if "." in self.ahead(self.next == "-") and is_number(self.ahead(self.next == "-")):
            real = -float(self.advance()) if self.take("-") else float(self.advance())
            return Typed(real, self.type() if self.take(":") else NamedType("f64"))
        return Typed(self.integer(), self.type() if self.take(":") else I64)

    def _compound_attribute(self, token: str) -> Any:
        if token == "[":
            return tuple(self.bracketed("[", self.attribute))
        if token in ("{", REGION):
            return self.dictionary()
        if token == "affine_map":
            return read_affine_map(self)
        if token == "loc":
            self.location()
            return OtherAttribute("loc")
        if token == "distinct" and self.ahead(1) == "[":
            self.advance()
            number = self.skip_brackets()
            self.bracketed("<", self.attribute)
            return OtherAttribute(token, number)
        if token == "array":
            return self._dense_array()
        if token[:1] == "#" and len(token) > 1 and token != "#?":
            return self._alias() if "." not in token and self.ahead(1) != "<" else self._dialect_attribute()
        if token not in _BRACKETED_ATTRIBUTES or self.ahead(1) != "<":
            raise self.expected("an attribute")
        return self._dialect_attribute()

    def _dense_array(self) -> tuple[object, ...]:
        self.advance()
        self.expect("<")
        self.type()
        items = self.listed(self.attribute) if self.take(":") else []
        self.expect(">")
        return tuple(item.value if isinstance(item, Typed) else item for item in items)

    def _dialect_attribute(self) -> Any:
        name = self.advance()
        if name == "#felt.field":
            self.expect("<")
            field_name = self.string()
            self.expect(",")
            prime = self.integer()
            self._limited(prime.bit_length(), MAX_BITS, "bits", self.index - 1)
            self.fields.append(Field(field_name, prime))
            self.expect(">")
            return self.fields[-1]
        if name == "#felt" and self.ahead(1) == "const":
            self.index += 2
            constant = self.felt_constant()
            self.expect(">")
            if self.take(":"):
                outer = self.type()
                return FeltConstant(constant.value, outer) if constant.type is FELT else constant
            return constant
        attribute = OtherAttribute(name, self.skip_brackets() if self.next == "<" else ())
        if self.take(":"):
            self.type()
        return attribute

    def felt_constant(self) -> FeltConstant:
        value = self.integer()
        return FeltConstant(value, self.type("felt") if self.take(":") or self.next == "<" else FELT)

    def dictionary(self) -> dict[str, Any]:
        if self.take(REGION):
            self.braces.append(False)
            return {}
        entries: dict[str, Any] = {}

        def entry() -> None:
            if not (is_word(self.next) or is_string(self.next)):
                raise self.expected("an attribute's name")
            key = self.advance() if is_word(self.next) else self.string()
            if key in OLD_KEYS:
                self.problems.append(renamed(self.span(self.index - 1), key, OLD_KEYS[key]))
                key = OLD_KEYS[key]
            if key in entries:
                raise self.error(
                    "redefined-name", f"the attribute {quote(key)} is given twice", self.index - 1
                )
            entries[key] = self.value_of(key, self.attribute) if self.take("=") else UNIT

        self.bracketed("{", entry)
        return entries

    def optional_dictionary(self) -> dict[str, Any]:
        return self.dictionary() if self.next in ("{", REGION) else {}

    def _alias(self) -> Any:
        name = self.advance()
        value = self._definitions.alias(name)
        if value is None:
            known = (other for other in self._definitions.alias_names() if other[0] == name[0])
            message = f"the alias {name} is not defined before this"
            self.problems.append(
                undefined_name(self.span(self.index - 1), name, known, message)._replace(cause=name)
            )
        return UNKNOWN if value is None else value

    def location(self) -> None:
        """Reads `loc(...)` if it is next."""
        if self.take("loc"):
            self.expect("(")
            self._location_body()
            self.expect(")")

    def _location_body(self) -> None:
        with self.nested():
            if self.next[:1] == "#" or self.next == "unknown":
                self.advance()
            elif self.take("callsite"):
                self.expect("(")
                self._location_body()
                self.expect("at")
                self._location_body()
                self.expect(")")
            elif self.take("fused"):
                if self.next == "<":
                    self.skip_brackets()
                self.bracketed("[", self._location_body)
            elif is_string(self.next):
                self._named_location()
            else:
                raise self.expected("a location")

    def _named_location(self) -> None:
        self.string()
        if self.take("("):
            self._location_body()
            self.expect(")")
        elif self.take(":"):
            self.integer()
            if self.take(":"):
                self.integer()
            if self.take("to"):
                if self.next != ":":
                    self.integer()
                self.expect(":")
                self.integer()
