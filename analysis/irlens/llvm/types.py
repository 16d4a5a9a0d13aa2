"""LLVM's types. Calling a class twice with the same arguments gives the same object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from irlens.ir.core import Type

T = TypeVar("T")


_instances: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class Interned(type):
    def __call__(cls: type[T], *arguments: Any) -> T:
        key = (cls, *arguments)
        instance: T | None = _instances.get(key)
        if instance is None:
            instance = _instances[key] = type.__call__(cls, *arguments)
        return instance


class LLVMType(Type, metaclass=Interned):
    def __init__(self, spelling: str, parts: Sequence[LLVMType] = (), is_sized: bool = True) -> None:
        self._spelling = spelling
        self.opaque: LLVMType = self
        """The same type with `ptr` for each typed pointer. Two types agree if this is the same."""
        self.is_sized: bool = is_sized and all(part.is_sized for part in parts)
        self.is_scalable: bool = any(part.is_scalable for part in parts)
        self.has_pointer: bool = any(part.has_pointer for part in parts)
        self.depth: int = 1 + max((part.depth for part in parts), default=0)

    def __str__(self) -> str:
        return self._spelling

    __repr__ = __str__


class SpecialType(LLVMType):
    """`void`, `label`, `metadata` and `token`."""

    def __init__(self, name: str) -> None:
        super().__init__(name, is_sized=False)


class IntType(LLVMType):
    def __init__(self, bits: int) -> None:
        super().__init__(f"i{bits}")
        self.bits = bits


class ByteType(LLVMType):
    """`b8` and so on: raw memory, which unlike an integer may hold pointers and undefined bits."""

    def __init__(self, bits: int) -> None:
        super().__init__(f"b{bits}")
        self.bits = bits


class FloatType(LLVMType):
    def __init__(self, name: str, bits: int) -> None:
        super().__init__(name)
        self.bits = bits


class TargetType(LLVMType):
    """`target("...")`, `x86_amx` and `x86_mmx`, whose layout only their target knows."""


class PointerType(LLVMType):
    """`pointee` is the spelling of what a typed pointer points to, and None for `ptr`."""

    def __init__(self, address_space: int, pointee: str | None) -> None:
        space = f" addrspace({address_space})" if address_space else ""
        super().__init__(f"{pointee}{space}*" if pointee else f"ptr{space}")
        self.address_space = address_space
        self.pointee = pointee
        self.has_pointer = True
        if pointee:
            self.opaque = PointerType(address_space, None)


class ArrayType(LLVMType):
    def __init__(self, count: int, element: LLVMType) -> None:
        super().__init__(f"[{count} x {element}]", [element])
        self.count = count
        self.element = element
        if element.opaque is not element:
            self.opaque = ArrayType(count, element.opaque)


class VectorType(LLVMType):
    def __init__(self, count: int, element: LLVMType, is_scalable: bool) -> None:
        super().__init__(f"<{'vscale x ' if is_scalable else ''}{count} x {element}>", [element])
        self.count = count
        self.element = element
        self.is_scalable = is_scalable
        if element.opaque is not element:
            self.opaque = VectorType(count, element.opaque, is_scalable)


class StructType(LLVMType):
    """`name` has its sigil, and is empty for a literal structure. An opaque one has no fields and no size."""

    def __init__(self, fields: tuple[LLVMType, ...] | None, is_packed: bool, name: str) -> None:
        self.fields = fields or ()
        self.is_packed = is_packed
        self.name = name
        super().__init__(name or self.body, self.fields, is_sized=fields is not None)
        # Scalable vectors give a structure a size only if they are all alike.
        self.is_sized &= not self.is_scalable or len(set(self.fields)) == 1
        if not name and any(field.opaque is not field for field in self.fields):
            self.opaque = StructType(tuple(field.opaque for field in self.fields), is_packed, "")

    @property
    def body(self) -> str:
        braces = f"{{ {', '.join(map(str, self.fields))} }}" if self.fields else "{}"
        return f"<{braces}>" if self.is_packed else braces


class FunctionType(LLVMType):
    def __init__(self, result: LLVMType, parameters: tuple[LLVMType, ...], is_variadic: bool) -> None:
        listed = ", ".join([*map(str, parameters), *["..."] * is_variadic])
        super().__init__(f"{result} ({listed})", [result, *parameters], is_sized=False)
        self.result = result
        self.parameters = parameters
        self.is_variadic = is_variadic
        if any(part.opaque is not part for part in (result, *parameters)):
            self.opaque = FunctionType(result.opaque, tuple(p.opaque for p in parameters), is_variadic)


VOID = SpecialType("void")
LABEL = SpecialType("label")
METADATA = SpecialType("metadata")
TOKEN = SpecialType("token")
I1, I8, I32, I64 = IntType(1), IntType(8), IntType(32), IntType(64)
X86_AMX = TargetType("x86_amx")
PTR = PointerType(0, None)

_FLOAT_BITS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
    "ppc_fp128": 128,
}

KEYWORD_TYPES: dict[str, LLVMType] = {
    str(type): type
    for type in (
        *(VOID, LABEL, METADATA, TOKEN, I1, I8, IntType(16), I32, I64),
        *(FloatType(name, bits) for name, bits in _FLOAT_BITS.items()),
        *(X86_AMX, TargetType("x86_mmx")),
    )
}


def pointer_to(pointee: Type, address_space: int, is_typed: bool) -> PointerType:
    """`is_typed` is the module's `uses_typed_pointers`."""
    return PointerType(address_space, str(pointee) if is_typed else None)


def scalar_of(type: LLVMType) -> LLVMType:
    return type.element if isinstance(type, VectorType) else type


def shaped_like(model: LLVMType, element: LLVMType) -> LLVMType:
    """`element`, or a vector of it if `model` is a vector."""
    return VectorType(model.count, element, model.is_scalable) if isinstance(model, VectorType) else element


def have_same_shape(first: LLVMType, second: LLVMType) -> bool:
    return shaped_like(first, I1) is shaped_like(second, I1)


_NO_VALUES = frozenset({VOID, LABEL, METADATA})


def is_value_type(type: LLVMType) -> bool:
    """Whether an instruction can compute with it."""
    return type not in _NO_VALUES and not isinstance(type, FunctionType)


def agree(first: Type, second: Type) -> bool:
    """As for LLVM 17 and later, pointers agree whatever they point to. An unknown type agrees with all."""
    if isinstance(first, LLVMType) and isinstance(second, LLVMType):
        return first.opaque is second.opaque
    return True
