"""Metadata as it is read: nodes, and what their operands may be."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TypeAlias

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Constant
from irlens.llvm.constants import IntConstant

TUPLE = "!{}"
"""The kind of a node that is not specialised."""


class Reference(NamedTuple):
    """A numbered node, as `!7`."""

    name: str


class Enumerators(NamedTuple):
    """A word such as `DW_TAG_member`, or several flags and numbers joined by `|`."""

    words: tuple[str, ...]


class MDNode(NamedTuple):
    kind: str
    """`TUPLE`, or a name such as `!DILocation`."""
    is_distinct: bool
    operands: tuple[Metadata, ...] = ()
    fields: Mapping[str, Metadata] = MappingProxyType({})


Metadata: TypeAlias = "MDNode | Reference | Constant | Enumerators | str | int | None"
"""A string is as it stands between its quotes. A bare number or Boolean occurs only in a specialised node."""


def is_node(operand: Metadata) -> bool:
    return isinstance(operand, MDNode | Reference)


def number_in(operand: Metadata) -> int | None:
    """The value of a typed integer, without a sign."""
    return operand.value if isinstance(operand, IntConstant) else None
