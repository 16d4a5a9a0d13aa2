"""The parser's entry point: turns an op's template into a form, which is valid, opaque or broken."""

from itertools import chain

from irlens.ir.core import UNKNOWN
from irlens.ir.findings import Finding
from irlens.ir.form import REGION, Hole, Role
from irlens.ir.names import undefined_name
from irlens.llzk.attributes import spell_symbol
from irlens.llzk.chunk import ChunkView
from irlens.llzk.form import LlzkForm
from irlens.llzk.limits import MAX_RESULTS
from irlens.llzk.ops.spec import BROKEN, LlzkSpec
from irlens.llzk.ops.table import OPS, is_opaque
from irlens.llzk.parser.assembly_format import read_by_syntax
from irlens.llzk.parser.custom_forms import CUSTOM_PARSERS, read_label
from irlens.llzk.parser.generic import read_generic, simplify_attributes
from irlens.llzk.parser.lexer import END, ParseError, is_number, is_string, is_symbol, is_word
from irlens.llzk.parser.old_syntax import OLD_OPS, renamed
from irlens.llzk.parser.op_parser import OpAsmParser
from irlens.llzk.parser.types_and_attributes import Definitions
from irlens.llzk.verifier.invariants import verify_invariants
from irlens.llzk.verifier.local import verify_form
from irlens.syntax.text import Span

LABEL = LlzkSpec("<label>", "The start of a block.")
_PLACEHOLDERS = ("%?", "^?", "#?")
_OTHER = Hole(Role.OTHER)


def full_op_name(written: str) -> str:
    name = written.strip('"')
    return "builtin.module" if name == "module" else name


def read_form(template: str, view: ChunkView) -> LlzkForm:
    reader = OpAsmParser(template, view)
    named = name_index = 0
    spec = BROKEN
    try:
        named = _read_result_names(reader)
        name_index = reader.index
        if not (is_word(reader.next) or is_string(reader.next)):
            raise reader.expected("an op")
        written = reader.advance()
        name = full_op_name(written)
        if is_opaque(name):
            return _opaque(reader, name, name_index, named)
        if name in OLD_OPS:
            name = _read_old_op_name(reader, name)
        if name not in OPS:
            raise _unknown_op(reader, name, name_index)
        spec = OPS[name]
        if is_string(written):
            read_generic(reader, name)
        elif name in CUSTOM_PARSERS:
            CUSTOM_PARSERS[name](reader)
        else:
            read_by_syntax(reader, spec)
        reader.location()
        _expect_end(reader, "the end of the op")
        if named and named != len(reader.results):
            message = f"{name} has {len(reader.results)} results here, but {named} are named"
            raise ParseError(Finding("invalid-op", reader.span(0, name_index), message))
    except ParseError as error:
        return _broken(reader, spec, error.finding, name_index, named)
    simplify_attributes(reader.attributes, name)
    form = _form(reader, spec)
    form.is_generic = is_string(written)
    _verify(form, reader, name_index, view)
    plain = [Hole(Role.RESULT)] * named + [Hole(Role.OPERAND, n) for n in range(len(form.operand_types))]
    has_plain_holes = form.holes == plain + [_OTHER] * template.endswith("loc(#?)")
    form.is_plain = not form.problems and named == len(form.result_types) <= 1 and has_plain_holes
    return form


def _read_old_op_name(reader: OpAsmParser, name: str) -> str:
    """Gives today's name."""
    span, choices = reader.span(reader.index - 1), OLD_OPS[name]
    if is_string(reader.tokens[reader.index - 1]):
        span = Span(span.start + 1, span.end - 1)
    elif name == "felt.nondet" and reader.next != ":":
        raise ParseError(renamed(span, name, "llzk.nondet : !felt.type"))
    reader.problems.append(renamed(span, name, *choices))
    return choices[0]


def _verify(form: LlzkForm, reader: OpAsmParser, name_index: int, view: ChunkView) -> None:
    """A type that is not known has been reported, and what follows from it is not."""
    is_known = UNKNOWN not in (*form.operand_types, *form.result_types, *form.attributes.values())
    if (
        form.spec.name == "pod.new" and form.result_types
    ):  # The operand of a record that is not there has none.
        is_known = UNKNOWN not in form.result_types
    fault = next(chain(verify_invariants(form), verify_form(form, view.describe) if is_known else ()), None)
    form.is_sound = is_known and fault is None
    if fault:
        named = spell_symbol(fault.path[-1]) if fault.path else None
        part = reader.span(reader.tokens.index(named)) if named in reader.tokens else None
        form.problems.append(fault.finding(reader.span(name_index), part))


def read_label_form(template: str, definitions: Definitions) -> LlzkForm:
    """A block's label, read as if it were an op whose arguments are the block's."""
    reader = OpAsmParser(template, definitions)
    try:
        read_label(reader)
        _expect_end(reader, "an op")
    except ParseError as error:
        reader.problems.append(error.finding)
        _bind_all(reader, Role.ARGUMENT, 0)
    return _form(reader, LABEL)


