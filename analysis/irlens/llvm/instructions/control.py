"""The parser of terminators, exception pads and debug records."""

from irlens.llvm.constants import IntConstant
from irlens.llvm.instructions.parser import InstructionParser
from irlens.llvm.types import I1, TOKEN, VOID, ArrayType, IntType, LLVMType, PointerType


def ret(parser: InstructionParser) -> LLVMType:
    if parser.token == "void" and parser.peek() != "(":
        parser.advance()
    else:
        parser.typed_operand()
    return VOID


def branch(parser: InstructionParser) -> LLVMType:
    if parser.token != "label":
        parser.operand_of_type(I1, "the condition")
        parser.expect(",")
        parser.label()
        parser.expect(",")
    parser.label()
    return VOID


def switch(parser: InstructionParser) -> LLVMType:
    type = parser.type_of_kind(IntType, "the value to switch on", in_vectors=False)
    parser.operand(type)
    parser.expect(",")
    parser.label()
    parser.expect("[")
    cases: dict[int, None] = {}
    while not parser.take("]"):
        if not parser.token:
            raise parser.expected("`]`")
        first, case = parser.at, parser.operand_of_type(type, "each case")
        if not isinstance(case, IntConstant):
            raise parser.error("invalid-op", "a case must be an integer constant", first)
        parser.require(
            case.value not in cases, f"there is already a case for {case.name}", first, "invalid-op"
        )
        cases[case.value] = None
        parser.expect(",")
        parser.label()
    parser.facts["cases"] = tuple(cases)
    return VOID


def indirect_branch(parser: InstructionParser) -> LLVMType:
    parser.pointer_operand()
    parser.expect(",")
    parser.label_list()
    return VOID


def unreachable(parser: InstructionParser) -> LLVMType:
    return VOID


def resume(parser: InstructionParser) -> LLVMType:
    parser.typed_operand()
    return VOID


def landing_pad(parser: InstructionParser) -> LLVMType:
    type = parser.value_type()
    if not parser.take("cleanup") and parser.token not in ("catch", "filter"):
        raise parser.expected("`cleanup`, `catch` or `filter`")
    while parser.token in ("catch", "filter"):
        first, is_catch = parser.at, parser.advance() == "catch"
        clause_type, clause = parser.typed_constant()
        fits = isinstance(clause_type, PointerType if is_catch else ArrayType)
        parser.require(fits, "`catch` takes a pointer, and `filter` an array", first)
        parser.add_operand(clause_type, clause)
    return type


def _unwind_target(parser: InstructionParser) -> None:
    parser.expect("unwind")
    parser.facts["unwinds_to_caller"] = parser.take("to")
    if parser.facts["unwinds_to_caller"]:
        parser.expect("caller")
    else:
        parser.label()


def catch_switch(parser: InstructionParser) -> LLVMType:
    parser.expect("within")
    parser.operand(TOKEN)
    first = parser.at
    parser.label_list()
    parser.require(parser.label_count, "a catchswitch needs a handler", first, "invalid-op")
    _unwind_target(parser)
    return TOKEN


def funclet_pad(parser: InstructionParser) -> LLVMType:
    parser.expect("within")
    parser.operand(TOKEN)
    parser.list_of("[", "]", lambda: parser.metadata() if parser.take("metadata") else parser.typed_operand())
    return TOKEN


def catch_return(parser: InstructionParser) -> LLVMType:
    parser.expect("from")
    parser.operand(TOKEN)
    parser.expect("to")
    parser.label()
    return VOID


def cleanup_return(parser: InstructionParser) -> LLVMType:
    parser.expect("from")
    parser.operand(TOKEN)
    _unwind_target(parser)
    return VOID


def debug_record(parser: InstructionParser) -> LLVMType:
    first = parser.at + 1
    count = len(parser.list_of("(", ")", parser.metadata))
    wanted = {"#dbg_label": 2, "#dbg_assign": 7}.get(parser.spec.name, 4)
    if parser.spec.name == parser.tokens[first - 2]:
        parser.require(count == wanted, f"{parser.spec.name} takes {wanted} arguments", first, "syntax-error")
    parser.facts["is_debug"] = True
    return VOID
