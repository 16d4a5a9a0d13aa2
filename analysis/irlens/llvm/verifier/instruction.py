"""The verifier of one instruction's own text: a call's attributes, callee and operand bundles."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Constant, Type
from irlens.llvm.constants import Global
from irlens.llvm.instructions.parser import Argument, Bundle, CallSite, InstructionParser
from irlens.llvm.metadata import Reference
from irlens.llvm.parser.lexer import ParseDiagnostic, is_hole
from irlens.llvm.parser.metadata import Attachment
from irlens.llvm.tables.attributes import ATTRIBUTES
from irlens.llvm.types import I32, I64, METADATA, TOKEN, VOID, X86_AMX, PointerType
from irlens.llvm.verifier import attributes
from irlens.llvm.verifier.violation import ViolationError, placed, require, violation_of

if TYPE_CHECKING:
    from irlens.llvm.verifier.metadata import Site

_SINGLE_BUNDLES = frozenset(
    {"deopt", "funclet", "gc-transition", "gc-live", "cfguardtarget", "preallocated", "ptrauth", "kcfi"}
    | {"clang.arc.attachedcall", "convergencectrl"}
)
_BUNDLE_OPERANDS = {"ptrauth": (I32, I64), "kcfi": (I32,), "funclet": (TOKEN,), "preallocated": (TOKEN,)}


class AttachmentCheck(NamedTuple):
    """A numbered node whose shape has rules. Its number differs between the ops of a form."""

    piece: int
    kind: str
    site: "Site"


def verify_instruction(parser: InstructionParser, result: Type) -> Sequence[AttachmentCheck]:
    """Adds to the diagnostics of a parser at its end. Gives what is left to check for each op."""
    for diagnostic in _diagnostics(parser):
        parser.diagnostics.append(diagnostic)
    if parser.specialised_nodes:
        from irlens.llvm.verifier.debug_info import verify_nodes

        parser.diagnostics += verify_nodes(parser.specialised_nodes, parser.tokens, None)
    attached = [attachment for attachment in parser.attached if attachment.kind != "dbg"]
    if parser.call and parser.facts["intrinsic"] == "experimental.noalias.scope.decl":
        attached += [Attachment("noalias.scope.decl", a.value, a.first) for a in parser.call.arguments]
    return _check_attachments(parser, attached, result) if attached else ()


def _check_attachments(
    parser: InstructionParser, attached: list[Attachment], result: Type
) -> list[AttachmentCheck]:
    from irlens.llvm.verifier.metadata import Site, attachment_problem, has_rules, verify_kinds

    if misplaced := list(verify_kinds(parser.attached, parser.spec.name)):
        parser.diagnostics += misplaced
        return []
    site, checks = Site(parser.spec.name, result, parser.label_count), []
    for kind, node, at in attached:
        if has_rules(kind) and isinstance(node, Reference):
            checks.append(AttachmentCheck(2 * sum(map(is_hole, parser.tokens[:at])) + 1, kind, site))
        elif has_rules(kind):
            parser.is_particular = True
            if problem := attachment_problem(parser.symbols, kind, node, site):
                parser.note("invalid-op", problem, at)
    return checks


def _diagnostics(parser: InstructionParser) -> Iterator[ParseDiagnostic]:
    call, tokens = parser.call, parser.tokens
    is_intrinsic_call = call and parser.facts["intrinsic"]
    for position, constant in parser.constants.items():
        is_callee = call and (position == 0 or position > len(call.arguments))
        if not is_callee and not is_intrinsic_call and constant.name.startswith("@llvm."):
            yield from placed(violation_of(check_address_taken, constant), tokens, 0, parser.at - 1)
    if call is None:
        return
    yield from placed(violation_of(_check_result, parser, call), tokens, 0, call.callee_at)
    for argument in call.arguments:
        if (
            argument.attributes
            or argument.type in (TOKEN, METADATA, X86_AMX)
            or "immarg" in argument.declared
        ):
            violation = violation_of(_check_argument, parser, argument)
            yield from placed(violation, tokens, argument.first, argument.last)
    violation = None if parser.diagnostics else violation_of(_check_call, parser, call)
    if violation and not attributes.has_invalid_group(tokens, parser.symbols):
        yield from placed(violation, tokens, call.callee_at, call.last)
    for index, bundle in enumerate(call.bundles):
        violation = violation_of(_check_bundle, parser, bundle, call.bundles[:index])
        yield from placed(violation, tokens, bundle.at, bundle.at)
    if is_intrinsic_call:
        from irlens.llvm.verifier.intrinsics import verify_intrinsic

        yield from verify_intrinsic(parser, call)


def check_address_taken(constant: Constant) -> None:
    if isinstance(constant, Global) and constant.kind == "function" and constant.name.startswith("@llvm."):
        raise ViolationError("an intrinsic can only be called; it has no address", constant.name)


def _check_result(parser: InstructionParser, call: CallSite) -> None:
    result = parser.facts["function_type"].result
    attributes.check_value_attributes(call.result_attributes, result)
    if result in (TOKEN, X86_AMX) and not parser.facts["callee"]:
        raise ViolationError(f"only an intrinsic returns {result}", code="type-mismatch")


def _check_argument(parser: InstructionParser, argument: Argument) -> None:
    own, is_intrinsic = argument.attributes, parser.facts["intrinsic"]
    attributes.check_value_attributes(own, argument.type)
    if argument.type in (TOKEN, METADATA) and not parser.facts["callee"]:
        raise ViolationError(f"only an intrinsic takes {argument.type}", code="type-mismatch")
    require(argument.type is not X86_AMX or not argument.value, "there is no constant of the type x86_amx")
    if "immarg" in argument.declared:
        require(argument.is_literal, "this argument must be a number")
    elif "immarg" in own:
        require(is_intrinsic, "`immarg` is only for intrinsics", "immarg")
    if "elementtype" in own and not is_intrinsic:
        is_assembly = parser.call and parser.call.constraints is not None
        require(is_assembly, "`elementtype` is only for intrinsics and inline assembly", "elementtype")


def _check_call(parser: InstructionParser, call: CallSite) -> None:
    facts, own = parser.facts, call.attributes
    type = facts["function_type"]
    if any(argument.attributes for argument in call.arguments):
        attributes.check_parameter_list([argument.attributes for argument in call.arguments], type)
        for argument in call.arguments[len(type.parameters) :]:
            is_allowed = "sret" not in argument.attributes or facts["intrinsic"]
            require(is_allowed, "a variable argument cannot be `sret`", "sret")
    if own:
        attributes.check_function_attributes(own)
        attributes.check_against_type(own, type)
        is_promised = call.signature and "speculatable" in call.signature.attributes
        is_allowed = "speculatable" not in own or is_promised or facts["intrinsic"]
        require(is_allowed, "a call is `speculatable` only if its callee is", "speculatable")
        is_allowed = "preallocated" not in own or facts["intrinsic"].startswith("call.preallocated.arg")
        require(is_allowed, "only `llvm.call.preallocated.arg` is itself `preallocated`", "preallocated")
    if any("preallocated" in argument.attributes for argument in call.arguments):
        has_bundle = "preallocated" in facts["bundles"]
        require(has_bundle != ("musttail" in facts["flags"]), "this needs either its bundle or `musttail`")
    if call.constraints is not None:
        from irlens.llvm.verifier.inline_asm import check_inline_asm

        check_inline_asm(parser, call, call.constraints)


def _check_bundle(parser: InstructionParser, bundle: Bundle, earlier: tuple[Bundle, ...]) -> None:
    tag, types, facts = bundle.tag, tuple(type for type, _ in bundle.operands), parser.facts
    if facts["intrinsic"] == "assume":
        return _check_assumption(bundle)
    is_repeated = tag in _SINGLE_BUNDLES and any(other.tag == tag for other in earlier)
    require(not is_repeated, f'a call has at most one "{tag}" bundle')
    if wanted := _BUNDLE_OPERANDS.get(tag):
        require(types == wanted, f'a "{tag}" bundle holds {", ".join(map(str, wanted))}')
        require(wanted[0] is TOKEN or bundle.operands[0][1], f'a "{tag}" bundle starts with a constant')
    require(tag != "cfguardtarget" or len(types) == 1, f'a "{tag}" bundle holds one value')
    require(tag != "ptrauth" or not facts["callee"], "a direct call needs no authentication")
    if tag == "clang.arc.attachedcall":
        result = facts["function_type"].result
        never_returns = result is VOID and "noreturn" in facts["function_attributes"]
        require(
            isinstance(result, PointerType) or never_returns, "this bundle needs a call that gives a pointer"
        )
        require(
            len(types) == 1 and isinstance(bundle.operands[0][1], Global), "this bundle holds one function"
        )
    return None


def _check_assumption(bundle: Bundle) -> None:
    tag, count = bundle.tag, len(bundle.operands)
    if tag == "separate_storage":
        require(count == 2, f'"{tag}" takes two pointers')
    elif tag != "ignore":
        require(tag in ATTRIBUTES, "the tag of an assumption must be an attribute")
        takes_number = tag in ("align", "dereferenceable", "dereferenceable_or_null")
        wanted = (2, 3) if tag == "align" else (2,) if takes_number else (0, 1, 2)
        require(count in wanted, f'"{tag}" takes {" or ".join(map(str, wanted))} operands')
        is_on_pointer = not takes_number or isinstance(bundle.operands[0][0], PointerType)
        require(is_on_pointer, f'"{tag}" is about a pointer')
