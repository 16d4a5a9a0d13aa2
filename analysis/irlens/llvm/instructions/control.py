"""The parser of terminators, exception pads and debug records."""

from irlens.llvm.constants import IntConstant
from irlens.llvm.instructions.reader import InstructionReader
from irlens.llvm.types import I1, TOKEN, VOID, ArrayType, IntType, LLVMType, PointerType


def ret(reader: InstructionReader) -> LLVMType:
    if reader.token == "void" and reader.peek() != "(":
        reader.advance()
    else:
        reader.typed_operand()
    return VOID


def branch(reader: InstructionReader) -> LLVMType:
    if reader.token != "label":
        reader.operand_of_type(I1, "the condition")
        reader.expect(",")
        reader.label()
        reader.expect(",")
    reader.label()
    return VOID


def switch(reader: InstructionReader) -> LLVMType:
    type = reader.type_of_kind(IntType, "the value to switch on", in_vectors=False)
    reader.operand(type)
    reader.expect(",")
    reader.label()
    reader.expect("[")
    cases: dict[int, None] = {}
    while not reader.take("]"):
        if not reader.token:
            raise reader.expected("`]`")
        first, case = reader.at, reader.operand_of_type(type, "each case")
        if not isinstance(case, IntConstant):
            raise reader.error("invalid-op", "a case must be an integer constant", first)
        reader.require(
            case.value not in cases, f"there is already a case for {case.name}", first, "invalid-op"
        )
        cases[case.value] = None
        reader.expect(",")
        reader.label()
    reader.facts["cases"] = tuple(cases)
    return VOID


def indirect_branch(reader: InstructionReader) -> LLVMType:
    reader.pointer_operand()
    reader.expect(",")
    reader.label_list()
    return VOID


def unreachable(reader: InstructionReader) -> LLVMType:
    return VOID


def resume(reader: InstructionReader) -> LLVMType:
    reader.typed_operand()
    return VOID


def landing_pad(reader: InstructionReader) -> LLVMType:
    type = reader.value_type()
    if not reader.take("cleanup") and reader.token not in ("catch", "filter"):
        raise reader.expected("`cleanup`, `catch` or `filter`")
    while reader.token in ("catch", "filter"):
        first, is_catch = reader.at, reader.advance() == "catch"
        clause_type, clause = reader.typed_constant()
        fits = isinstance(clause_type, PointerType if is_catch else ArrayType)
        reader.require(fits, "`catch` takes a pointer, and `filter` an array", first)
        reader.add_operand(clause_type, clause)
    return type


def _unwind_target(reader: InstructionReader) -> None:
    reader.expect("unwind")
    reader.facts["unwinds_to_caller"] = reader.take("to")
    if reader.facts["unwinds_to_caller"]:
        reader.expect("caller")
    else:
        reader.label()


def catch_switch(reader: InstructionReader) -> LLVMType:
    reader.expect("within")
    reader.operand(TOKEN)
    first = reader.at
    reader.label_list()
    reader.require(reader.label_count, "a catchswitch needs a handler", first, "invalid-op")
    _unwind_target(reader)
    return TOKEN


def funclet_pad(reader: InstructionReader) -> LLVMType:
    reader.expect("within")
    reader.operand(TOKEN)
    reader.expect("[")
    first = reader.at
    while reader.has_next("]", reader.at == first):
        if reader.take("metadata"):
            reader.metadata()
        else:
            reader.typed_operand()
    return TOKEN


def catch_return(reader: InstructionReader) -> LLVMType:
    reader.expect("from")
    reader.operand(TOKEN)
    reader.expect("to")
    reader.label()
    return VOID


def cleanup_return(reader: InstructionReader) -> LLVMType:
    reader.expect("from")
    reader.operand(TOKEN)
    _unwind_target(reader)
    return VOID


def debug_record(reader: InstructionReader) -> LLVMType:
    reader.expect("(")
    first, count = reader.at, 0
    while reader.has_next(")", not count):
        reader.metadata()
        count += 1
    wanted = {"#dbg_label": 2, "#dbg_assign": 7}.get(reader.spec.name, 4)
    if reader.spec.name == reader.tokens[first - 2]:
        reader.require(count == wanted, f"{reader.spec.name} takes {wanted} arguments", first, "syntax-error")
    reader.facts["is_debug"] = True
    return VOID
