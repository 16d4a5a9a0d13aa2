"""Emitting the instructions that address, convert, take apart and put together values."""

import re

from irlens.ir.core import Block, Op, Type, Value
from irlens.llvm.constants import FloatConstant, IntConstant, Poison, Undef, integer, zero
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import (
    I8,
    FloatType,
    IntType,
    LLVMType,
    PointerType,
    VectorType,
    pointer_to,
    scalar_of,
    shaped_like,
)
from irlens.passes.llvm.sroa.session import Session
from irlens.passes.rewriter import Point

_FOLDS = {"shl": int.__lshift__, "lshr": int.__rshift__, "and": int.__and__, "mul": int.__mul__}
_LOCATION = re.compile(r",\s*!dbg\s+![0-9]+")


def has_bits(type: Type, layout: DataLayout) -> bool:
    """Whether its bytes in memory can be had as an integer, and back."""
    if not isinstance(type, LLVMType) or type.is_scalable:
        return False
    scalar = scalar_of(type)
    if isinstance(scalar, PointerType):
        return scalar.address_space not in layout.non_integral_spaces
    return isinstance(scalar, IntType | FloatType)


def lane_size(type: Type, layout: DataLayout) -> int | None:
    """None unless it is a vector whose elements are whole bytes."""
    bits = layout.bits(type.element) if isinstance(type, VectorType) else None
    return bits // 8 if bits and bits % 8 == 0 else None


