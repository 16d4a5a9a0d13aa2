"""The parser of the instructions that compute a value from their operands."""

from irlens.llvm.constants import Aggregate, IntConstant
from irlens.llvm.instructions.parser import FAST_MATH, InstructionParser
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


def _two_operands(parser: InstructionParser, type: LLVMType) -> LLVMType:
    parser.operand(type)
    parser.expect(",")
    parser.operand(type)
    return type


def integer_binary(parser: InstructionParser) -> LLVMType:
    parser.flags()
    return _two_operands(parser, parser.type_of_kind(IntType, "each operand", in_vectors=True))


def float_binary(parser: InstructionParser) -> LLVMType:
    parser.flags()
    return _two_operands(parser, parser.type_of_kind(FloatType, "each operand", in_vectors=True))


def float_unary(parser: InstructionParser) -> LLVMType:
    parser.flags()
    type = parser.type_of_kind(FloatType, "the operand", in_vectors=True)
    parser.operand(type)
    return type


def _predicate(parser: InstructionParser, predicates: dict[str, str]) -> None:
    parser.flags(until=frozenset(predicates))
    if parser.token not in predicates:
        raise parser.expected(f"one of {', '.join(predicates)}")
    parser.facts["predicate"] = parser.advance()


def integer_comparison(parser: InstructionParser) -> LLVMType:
    _predicate(parser, INTEGER_PREDICATES)
    first, type = parser.at, parser.value_type()
    if not isinstance(scalar_of(type), IntType | PointerType):
        raise parser.error("type-mismatch", f"icmp compares integers or pointers, not {type}", first)
    return shaped_like(_two_operands(parser, type), I1)


def float_comparison(parser: InstructionParser) -> LLVMType:
    _predicate(parser, FLOAT_PREDICATES)
    type = parser.type_of_kind(FloatType, "each operand", in_vectors=True)
    return shaped_like(_two_operands(parser, type), I1)


def cast(parser: InstructionParser) -> LLVMType:
    parser.flags()
    first, source = parser.at, parser.typed_operand()
    parser.expect("to")
    target = parser.value_type()
    parser.by_rule(first, check_cast, parser.spec.name, source, target)
    return target


def check_fast_math(parser: InstructionParser, type: LLVMType) -> None:
    """Where these flags are optional, the result must be made of floating-point numbers."""
    if (flags := parser.facts["flags"] & FAST_MATH) and not is_made_of_floats(type):
        at = min(map(parser.tokens.index, flags))
        raise parser.error("type-mismatch", f"`{parser.tokens[at]}` does not apply to {type}", at, at)


def select(parser: InstructionParser) -> LLVMType:
    parser.flags()
    first, condition = parser.at, parser.typed_operand()
    parser.require_type(condition, shaped_like(condition, I1), first, "the condition")
    parser.expect(",")
    type = parser.typed_operand()
    if condition is not I1:
        parser.require_type(condition, shaped_like(type, I1), first, f"the condition for {type}")
    parser.require(type is not TOKEN, "a token cannot be selected", first)
    parser.expect(",")
    parser.operand_of_type(type, "the second value")
    check_fast_math(parser, type)
    return type


def phi(parser: InstructionParser) -> LLVMType:
    parser.flags()
    first, type = parser.at, parser.value_type()
    parser.require(type is not TOKEN, "a token cannot pass through a phi", first)
    has_more = parser.token == "["
    while has_more:
        parser.expect("[")
        parser.operand(type)
        parser.expect(",")
        parser.block()
        parser.expect("]")
        has_more = parser.take_comma()
    check_fast_math(parser, type)
    return type


def freeze(parser: InstructionParser) -> LLVMType:
    parser.flags()
    return parser.typed_operand()


def _vector_operand(parser: InstructionParser) -> VectorType:
    parser.flags()
    first, type = parser.at, parser.value_type()
    if not isinstance(type, VectorType):
        raise parser.error("type-mismatch", f"{parser.spec.name} takes a vector, not {type}", first)
    parser.operand(type)
    parser.expect(",")
    return type


def extract_element(parser: InstructionParser) -> LLVMType:
    vector = _vector_operand(parser)
    parser.operand(parser.type_of_kind(IntType, "the index", in_vectors=False))
    return vector.element


def insert_element(parser: InstructionParser) -> LLVMType:
    vector = _vector_operand(parser)
    parser.operand_of_type(vector.element, "the element")
    parser.expect(",")
    parser.operand(parser.type_of_kind(IntType, "the index", in_vectors=False))
    return vector


def shuffle_vector(parser: InstructionParser) -> LLVMType:
    vector = _vector_operand(parser)
    parser.operand_of_type(vector, "the second vector")
    parser.expect(",")
    first = parser.at
    type, mask = parser.typed_constant()
    is_mask = isinstance(type, VectorType) and type.element is I32 and type.is_scalable == vector.is_scalable
    parser.require(is_mask, f"the mask must be a vector of i32, not {type}", first)
    for lane in mask.elements if isinstance(mask, Aggregate) else ():
        if isinstance(lane, IntConstant) and lane.value >= 2 * vector.count:
            raise parser.error("invalid-op", f"the two vectors have no element {lane.name}", first)
    parser.add_operand(type, mask)
    return shaped_like(type, vector.element)


def _member(parser: InstructionParser, type: LLVMType) -> LLVMType:
    indices: list[int] = []
    parser.expect(",")
    while not indices or parser.take_comma():
        indices.append(parser.number("an index"))
        type = parser.by_rule(parser.at - 1, member_type, type, indices[-1])
    parser.facts["indices"] = tuple(indices)
    return type


def extract_value(parser: InstructionParser) -> LLVMType:
    parser.flags()
    return _member(parser, parser.typed_operand())


def insert_value(parser: InstructionParser) -> LLVMType:
    parser.flags()
    aggregate = parser.typed_operand()
    parser.expect(",")
    first, type = parser.at, parser.typed_operand()
    parser.require_type(type, _member(parser, aggregate), first, "the inserted value")
    return aggregate
