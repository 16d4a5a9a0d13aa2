"""LLZK's types. Equal types are the same object."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import Any, Self, TypeGuard
from weakref import WeakValueDictionary

from irlens.ir.core import Type
from irlens.llzk.attributes import Dimension, Field, Parameter, SymbolRef, quote, spell_symbol

_BN254 = 21888242871839275222246405745257275088548364400416034343698204186575808495617
BUILTIN_FIELDS = {
    field.name: field
    for field in (
        Field("bn128", _BN254),
        Field("bn254", _BN254),
        Field("grumpkin", 21888242871839275222246405745257275088696311157297823662689037894645226208583),
        Field("goldilocks", 18446744069414584321),
        Field("babybear", 2013265921),
        Field("mersenne31", 2147483647),
        Field("koalabear", 2130706433),
    )
}

_INTERNED: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()

Piece = str | Type


class LlzkType(Type):
    """Aliases can make a type exponentially larger than its text: walk one with care for shared parts."""

    __match_args__: tuple[str, ...] = ()
    depth: int

    def __new__(cls, *fields: object) -> Self:
        key = (cls, *fields)
        type: Self | None = _INTERNED.get(key)
        if type is None:
            type = _INTERNED[key] = super().__new__(cls)
            vars(type).update(zip(cls.__match_args__, fields, strict=True))
            type.depth = 1 + max((t.depth for t in type.parts() if isinstance(t, LlzkType)), default=0)
        return type

    def parts(self) -> Iterable[Type]:
        """The types directly inside this one."""
        return ()

    def pieces(self) -> Iterable[Piece]:
        """Its spelling, with the types inside it left unspelled."""
        raise NotImplementedError

    @cached_property
    def is_valid(self) -> bool:
        """Whether LLZK's own ops take it. Of the builtin types, they take only `i1` and `index`."""
        if isinstance(self, NamedType | IntegerType | ShapedType | FunctionType):
            return self in (I1, INDEX, STRING)
        return all(is_valid(part) or (part is NONE and isinstance(self, ArrayType)) for part in self.parts())

    def __str__(self) -> str:
        return spell(self)

    __repr__ = __str__


class NamedType(LlzkType):
    """A type without parts that irlens looks at: `index`, `none`, `!string.type`, `f32`, `!smt.bv<8>`."""

    __match_args__ = ("text",)
    text: str

    def pieces(self) -> Iterable[Piece]:
        return (self.text,)


class IntegerType(LlzkType):
    __match_args__ = ("bits",)
    bits: int

    def pieces(self) -> Iterable[Piece]:
        return (f"i{self.bits}",)


class ShapedType(LlzkType):
    """MLIR's `vector` or `tensor`, on which `arith` works element by element."""

    __match_args__ = ("opening", "element", "closing")
    opening: str
    """The text before the element's type, as `vector<4x`."""
    element: Type
    closing: str

    def pieces(self) -> Iterable[Piece]:
        return (self.opening, self.element, self.closing)


class FeltType(LlzkType):
    __match_args__ = ("field",)
    field: Field | None

    def pieces(self) -> Iterable[Piece]:
        return (f"!felt.type<{quote(self.field.name)}>" if self.field else "!felt.type",)


class ArrayType(LlzkType):
    __match_args__ = ("dimensions", "element")
    dimensions: tuple[Dimension, ...]
    element: Type

    def parts(self) -> Iterable[Type]:
        return (self.element,)

    def pieces(self) -> Iterable[Piece]:
        return (f"!array.type<{','.join(map(str, self.dimensions))} x ", self.element, ">")

    def indexed(self, count: int) -> Type:
        """What `count` leading indices select: a subarray, or an element."""
        rest = self.dimensions[count:]
        return ArrayType(rest, self.element) if rest else self.element

    @cached_property
    def shape(self) -> tuple[int, ...] | None:
        """The dimensions, if all are numbers."""
        numbers = tuple(size for size in self.dimensions if isinstance(size, int) and size >= 0)
        return numbers if len(numbers) == len(self.dimensions) else None

    @cached_property
    def cells(self) -> int:
        return prod(max(0, size) for size in self.dimensions if isinstance(size, int)) * cells(self.element)


