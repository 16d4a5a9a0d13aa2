"""Forms: an instruction or a function's header, parsed and verified once for all that look the same."""

from collections.abc import Sequence
from functools import lru_cache, partial

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import UNKNOWN, Constant, Type, Value
from irlens.ir.form import Form, Hole, OpSpec, Role
from irlens.ir.names import did_you_mean
from irlens.llvm.body import shape_of
from irlens.llvm.instructions.parser import InstructionParser
from irlens.llvm.instructions.table import (
    BROKEN,
    BROKEN_TERMINATOR,
    DECLARE,
    DEFINE,
    INSTRUCTIONS,
    NEWER_RECORD,
)
from irlens.llvm.parser.lexer import ParseDiagnostic, ParseError, canonical, is_hole, is_word
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.types import VOID
from irlens.llvm.verifier.globals import verify_attached, verify_header
from irlens.llvm.verifier.instruction import AttachmentCheck, verify_instruction

_LABEL, _OPERAND, _RESULT = Role.LABEL, Role.OPERAND, Role.RESULT
_OTHER = Hole(Role.OTHER)
_UNBOUND = Value("", UNKNOWN, None)
_SIGILS = frozenset("%!")
_CALL_MARKERS = ("tail", "musttail", "notail")


class Recipe(NamedTuple):
    """What the inner loop of lowering needs of a form, in the order in which it reads that."""

    blank_operands: list[Value]
    """The constants in their places, to be copied and completed."""
    uses: tuple[tuple[int, int, Type], ...]
    """The position, piece and type of each operand that has a hole."""
    result_type: Type | None
    has_result_name: bool
    needs_whole_body: bool
    is_terminator: bool


class LLVMForm(Form):
    """A *piece* is an index into what `split` makes of an op's text."""

    recipe = Recipe([], (), None, False, False, False)
    attachment_checks: Sequence[AttachmentCheck] = ()
    wrapped_positions: frozenset[int] = frozenset()
    """The operands that are only mentioned in metadata, and need not be available where they are."""

    def __init__(
        self, spec: OpSpec, tokens: list[str], holes: dict[int, Hole], diagnostics: list[ParseDiagnostic]
    ) -> None:
        super().__init__(spec)
        names = [at for at, token in enumerate(tokens) if token[:1] in _SIGILS and is_hole(token)]
        self.holes = tuple([holes.get(at, _OTHER) for at in names])
        self.diagnostics = tuple(diagnostics)
        self.is_particular = bool(diagnostics) or spec.is_opaque
        """It holds only for the very text that it was read from."""
        self.label_pieces = tuple([piece for _, piece in self.pieces_with(_LABEL)])
        self.has_result_name = bool(self.holes) and self.holes[0].role is _RESULT

    @property
    def errors(self) -> list[ParseDiagnostic]:
        return [d for d in self.diagnostics if d.code not in ("unknown-keyword", "invalid-debug-info")]

    def pieces_with(self, role: Role) -> list[tuple[int, int]]:
        """The position and the piece of each hole with that role."""
        return [(hole.position, 2 * index + 1) for index, hole in enumerate(self.holes) if hole.role is role]

    def complete(self, types: Sequence[Type], constants: dict[int, Constant], result: Type | None) -> None:
        self.operand_types = types
        self.constants = constants
        self.result_types = (result,) if result else ()
        self.recipe = Recipe(
            [constants.get(position, _UNBOUND) for position in range(len(types))],
            tuple(sorted([(at, piece, types[at]) for at, piece in self.pieces_with(_OPERAND)])),
            result,
            self.has_result_name,
            bool(self.label_pieces or self.attachment_checks),
            self.spec.is_terminator,
        )


def instruction_form(text: str, pieces: list[str], symbols: SymbolTable, shape: str = "") -> LLVMForm:
    """Whoever asks for a form depends on what reading it has looked up."""
    shape = shape or shape_of(pieces, symbols.type_spellings)
    form: LLVMForm | None = symbols.forms_by_shape.get(shape)
    if form and "\0" not in text:
        symbols.rely_on(symbols.lookups_by_shape[shape])
        return form
    read = partial(_parse_instruction, text, symbols)
    form, lookups = symbols.record(partial(symbols.remembered, shape, read))
    if form.is_particular or "\0" in text:
        return symbols.remembered((text,), read)
    symbols.forms_by_shape[shape], symbols.lookups_by_shape[shape] = form, lookups
    return form