class Builder:
    """Inserts at one point. New ops have the source location of `origin`, and are named after `name`."""

    def __init__(self, session: Session, point: Point, origin: Op, name: str) -> None:
        self.name = name
        self._session = session
        self._layout = session.layout
        self._point = point
        found = _LOCATION.search(session.rewriter.template(origin)[0])
        self._location = found[0] if found else ""

    def emit(self, text: str, role: str, *operands: Value) -> Value:
        hint = f"{self.name}.{role}".rstrip(".") if self.name else ""
        return self._session.rewriter.insert(
            self._point, f"%? = {text}{self._location}", hint, *operands
        ).results[0]

    def emit_statement(self, text: str, *operands: Value | Block) -> None:
        self._session.rewriter.insert(self._point, text + self._location, *operands)

    def address(self, base: Value, offset: int, pointee: Type = I8, is_in_bounds: bool = True) -> Value:
        assert isinstance(base.type, PointerType)
        space, is_typed = base.type.address_space, base.type.pointee is not None
        if offset:
            base = self.cast("bitcast", base, pointer_to(I8, space, is_typed))
            index = f"i{self._layout.index_bits(space)} {offset}"
            base = self.emit(
                f"getelementptr {'inbounds ' * is_in_bounds}i8, {base.type} %?, {index}", "at", base
            )
        return self.cast("bitcast", base, pointer_to(pointee, space, is_typed))

    def load(
        self, type: Type, base: Value, offset: int, alignment: int, role: str = "", is_in_bounds: bool = True
    ) -> Value:
        pointer = self.address(base, offset, type, is_in_bounds)
        return self.emit(f"load {type}, {pointer.type} %?, align {alignment}", role, pointer)

    def store(self, value: Value, base: Value, offset: int, alignment: int) -> None:
        pointer = self.address(base, offset, value.type)
        self.emit_statement(f"store {value.type} %?, {pointer.type} %?, align {alignment}", value, pointer)

    def frozen(self, value: Value) -> Value:
        """It is not poison, which would spread to whatever it is combined with."""
        if isinstance(value, Undef | Poison):
            return zero(value.type)
        if isinstance(value, FloatConstant) or not self._session.function.semantics.may_be_poison(value):
            return value
        return self.emit(f"freeze {value.type} %?", "frozen", value)

    def cast(self, opcode: str, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if isinstance(value, IntConstant) and isinstance(type, IntType):
            return integer(type, value.value)
        if isinstance(value, IntConstant) and not value.value and opcode in ("bitcast", "inttoptr"):
            return zero(type)
        if isinstance(value, Undef) and opcode != "zext":
            return Undef(type)
        return self.emit(f"{opcode} {value.type} %? to {type}", "ext" if opcode == "zext" else "cast", value)

    def convert(self, value: Value, type: LLVMType) -> Value:
        """The same bytes at a type of the same size."""
        source = value.type
        assert isinstance(source, LLVMType)
        if source.opaque is type.opaque:
            return self.cast("bitcast", value, type)
        value, target = self.cast("ptrtoint", value, self._numeric(source)), self._numeric(type)
        before, after = self._layout.bits(value.type) or 0, self._layout.bits(target) or 0
        if before != after:  # An integer that does not fill its last byte.
            value = self.resize(self.cast("bitcast", value, IntType(before)), after)
        return self.cast("inttoptr", self.cast("bitcast", value, target), type)

    def _numeric(self, type: LLVMType) -> LLVMType:
        scalar = scalar_of(type)
        is_pointer = isinstance(scalar, PointerType)
        return shaped_like(type, IntType(self._layout.bits(scalar) or 0)) if is_pointer else type

    def resize(self, value: Value, bits: int) -> Value:
        return self.cast("zext" if _width(value) < bits else "trunc", value, IntType(bits))

    def as_integer(self, value: Value) -> Value:
        return self.convert(value, IntType(8 * self._size(value.type)))

    def _size(self, type: Type) -> int:
        return self._layout.store_size(type) or 0

    def _shift_for(self, whole: int, offset: int, size: int) -> int:
        """The position of the lowest bit of `size` bytes at `offset`, in an integer of `whole` bytes."""
        return 8 * (whole - offset - size if self._layout.is_big_endian else offset)

    def _with_constant(self, opcode: str, value: Value, number: int, role: str) -> Value:
        type = IntType(_width(value))
        if isinstance(value, IntConstant):
            return integer(type, _FOLDS[opcode](value.value, number))
        return self.emit(f"{opcode} {type} %?, %?", role, value, integer(type, number))

    def extract(self, whole: Value, offset: int, type: LLVMType) -> Value:
        """The value of `type` that lies `offset` bytes into `whole`."""
        size = self._size(type)
        if size == self._size(whole.type):
            return self.convert(whole, type)
        if lanes := self._lanes(whole.type, offset, size):
            if len(lanes) == 1:
                return self.convert(
                    self.emit(f"extractelement {whole.type} %?, i32 {lanes[0]}", "lane", whole), type
                )
            return self.convert(self._shuffle(whole, list(lanes)), type)
        bits, shift = self.as_integer(whole), self._shift_for(self._size(whole.type), offset, size)
        shifted = self._with_constant("lshr", bits, shift, "shift") if shift else bits
        return self.convert(self.resize(shifted, 8 * size), type)

    def insert(self, whole: Value, offset: int, part: Value) -> Value:
        """`whole` with the bytes from `offset` on replaced by `part`."""
        type, size = whole.type, self._size(part.type)
        assert isinstance(type, LLVMType)
        if isinstance(type, VectorType) and (lanes := self._lanes(type, offset, size)):
            return self._insert_lanes(whole, type, lanes, part)
        total = self._size(type)
        hole = ((1 << 8 * size) - 1) << self._shift_for(total, offset, size)
        kept = self._with_constant("and", self.as_integer(whole), ~hole, "mask")
        return self.convert(self.either(kept, self.placed(part, offset, total)), type)

    def placed(self, part: Value, offset: int, total: int) -> Value:
        """An integer of `total` bytes that has `part` at `offset`, and zeros elsewhere."""
        shift = self._shift_for(total, offset, self._size(part.type))
        wide = self.resize(self.as_integer(part), 8 * total)
        return self._with_constant("shl", wide, shift, "shift") if shift else wide

    def either(self, first: Value, second: Value) -> Value:
        return self.emit(f"or {first.type} %?, %?", "joined", first, second)

    def _lanes(self, type: Type, offset: int, size: int) -> range | None:
        lane = lane_size(type, self._layout)
        if not lane or offset % lane or size % lane:
            return None
        return range(offset // lane, (offset + size) // lane)

    def _insert_lanes(self, whole: Value, type: VectorType, lanes: range, part: Value) -> Value:
        if len(lanes) == 1:
            text = f"insertelement {type} %?, {type.element} %?, i32 {lanes[0]}"
            return self.emit(text, "lanes", whole, self.convert(part, type.element))
        part = self.convert(part, VectorType(len(lanes), type.element, False))
        spread = self._shuffle(part, [n - lanes[0] if n in lanes else 0 for n in range(type.count)])
        return self._shuffle(whole, [n + type.count * (n in lanes) for n in range(type.count)], spread)

    def _shuffle(self, first: Value, lanes: list[int], second: Value | None = None) -> Value:
        mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
        text = f"shufflevector {first.type} %?, {first.type} %?, {mask}"
        return self.emit(text, "lanes", first, second or Undef(first.type))

    def repeated(self, byte: Value, size: int) -> Value:
        """An integer of `size` bytes, each of them `byte`."""
        wide = self.resize(byte, 8 * size)
        return self._with_constant("mul", wide, int.from_bytes(b"\1" * size), "filled") if size > 1 else wide


def _width(value: Value) -> int:
    assert isinstance(value.type, IntType)
    return value.type.bits
