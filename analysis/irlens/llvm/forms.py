"""Forms: an instruction or a function's header, parsed and verified once for all that look the same."""

from collections.abc import Sequence
from functools import lru_cache, partial

from irlens.ir.core import UNKNOWN, Constant, Type, Value
from irlens.ir.form import Form, Hole, OpSpec, Role
from irlens.ir.names import did_you_mean
from irlens.llvm.body import shape_of
from irlens.llvm.instructions.reader import InstructionReader
from irlens.llvm.instructions.table import (
    BROKEN,
    BROKEN_TERMINATOR,
    DECLARE,
    DEFINE,
    INSTRUCTIONS,
    NEWER_RECORD,
)
from irlens.llvm.parser.lexer import ParseDiagnostic, ReadError, canonical, is_hole, is_word
from irlens.llvm.symbols import Symbols
from irlens.llvm.types import VOID
from irlens.llvm.verifier.globals import verify_attached, verify_header
from irlens.llvm.verifier.instruction import AttachmentCheck, verify_instruction

_LABEL, _OPERAND, _RESULT = Role.LABEL, Role.OPERAND, Role.RESULT
_OTHER = Hole(Role.OTHER)
_UNBOUND = Value("", UNKNOWN, None)
_CALL_MARKERS = ("tail", "musttail", "notail")


class LLVMForm(Form):
    """A *piece* is an index into what `split` makes of an op's text."""

    def __init__(
        self, spec: OpSpec, tokens: list[str], holes: dict[int, Hole], faults: list[ParseDiagnostic]
    ) -> None:
        super().__init__(spec)
        names = [at for at, token in enumerate(tokens) if token and token[0] in "%!" and is_hole(token)]
        self.holes = tuple([holes.get(at, _OTHER) for at in names])
        self.faults = tuple(faults)
        self.is_particular = bool(faults) or spec.is_opaque
        """It holds only for the very text that it was read from."""
        self.piece_count = 2 * len(names)
        self.label_pieces = tuple([piece for _, piece in self.pieces_with(_LABEL)])
        self.attachment_checks: Sequence[AttachmentCheck] = ()
        self.has_result_name = bool(self.holes) and self.holes[0].role is _RESULT
        self.blank_operands: list[Value] = []
        """The constants in their places, for lowering to copy and complete."""
        self.uses: tuple[tuple[int, int, Type], ...] = ()
        """The position, piece and type of each operand that has a hole."""
        self.wrapped_positions: frozenset[int] = frozenset()
        """The operands that are only mentioned in metadata, and need not be available where they are."""

    @property
    def errors(self) -> list[ParseDiagnostic]:
        return [fault for fault in self.faults if fault.code not in ("unknown-keyword", "invalid-debug-info")]

    def pieces_with(self, role: Role) -> list[tuple[int, int]]:
        """The position and the piece of each hole with that role."""
        return [(hole.position, 2 * index + 1) for index, hole in enumerate(self.holes) if hole.role is role]

    def set_operands(self, types: Sequence[Type], constants: dict[int, Constant]) -> None:
        self.operand_types = types
        self.constants = constants
        self.blank_operands = [constants.get(position, _UNBOUND) for position in range(len(types))]
        self.uses = tuple(sorted([(at, piece, types[at]) for at, piece in self.pieces_with(_OPERAND)]))


