"""Declarative assembly formats: parses an op's custom form by the `syntax` of its table entry.

In a syntax, `{lhs}` is an operand slot, `{lhs.type}` the type of an operand or result slot, `{key:kind}` an
attribute, and `(? ... ?)` a group that is read if its first token is there. `{attributes}` places the
dictionary, which otherwise comes last. `{slot:bound}` is operands that each give a block argument its first
value, and `{slot.type:results}` what follows an arrow. Everything else stands for itself.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import UNKNOWN, Type
from irlens.llzk.attributes import UNIT, OtherAttribute
from irlens.llzk.ops.spec import BOOLEAN_LIKE, LlzkSpec, Slot
from irlens.llzk.ops.table import FELT_COMPARISONS, INTEGER_COMPARISONS
from irlens.llzk.parser.lexer import is_string
from irlens.llzk.parser.op_parser import OpAsmParser
from irlens.llzk.types import I1, ArrayType, shaped_like

_ELEMENT = re.compile(r"\(\?|\?\)|\{[\w.:]+\}|->|\w+|\S")
_OVERFLOW = ("assert", "sat", "wrap", "trunc")
_ROUNDING = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


class _AttributeKind(NamedTuple):
    read: Callable[[OpAsmParser], Any]
    """Gives the attribute's value, or None if it is no attribute."""
    starts: tuple[str, ...] = ()


def _flags(reader: OpAsmParser) -> OtherAttribute:
    name = reader.advance()
    if reader.next != "<":
        raise reader.expected("`<`")
    return OtherAttribute(f"#arith.{name}", reader.skip_brackets())


def _relation(reader: OpAsmParser) -> str:
    is_quoted = is_string(reader.next) and reader.next[1:-1] in INTEGER_COMPARISONS
    return reader.string() if is_quoted else reader.word(*INTEGER_COMPARISONS)


_ATTRIBUTE_KINDS = {
    "name": _AttributeKind(OpAsmParser.name),
    "symbol": _AttributeKind(OpAsmParser.symbol),
    "string": _AttributeKind(OpAsmParser.string),
    "type": _AttributeKind(OpAsmParser.type),
    "word": _AttributeKind(lambda reader: reader.string() if is_string(reader.next) else reader.word()),
    "comparison": _AttributeKind(lambda reader: reader.word(*FELT_COMPARISONS)),
    "relation": _AttributeKind(_relation),
    "overflow": _AttributeKind(OpAsmParser.word, _OVERFLOW),
    "rounding": _AttributeKind(OpAsmParser.word, _ROUNDING),
    "overflow_flags": _AttributeKind(_flags, ("overflow",)),
    "fastmath_flags": _AttributeKind(_flags, ("fastmath",)),
    **{
        word: _AttributeKind(lambda reader: reader.word() and UNIT, (word,))
        for word in ("const", "exact", "nneg", "unsigned", "no_inline")
    },
    "region": _AttributeKind(OpAsmParser.region),
    "keyword": _AttributeKind(OpAsmParser.keyword_attributes),
    "maps": _AttributeKind(OpAsmParser.braced_map_groups),
}


class _Reading:
    """The state of reading one op."""

    def __init__(self, reader: OpAsmParser, spec: LlzkSpec) -> None:
        self.reader = reader
        self.slots = {slot.name: slot for slot in spec.operands + spec.results}
        self.positions: dict[str, list[int]] = {}
        self.types: dict[str, Type] = {}
        self.lists: dict[str, tuple[list[Type], int]] = {}
        """The types of a run of operands or results, and the token at which they start."""

    def type_of(self, slot: Slot) -> Type:
        if slot.name in self.types:
            return self.types[slot.name]
        if isinstance(slot.default, str):
            other = self.type_of(self.slots[slot.default])
            return shaped_like(other, I1) if slot.kind is BOOLEAN_LIKE else other
        if slot.name == "subarray" and isinstance(array := self.types["array"], ArrayType):
            return array.indexed(len(self.positions["indices"]))
        if slot.name == "elements" and isinstance(array := self.types["array"], ArrayType):
            return array.element
        return slot.default or slot.kind.only or UNKNOWN


class _Element(NamedTuple):
    read: Callable[[_Reading], None]
    starts: tuple[str, ...] = ()


def read_by_syntax(reader: OpAsmParser, spec: LlzkSpec) -> None:
    reading = _Reading(reader, spec)
    for element in _compiled(spec.syntax):
        element.read(reading)
    for slot in spec.operands:
        positions = reading.positions.get(slot.name, [])
        types, first = reading.lists.get(str(slot.default or slot.name)) or (
            [reading.type_of(slot)] * len(positions),
            0,
        )
        reader.give_types(positions, types, first)
    for slot in spec.results:
        reader.results += reading.lists.get(slot.name, ((),))[0] if slot.is_many else [reading.type_of(slot)]
    if reader.argument_types:  # An `scf.for`'s upper bound and step are no argument's first value.
        reader.argument_types = reader.operand_types[2 * (spec.name == "scf.for") :]


@cache
def _compiled(syntax: str) -> list[_Element]:
    complete = syntax if "{attributes" in syntax else syntax + "{attributes}"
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
    field, _, kind = part[1:-1].partition(":")
    name = field.removesuffix(".type")

    def attribute(reading: _Reading) -> None:
        reader = reading.reader
        if (value := reader.value_of(name, lambda: _ATTRIBUTE_KINDS[kind].read(reader))) is not None:
            reader.attributes[name] = value

    def type(reading: _Reading) -> None:
        reader, slot, first = reading.reader, reading.slots[name], reading.reader.index
        if slot.is_many:
            is_result = kind.endswith("results")
            types = (
                reader.result_types()
                if is_result
                else []
                if reader.next == ")"
                else reader.listed(reader.type)
            )
            reading.lists[name] = types, first
        else:
            reading.types[name] = reader.type(slot.kind.dialect)

    def operand(reading: _Reading) -> None:
        reader, read = reading.reader, reading.reader.bound_operand if kind else reading.reader.operand
        is_many = reading.slots[name].is_many
        reading.positions[name] = (
            [read()] if not is_many else reader.listed(read) if reader.next == "%?" else []
        )

    if name != field:
        return _Element(type)
    return (
        _Element(operand, ("%?",))
        if kind in ("", "bound")
        else _Element(attribute, _ATTRIBUTE_KINDS[kind].starts)
    )
