"""The parser of `call`, `invoke` and `callbr`."""

from irlens.ir.core import UNKNOWN
from irlens.llvm.constants import Global, Verbatim
from irlens.llvm.instructions.parser import FAST_MATH, Argument, Bundle, CallSite, InstructionParser
from irlens.llvm.instructions.values import check_fast_math
from irlens.llvm.metadata import Metadata
from irlens.llvm.parser.attributes import BEFORE_CALLEE, has_unknown
from irlens.llvm.parser.entities import Signature
from irlens.llvm.parser.lexer import canonical, is_word
from irlens.llvm.tables.attributes import Position
from irlens.llvm.tables.keywords import ASM_FLAGS
from irlens.llvm.types import LABEL, METADATA, FunctionType, LLVMType, PointerType


def call(parser: InstructionParser) -> LLVMType:
    leading = parser.attributes(BEFORE_CALLEE)
    while parser.token in FAST_MATH:
        parser.facts["flags"] |= {parser.advance()}
        leading.update(parser.attributes(BEFORE_CALLEE))
    first, written = parser.at, parser.type()
    result = written.result if isinstance(written, FunctionType) else written
    parser.check_result_type(result, first)
    check_fast_math(parser, result)
    callee_at = parser.at
    pointer = PointerType(leading.get("addrspace", parser.symbols.layout().address_spaces["P"]), None)
    name, constraints = (
        ("", _inline_asm(parser, pointer)) if parser.token == "asm" else (_callee(parser, pointer), None)
    )
    arguments = _arguments(parser)
    if isinstance(written, FunctionType):
        _check_arguments(parser, written, arguments, callee_at)
    else:
        written = FunctionType(result, tuple(argument.type for argument in arguments), False)
    signature = parser.symbols.signature(name) if name else None
    intrinsic = name[len("@llvm.") :] if name.startswith("@llvm.") else ""
    if signature and signature.type.opaque is not written.opaque:
        if intrinsic:
            _check_arguments(parser, signature.type, arguments, callee_at)
            message = f"this intrinsic is declared as {signature.type}"
            raise parser.error("type-mismatch", message, callee_at, callee_at)
        # A call through another type is undefined at run time, and the callee's promises do not apply to it.
        signature = None
    promised = signature or Signature(written, {}, {}, ())
    for position, declared in enumerate(promised.parameter_attributes):
        if declared:
            arguments[position] = arguments[position]._replace(declared=declared)
    attributes, last = parser.attributes(Position.FUNCTION), parser.at - 1
    bundles = _bundles(parser)
    parser.call = CallSite(callee_at, last, signature, constraints, leading, attributes, arguments, bundles)
    facts = parser.facts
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


def invoke(parser: InstructionParser) -> LLVMType:
    result = call(parser)
    parser.expect("to")
    parser.label()
    parser.expect("unwind")
    parser.label()
    return result


def call_branch(parser: InstructionParser) -> LLVMType:
    result = call(parser)
    parser.expect("to")
    parser.label()
    parser.label_list()
    return result


def _inline_asm(parser: InstructionParser, pointer: PointerType) -> str:
    """Gives its constraints."""
    first = parser.at
    parser.expect("asm")
    while is_word(parser.token):
        if parser.token not in ASM_FLAGS:
            parser.unknown_word(parser.at, "flag of inline assembly", ASM_FLAGS)
            parser.facts["has_unknown_word"] = True
        parser.facts["flags"] |= {parser.advance()}
    parser.string()
    parser.expect(",")
    constraints = parser.string()[1:-1]
    parser.add_operand(pointer, Verbatim(pointer, parser.text_from(first)))
    return constraints


def _callee(parser: InstructionParser, pointer: PointerType) -> str:
    """Its name, if the call is direct."""
    name = canonical(parser.token) if parser.token[:1] == "@" else ""
    if name.startswith("@llvm.") and not parser.symbols.is_defined(name):
        # Since LLVM 21 an intrinsic needs no declaration.
        parser.add_operand(pointer, Global(pointer, name, "function", UNKNOWN, None))
        parser.advance()
        return name
    callee = parser.operand(pointer)
    return callee.name if isinstance(callee, Global) else ""


def _arguments(parser: InstructionParser) -> list[Argument]:
    """Values inside metadata arguments become operands after all arguments."""
    arguments: list[Argument] = []
    parser.expect("(")
    while parser.has_next(")", not arguments):
        if "musttail" in parser.facts["flags"] and parser.take("..."):
            parser.expect(")")
            break
        first, type = parser.at, parser.parameter_type()
        parser.require(type is not LABEL, "a block cannot be an argument", first)
        attributes, value = {}, None
        if type is METADATA:
            _skim_metadata(parser)
            parser.add_operand(type, Verbatim(type, "<metadata>"))
        else:
            attributes, value = parser.attributes(Position.PARAMETER), parser.operand(type)
        arguments.append(Argument(type, value, attributes, {}, first, parser.at - 1))
    end = parser.at
    for position, argument in enumerate(arguments):
        if argument.type is not METADATA:
            continue
        parser.move_to(argument.first + 1)
        arguments[position] = argument._replace(value=parser.metadata())
        if parser.token not in (",", ")"):
            raise parser.expected("`,` or `)`")
    parser.move_to(end)
    return arguments


def _skim_metadata(parser: InstructionParser) -> None:
    while parser.token not in (",", ")", ""):
        if parser.token in ("(", "[", "{", "<"):
            parser.pass_brackets()
        else:
            parser.advance()


def _check_arguments(
    parser: InstructionParser, type: FunctionType, arguments: list[Argument], at: int
) -> None:
    for argument, wanted in zip(arguments, type.parameters, strict=False):
        if argument.type.opaque is not wanted.opaque:
            message = f"this argument must be {wanted}, not {argument.type}"
            raise parser.error("type-mismatch", message, argument.first, argument.last)
    count = len(type.parameters)
    if len(arguments) < count or (len(arguments) > count and not type.is_variadic):
        wanted_count = f"{'at least ' * type.is_variadic}{count} argument{'s' * (count != 1)}"
        raise parser.error("type-mismatch", f"expected {wanted_count}, found {len(arguments)}", at)


def _bundles(parser: InstructionParser) -> tuple[Bundle, ...]:
    def bundle() -> Bundle:
        at, tag = parser.at, parser.string()[1:-1]
        return Bundle(tag, parser.list_of("(", ")", operand), at)

    def operand() -> tuple[LLVMType, Metadata]:
        type = parser.parameter_type()
        return type, parser.metadata() if type is METADATA else parser.operand(type)

    if parser.token != "[":
        return ()
    first, bundles = parser.at, parser.list_of("[", "]", bundle)
    parser.require(bundles, "a list of operand bundles cannot be empty", first, "syntax-error")
    return bundles