class PodType(LlzkType):
    __match_args__ = ("records",)
    records: tuple[tuple[str, Type], ...]

    def parts(self) -> Iterable[Type]:
        return (type for _, type in self.records)

    def pieces(self) -> Iterable[Piece]:
        yield "!pod.type<["
        for index, (name, type) in enumerate(self.records):
            yield from (f"{', ' if index else ''}{spell_symbol(name)}: ", type)
        yield "]>"

    @cached_property
    def record_types(self) -> dict[str, Type]:
        return dict(self.records)

    @cached_property
    def offsets(self) -> dict[str, int]:
        """The first cell of each record."""
        return dict(zip(self.record_types, accumulate(map(cells, self.parts()), initial=0), strict=False))

    @cached_property
    def cells(self) -> int:
        return sum(cells(type) for _, type in self.records)


class StructType(LlzkType):
    __match_args__ = ("symbol", "parameters")
    symbol: SymbolRef
    parameters: tuple[Parameter, ...] | None
    """None for `<@S>`, which unifies with `<@S<[]>>` but is not equal to it."""

    def parts(self) -> Iterable[Type]:
        return (parameter for parameter in self.parameters or () if isinstance(parameter, Type))

    def pieces(self) -> Iterable[Piece]:
        if self.parameters is None:
            return (f"!struct.type<{self.symbol}>",)
        return (f"!struct.type<{self.symbol}<[", *_listed(self.parameters), "]>>")


class TypeVariable(LlzkType):
    __match_args__ = ("name",)
    name: str

    def pieces(self) -> Iterable[Piece]:
        return (f"!poly.tvar<{spell_symbol(self.name)}>",)


class FunctionType(LlzkType):
    __match_args__ = ("inputs", "results")
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def parts(self) -> Iterable[Type]:
        return self.inputs + self.results

    def pieces(self) -> Iterable[Piece]:
        results = self.results if len(self.results) == 1 else ("(", *_listed(self.results), ")")
        return ("(", *_listed(self.inputs), ") -> ", *results)


def _listed(items: Iterable[Parameter]) -> Iterator[Piece]:
    for index, item in enumerate(items):
        if index:
            yield ", "
        yield item if isinstance(item, Type) else str(item)


INDEX = NamedType("index")
NONE = NamedType("none")
STRING = NamedType("!string.type")
I1 = IntegerType(1)
I64 = IntegerType(64)
FELT = FeltType(None)


def is_aggregate(type: Type) -> TypeGuard[ArrayType | PodType]:
    return isinstance(type, ArrayType | PodType)


def scalar_of(type: Type) -> Type:
    """The element of a vector or tensor. Any other type is its own."""
    return type.element if isinstance(type, ShapedType) else type


def shaped_like(type: Type, scalar: Type) -> Type:
    """`scalar`, in the shape of `type` if that is a vector or tensor."""
    return ShapedType(type.opening, scalar, type.closing) if isinstance(type, ShapedType) else scalar


def is_valid(type: Type) -> bool:
    """`UNKNOWN` passes."""
    return not isinstance(type, LlzkType) or type.is_valid


def inner_types(types: Iterable[Type], skipped: type[Type] | tuple[()] = ()) -> Iterator[Type]:
    """These and those inside them, each once, in the order of the text. The `skipped` are not entered."""
    pending, seen = list(types)[::-1], set()
    while pending:
        if (type := pending.pop()) not in seen:
            seen.add(type)
            yield type
            if isinstance(type, LlzkType) and type.depth > 1 and not isinstance(type, skipped):
                pending += list(type.parts())[::-1]


def parameters_in(types: Iterable[Type]) -> Iterator[Parameter]:
    """The dimensions of arrays and the parameters of structs, at any depth."""
    for type in inner_types(types):
        if isinstance(type, ArrayType):
            yield from type.dimensions
        elif isinstance(type, StructType):
            yield from type.parameters or ()


def cells(type: Type) -> int:
    """The number of leaves, where a dimension that is not a number counts as 1."""
    return type.cells if is_aggregate(type) else int(type is not NONE)


def spell(type: Type, alias_of: Callable[[Type], str | None] | None = None, most: int | None = None) -> str:
    """A type's text, with aliases where there are any, cut off after `most` characters."""
    written, length = [], 0
    pending: list[Piece] = [type]
    while pending:
        piece = pending.pop()
        if isinstance(piece, LlzkType):
            alias = alias_of(piece) if alias_of else None
            pending += [alias] if alias else reversed(list(piece.pieces()))
            continue
        written.append(str(piece))
        length += len(written[-1])
        if most is not None and length > most:
            return "".join(written)[:most] + "…"
    return "".join(written)


def spell_all(types: Iterable[Type], spell_one: Callable[[Type], str]) -> str:
    return f"({', '.join(map(spell_one, types))})"