def _parse_instruction(text: str, symbols: SymbolTable) -> LLVMForm:
    parser = InstructionParser(text, symbols)
    result = None
    with parser.noting_error():
        result = _read(parser)
    if result is None:
        return _broken_instruction(parser)
    checks = verify_instruction(parser, result)
    form = LLVMForm(parser.spec, parser.tokens, parser.holes, parser.diagnostics)
    form.attachment_checks = checks
    form.is_particular |= parser.is_particular
    form.complete(parser.operand_types, parser.constants, None if result is VOID else result)
    form.wrapped_positions = frozenset(parser.wrapped_positions)
    form.attributes = parser.facts
    return form


def _read(parser: InstructionParser) -> Type:
    if is_named := _has_result_name(parser.tokens):
        parser.holes[0] = Hole(Role.RESULT)
        parser.move_to(2)
    if parser.token in _CALL_MARKERS:
        parser.facts["flags"] = frozenset({parser.advance()})
        if parser.token != "call":
            raise parser.expected("`call`")
    spec = INSTRUCTIONS.get(parser.token) or (NEWER_RECORD if parser.token.startswith("#dbg_") else None)
    if spec is None:
        raise _no_instruction(parser)
    parser.spec = spec
    parser.advance()
    result = spec.read(parser)
    parser.attachments()
    parser.expect_end()
    if is_named and result is VOID:
        raise parser.error("invalid-op", f"this {spec.name} yields no value, so it cannot have a name", 0, 0)
    return result


def _has_result_name(tokens: list[str]) -> bool:
    return tokens[0][:1] == "%" and is_hole(tokens[0]) and tokens[1] == "="


@lru_cache(maxsize=256)
def _suggestion(word: str) -> str:
    return did_you_mean(word, INSTRUCTIONS)


def _no_instruction(parser: InstructionParser) -> ParseError:
    suggestion = _suggestion(parser.token) if is_word(parser.token) else ""
    if not suggestion:
        return parser.expected("an instruction")
    return parser.error("syntax-error", f"`{parser.token}` is no instruction{suggestion}", parser.at)


def _guessed_holes(tokens: list[str], symbols: SymbolTable, role: Role) -> dict[int, Hole]:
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


def _broken_instruction(parser: InstructionParser) -> LLVMForm:
    tokens = parser.tokens
    ends_block = parser.spec.is_terminator if hasattr(parser, "spec") else "label" in tokens
    holes = _guessed_holes(tokens, parser.symbols, Role.OPERAND)
    form = LLVMForm(BROKEN_TERMINATOR if ends_block else BROKEN, tokens, holes, parser.diagnostics)
    types = [UNKNOWN] * len(form.pieces_with(Role.OPERAND))
    form.complete(types, {}, UNKNOWN if form.has_result_name else None)
    return form


def header_form(text: str, symbols: SymbolTable) -> LLVMForm:
    """That of a header too broken to give a signature has no attributes."""
    return symbols.remembered(("header", text), partial(_parse_header, text, symbols))


def _parse_header(text: str, symbols: SymbolTable) -> LLVMForm:
    head = symbols.head(text)
    signature, tokens, diagnostics = head.signature, head.tokens, list(head.diagnostics)
    spec = DEFINE if tokens[0] == "define" else DECLARE
    if signature is None:
        form = LLVMForm(spec, tokens, _guessed_holes(tokens, symbols, Role.ARGUMENT), diagnostics)
        form.argument_types = [UNKNOWN] * len(form.pieces_with(Role.ARGUMENT))
        return form
    if all(diagnostic.code == "unknown-keyword" for diagnostic in diagnostics):
        diagnostics += (*verify_header(head, symbols), *verify_attached(head.attached, spec.name, symbols))
    holes = {at: Hole(Role.ARGUMENT, position) for at, position in head.parameter_names.items()}
    form = LLVMForm(spec, tokens, holes, diagnostics)
    form.argument_types = signature.type.parameters
    form.attributes = {
        "function_type": signature.type,
        "function_attributes": signature.attributes,
        "result_attributes": signature.result_attributes,
        "argument_attributes": signature.parameter_attributes,
    }
    return form
