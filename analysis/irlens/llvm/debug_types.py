"""The source program's types, as debug info describes them. Sizes and offsets are in bits."""

from collections.abc import Callable
from functools import cached_property
from math import prod

from irlens.adt.named_tuple import NamedTuple
from irlens.llvm.metadata import Enumerators, MDNode, Metadata, Reference
from irlens.llvm.parser.lexer import unescaped

_MAX_CHAIN_LENGTH = 64
_QUALIFIERS = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")


class Member(NamedTuple):
    name: str
    """Empty for a base class, and for an anonymous structure or union."""
    offset: int
    size: int
    type: "DebugNode"


class DebugNode:
    """A variable, a member or a type. `node_of` gives the node of a name such as `!12`."""

    def __init__(
        self, node_of: Callable[[str], MDNode | None], node: Metadata, first_dimension: int = 0
    ) -> None:
        self._node_of = node_of
        found = node_of(node.name) if isinstance(node, Reference) else node
        self._node = found if isinstance(found, MDNode) else MDNode("", False)
        self._first_dimension = first_dimension
        """A row of an array is described by the array's own node."""
        tag, name = self._node.fields.get("tag"), self._node.fields.get("name", "")
        self.tag = tag.words[0].removeprefix("DW_TAG_") if isinstance(tag, Enumerators) else ""
        self.name = unescaped(f'"{name}"').decode(errors="replace")

    def __getitem__(self, field: str) -> "DebugNode":
        return DebugNode(self._node_of, self._node.fields.get(field))

    def number(self, field: str) -> int:
        return max(number, 0) if isinstance(number := self._node.fields.get(field), int) else 0

    @cached_property
    def type(self) -> "DebugNode":
        """Of a variable or member, or what a pointer points to; without typedefs and qualifiers."""
        found = self["type" if "type" in self._node.fields else "baseType"]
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
        return self.type if is_last else DebugNode(self._node_of, self._node, self._first_dimension + 1)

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
        return [DebugNode(self._node_of, node) for node in self["elements"]._node.operands]
