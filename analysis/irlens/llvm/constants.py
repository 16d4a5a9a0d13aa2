"""Constants: operands written in place. Equal ones are one object, but for aggregates and strings."""

from __future__ import annotations

from irlens.ir.core import Constant, Type
from irlens.llvm.types import Interned, IntType, LLVMType, PointerType


class IntConstant(Constant, metaclass=Interned):
    """`value` lies between 0 and 2^bits. Make one with `integer`."""

    def __init__(self, type: IntType, value: int) -> None:
        self.value = value
        self.signed = value - (1 << type.bits) if value >> (type.bits - 1) else value
        super().__init__(_spell_integer(self.signed, type), type, None)


def integer(type: IntType, number: int) -> IntConstant:
    return IntConstant(type, number & ((1 << type.bits) - 1))


def _spell_integer(number: int, type: IntType) -> str:
    if type.bits == 1:
        return "true" if number else "false"
    # Python refuses to print very long numbers in decimal.
    return str(number) if number.bit_length() < 10_000 else f"u0x{number & ((1 << type.bits) - 1):X}"


class FloatConstant(Constant, metaclass=Interned):
    def __init__(self, type: Type, text: str) -> None:
        super().__init__(text, type, None)


class Undef(Constant, metaclass=Interned):
    def __init__(self, type: Type) -> None:
        super().__init__("undef", type, None)


class Poison(Constant, metaclass=Interned):
    def __init__(self, type: Type) -> None:
        super().__init__("poison", type, None)


class Null(Constant, metaclass=Interned):
    """All bits zero, in any type but an integer's: `null`, `none` or `zeroinitializer`."""

    def __init__(self, type: Type, text: str) -> None:
        super().__init__(text, type, None)


def zero(type: Type) -> Constant:
    if isinstance(type, IntType):
        return integer(type, 0)
    return Null(type, "null" if isinstance(type, PointerType) else "zeroinitializer")


class Global(Constant, metaclass=Interned):
    """The address of a `variable`, `constant`, `function`, `alias` or `ifunc`, which is its `kind`.

    Of one that is undefined or broken, `kind` is empty and `value_type` unknown.
    """

    def __init__(
        self, type: Type, name: str, kind: str, value_type: Type, alignment: int | None, linkage: str = ""
    ) -> None:
        super().__init__(name, type, None)
        self.kind = kind
        self.value_type = value_type
        self.alignment = alignment
        self.linkage = linkage
        """A declaration has `external` or `extern_weak`, and no definition has."""

    @property
    def is_interposable(self) -> bool:
        """Another module's definition may take the place of this one, and be larger."""
        return self.linkage in ("external", "extern_weak", "weak", "linkonce", "common", "appending")


class Aggregate(Constant):
    """A structure, array or vector with its elements written out. A `splat` lists its element once."""

    def __init__(self, type: Type, text: str, elements: tuple[Constant, ...], is_splat: bool = False) -> None:
        super().__init__(text, type, None)
        self.elements = elements
        self.is_splat = is_splat


class Expression(Constant, metaclass=Interned):
    """A constant expression. Only a `getelementptr` has a `source_type`."""

    def __init__(
        self,
        type: Type,
        text: str,
        opcode: str,
        operands: tuple[Constant, ...],
        flags: frozenset[str],
        source_type: LLVMType | None,
    ) -> None:
        super().__init__(text, type, None)
        self.opcode = opcode
        self.operands = operands
        self.flags = flags
        self.source_type = source_type


class Verbatim(Constant):
    """What is known only by its text: a string, metadata, inline assembly, a `blockaddress`."""

    def __init__(self, type: Type, text: str) -> None:
        super().__init__(text, type, None)
