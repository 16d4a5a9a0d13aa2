"""Value coercion: the same bytes at another type, and parts of a value taken out or put in."""

from irlens.ir.core import Type, Value
from irlens.llvm.constants import IntConstant, Undef, integer
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.types import (
    FloatType,
    IntType,
    LLVMType,
    PointerType,
    VectorType,
    scalar_of,
    shaped_like,
)
from irlens.passes.llvm.builder import IRBuilder

_FOLDS = {"shl": int.__lshift__, "lshr": int.__rshift__, "and": int.__and__, "mul": int.__mul__}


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


def convert(builder: IRBuilder, value: Value, type: LLVMType) -> Value:
    """The same bytes at a type of the same size."""
    source = value.type
    assert isinstance(source, LLVMType)
    if source.opaque is type.opaque:
        return builder.cast("bitcast", value, type)
    value, target = builder.cast("ptrtoint", value, _numeric(builder, source)), _numeric(builder, type)
    before, after = builder.layout.bits(value.type) or 0, builder.layout.bits(target) or 0
    if before != after:  # An integer that does not fill its last byte.
        value = resize(builder, builder.cast("bitcast", value, IntType(before)), after)
    return builder.cast("inttoptr", builder.cast("bitcast", value, target), type)


def _numeric(builder: IRBuilder, type: LLVMType) -> LLVMType:
    scalar = scalar_of(type)
    is_pointer = isinstance(scalar, PointerType)
    return shaped_like(type, IntType(builder.layout.bits(scalar) or 0)) if is_pointer else type


def resize(builder: IRBuilder, value: Value, bits: int) -> Value:
    return builder.cast("zext" if _width(value) < bits else "trunc", value, IntType(bits))


def as_integer(builder: IRBuilder, value: Value) -> Value:
    return convert(builder, value, IntType(8 * _size(builder, value.type)))


def _size(builder: IRBuilder, type: Type) -> int:
    return builder.layout.store_size(type) or 0


def _shift_for(builder: IRBuilder, whole: int, offset: int, size: int) -> int:
    """The position of the lowest bit of `size` bytes at `offset`, in an integer of `whole` bytes."""
    return 8 * (whole - offset - size if builder.layout.is_big_endian else offset)


def _with_constant(builder: IRBuilder, opcode: str, value: Value, number: int, role: str) -> Value:
    type = IntType(_width(value))
    if isinstance(value, IntConstant):
        return integer(type, _FOLDS[opcode](value.value, number))
    return builder.emit(f"{opcode} {type} %?, %?", role, value, integer(type, number))


def extract(builder: IRBuilder, whole: Value, offset: int, type: LLVMType) -> Value:
    """The value of `type` that lies `offset` bytes into `whole`."""
    size = _size(builder, type)
    if size == _size(builder, whole.type):
        return convert(builder, whole, type)
    if lanes := _lanes(builder, whole.type, offset, size):
        if len(lanes) == 1:
            return convert(
                builder, builder.emit(f"extractelement {whole.type} %?, i32 {lanes[0]}", "lane", whole), type
            )
        return convert(builder, _shuffle(builder, whole, list(lanes)), type)
    bits, shift = as_integer(builder, whole), _shift_for(builder, _size(builder, whole.type), offset, size)
    shifted = _with_constant(builder, "lshr", bits, shift, "shift") if shift else bits
    return convert(builder, resize(builder, shifted, 8 * size), type)


def insert(builder: IRBuilder, whole: Value, offset: int, part: Value) -> Value:
    """`whole` with the bytes from `offset` on replaced by `part`."""
    type, size = whole.type, _size(builder, part.type)
    assert isinstance(type, LLVMType)
    if isinstance(type, VectorType) and (lanes := _lanes(builder, type, offset, size)):
        return _insert_lanes(builder, whole, type, lanes, part)
    total = _size(builder, type)
    hole = ((1 << 8 * size) - 1) << _shift_for(builder, total, offset, size)
    kept = _with_constant(builder, "and", as_integer(builder, whole), ~hole, "mask")
    return convert(builder, either(builder, kept, placed(builder, part, offset, total)), type)


def placed(builder: IRBuilder, part: Value, offset: int, total: int) -> Value:
    """An integer of `total` bytes that has `part` at `offset`, and zeros elsewhere."""
    shift = _shift_for(builder, total, offset, _size(builder, part.type))
    wide = resize(builder, as_integer(builder, part), 8 * total)
    return _with_constant(builder, "shl", wide, shift, "shift") if shift else wide


def either(builder: IRBuilder, first: Value, second: Value) -> Value:
    return builder.emit(f"or {first.type} %?, %?", "joined", first, second)


def _lanes(builder: IRBuilder, type: Type, offset: int, size: int) -> range | None:
    lane = lane_size(type, builder.layout)
    if not lane or offset % lane or size % lane:
        return None
    return range(offset // lane, (offset + size) // lane)


def _insert_lanes(builder: IRBuilder, whole: Value, type: VectorType, lanes: range, part: Value) -> Value:
    if len(lanes) == 1:
        text = f"insertelement {type} %?, {type.element} %?, i32 {lanes[0]}"
        return builder.emit(text, "lanes", whole, convert(builder, part, type.element))
    part = convert(builder, part, VectorType(len(lanes), type.element, False))
    spread = _shuffle(builder, part, [n - lanes[0] if n in lanes else 0 for n in range(type.count)])
    return _shuffle(builder, whole, [n + type.count * (n in lanes) for n in range(type.count)], spread)


def _shuffle(builder: IRBuilder, first: Value, lanes: list[int], second: Value | None = None) -> Value:
    mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
    text = f"shufflevector {first.type} %?, {first.type} %?, {mask}"
    return builder.emit(text, "lanes", first, second or Undef(first.type))


def repeated(builder: IRBuilder, byte: Value, size: int) -> Value:
    """An integer of `size` bytes, each of them `byte`."""
    wide = resize(builder, byte, 8 * size)
    return _with_constant(builder, "mul", wide, int.from_bytes(b"\1" * size), "filled") if size > 1 else wide


def _width(value: Value) -> int:
    assert isinstance(value.type, IntType)
    return value.type.bits
