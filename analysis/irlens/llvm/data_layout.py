"""Sizes, alignments and offsets, as a `target datalayout` string sets them."""

import re
from typing import NamedTuple

from irlens.ir.core import Type
from irlens.llvm.types import ArrayType, FloatType, IntType, PointerType, StructType, VectorType

_DEFAULTS = "i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64-p:64:64"
_ITEM = re.compile(r"(ni:|[a-zA-Z][a-z]*)([0-9]{0,9})((?::[0-9]{1,9})*)(?:\(\w+\))?")

# What LLVM's tools assume, beside the defaults, for a file that names its target and no layout.
_BY_ARCHITECTURE = {
    "x86_64": "i64:64-i128:128-f80:128-n8:16:32:64",
    "aarch64": "i8:8:32-i16:16:32-i64:64-i128:128-n32:64",
    "arm64": "i64:64-i128:128-n32:64",
    "riscv64": "i64:64-i128:128-n32:64",
    "riscv32": "p:32:32-i64:64-n32",
    "wasm32": "p:32:32-i64:64-i128:128-n32:64",
    "i386": "p:32:32-i128:128-f64:32:64-f80:32-n8:16:32",
    "i686": "p:32:32-i128:128-f64:32:64-f80:32-n8:16:32",
}


class _Measure(NamedTuple):
    bits: int
    alignment: int
    preferred_alignment: int
    offsets: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return _aligned((self.bits + 7) // 8, self.alignment)


class DataLayout:
    """Sizes are None for types that have none, or none that is fixed. Equal if their strings are."""

    def __init__(self, description: str = "") -> None:
        """Raises `ValueError` for a malformed description."""
        self.description = description
        self.is_big_endian = False
        self.native_widths: tuple[int, ...] = ()
        self.non_integral_spaces: frozenset[int] = frozenset()
        self.address_spaces = {"A": 0, "G": 0, "P": 0}
        """Those of allocas, globals and functions."""
        self._alignments: dict[str, dict[int, tuple[int, int]]] = {kind: {} for kind in "ifvap"}
        self._pointer_bits: dict[int, tuple[int, int]] = {}
        self._measures: dict[Type, _Measure | None] = {}
        for item in f"{_DEFAULTS}-{description}".removesuffix("-").split("-"):
            self._read(item)

    @staticmethod
    def for_triple(triple: str) -> "DataLayout":
        return DataLayout(_BY_ARCHITECTURE.get(triple.partition("-")[0], ""))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataLayout) and other.description == self.description

    def __hash__(self) -> int:
        return hash(self.description)

    def bits(self, type: Type) -> int | None:
        """Without padding: 1 for `i1`, 80 for `x86_fp80`."""
        measure = self._measure(type)
        return measure.bits if measure else None

    def store_size(self, type: Type) -> int | None:
        """The bytes that a load or store touches."""
        measure = self._measure(type)
        return (measure.bits + 7) // 8 if measure else None

    def size(self, type: Type) -> int | None:
        """The bytes from one element of an array to the next, and those that `alloca` reserves."""
        measure = self._measure(type)
        return measure.size if measure else None

    def alignment(self, type: Type) -> int:
        """What a load or store without `align` assumes."""
        measure = self._measure(type)
        return measure.alignment if measure else 1

    def preferred_alignment(self, type: Type) -> int:
        """What an `alloca` without `align` gets."""
        measure = self._measure(type)
        return measure.preferred_alignment if measure else 1

    def field_offsets(self, type: StructType) -> tuple[int, ...] | None:
        measure = self._measure(type)
        return measure.offsets if measure else None

    def pointer_bits(self, address_space: int = 0) -> int:
        return self._pointer_bits.get(address_space, self._pointer_bits[0])[0]

    def index_bits(self, address_space: int = 0) -> int:
        """The width at which `getelementptr` computes."""
        return self._pointer_bits.get(address_space, self._pointer_bits[0])[1]

    def _read(self, item: str) -> None:
        if item.startswith("m:"):
            return
        match = _ITEM.fullmatch(item)
        if not match:
            raise ValueError(f"`{item}` is no part of a data layout")
        kind, first, rest = match[1], int(match[2] or 0), [int(n) for n in match[3].split(":")[1:]]
        if kind in ("e", "E"):
            self.is_big_endian = kind == "E"
        elif kind in self.address_spaces:
            self.address_spaces[kind] = first
        elif kind == "n":
            self.native_widths = (first, *rest)
        elif kind == "ni:":
            self.non_integral_spaces |= {first, *rest}
        elif kind[0] == "p":
            if len(rest) < 2 or not rest[0]:
                raise ValueError(f"`{item}` needs a size and an alignment")
            self._pointer_bits[first] = rest[0], rest[3] if len(rest) > 3 else rest[0]
            self._alignments["p"][first] = _alignments_of(item, rest[1:])
            if kind != "p":
                self.non_integral_spaces |= {first}
        elif kind in self._alignments:
            self._alignments[kind][first] = _alignments_of(item, rest)

    def _measure(self, type: Type) -> _Measure | None:
        try:
            return self._measures[type]
        except KeyError:
            measure = self._measures[type] = self._measured(type)
            return measure

    def _measured(self, type: Type) -> _Measure | None:
        match type:
            case IntType(bits=bits):
                known = self._alignments["i"]
                return _Measure(bits, *known[min((b for b in known if b >= bits), default=max(known))])
            case FloatType(bits=bits):
                return self._exact_or_natural("f", bits)
            case PointerType(address_space=space):
                known = self._alignments["p"]
                return _Measure(self.pointer_bits(space), *known.get(space, known[0]))
            case VectorType(is_scalable=False) if element := self._measure(type.element):
                return self._exact_or_natural("v", type.count * element.bits)
            case ArrayType() if element := self._measure(type.element):
                return _Measure(8 * type.count * element.size, element.alignment, element.preferred_alignment)
            case StructType(is_sized=True):
                return self._measured_struct(type)
        return None

    def _exact_or_natural(self, kind: str, bits: int) -> _Measure:
        natural = 1 << ((bits + 7) // 8 - 1).bit_length()
        return _Measure(bits, *self._alignments[kind].get(bits, (natural, natural)))

    def _measured_struct(self, type: StructType) -> _Measure | None:
        offsets, end, widest = [], 0, 1
        for field in type.fields:
            measure = self._measure(field)
            if measure is None:
                return None
            alignment = 1 if type.is_packed else measure.alignment
            offsets.append(_aligned(end, alignment))
            end, widest = offsets[-1] + measure.size, max(widest, alignment)
        least, preferred = self._alignments["a"][0]
        alignment = 1 if type.is_packed else max(widest, least)
        return _Measure(8 * _aligned(end, widest), alignment, max(widest, preferred), tuple(offsets))


def _alignments_of(item: str, bits: list[int]) -> tuple[int, int]:
    if not bits or any(n % 8 or n & (n - 1) for n in bits[:2]):
        raise ValueError(f"`{item}` needs alignments that are a power of two times 8 bits")
    return max(1, bits[0] // 8), max(1, bits[:2][-1] // 8)


def _aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment
