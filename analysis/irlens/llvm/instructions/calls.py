"""Reading `call`, `invoke` and `callbr`."""

from typing import NamedTuple

from irlens.ir.core import UNKNOWN
from irlens.llvm.constants import Global, Undef, Verbatim
from irlens.llvm.instructions.intrinsics import check_signature
from irlens.llvm.instructions.reader import FAST_MATH, InstructionReader
from irlens.llvm.instructions.values import check_fast_math
from irlens.llvm.parser.attributes import Attributes
from irlens.llvm.parser.entities import Signature
from irlens.llvm.parser.lexer import canonical, is_word
from irlens.llvm.types import LABEL, METADATA, FunctionType, LLVMType, PointerType


class _Argument(NamedTuple):
    type: LLVMType
    attributes: Attributes
    first: int
    last: int


def call(reader: InstructionReader) -> LLVMType:
    leading = reader.attributes()
    first, written = reader.at, reader.type()
    result = written.result if isinstance(written, FunctionType) else written
    reader.check_result_type(result, first)
    reader.check_attributes(leading, result, first)
    reader.facts["flags"] |= FAST_MATH & leading.keys()
    check_fast_math(reader, result)
    callee_at = reader.at
    name = _callee(
        reader, PointerType(leading.get("addrspace", reader.symbols.layout().address_spaces["P"]), None)
    )
    arguments = _arguments(reader)
    if isinstance(written, FunctionType):
        _check_arguments(reader, written, arguments, callee_at)
    else:
        written = FunctionType(result, tuple(argument.type for argument in arguments), False)
    attributes = reader.attributes(may_end_here=True)
    signature = reader.symbols.signature(name) if name else None
    is_intrinsic = name.startswith("@llvm.")
    if signature and is_intrinsic:
        _check_intrinsic(reader, signature, written, arguments, callee_at)
    if is_intrinsic:
        reader.by_rule(callee_at, check_signature, name[len("@llvm.") :], written)
    # A call through another type is undefined at run time, and the callee's promises do not apply to it.
    if signature is None or signature.type.opaque is not written.opaque:
        signature = Signature(written, {}, {}, ())
    declared = (*signature.parameter_attributes, *[{}] * len(arguments))
    reader.facts.update(
        callee=name or None,
        intrinsic=name[len("@llvm.") :] if is_intrinsic else "",
        is_debug=name.startswith("@llvm.dbg."),
        function_type=written,
        function_attributes={**signature.attributes, **attributes},
        result_attributes={**signature.result_attributes, **leading},
        argument_attributes=tuple({**d, **a.attributes} for d, a in zip(declared, arguments, strict=False)),
        bundles=_bundles(reader),
    )
    return result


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


def _callee(reader: InstructionReader, pointer: PointerType) -> str:
    """Its name, if the call is direct."""
    first = reader.at
    if reader.take("asm"):
        while is_word(reader.token):
            reader.facts["flags"] |= {reader.advance()}
        reader.string()
        reader.expect(",")
        reader.string()
        reader.add_operand(pointer, Verbatim(pointer, reader.text_from(first)))
        return ""
    name = canonical(reader.token) if reader.token[:1] == "@" else ""
    if name.startswith("@llvm.") and not reader.symbols.is_defined(name):
        # Since LLVM 21 an intrinsic needs no declaration.
        reader.add_operand(pointer, Global(pointer, name, "function", UNKNOWN, None))
        reader.advance()
        return name
    callee = reader.operand(pointer)
    return callee.name if isinstance(callee, Global) else ""


def _arguments(reader: InstructionReader) -> list[_Argument]:
    """Values inside metadata arguments become operands after all arguments."""
    arguments: list[_Argument] = []
    metadata: list[int] = []
    reader.expect("(")
    while reader.has_next(")", not arguments):
        if "musttail" in reader.facts["flags"] and reader.take("..."):
            reader.expect(")")
            break
        first, type = reader.at, reader.parameter_type()
        reader.require(type is not LABEL, "a block cannot be an argument", first)
        attributes = {}
        if type is METADATA:
            metadata.append(reader.at)
            _skim_metadata(reader)
            reader.add_operand(type, Verbatim(type, "<metadata>"))
        else:
            attributes = reader.attributes()
            reader.check_attributes(attributes, type, first)
            reader.operand(type)
        arguments.append(_Argument(type, attributes, first, reader.at - 1))
    end = reader.at
    for first in metadata:
        reader.move_to(first)
        reader.metadata()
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
    reader: InstructionReader, type: FunctionType, arguments: list[_Argument], at: int
) -> None:
    for argument, wanted in zip(arguments, type.parameters, strict=False):
        if argument.type.opaque is not wanted.opaque:
            message = f"this argument must be {wanted}, not {argument.type}"
            raise reader.error("type-mismatch", message, argument.first, argument.last)
    count = len(type.parameters)
    if len(arguments) < count or (len(arguments) > count and not type.is_variadic):
        wanted_count = f"{'at least ' * type.is_variadic}{count} argument{'s' * (count != 1)}"
        raise reader.error("type-mismatch", f"expected {wanted_count}, found {len(arguments)}", at)


def _check_intrinsic(
    reader: InstructionReader,
    signature: Signature,
    written: FunctionType,
    arguments: list[_Argument],
    at: int,
) -> None:
    _check_arguments(reader, signature.type, arguments, at)
    if written.opaque is not signature.type.opaque:
        raise reader.error("type-mismatch", f"this intrinsic is declared as {signature.type}", at, at)
    for position, (argument, attributes) in enumerate(
        zip(arguments, signature.parameter_attributes, strict=False)
    ):
        constant = reader.constants.get(position + 1)
        if "immarg" in attributes and (constant is None or isinstance(constant, Undef)):
            raise reader.error("invalid-op", "this argument must be a number", argument.first, argument.last)


def _bundles(reader: InstructionReader) -> tuple[str, ...]:
    tags: list[str] = []
    if reader.take("["):
        while not tags or reader.has_next("]", False):
            tags.append(reader.string()[1:-1])
            reader.expect("(")
            first = reader.at
            while reader.has_next(")", reader.at == first):
                if reader.take("metadata"):
                    reader.metadata()
                else:
                    reader.typed_operand()
    return tuple(tags)
