"""The data layout: sizes, alignments and offsets, as a `target datalayout` string sets them."""

import re
from collections.abc import Hashable

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Type
from irlens.ir.memory import Step
from irlens.llvm.types import ArrayType, ByteType, FloatType, IntType, PointerType, StructType, VectorType

_DEFAULTS = "i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-a:0:64-p:64:64"
_ITEM = re.compile(r"(ni:|[a-zA-Z][a-z]*)([0-9]{1,20})?(?:\((\w+)\))?((?::[0-9]{1,20})*)")
_MANGLINGS = frozenset(f"m:{letter}" for letter in "aelmowx")


class _Measure(NamedTuple):
    bits: int
    alignment: int
    preferred_alignment: int
    offsets: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return _aligned((self.bits + 7) // 8, self.alignment)


class DataLayout:
    """Sizes are None for types that have none, or none that is fixed or known. Equal if their strings are."""

    def __init__(self, description: str | None = "") -> None:
        """None stands for an unknown target. Raises `ValueError` for a malformed description."""
        self.description = description
        self.is_big_endian = False
        self.native_widths: tuple[int, ...] = ()
        self.non_integral_spaces: frozenset[int] = frozenset()
        """Those whose pointers cannot pass for integers, or whose null is not zero."""
        self.address_spaces = {"A": 0, "G": 0, "P": 0}
        """Those of allocas, globals and functions, and those that the description names."""
        self.unknown_specifiers: list[str] = []
        self.steps: dict[Hashable, tuple[Step, ...]] = {}
        """Of each kind of `getelementptr` that `addresses` has met."""
        self._has_element_aligned_vectors = False
        self._alignments: dict[str, dict[int, tuple[int, int]]] = {kind: {} for kind in "ifvap"}
        self._pointer_bits: dict[int, tuple[int, int]] = {}
        self._measures: dict[Type, _Measure | None] = {}
        for item in (f"{_DEFAULTS}-{description}" if description else _DEFAULTS).split("-"):
            self._read(item)
        self.is_known = description is not None and not self.unknown_specifiers
        """If not, nothing has a size but numbers, and those only in `bits` and `store_size`."""

    @staticmethod
    def for_triple(triple: str) -> "DataLayout":
        from irlens.llvm.targets import layout_of_triple

        return DataLayout(layout_of_triple(triple) if triple else "")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataLayout) and other.description == self.description

    def __hash__(self) -> int:
        return hash(self.description)

    def bits(self, type: Type) -> int | None:
        """Without padding: 1 for `i1`, 80 for `x86_fp80`."""
        if isinstance(type, IntType | FloatType | ByteType):
            return type.bits
        measure = self._measure(type)
        return measure.bits if measure else None

    def store_size(self, type: Type) -> int | None:
        """The bytes that a load or store touches."""
        bits = self.bits(type)
        return None if bits is None else (bits + 7) // 8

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
        if item in _MANGLINGS:
            return
        match = _ITEM.fullmatch(item)
        if not match or match[1] == "m":
            raise ValueError(f"`{item}` is no part of a data layout")
        kind, first, rest = match[1], int(match[2] or 0), [int(n) for n in match[4].split(":")[1:]]
        if max([first, *rest]) >= 1 << 24:
            raise ValueError(f"the numbers in `{item}` have at most 24 bits")
        if kind in ("e", "E"):
            self.is_big_endian = kind == "E"
        elif kind in ("A", "G", "P"):
            self.address_spaces[kind] = first
        elif kind in ("n", "ni:", "i", "f", "v") and not (first and (kind[0] != "n" or all(rest))):
            raise ValueError(f"`{item}` needs a number other than zero")
        elif kind == "n":
            self.native_widths = (first, *rest)
        elif kind == "ni:":
            self.non_integral_spaces |= {first, *rest}
        elif kind in ("S", "Fi", "Fn"):
            _alignments_of(item, [first])
        elif kind == "ve":
            self._has_element_aligned_vectors = True
        elif kind[0] == "p" and set(kind[1:]) <= set("euoz"):
            self._read_pointer(item, kind[1:], first, rest)
            if match[3]:
                self.address_spaces[match[3]] = first
        elif kind in self._alignments:
            self._alignments[kind][first] = _alignments_of(item, rest)
            if (kind == "a" and first) or (kind != "a" and not rest[0]):
                raise ValueError(f"in `{item}`, only an aggregate has no size or no alignment")
            if (kind, first) == ("i", 8) and rest[0] != 8:
                raise ValueError("i8 is aligned to 8 bits")
        elif kind != "s":
            self.unknown_specifiers.append(item)

    def _read_pointer(self, item: str, flags: str, space: int, bits: list[int]) -> None:
        if len(bits) < 2 or not all(bits):
            raise ValueError(f"`{item}` needs a size and an alignment, and neither is zero")
        self._pointer_bits[space] = bits[0], bits[3] if len(bits) > 3 else bits[0]
        self._alignments["p"][space] = _alignments_of(item, bits[1:])
        if flags.strip("z"):
            self.non_integral_spaces |= {space}

    def _measure(self, type: Type) -> _Measure | None:
        try:
            return self._measures[type]
        except KeyError:
            measure = self._measures[type] = self._measured(type) if self.is_known else None
            return measure

    def _measured(self, type: Type) -> _Measure | None:
        match type:
            case IntType(bits=bits) | ByteType(bits=bits):
                known = self._alignments["i"]
                return _Measure(bits, *known[min((b for b in known if b >= bits), default=max(known))])
            case FloatType(bits=bits):
                return self._exact_or_natural("f", bits)
            case PointerType(address_space=space):
                known = self._alignments["p"]
                return _Measure(self.pointer_bits(space), *known.get(space, known[0]))
            case VectorType(is_scalable=False) if element := self._measure(type.element):
                bits = type.count * element.bits
                if self._has_element_aligned_vectors and bits not in self._alignments["v"]:
                    return element._replace(bits=bits)
                return self._exact_or_natural("v", bits)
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
    if not bits or any(n % 8 or n & (n - 1) or n >> 16 for n in bits[:2]):
        raise ValueError(f"`{item}` needs alignments that are a power of two times 8 bits, below 2^16")
    if bits[:2][-1] < bits[0]:
        raise ValueError(f"in `{item}`, the preferred alignment is less than the required one")
    return max(1, bits[0] // 8), max(1, bits[:2][-1] // 8)


def _aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment
