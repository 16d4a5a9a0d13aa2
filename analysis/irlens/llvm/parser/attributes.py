"""The parser of attributes, which completes what instructions and entities have in common."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from irlens.llvm.constants import IntConstant
from irlens.llvm.parser.constants import CONSTANT_WORDS
from irlens.llvm.parser.lexer import canonical, is_number, is_string, is_word
from irlens.llvm.parser.metadata import MetadataParser
from irlens.llvm.parser.types import is_type_word
from irlens.llvm.tables.attributes import ARGUMENT_WORDS, ATTRIBUTES, AttributeSpec, Position
from irlens.llvm.tables.keywords import FAST_MATH_FLAGS, FLAGS, RESERVED
from irlens.llvm.types import LLVMType

Attributes = Mapping[str, Any]
"""By name; a string attribute's name keeps its quotes. Most hold True. `byval` and its like hold a type,
`align` and `addrspace` a number, `range` its type and bounds, and any other the tokens in its parentheses."""

IN_HEADER = Position.FUNCTION | Position.HEADER
BEFORE_FUNCTION = Position.LINKAGE | Position.CONVENTION | Position.RESULT
BEFORE_CALLEE = Position.CALL | Position.CONVENTION | Position.RESULT
BEFORE_GLOBAL = Position.LINKAGE | Position.GLOBAL

_PLACES = {
    Position.PARAMETER: "on a parameter",
    Position.FUNCTION: "among a function's attributes",
    Position.PROPERTY: "among a global's properties",
    IN_HEADER: "after a function's parameters",
    BEFORE_FUNCTION: "before a function's result type",
    BEFORE_CALLEE: "before a call's result type",
    BEFORE_GLOBAL: "before a global's kind",
}
_MAY_END_TEXT = (Position.FUNCTION, Position.PROPERTY, IN_HEADER)
_NO_ATTRIBUTES = CONSTANT_WORDS | RESERVED | FLAGS.keys()

# What the tokens in the parentheses must be, joined by spaces. `w` is a word of `ARGUMENT_WORDS`.
_ARGUMENT_PATTERNS = {
    "(BYTES)": "N",
    "(BITS)": "N",
    "(MIN[, MAX])": "N( , N)?",
    "(SIZE[, COUNT])": "N( , N)?",
    "((FROM, TO), ...)": r"\( -?N , -?N \)( , \( -?N , -?N \))*",
    "(EFFECTS)": "(w : )?w( , w : w)*",
    "(COMPONENTS)": "(w : )?w( , (w : )?w)*",
    "(CLASSES)": "N|w( w)*",
    "(MODES)": r"(w : )?w( \| w)?( , w : w( \| w)?)?",
    "(KIND)": "a?sync",
    "(MODEL)": "localdynamic|initialexec|localexec",
    "($NAME)": r"\$.+",
    '("KINDS")': '"((alloc|realloc|free|uninitialized|zeroed|aligned)(,|(?="$)))+"',
}


@lru_cache(maxsize=4096)
def _is_attribute_word(token: str) -> bool:
    return is_word(token) and token not in _NO_ATTRIBUTES and not is_type_word(token)


@cache
def attributes_at(position: Position) -> dict[str, AttributeSpec]:
    return {name: spec for name, spec in ATTRIBUTES.items() if spec.positions.value & position.value}


def has_unknown(attributes: Attributes) -> bool:
    return any(name not in ATTRIBUTES and name[0] != '"' for name in attributes)


class AttributeParser(MetadataParser):
    def attributes(self, position: Position) -> dict[str, Any]:
        """An unknown word is noted and taken, since it may be a newer LLVM's."""
        found: dict[str, Any] = {}
        while (token := self.token) and token[0] not in ",)%@":
            if token[0] == "#" and is_number(token[1:]) and position in _MAY_END_TEXT:
                found.update(self.symbols.attribute_group(canonical(self.advance())))
            elif is_string(token) and position is not Position.PROPERTY:
                self.advance()
                found[token] = self.string()[1:-1] if self.take("=") else True
            elif not _is_attribute_word(token):
                break
            elif spec := attributes_at(position).get(token):
                found[token] = self._attribute(spec)
            elif token[:2] == "cc" and is_number(token[2:]) and Position.CONVENTION in position:
                found["cc"] = self.advance()[2:]
            elif position in _MAY_END_TEXT and self.starts_line():
                break  # More likely a misspelt instruction or entity.
            else:
                found[token] = self._unexpected_attribute(position)
        return found

    def _unexpected_attribute(self, position: Position) -> Any:
        if self.token in ATTRIBUTES:
            self.note("syntax-error", f"`{self.token}` cannot stand {_PLACES[position]}", self.at)
            return self._attribute(ATTRIBUTES[self.token])
        flags = FAST_MATH_FLAGS if position == BEFORE_CALLEE else ()
        self.unknown_word(self.at, "attribute", [*attributes_at(position), *flags, *_NO_ATTRIBUTES])
        self.advance()
        if self.take("="):
            return self.number()
        return tuple(self.pass_brackets()) if self.token == "(" else True

    def _attribute(self, spec: AttributeSpec) -> Any:
        if spec.name == "addrspace":
            return self.address_space()
        if spec.name == "align":
            return self.alignment()
        self.advance()
        arguments = spec.arguments
        if not arguments or (arguments[0] == "[" and self.token != "("):
            return True
        if arguments[0] == '"':
            return self.string()
        if arguments == "CONSTANT":
            return self.typed_constant()[1].name
        if arguments == "N" or (spec.name == "alignstack" and self.take("=")):
            return self.number()
        if self.token != "(":
            raise self.expected("`(`")
        if arguments == "(TYPE)":
            self.advance()
            type = self.type()
            self.expect(")")
            return type
        return self._range() if spec.name == "range" else self._arguments(spec)

    def _arguments(self, spec: AttributeSpec) -> tuple[str, ...]:
        first, written = self.at, spec.arguments.strip("[]")
        tokens, pattern = self.pass_brackets(), _ARGUMENT_PATTERNS[written]
        if not re.fullmatch(pattern.replace("w", "[a-z]\\w*").replace("N", "[0-9]{1,20}"), " ".join(tokens)):
            raise self.error("syntax-error", f"this attribute is written `{spec.name}{written}`", first - 1)
        for at, token in enumerate(tokens, first + 1):
            if "w" in pattern and is_word(token) and token not in ARGUMENT_WORDS[spec.name]:
                self.unknown_word(at, f"part of `{spec.name}`", ARGUMENT_WORDS[spec.name])
        return tuple(tokens)

    def _range(self) -> tuple[LLVMType, int, int]:
        self.expect("(")
        first = self.at
        type, low = self.typed_constant()
        self.expect(",")
        high = self.constant(type)
        if not (isinstance(low, IntConstant) and isinstance(high, IntConstant)):
            raise self.error("type-mismatch", "the bounds of a range are integers", first)
        self.require(low is not high or not low.value, "the bounds of a range must differ", first)
        self.expect(")")
        return type, low.value, high.value

    def alignment(self) -> int:
        self.expect("align")
        is_bracketed = self.take("(")
        if not is_bracketed:
            self.take("=")
        first, alignment = self.at, self.number("an alignment")
        is_legal = 0 < alignment <= 1 << 32 and not alignment & (alignment - 1)
        self.require(is_legal, "an alignment is a power of two, up to 2^32", first, "invalid-op")
        if is_bracketed:
            self.expect(")")
        return alignment
