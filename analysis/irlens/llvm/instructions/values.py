"""The parser of the instructions that compute a value from their operands."""

from irlens.llvm.constants import Aggregate, IntConstant
from irlens.llvm.instructions.reader import FAST_MATH, InstructionReader
from irlens.llvm.tables.keywords import FLOAT_PREDICATES, INTEGER_PREDICATES
from irlens.llvm.type_rules import check_cast, is_made_of_floats, member_type
from irlens.llvm.types import (
    I1,
    I32,
    TOKEN,
    FloatType,
    IntType,
    LLVMType,
    PointerType,
    VectorType,
    scalar_of,
    shaped_like,
)


def _two_operands(reader: InstructionReader, type: LLVMType) -> LLVMType:
    reader.operand(type)
    reader.expect(",")
    reader.operand(type)
    return type


def integer_binary(reader: InstructionReader) -> LLVMType:
    reader.flags()
    return _two_operands(reader, reader.type_of_kind(IntType, "each operand", in_vectors=True))


def float_binary(reader: InstructionReader) -> LLVMType:
    reader.flags()
    return _two_operands(reader, reader.type_of_kind(FloatType, "each operand", in_vectors=True))


def float_unary(reader: InstructionReader) -> LLVMType:
    reader.flags()
    type = reader.type_of_kind(FloatType, "the operand", in_vectors=True)
    reader.operand(type)
    return type


def _predicate(reader: InstructionReader, predicates: dict[str, str]) -> None:
    reader.flags(until=frozenset(predicates))
    if reader.token not in predicates:
        raise reader.expected(f"one of {', '.join(predicates)}")
    reader.facts["predicate"] = reader.advance()


def integer_comparison(reader: InstructionReader) -> LLVMType:
    _predicate(reader, INTEGER_PREDICATES)
    first, type = reader.at, reader.value_type()
    if not isinstance(scalar_of(type), IntType | PointerType):
        raise reader.error("type-mismatch", f"icmp compares integers or pointers, not {type}", first)
    return shaped_like(_two_operands(reader, type), I1)


def float_comparison(reader: InstructionReader) -> LLVMType:
    _predicate(reader, FLOAT_PREDICATES)
    type = reader.type_of_kind(FloatType, "each operand", in_vectors=True)
    return shaped_like(_two_operands(reader, type), I1)


def cast(reader: InstructionReader) -> LLVMType:
    reader.flags()
    first, source = reader.at, reader.typed_operand()
    reader.expect("to")
    target = reader.value_type()
    reader.by_rule(first, check_cast, reader.spec.name, source, target)
    return target


def check_fast_math(reader: InstructionReader, type: LLVMType) -> None:
    """Where these flags are optional, the result must be made of floating-point numbers."""
    if (flags := reader.facts["flags"] & FAST_MATH) and not is_made_of_floats(type):
        at = min(map(reader.tokens.index, flags))
        raise reader.error("type-mismatch", f"`{reader.tokens[at]}` does not apply to {type}", at, at)


def select(reader: InstructionReader) -> LLVMType:
    reader.flags()
    first, condition = reader.at, reader.typed_operand()
    reader.require_type(condition, shaped_like(condition, I1), first, "the condition")
    reader.expect(",")
    type = reader.typed_operand()
    if condition is not I1:
        reader.require_type(condition, shaped_like(type, I1), first, f"the condition for {type}")
    reader.require(type is not TOKEN, "a token cannot be selected", first)
    reader.expect(",")
    reader.operand_of_type(type, "the second value")
    check_fast_math(reader, type)
    return type


def phi(reader: InstructionReader) -> LLVMType:
    reader.flags()
    first, type = reader.at, reader.value_type()
    reader.require(type is not TOKEN, "a token cannot pass through a phi", first)
    has_more = reader.token == "["
    while has_more:
        reader.expect("[")
        reader.operand(type)
        reader.expect(",")
        reader.block()
        reader.expect("]")
        has_more = reader.take_comma()
    check_fast_math(reader, type)
    return type


def freeze(reader: InstructionReader) -> LLVMType:
    reader.flags()
    return reader.typed_operand()


def _vector_operand(reader: InstructionReader) -> VectorType:
    reader.flags()
    first, type = reader.at, reader.value_type()
    if not isinstance(type, VectorType):
        raise reader.error("type-mismatch", f"{reader.spec.name} takes a vector, not {type}", first)
    reader.operand(type)
    reader.expect(",")
    return type


def extract_element(reader: InstructionReader) -> LLVMType:
    vector = _vector_operand(reader)
    reader.operand(reader.type_of_kind(IntType, "the index", in_vectors=False))
    return vector.element


def insert_element(reader: InstructionReader) -> LLVMType:
    vector = _vector_operand(reader)
    reader.operand_of_type(vector.element, "the element")
    reader.expect(",")
    reader.operand(reader.type_of_kind(IntType, "the index", in_vectors=False))
    return vector


def shuffle_vector(reader: InstructionReader) -> LLVMType:
    vector = _vector_operand(reader)
    reader.operand_of_type(vector, "the second vector")
    reader.expect(",")
    first = reader.at
    type, mask = reader.typed_constant()
    is_mask = isinstance(type, VectorType) and type.element is I32 and type.is_scalable == vector.is_scalable
    reader.require(is_mask, f"the mask must be a vector of i32, not {type}", first)
    for lane in mask.elements if isinstance(mask, Aggregate) else ():
        if isinstance(lane, IntConstant) and lane.value >= 2 * vector.count:
            raise reader.error("invalid-op", f"the two vectors have no element {lane.name}", first)
    reader.add_operand(type, mask)
    return shaped_like(type, vector.element)


def _member(reader: InstructionReader, type: LLVMType) -> LLVMType:
    indices: list[int] = []
    reader.expect(",")
    while not indices or reader.take_comma():
        indices.append(reader.number("an index"))
        type = reader.by_rule(reader.at - 1, member_type, type, indices[-1])
    reader.facts["indices"] = tuple(indices)
    return type


def extract_value(reader: InstructionReader) -> LLVMType:
    reader.flags()
    return _member(reader, reader.typed_operand())


def insert_value(reader: InstructionReader) -> LLVMType:
    reader.flags()
    aggregate = reader.typed_operand()
    reader.expect(",")
    first, type = reader.at, reader.typed_operand()
    reader.require_type(type, _member(reader, aggregate), first, "the inserted value")
    return aggregate
