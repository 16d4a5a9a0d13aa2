"""Op definitions: what an entry of the op table says, as in MLIR's ODS."""

from collections.abc import Callable, Mapping
from enum import Enum, Flag, auto
from types import MappingProxyType
from typing import Any

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type
from irlens.ir.form import OpSpec
from irlens.ir.semantics import Operator
from irlens.llzk.types import (
    I1,
    INDEX,
    ArrayType,
    FeltType,
    IntegerType,
    NamedType,
    PodType,
    StructType,
    TypeVariable,
    is_valid,
    scalar_of,
)
from irlens.syntax.patterns import lazy_pattern


class Kind(NamedTuple):
    """The types that an operand or result may have."""

    description: str
    admits: Callable[[Type], bool]
    dialect: str = ""
    """Whose short form `<...>` may be written for it."""
    only: Type | None = None
    """The one type that it admits, which then need not be written."""


ANY = Kind("any type", lambda type: True)
VALID = Kind("an LLZK type", is_valid)
BOOLEAN = Kind("i1", lambda type: type is I1, only=I1)
AN_INDEX = Kind("index", lambda type: type is INDEX, only=INDEX)
INTEGER = Kind("an integer or index", lambda type: type is INDEX or isinstance(type, IntegerType))
FLOAT = Kind("a float", lambda type: isinstance(type, NamedType) and type.text.startswith(("f", "bf", "tf")))
CONSTANT = Kind(
    "a felt, index, i1 or a type variable",
    lambda type: type in (I1, INDEX) or isinstance(type, FeltType | TypeVariable),
)
A_FELT = Kind("a felt", lambda type: isinstance(type, FeltType), "felt")
FELT_OR_VARIABLE = Kind("a felt or a type variable", lambda type: isinstance(type, FeltType | TypeVariable))
ARRAY = Kind("an array", lambda type: isinstance(type, ArrayType), "array")
POD = Kind("a pod", lambda type: isinstance(type, PodType), "pod")
STRUCT = Kind("a struct", lambda type: isinstance(type, StructType), "struct")


def _elementwise(kind: Kind) -> Kind:
    return Kind(kind.description, lambda type: kind.admits(scalar_of(type)))


BOOLEAN_LIKE, INTEGER_LIKE, FLOAT_LIKE = map(_elementwise, (BOOLEAN, INTEGER, FLOAT))
"""As `arith` takes them: alone, or in a vector or tensor."""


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


PERMISSIONS = {
    Needs.WITNESS: "function.allow_witness",
    Needs.CONSTRAINT: "function.allow_constraint",
    Needs.NON_NATIVE: "function.allow_non_native_field_ops",
}
"""The attribute that grants each."""


class Agreement(Enum):
    UNIFY = "unify"
    EQUAL = "have the same type"


class Ending(Enum):
    """Whether the blocks of an op's regions end in a terminator."""

    NONE = auto()
    WRITTEN = auto()
    IMPLIED = auto()  # the custom form may leave it out


FORWARDED = "{attributes} (? {values} : {values.type} ?)"
"""The syntax of a terminator."""
_FIELD = lazy_pattern(r"\{(\w+)(\.type)?(?::\w+)?\}")
_OPTIONAL_ATTRIBUTES = lazy_pattern(r" ?\{(?:attributes|\w+:maps)\}|\(\? \{\w+:\w+\} \?\)|\(\? | \?\)")
_SHOWN = {
    "sym_name": "name",
    "record_name": "record",
    "member_name": "member",
    "name_ref": "global",
    "const_name": "parameter",
    "type_opt": "type",
    "msg": "message",
}
"""What a snippet calls an attribute."""


class LlzkSpec(OpSpec):
    _POSITIONAL = ("name", "summary", "syntax")

    syntax: str = ""
    """What follows the name in the custom form; see `parser/assembly_format.py`. Odd ops are read by
    `parser/custom_forms.py` and give a `snippet`; their `syntax`, if any, is only for printing."""
    operands: tuple[Slot, ...] = ()
    results: tuple[Slot, ...] = ()
    required: Mapping[str, Any] = MappingProxyType({})
    """The attributes that it must have, each with the class of its value."""
    regions: int | None = 0
    """None for any number."""
    ending: Ending = Ending.NONE
    has_many_blocks: bool = False
    needs: Needs = Needs.NOTHING
    parents: tuple[str, ...] = ()
    """The ops in which it may stand directly. Empty for any."""
    within: str = ""
    """An op that must be around it, at any distance."""
    agreeing: tuple[str, ...] = ()
    """The slots whose types must meet the `agreement` with the first of them."""
    agreement: Agreement = Agreement.UNIFY
    resolves_types: bool = False
    """The names in the types of its operands and results must be defined."""
    operator: Operator | None = None
    is_symbol_table: bool = False
    is_function: bool = False

    def __post_init__(self) -> None:
        if self.syntax and not self.snippet:
            shown = " ".join(_OPTIONAL_ATTRIBUTES.sub("", self.syntax).split()).replace(" , ", ", ")
            self.snippet = _FIELD.sub(lambda f: f"${{{_SHOWN.get(f[1], f[1])}{f[2] or ''}}}", shown)


BROKEN = LlzkSpec("<broken>", "An op that could not be read.", is_opaque=True)
