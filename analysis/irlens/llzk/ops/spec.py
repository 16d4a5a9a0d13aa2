"""What an entry of the op table says."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, NamedTuple

from irlens.ir.core import Type
from irlens.ir.form import OpSpec
from irlens.ir.meaning import Operator
from irlens.llzk.types import (
    I1,
    INDEX,
    ArrayType,
    FeltType,
    IntegerType,
    PodType,
    StructType,
    TypeVariable,
)


class Kind(NamedTuple):
    """The types that an operand or result may have."""

    description: str
    admits: Callable[[Type], bool]
    dialect: str = ""
    """Whose short form `<...>` may be written for it."""
    only: Type | None = None
    """The one type that it admits, which then need not be written."""


ANY = Kind("any type", lambda type: True)
BOOLEAN = Kind("i1", lambda type: type is I1, only=I1)
AN_INDEX = Kind("index", lambda type: type is INDEX, only=INDEX)
INTEGER = Kind("an integer or index", lambda type: type is INDEX or isinstance(type, IntegerType))
A_FELT = Kind("a felt", lambda type: isinstance(type, FeltType), "felt")
FELT_OR_VARIABLE = Kind("a felt or a type variable", lambda type: isinstance(type, FeltType | TypeVariable))
ARRAY = Kind("an array", lambda type: isinstance(type, ArrayType), "array")
POD = Kind("a pod", lambda type: isinstance(type, PodType), "pod")
STRUCT = Kind("a struct", lambda type: isinstance(type, StructType), "struct")


class Slot(NamedTuple):
    """An operand or result, or a run of them."""

    name: str
    kind: Kind = ANY
    default: Type | str | None = None
    """The type if none is written: this one, or that of the slot with this name."""
    is_many: bool = False


def many(name: str, kind: Kind = ANY) -> Slot:
    return Slot(name, kind, is_many=True)


class Needs(Flag):
    """The permissions that the enclosing function must have."""

    NOTHING = 0
    WITNESS = auto()
    CONSTRAINT = auto()
    NON_NATIVE = auto()


_FIELD = re.compile(r"\{(\w+)(\.type)?(?::\w+)?\}")
_OPTIONAL_ATTRIBUTES = re.compile(r" ?\{attributes\}|\(\? | \?\)")


@dataclass(frozen=True, eq=False)
class LlzkSpec(OpSpec):
    syntax: str = ""
    """What follows the name in the custom form; see `reading/format.py`. Odd ops are in `reading/special.py`,
    and give a `snippet` instead."""
    operands: tuple[Slot, ...] = ()
    results: tuple[Slot, ...] = ()
    required: Mapping[str, Any] = field(default_factory=dict)
    """The attributes that it must have, each with the class of its value."""
    regions: int | None = 0
    """None for any number."""
    needs: Needs = Needs.NOTHING
    operator: Operator | None = None
    is_symbol_table: bool = False
    is_function: bool = False

    def __post_init__(self) -> None:
        if self.syntax and not self.snippet:
            shown = _OPTIONAL_ATTRIBUTES.sub("", self.syntax)
            snippet = _FIELD.sub(lambda part: "${" + part[1] + (part[2] or "") + "}", shown)
            object.__setattr__(self, "snippet", snippet)


BROKEN = LlzkSpec("<broken>", "An op that could not be read.", is_opaque=True)
