"""Attribute values. Strings, Booleans, floats, tuples, dictionaries and types stand for themselves."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import dataclass_transform

from irlens.ir.core import Type
from irlens.syntax.encoding import raw_bytes
from irlens.syntax.patterns import lazy_pattern

_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_ESCAPE = lazy_pattern(rb"\\([0-9A-Fa-f]{2}|.)")
_ESCAPED = {b"n": b"\n", b"t": b"\t"}


class Marker(Enum):
    UNIT = "unit"
    DYNAMIC = "?"

    def __str__(self) -> str:
        return self.value


UNIT = Marker.UNIT
DYNAMIC = Marker.DYNAMIC


def quote(text: str) -> str:
    stored = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in stored) + '"'


def unquote(literal: str) -> str:
    if "\\" not in literal and literal.isascii():
        return literal[1:-1]

    def meaning(escape: re.Match[bytes]) -> bytes:
        return (
            bytes.fromhex(escape[1].decode()) if len(escape[1]) == 2 else _ESCAPED.get(escape[1], escape[1])
        )

    return _ESCAPE.sub(meaning, raw_bytes(literal[1:-1])).decode(errors="surrogateescape")


def spell_symbol(name: str) -> str:
    return "@" + (name if _BARE_NAME.fullmatch(name) else quote(name))


@dataclass_transform(eq_default=False)
class _Compound:
    """Equal if its parts are, and never changed. Importing `dataclasses` would slow down every start."""

    def __init__(self, *parts: object) -> None:
        vars(self).update(zip(type(self).__annotations__, parts, strict=False))
        self._parts = parts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._parts)


class SymbolRef(_Compound):
    path: tuple[str, ...]

    def __str__(self) -> str:
        return "::".join(map(spell_symbol, self.path))


class Typed(_Compound):
    """A number or string with its type. An integer that is written without one has `i64`."""

    value: int | float | str
    type: Type

    def __str__(self) -> str:
        return f"{quote(self.value) if isinstance(self.value, str) else self.value} : {self.type}"


class FeltConstant(_Compound):
    value: int
    type: Type

    def __str__(self) -> str:
        return f"#felt<const {self.value} : {self.type}>"


class Field(_Compound):
    name: str
    prime: int


class OtherAttribute(_Compound):
    """One that irlens keeps as text, such as `#llzk.loopbounds<...>`, `#bool<cmp lt>` or a location."""

    name: str
    body: tuple[str, ...] = ()
    """The tokens between its brackets."""


AffineExpression = int | str | tuple[str, "AffineExpression", "AffineExpression"]
"""A number; `d0` or `s0`, whatever the text called them; or an operator with its operands."""


class AffineMap(_Compound):
    dimensions: int
    symbols: int
    results: tuple[AffineExpression, ...]

    def __str__(self) -> str:
        dimensions = ", ".join(f"d{index}" for index in range(self.dimensions))
        symbols = ", ".join(f"s{index}" for index in range(self.symbols))
        results = ", ".join(map(_spell_affine, self.results))
        return f"affine_map<({dimensions}){f'[{symbols}]' if symbols else ''} -> ({results})>"

    def apply(self, operands: Sequence[int]) -> list[int]:
        """`operands` are the dimensions, then the symbols. May raise `ZeroDivisionError`."""
        return [self._value(result, operands) for result in self.results]

    def _value(self, expression: AffineExpression, operands: Sequence[int]) -> int:
        if isinstance(expression, int):
            return expression
        if isinstance(expression, str):
            return operands[int(expression[1:]) + (self.dimensions if expression[0] == "s" else 0)]
        left, right = self._value(expression[1], operands), self._value(expression[2], operands)
        match expression[0]:
            case "+":
                return left + right
            case "-":
                return left - right
            case "*":
                return left * right
            case "mod":
                return left % right
            case "floordiv":
                return left // right
        return -(-left // right)


def _spell_affine(expression: AffineExpression) -> str:
    if not isinstance(expression, tuple):
        return str(expression)
    left, right = (f"({_spell_affine(e)})" if isinstance(e, tuple) else str(e) for e in expression[1:])
    return f"{left} {expression[0]} {right}"


Dimension = int | SymbolRef | AffineMap | Marker
Parameter = Dimension | FeltConstant | Type