class Forms:
    """The forms of one function, or of one pass's work. Only the first use of each pays for its lookups."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self.known: dict[str, LLVMForm] = {}
        """By `shape_of` their text."""

    def of(self, text: str, pieces: list[str], shape: str = "") -> LLVMForm:
        shape = shape or shape_of(pieces, self._symbols.type_spellings)
        if "\0" not in text and (form := self.known.get(shape) or self.with_shape(shape)):
            return form
        read = partial(_read_instruction, text, self._symbols)
        entry = self._symbols.record(partial(self._symbols.remembered, shape, read))
        if entry[0].is_particular or "\0" in text:
            return self._symbols.remembered((text,), read)
        self._symbols.forms_by_shape[shape], self.known[shape] = entry, entry[0]
        return entry[0]

    def with_shape(self, shape: str) -> LLVMForm | None:
        """The form of an instruction of this shape that another function had."""
        if (entry := self._symbols.forms_by_shape.get(shape)) is None:
            return None
        self._symbols.rely_on(entry[1])
        form: LLVMForm = entry[0]
        self.known[shape] = form
        return form


def _read_instruction(text: str, symbols: Symbols) -> LLVMForm:
    reader = InstructionReader(text, symbols)
    try:
        result = _read(reader)
    except ReadError as error:
        return _broken_instruction(reader, error.fault)
    checks = verify_instruction(reader, result)
    form = LLVMForm(reader.spec, reader.tokens, reader.holes, reader.faults)
    form.attachment_checks = checks
    form.is_particular |= reader.is_particular
    form.set_operands(reader.operand_types, reader.constants)
    form.result_types = () if result is VOID else (result,)
    form.wrapped_positions = frozenset(reader.wrapped_positions)
    form.attributes = reader.facts
    return form


def _read(reader: InstructionReader) -> Type:
    if is_named := _has_result_name(reader.tokens):
        reader.holes[0] = Hole(Role.RESULT)
        reader.move_to(2)
    if reader.token in _CALL_MARKERS:
        reader.facts["flags"] = frozenset({reader.advance()})
        if reader.token != "call":
            raise reader.expected("`call`")
    spec = INSTRUCTIONS.get(reader.token) or (NEWER_RECORD if reader.token.startswith("#dbg_") else None)
    if spec is None:
        raise _no_instruction(reader)
    reader.spec = spec
    reader.advance()
    result = spec.read(reader)
    reader.attachments()
    reader.expect_end()
    if is_named and result is VOID:
        raise reader.error("invalid-op", f"this {spec.name} yields no value, so it cannot have a name", 0, 0)
    return result


def _has_result_name(tokens: list[str]) -> bool:
    return tokens[0][:1] == "%" and is_hole(tokens[0]) and tokens[1] == "="


@lru_cache(maxsize=256)
def _suggestion(word: str) -> str:
    return did_you_mean(word, INSTRUCTIONS)


def _no_instruction(reader: InstructionReader) -> ReadError:
    suggestion = _suggestion(reader.token) if is_word(reader.token) else ""
    if not suggestion:
        return reader.expected("an instruction")
    return reader.error("syntax-error", f"`{reader.token}` is no instruction{suggestion}", reader.at)


def _guessed_holes(tokens: list[str], symbols: Symbols, role: Role) -> dict[int, Hole]:
    """In broken text, a local name after `label` is a block, and any other but a type's has `role`."""
    holes, counts = {}, {Role.LABEL: 0, role: 0}
    for at, token in enumerate(tokens):
        if at == 0 and _has_result_name(tokens):
            holes[at] = Hole(Role.RESULT)
        elif token[:1] == "%" and is_hole(token) and not symbols.is_defined(canonical(token)):
            guess = Role.LABEL if role is Role.OPERAND and tokens[at - 1] == "label" else role
            holes[at] = Hole(guess, counts[guess])
            counts[guess] += 1
    return holes


def _broken_instruction(reader: InstructionReader, fault: ParseDiagnostic | None) -> LLVMForm:
    tokens, faults = reader.tokens, [*reader.faults, fault] if fault else reader.faults
    ends_block = reader.spec.is_terminator if hasattr(reader, "spec") else "label" in tokens
    holes = _guessed_holes(tokens, reader.symbols, Role.OPERAND)
    form = LLVMForm(BROKEN_TERMINATOR if ends_block else BROKEN, tokens, holes, faults)
    form.set_operands([UNKNOWN] * len(form.pieces_with(Role.OPERAND)), {})
    form.result_types = (UNKNOWN,) * form.has_result_name
    return form


def header_form(text: str, symbols: Symbols) -> LLVMForm:
    """That of a header too broken to give a signature has no attributes."""
    head = symbols.head(text)
    signature, tokens, names, faults = head.signature, head.tokens, head.parameter_names, head.faults
    spec = DEFINE if tokens[0] == "define" else DECLARE
    if signature is None:
        form = LLVMForm(spec, tokens, _guessed_holes(tokens, symbols, Role.ARGUMENT), faults)
        form.argument_types = [UNKNOWN] * len(form.pieces_with(Role.ARGUMENT))
        return form
    if all(fault.code == "unknown-keyword" for fault in faults):
        faults = [*faults, *verify_header(head, symbols), *verify_attached(head.attached, spec.name, symbols)]
    form = LLVMForm(spec, tokens, {at: Hole(Role.ARGUMENT, n) for at, n in names.items()}, faults)
    form.argument_types = signature.type.parameters
    form.attributes = {
        "function_type": signature.type,
        "function_attributes": signature.attributes,
        "result_attributes": signature.result_attributes,
        "argument_attributes": signature.parameter_attributes,
    }
    return form
