"""The source program's types, as debug info describes them. Sizes and offsets are in bits."""

import re
from collections.abc import Callable
from functools import cached_property
from math import prod
from typing import NamedTuple

from irlens.llvm.parser.lexer import unescaped

_MAX_CHAIN_LENGTH = 64
_QUALIFIERS = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_NODE = re.compile(r"![0-9]+")
_FIELD = r'"[^"]*"|(\w+):\s*("[^"]*"|![0-9]+|[-\w]+)'


def fields_in(text: str) -> dict[str, str]:
    """Those of a `!DI` node, each with the first token of its value as it is written."""
    return dict(re.findall(_FIELD, text))


class Member(NamedTuple):
    name: str
    """Empty for a base class, and for an anonymous structure or union."""
    offset: int
    size: int
    type: "DebugNode"


class DebugNode:
    """A variable, a member or a type. `text_of` gives the definition of a node such as `!12`."""

    def __init__(self, text_of: Callable[[str], str], node: str, first_dimension: int = 0) -> None:
        self._text_of = text_of
        self._node = node
        self._first_dimension = first_dimension
        """A row of an array is described by the array's own node."""
        self._fields = fields_in(text_of(node)) if node.startswith("!") else {}
        self.tag = self._fields.get("tag", "").removeprefix("DW_TAG_")
        self.name = unescaped(self._fields.get("name", '""')).decode(errors="replace")

    def __getitem__(self, field: str) -> "DebugNode":
        return DebugNode(self._text_of, self._fields.get(field, ""))

    def number(self, field: str) -> int:
        text = self._fields.get(field, "")
        return int(text) if text.isdecimal() and len(text) < 30 else 0

    @cached_property
    def type(self) -> "DebugNode":
        """Of a variable or member, or what a pointer points to; without typedefs and qualifiers."""
        found = self["type" if "type" in self._fields else "baseType"]
        for _ in range(_MAX_CHAIN_LENGTH):
            if found.tag not in _QUALIFIERS:
                break
            found = found["baseType"]
        return found

    @cached_property
    def size(self) -> int:
        """0 if it is not known."""
        if not self._first_dimension:
            return self.number("size")
        lengths = [each.number("count") for each in self._elements[self._first_dimension :]]
        return prod(lengths) * self.type.size

    @cached_property
    def element(self) -> "DebugNode":
        """Of an array."""
        is_last = self._first_dimension + 1 >= len(self._elements)
        return self.type if is_last else DebugNode(self._text_of, self._node, self._first_dimension + 1)

    @cached_property
    def members(self) -> list[Member]:
        """Those that take room in a structure, class or union."""
        own = (each for each in self._elements if each.tag in ("member", "inheritance"))
        return [
            Member(each.name, each.number("offset"), each.size or each.type.size, each.type)
            for each in own
            if each.size
            or each.tag == "inheritance"
            or (each.type.tag == "array_type" and not each.type.size)
        ]

    @cached_property
    def _elements(self) -> list["DebugNode"]:
        listed = self._text_of(self._fields.get("elements", "")).partition("{")[2]
        return [DebugNode(self._text_of, node) for node in _NODE.findall(listed)]