def _read_result_names(reader: OpAsmParser) -> int:
    count = 0

    def result() -> None:
        nonlocal count
        is_group = reader.ahead(1) == ":"
        reader.hole(Role.RESULT_GROUP if is_group else Role.RESULT, count)
        size = reader.integer() if reader.take(":") else 1
        if not 0 < size <= MAX_RESULTS:
            code = "input-limit" if size > 0 else "syntax-error"
            raise reader.error(code, f"expected from 1 to {MAX_RESULTS} results", reader.index - 1)
        count += size

    if reader.next == "%?":
        reader.listed(result)
        reader.expect("=")
    return count


def _expect_end(reader: OpAsmParser, what: str) -> None:
    """What is being typed on the next line does not spoil a complete op."""
    if reader.next == END:
        return
    if not reader.is_on_new_line or REGION in reader.tokens[reader.index :]:
        raise reader.expected(what)
    reader.problems.append(reader.expected("an op").finding)


def _unknown_op(reader: OpAsmParser, name: str, name_index: int) -> ParseError:
    span = reader.span(name_index)
    if "." in name:
        written = reader.tokens[name_index]
        candidates = (f'"{known}"' if is_string(written) else known for known in OPS)
        return ParseError(undefined_name(span, written, candidates, f"there is no op {name}"))
    meant = next((known for known in OPS if known.endswith(f".{name}")), "felt.add")
    return ParseError(Finding("syntax-error", span, f"expected an op with its dialect, such as `{meant}`"))


def _form(reader: OpAsmParser, spec: LlzkSpec) -> LlzkForm:
    form = LlzkForm(spec)
    holes = (index for index, token in enumerate(reader.tokens) if token in _PLACEHOLDERS)
    form.holes = [reader.roles.get(index, _OTHER) for index in holes]
    form.operand_types = reader.operand_types
    form.result_types = reader.results
    form.argument_types = reader.argument_types
    form.attributes = reader.attributes
    form.map_groups = reader.map_groups
    form.label_operands = reader.label_operands
    form.braces = reader.braces
    form.fields = reader.fields
    form.names = reader.names()
    form.problems = reader.problems
    form.has_stray_result = bool(form.problems) and _has_stray_result(reader)
    return form


def _has_stray_result(reader: OpAsmParser) -> bool:
    tokens = reader.tokens
    signs = (n for n, token in enumerate(tokens) if token == "=" and tokens[n + 1].strip('"') in (END, *OPS))
    return any(not (n and (tokens[n - 1] == "%?" or is_number(tokens[n - 1]))) for n in signs)


def _bind_all(reader: OpAsmParser, role: Role, first: int) -> None:
    """Gives one role, and no type, to every value from the token `first` on."""
    holes = [index for index in range(first, len(reader.tokens)) if reader.tokens[index] == "%?"]
    reader.roles = {index: hole for index, hole in reader.roles.items() if index < first}
    reader.roles |= {index: Hole(role, position) for position, index in enumerate(holes)}
    known = reader.argument_types if role is Role.ARGUMENT else []
    types = (known + [UNKNOWN] * len(holes))[: len(holes)]
    reader.operand_types, reader.argument_types = ([], types) if role is Role.ARGUMENT else (types, [])
    reader.map_groups, reader.label_operands = [], []


def _opaque(reader: OpAsmParser, name: str, name_index: int, named: int) -> LlzkForm:
    _bind_all(reader, Role.OPERAND, name_index)
    reader.results = [UNKNOWN] * named
    dialect = name.partition(".")[0]
    message = f"irlens does not model this op of the `{dialect}` dialect, and assumes that it may do anything"
    reader.problems = [Finding("unknown-dialect", reader.span(name_index), message)]
    form = _form(
        reader,
        LlzkSpec(name, f"An op of the `{dialect}` dialect, which irlens does not model.", is_opaque=True),
    )
    form.is_sound = False
    return form


def _broken(reader: OpAsmParser, intended: LlzkSpec, fault: Finding, name_index: int, named: int) -> LlzkForm:
    """Keeps the results, a function's arguments and a symbol's name, so that their uses are no errors."""
    _bind_all(reader, Role.ARGUMENT if intended.is_function else Role.OPERAND, name_index)
    reader.results = [UNKNOWN] * named
    reader.braces = [True] * reader.tokens.count(REGION)
    old = [problem for problem in (*reader.problems, fault) if problem.code == "old-syntax"]
    reader.problems = old or [fault]
    symbols = [index for index, token in enumerate(reader.tokens) if is_symbol(token)]
    if symbols and not named and ("sym_name" in intended.required or intended is BROKEN):
        reader.index = symbols[0]
        reader.attributes.setdefault("sym_name", reader.value_of("sym_name", reader.name))
    if "llzk.lang" in reader.text or "veridise.lang" in reader.text:
        reader.attributes["llzk.lang"] = True
    form = _form(reader, BROKEN)
    form.intended = intended
    form.is_sound = False
    return form
