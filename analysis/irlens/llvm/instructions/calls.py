"""The parser of `call`, `invoke` and `callbr`."""

from irlens.ir.core import UNKNOWN
from irlens.llvm.constants import Global, Verbatim
from irlens.llvm.instructions.reader import FAST_MATH, Argument, Bundle, CallSite, InstructionReader
from irlens.llvm.instructions.values import check_fast_math
from irlens.llvm.metadata import Metadata
from irlens.llvm.parser.attributes import BEFORE_CALLEE, has_unknown
from irlens.llvm.parser.entities import Signature
from irlens.llvm.parser.lexer import canonical, is_word
from irlens.llvm.tables.attributes import Position
from irlens.llvm.tables.keywords import ASM_FLAGS
from irlens.llvm.types import LABEL, METADATA, FunctionType, LLVMType, PointerType


def call(reader: InstructionReader) -> LLVMType:
    leading = reader.attributes(BEFORE_CALLEE)
    while reader.token in FAST_MATH:
        reader.facts["flags"] |= {reader.advance()}
        leading.update(reader.attributes(BEFORE_CALLEE))
    first, written = reader.at, reader.type()
    result = written.result if isinstance(written, FunctionType) else written
    reader.check_result_type(result, first)
    check_fast_math(reader, result)
    callee_at = reader.at
    pointer = PointerType(leading.get("addrspace", reader.symbols.layout().address_spaces["P"]), None)
    name, constraints = (
        ("", _inline_asm(reader, pointer)) if reader.token == "asm" else (_callee(reader, pointer), None)
    )
    arguments = _arguments(reader)
    if isinstance(written, FunctionType):
        _check_arguments(reader, written, arguments, callee_at)
    else:
        written = FunctionType(result, tuple(argument.type for argument in arguments), False)
    signature = reader.symbols.signature(name) if name else None
    intrinsic = name[len("@llvm.") :] if name.startswith("@llvm.") else ""
    if signature and signature.type.opaque is not written.opaque:
        if intrinsic:
            _check_arguments(reader, signature.type, arguments, callee_at)
            message = f"this intrinsic is declared as {signature.type}"
            raise reader.error("type-mismatch", message, callee_at, callee_at)
        # A call through another type is undefined at run time, and the callee's promises do not apply to it.
        signature = None
    promised = signature or Signature(written, {}, {}, ())
    for position, declared in enumerate(promised.parameter_attributes):
        if declared:
            arguments[position] = arguments[position]._replace(declared=declared)
    attributes, last = reader.attributes(Position.FUNCTION), reader.at - 1
    bundles = _bundles(reader)
    reader.call = CallSite(callee_at, last, signature, constraints, leading, attributes, arguments, bundles)
    facts = reader.facts
    facts.update(
        callee=name or None,
        intrinsic=intrinsic,
        intrinsic_spec=_intrinsic_spec(intrinsic) if intrinsic else None,
        is_debug=intrinsic.startswith("dbg."),
        function_type=written,
        function_attributes={**promised.attributes, **attributes},
        result_attributes={**promised.result_attributes, **leading},
        argument_attributes=tuple([{**argument.declared, **argument.attributes} for argument in arguments]),
        bundles=tuple([bundle.tag for bundle in bundles]),
    )
    if any(
        map(
            has_unknown,
            (facts["function_attributes"], facts["result_attributes"], *facts["argument_attributes"]),
        )
    ):
        facts["has_unknown_word"] = True
    return result


def _intrinsic_spec(name: str) -> object:
    # Imported late, since the table is large and many small files call no intrinsic.
    from irlens.llvm.tables.intrinsics import find_intrinsic

    return find_intrinsic(name)


def invoke(reader: InstructionReader) -> LLVMType:
    result = call(reader)
    reader.expect("to")
    reader.label()
    reader.expect("unwind")
    reader.label()
    return result


def call_branch(reader: InstructionReader) -> LLVMType:
    result = call(reader)
    reader.expect("to")
    reader.label()
    reader.label_list()
    return result


def _inline_asm(reader: InstructionReader, pointer: PointerType) -> str:
    """Gives its constraints."""
    first = reader.at
    reader.expect("asm")
    while is_word(reader.token):
        if reader.token not in ASM_FLAGS:
            reader.unknown_word(reader.at, "flag of inline assembly", ASM_FLAGS)
            reader.facts["has_unknown_word"] = True
        reader.facts["flags"] |= {reader.advance()}
    reader.string()
    reader.expect(",")
    constraints = reader.string()[1:-1]
    reader.add_operand(pointer, Verbatim(pointer, reader.text_from(first)))
    return constraints


def _callee(reader: InstructionReader, pointer: PointerType) -> str:
    """Its name, if the call is direct."""
    name = canonical(reader.token) if reader.token[:1] == "@" else ""
    if name.startswith("@llvm.") and not reader.symbols.is_defined(name):
        # Since LLVM 21 an intrinsic needs no declaration.
        reader.add_operand(pointer, Global(pointer, name, "function", UNKNOWN, None))
        reader.advance()
        return name
    callee = reader.operand(pointer)
    return callee.name if isinstance(callee, Global) else ""


def _arguments(reader: InstructionReader) -> list[Argument]:
    """Values inside metadata arguments become operands after all arguments."""
    arguments: list[Argument] = []
    reader.expect("(")
    while reader.has_next(")", not arguments):
        if "musttail" in reader.facts["flags"] and reader.take("..."):
            reader.expect(")")
            break
        first, type = reader.at, reader.parameter_type()
        reader.require(type is not LABEL, "a block cannot be an argument", first)
        attributes, value = {}, None
        if type is METADATA:
            _skim_metadata(reader)
            reader.add_operand(type, Verbatim(type, "<metadata>"))
        else:
            attributes, value = reader.attributes(Position.PARAMETER), reader.operand(type)
        arguments.append(Argument(type, value, attributes, {}, first, reader.at - 1))
    end = reader.at
    for position, argument in enumerate(arguments):
        if argument.type is not METADATA:
            continue
        reader.move_to(argument.first + 1)
        arguments[position] = argument._replace(value=reader.metadata())
        if reader.token not in (",", ")"):
            raise reader.expected("`,` or `)`")
    reader.move_to(end)
    return arguments


def _skim_metadata(reader: InstructionReader) -> None:
    while reader.token not in (",", ")", ""):
        if reader.token in ("(", "[", "{", "<"):
            reader.pass_brackets()
        else:
            reader.advance()


def _check_arguments(
    reader: InstructionReader, type: FunctionType, arguments: list[Argument], at: int
) -> None:
    for argument, wanted in zip(arguments, type.parameters, strict=False):
        if argument.type.opaque is not wanted.opaque:
            message = f"this argument must be {wanted}, not {argument.type}"
            raise reader.error("type-mismatch", message, argument.first, argument.last)
    count = len(type.parameters)
    if len(arguments) < count or (len(arguments) > count and not type.is_variadic):
        wanted_count = f"{'at least ' * type.is_variadic}{count} argument{'s' * (count != 1)}"
        raise reader.error("type-mismatch", f"expected {wanted_count}, found {len(arguments)}", at)


def _bundles(reader: InstructionReader) -> tuple[Bundle, ...]:
    def bundle() -> Bundle:
        at, tag = reader.at, reader.string()[1:-1]
        return Bundle(tag, reader.list_of("(", ")", operand), at)

    def operand() -> tuple[LLVMType, Metadata]:
        type = reader.parameter_type()
        return type, reader.metadata() if type is METADATA else reader.operand(type)

    if reader.token != "[":
        return ()
    first, bundles = reader.at, reader.list_of("[", "]", bundle)
    reader.require(bundles, "a list of operand bundles cannot be empty", first, "syntax-error")
    return bundles
