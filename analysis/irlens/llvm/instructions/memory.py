"""The parser of the instructions that allocate, address and access memory."""

from irlens.llvm.instructions.reader import InstructionReader
from irlens.llvm.tables.keywords import ATOMIC_OPERATIONS, ORDERINGS
from irlens.llvm.type_rules import address_type
from irlens.llvm.types import (
    I1,
    VOID,
    X86_AMX,
    ByteType,
    FloatType,
    IntType,
    LLVMType,
    PointerType,
    StructType,
    scalar_of,
)


def alloca(reader: InstructionReader) -> LLVMType:
    flags, first = reader.flags(), reader.at
    type, layout = reader.sized_type(), reader.symbols.layout()
    reader.require(type is not X86_AMX, "x86_amx cannot be in memory", first)
    reader.require("swifterror" not in flags or isinstance(type, PointerType), "an error is a pointer", first)
    alignment, space = layout.preferred_alignment(type), 0
    while reader.take_comma():
        if reader.token == "align":
            alignment = reader.alignment()
        elif reader.token == "addrspace":
            space = reader.address_space()
        elif reader.operand_types:
            raise reader.expected("`align` or `addrspace`")
        else:
            reader.operand(reader.type_of_kind(IntType, "the number of elements", in_vectors=False))
    reader.facts.update(allocated_type=type, alignment=alignment)
    return reader.pointer_to(type, space)


def get_element_pointer(reader: InstructionReader) -> LLVMType:
    reader.flags()
    first, source = reader.at, reader.type()
    reader.expect(",")
    base, indices = reader.typed_operand(), []
    while reader.take_comma():
        type = reader.value_type()
        indices.append((type, reader.operand(type)))
    reader.facts["source_type"] = source
    return reader.by_rule(first, address_type, source, base, indices)


def _ordering(reader: InstructionReader, *excluded: str) -> str:
    if reader.take("syncscope"):
        reader.expect("(")
        reader.string()
        reader.expect(")")
    if reader.token not in ORDERINGS:
        raise reader.expected("an atomic ordering")
    if reader.token in excluded:
        raise reader.error("invalid-op", f"{reader.spec.name} cannot be `{reader.token}` here", reader.at)
    return reader.advance()


def _finish_access(reader: InstructionReader, type: LLVMType, ordering: str | None, first: int) -> None:
    """`first` is where the type of the accessed value is written."""
    layout, is_volatile = reader.symbols.layout(), "volatile" in reader.facts["flags"]
    # An unknown flag may forbid as much as `volatile` does.
    is_volatile |= "has_unknown_word" in reader.facts
    is_plain = reader.spec.name in ("load", "store")
    if reader.take_comma():
        alignment = reader.alignment()
    elif ordering and is_plain:
        raise reader.expected("`, align`, which an atomic access needs,")
    else:
        alignment = layout.alignment(type) if is_plain else layout.store_size(type) or 1
    if ordering:
        bits = layout.bits(type) or (0 if layout.is_known else 8)
        if (
            not isinstance(scalar_of(type), IntType | ByteType | FloatType | PointerType)
            or bits < 8
            or bits & (bits - 1)
        ):
            message = f"an atomic access takes a number or pointer of 8, 16, 32, ... bits, not {type}"
            raise reader.error("type-mismatch", message, first, first)
    reader.facts.update(
        alignment=alignment,
        ordering=ordering,
        is_volatile=is_volatile,
        is_simple=not (ordering or is_volatile),
    )


def load(reader: InstructionReader) -> LLVMType:
    is_atomic = "atomic" in reader.flags()
    first, type = reader.at, reader.sized_type()
    reader.expect(",")
    reader.pointer_operand()
    _finish_access(reader, type, _ordering(reader, "release", "acq_rel") if is_atomic else None, first)
    return type


def store(reader: InstructionReader) -> LLVMType:
    is_atomic = "atomic" in reader.flags()
    first, type = reader.at, reader.sized_type()
    reader.operand(type)
    reader.expect(",")
    reader.pointer_operand()
    _finish_access(reader, type, _ordering(reader, "acquire", "acq_rel") if is_atomic else None, first)
    return VOID


def fence(reader: InstructionReader) -> LLVMType:
    reader.facts["ordering"] = _ordering(reader, "unordered", "monotonic")
    return VOID


def compare_exchange(reader: InstructionReader) -> LLVMType:
    reader.flags()
    reader.pointer_operand()
    reader.expect(",")
    first, type = reader.at, reader.typed_operand()
    reader.require(isinstance(type, IntType | PointerType), f"cmpxchg cannot compare {type}", first)
    reader.expect(",")
    reader.operand_of_type(type, "the new value")
    ordering = _ordering(reader, "unordered")
    _ordering(reader, "unordered", "release", "acq_rel")
    _finish_access(reader, type, ordering, first)
    return StructType((type, I1), False, "")


def read_modify_write(reader: InstructionReader) -> LLVMType:
    flags = reader.flags(until=frozenset(ATOMIC_OPERATIONS))
    if reader.token in ATOMIC_OPERATIONS:
        operation = reader.advance()
    elif flags - reader.spec.flags:
        operation = reader.tokens[reader.at - 1]
    else:
        raise reader.expected("an operation such as `add` or `xchg`")
    reader.facts["operation"] = operation
    reader.pointer_operand()
    reader.expect(",")
    first = reader.at
    if operation == "xchg" or operation not in ATOMIC_OPERATIONS:
        type = reader.value_type()
    else:
        is_float = operation[0] == "f"
        type = reader.type_of_kind(
            FloatType if is_float else IntType, "the operand", in_vectors=is_float or "elementwise" in flags
        )
    reader.operand(type)
    _finish_access(reader, type, _ordering(reader, "unordered"), first)
    return type


def variable_argument(reader: InstructionReader) -> LLVMType:
    reader.typed_operand()
    reader.expect(",")
    return reader.value_type()
