"""The parser of the instructions that allocate, address and access memory."""

from irlens.llvm.instructions.parser import InstructionParser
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


def alloca(parser: InstructionParser) -> LLVMType:
    flags, first = parser.flags(), parser.at
    type, layout = parser.sized_type(), parser.symbols.layout()
    parser.require(type is not X86_AMX, "x86_amx cannot be in memory", first)
    parser.require("swifterror" not in flags or isinstance(type, PointerType), "an error is a pointer", first)
    alignment, space = layout.preferred_alignment(type), 0
    while parser.take_comma():
        if parser.token == "align":
            alignment = parser.alignment()
        elif parser.token == "addrspace":
            space = parser.address_space()
        elif parser.operand_types:
            raise parser.expected("`align` or `addrspace`")
        else:
            parser.operand(parser.type_of_kind(IntType, "the number of elements", in_vectors=False))
    parser.facts.update(allocated_type=type, alignment=alignment)
    return parser.pointer_to(type, space)


def get_element_pointer(parser: InstructionParser) -> LLVMType:
    parser.flags()
    first, source = parser.at, parser.type()
    parser.expect(",")
    base, indices = parser.typed_operand(), []
    while parser.take_comma():
        type = parser.value_type()
        indices.append((type, parser.operand(type)))
    parser.facts["source_type"] = source
    return parser.by_rule(first, address_type, source, base, indices)


def _ordering(parser: InstructionParser, *excluded: str) -> str:
    if parser.take("syncscope"):
        parser.expect("(")
        parser.string()
        parser.expect(")")
    if parser.token not in ORDERINGS:
        raise parser.expected("an atomic ordering")
    if parser.token in excluded:
        raise parser.error("invalid-op", f"{parser.spec.name} cannot be `{parser.token}` here", parser.at)
    return parser.advance()


def _finish_access(parser: InstructionParser, type: LLVMType, ordering: str | None, first: int) -> None:
    """`first` is where the type of the accessed value is written."""
    layout, is_volatile = parser.symbols.layout(), "volatile" in parser.facts["flags"]
    # An unknown flag may forbid as much as `volatile` does.
    is_volatile |= "has_unknown_word" in parser.facts
    is_plain = parser.spec.name in ("load", "store")
    if parser.take_comma():
        alignment = parser.alignment()
    elif ordering and is_plain:
        raise parser.expected("`, align`, which an atomic access needs,")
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
            raise parser.error("type-mismatch", message, first, first)
    parser.facts.update(
        alignment=alignment,
        size=layout.store_size(type),
        ordering=ordering,
        is_volatile=is_volatile,
        is_simple=not (ordering or is_volatile),
    )


def load(parser: InstructionParser) -> LLVMType:
    is_atomic = "atomic" in parser.flags()
    first, type = parser.at, parser.sized_type()
    parser.expect(",")
    parser.pointer_operand()
    _finish_access(parser, type, _ordering(parser, "release", "acq_rel") if is_atomic else None, first)
    return type


def store(parser: InstructionParser) -> LLVMType:
    is_atomic = "atomic" in parser.flags()
    first, type = parser.at, parser.sized_type()
    parser.operand(type)
    parser.expect(",")
    parser.pointer_operand()
    _finish_access(parser, type, _ordering(parser, "acquire", "acq_rel") if is_atomic else None, first)
    return VOID


def fence(parser: InstructionParser) -> LLVMType:
    parser.facts["ordering"] = _ordering(parser, "unordered", "monotonic")
    return VOID


def compare_exchange(parser: InstructionParser) -> LLVMType:
    parser.flags()
    parser.pointer_operand()
    parser.expect(",")
    first, type = parser.at, parser.typed_operand()
    parser.require(isinstance(type, IntType | PointerType), f"cmpxchg cannot compare {type}", first)
    parser.expect(",")
    parser.operand_of_type(type, "the new value")
    ordering = _ordering(parser, "unordered")
    _ordering(parser, "unordered", "release", "acq_rel")
    _finish_access(parser, type, ordering, first)
    return StructType((type, I1), False, "")


def read_modify_write(parser: InstructionParser) -> LLVMType:
    flags = parser.flags(until=frozenset(ATOMIC_OPERATIONS))
    if parser.token in ATOMIC_OPERATIONS:
        operation = parser.advance()
    elif flags - parser.spec.flags:
        operation = parser.tokens[parser.at - 1]
    else:
        raise parser.expected("an operation such as `add` or `xchg`")
    parser.facts["operation"] = operation
    parser.pointer_operand()
    parser.expect(",")
    first = parser.at
    if operation == "xchg" or operation not in ATOMIC_OPERATIONS:
        type = parser.value_type()
    else:
        is_float = operation[0] == "f"
        type = parser.type_of_kind(
            FloatType if is_float else IntType, "the operand", in_vectors=is_float or "elementwise" in flags
        )
    parser.operand(type)
    _finish_access(parser, type, _ordering(parser, "unordered"), first)
    return type


def variable_argument(parser: InstructionParser) -> LLVMType:
    parser.typed_operand()
    parser.expect(",")
    return parser.value_type()
