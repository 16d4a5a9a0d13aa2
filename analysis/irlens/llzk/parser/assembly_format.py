"""Reading an op's custom form by the `syntax` of its table entry.

In a syntax, `{lhs}` is an operand slot, `{lhs.type}` the type of an operand or result slot, `{key:kind}` an
attribute, and `(? ... ?)` a group that is read if its first token is there. `{attributes}` places the
dictionary, which otherwise comes last. Everything else stands for itself.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.attributes import UNIT, OtherAttribute
from irlens.llzk.ops.spec import BOOLEAN_LIKE, LlzkSpec, Slot
from irlens.llzk.ops.table import FELT_COMPARISONS, INTEGER_COMPARISONS
from irlens.llzk.parser.lexer import is_string
from irlens.llzk.parser.op_reader import OpReader
from irlens.llzk.types import I1, ArrayType, shaped_like

_ELEMENT = re.compile(r"\(\?|\?\)|\{[\w.:]+\}|->|\w+|\S")
_OVERFLOW = ("assert", "sat", "wrap", "trunc")
_ROUNDING = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


class _AttributeKind(NamedTuple):
    read: Callable[[OpReader], Any]
    """Gives the attribute's value, or None if it is no attribute."""
    starts: tuple[str, ...] = ()


def _flags(reader: OpReader) -> OtherAttribute:
    name = reader.advance()
    if reader.next != "<":
        raise reader.expected("`<`")
    return OtherAttribute(f"#arith.{name}", reader.skip_brackets())


def _relation(reader: OpReader) -> str:
    is_quoted = is_string(reader.next) and reader.next[1:-1] in INTEGER_COMPARISONS
    return reader.string() if is_quoted else reader.word(*INTEGER_COMPARISONS)


_ATTRIBUTE_KINDS = {
    "name": _AttributeKind(OpReader.name),
    "symbol": _AttributeKind(OpReader.symbol),
    "string": _AttributeKind(OpReader.string),
    "type": _AttributeKind(OpReader.type),
    "word": _AttributeKind(lambda reader: reader.string() if is_string(reader.next) else reader.word()),
    "comparison": _AttributeKind(lambda reader: reader.word(*FELT_COMPARISONS)),
    "relation": _AttributeKind(_relation),
    "overflow": _AttributeKind(OpReader.word, _OVERFLOW),
    "rounding": _AttributeKind(OpReader.word, _ROUNDING),
    "overflow_flags": _AttributeKind(_flags, ("overflow",)),
    "fastmath_flags": _AttributeKind(_flags, ("fastmath",)),
    **{
        word: _AttributeKind(lambda reader: reader.word() and UNIT, (word,))
        for word in ("const", "exact", "nneg")
    },
    "region": _AttributeKind(OpReader.region),
    "maps": _AttributeKind(OpReader.braced_map_groups),
}


class _Reading:
    """The state of reading one op."""

    def __init__(self, reader: OpReader, spec: LlzkSpec) -> None:
        self.reader = reader
        self.slots = {slot.name: slot for slot in spec.operands + spec.results}
        self.positions: dict[str, list[int]] = {}
        self.types: dict[str, Type] = {}

    def type_of(self, slot: Slot) -> Type:
        if slot.name in self.types:
            return self.types[slot.name]
        if isinstance(slot.default, str):
            other = self.type_of(self.slots[slot.default])
            return shaped_like(other, I1) if slot.kind is BOOLEAN_LIKE else other
        if slot.name == "subarray" and isinstance(array := self.types["array"], ArrayType):
            return array.indexed(len(self.positions["indices"]))
        return slot.default or slot.kind.only or UNKNOWN


class _Element(NamedTuple):
    read: Callable[[_Reading], None]
    starts: tuple[str, ...] = ()


def read_by_syntax(reader: OpReader, spec: LlzkSpec) -> None:
    reading = _Reading(reader, spec)
    for element in _compiled(spec.syntax):
        element.read(reading)
    for slot in spec.operands:
        for position in reading.positions[slot.name]:
            reader.operand_types[position] = reading.type_of(slot)
    reader.results += map(reading.type_of, spec.results)


@cache
def _compiled(syntax: str) -> list[_Element]:
    complete = syntax if "{attributes}" in syntax else syntax + "{attributes}"
    return _sequence(iter(_ELEMENT.findall(complete)))


def _sequence(parts: Iterator[str]) -> list[_Element]:
    elements = []
    for part in parts:
        if part == "?)":
            break
        elements.append(_optional(_sequence(parts)) if part == "(?" else _element(part))
    return elements


def _optional(elements: list[_Element]) -> _Element:
    def read(reading: _Reading) -> None:
        if reading.reader.next in elements[0].starts:
            for element in elements:
                element.read(reading)

    return _Element(read)


def _element(part: str) -> _Element:
    if part[0] != "{":
        return _Element(lambda reading: reading.reader.expect(part), (part,))
    if part == "{attributes}":
        return _Element(lambda reading: reading.reader.more_attributes())
    name, _, kind = part[1:-1].removesuffix(".type").partition(":")

    def attribute(reading: _Reading) -> None:
        reader = reading.reader
        if (value := reader.value_of(name, lambda: _ATTRIBUTE_KINDS[kind].read(reader))) is not None:
            reader.attributes[name] = value

    def type(reading: _Reading) -> None:
        reading.types[name] = reading.reader.type(reading.slots[name].kind.dialect)

    def operand(reading: _Reading) -> None:
        reader = reading.reader
        reading.positions[name] = reader.operands() if reading.slots[name].is_many else [reader.operand()]

    if kind:
        return _Element(attribute, _ATTRIBUTE_KINDS[kind].starts)
    return _Element(type if part.endswith(".type}") else operand)
