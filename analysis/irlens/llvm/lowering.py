"""Lowering: from a function's text to its blocks, ops and values."""

from collections.abc import Hashable
from typing import Any, cast

from irlens.ir.core import Block, Function, Op, Region, Value
from irlens.ir.findings import Finding
from irlens.ir.form import Role
from irlens.ir.names import undefined_name
from irlens.llvm import _lowering
from irlens.llvm.body import LABEL_LINE, Body, parsed_body
from irlens.llvm.forms import LLVMForm, header_form, instruction_form
from irlens.llvm.instructions.table import DEFINE
from irlens.llvm.local_symbols import LocalSymbols
from irlens.llvm.metadata import Reference
from irlens.llvm.parser.lexer import canonical, split, token_spans
from irlens.llvm.reporter import Reporter, findings_of
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.verifier.function import verify


def lower(function: Function, data: bytes, header_end: int, symbols: SymbolTable, body: Body | None) -> None:
    """Gives `function` its form, its body and its findings. `data` is its text."""
    lowering = _Lowering(function, Reporter(data, header_end), symbols)
    lowering.read_header(has_brace=bool(body and body.start))
    if body:
        lowering.read_body(body)
    lowering.finish()


def lower_printed(function: Function, data: bytes, header_end: int, symbols: SymbolTable) -> None:
    """`lower` for a function as LLVM prints it. The grammar is needed only if a line is broken."""
    lowering = _Lowering(function, Reporter(data, header_end), symbols)
    lowering.read_header(has_brace=True)
    if not lowering.read_lines() and (body := parsed_body(data)):
        lower(function, data, header_end, symbols, body)
    else:
        lowering.finish()


class _Lowering:
    """What is public here is for the inner loop, which is in C."""

    def __init__(self, function: Function, report: Reporter, symbols: SymbolTable) -> None:
        self._function = function
        self._report = report
        self._symbols = symbols
        self.names = LocalSymbols(report)
        self._region = Region(function, 0, 0)
        self._entry = Block("", self._region, 0, 0)
        """Gets its name and place once the body is read."""
        self.open_block: Block | None = None
        """The block that the next instruction joins. None after a terminator."""
        self._checked_attachments: set[Hashable] = set()
        self.unbound: dict[Op, list[str]] = {}
        """The ops that need the whole body to be read, with their pieces."""
        self._has_broken_line = False
        self._names_used: set[str] = set()

    def read_header(self, has_brace: bool) -> None:
        function, report = self._function, self._report
        text = report.data[: report.header.end].decode()
        form = function.form = header_form(text, self._symbols)
        pieces = split(text)
        self._report_diagnostics(form, text, 0)
        self.names.has_lost_count = not form.attributes
        self.unbound[function] = pieces
        self._names_used.update(pieces[1::2])
        if form.spec is DEFINE and not form.errors and not has_brace:
            last = [span for span in token_spans(text) if span.start < span.end][-1]
            report.add("syntax-error", last, "expected `{` after this")

    def finish(self) -> None:
        self._bind()
        self._report_undefined_metadata()
        if self._function.regions:
            verify(self._function, self._report, self.names.doubtful)
        self._function.findings = self._report.findings

    def _begin_body(self, start: int, end: int) -> None:
        self._function.regions = [self._region]
        self._region.start, self._region.end = start, end
        form, pieces = cast(LLVMForm, self._function.form), self.unbound[self._function]
        named = dict(form.pieces_with(Role.ARGUMENT))
        for position, type in enumerate(form.argument_types):
            name = pieces[named[position]] if position in named else self.names.next_name
            self._entry.arguments.append(Value(name, type, self._entry))
            self.names.define(self._entry.arguments[-1])

    def _end_body(self, is_closed: bool) -> None:
        if not self._region.blocks:
            self._begin_block(self.names.next_name, self._region.start, self._region.start)
        if is_closed:
            self._end_block()
        else:
            self._report_missing_end()

    def read_body(self, body: Body) -> None:
        data = self._report.data
        self._begin_body(body.start or self._report.header.end, len(data) - body.is_closed)
        for start, end in zip(body.bounds[::2], body.bounds[1::2], strict=True):
            if start in body.labels:
                self._begin_block("%" + data[start : end - 1].decode(), start, end)
            else:
                self._parse_instruction(start, end)
        self._end_body(body.is_closed)

    def read_lines(self) -> bool:
        """Takes each line for a label or an instruction, and tells whether each was one."""
        data, symbols = self._report.data, self._symbols
        start = data.index(b"{", self._report.header.end) + 1
        self._begin_body(start, len(data) - 1)
        shapes: dict[str, None] = {}
        tables = symbols.type_spellings, symbols.forms_by_shape, shapes, self._names_used
        _lowering.add_lines(self, data[start:-1], start, *tables, self._read_line)
        for lookups in filter(None, map(symbols.lookups_by_shape.get, shapes)):
            symbols.rely_on(lookups)
        self._end_body(is_closed=True)
        return not self._has_broken_line

    def _read_line(self, shape: str, start: int, end: int) -> None:
        if shape[0] != " " and (label := LABEL_LINE.fullmatch(self._report.data, start, end)):
            self._begin_block("%" + label[1].decode(), start, label.end(1) + 1)
            return
        line = self._report.data[start:end].decode()
        text = line.rstrip()
        if ";" in text:
            text = text[: max((span.end for span in token_spans(text) if span.start < span.end), default=0)]
        if not text:
            return
        pieces = split(text)
        # A shape serves as a key unless a comment or a string has put more into it than the instruction has.
        is_key = line.endswith(text) and len(pieces) == shape.count("\0") + 1
        form = instruction_form(text, pieces, self._symbols, shape if is_key else "")
        self._add_instruction(form, pieces, start, start + len(text))
        self._has_broken_line |= form.spec.is_opaque

    def _report_missing_end(self) -> None:
        """Unless the last instruction is broken, which is then why the brace was missed."""
        self._report.is_flow_sound = False
        last = next((block.ops[-1] for block in reversed(self._region.blocks) if block.ops), self._function)
        if not cast(LLVMForm, last.form).errors:
            self._report.add("syntax-error", self._report.op_span(last), "expected `}` after this")

    def _begin_block(self, name: str, start: int, end: int, is_defined: bool = True) -> Block:
        # A label that is given twice is mistake enough.
        if name not in self.names.blocks:
            self._end_block()
        block = Block(name, self._region, start, end) if self._region.blocks else self._entry
        block.name, block.start, block.end = name, start, end
        self._region.blocks.append(block)
        if is_defined:
            self.names.define(block)
        self.open_block = block
        return block

    def _end_block(self) -> None:
        block, report = self.open_block, self._report
        if block is None:
            return
        report.is_flow_sound = False
        if not block.ops:
            report.add("invalid-op", report.definition_span(block), "a block needs at least a terminator")
        elif not block.ops[-1].form.spec.is_opaque:
            report.invalid(block.ops[-1], f"the block {block.name} ends here without a terminator")

    def _parse_instruction(self, start: int, end: int) -> None:
        text = self._report.data[start:end].decode()
        pieces = split(text)
        self._names_used.update(pieces[1::2])
        self._add_instruction(instruction_form(text, pieces, self._symbols), pieces, start, end)

    def _add_instruction(self, form: LLVMForm, pieces: list[str], start: int, end: int) -> None:
        if form.diagnostics:
            text = "".join(pieces)
            if text.startswith("uselistorder") or self._add_in_two(form, text, start, end):
                return
            self._report_diagnostics(form, text, start)
            self.names.has_lost_count |= form.spec.is_opaque and not form.has_result_name
        _lowering.add_op(self, form, pieces, start, end)

    def begin_unlabelled_block(self, first: LLVMForm) -> Block:
        blocks = self._region.blocks
        offset = blocks[-1].ops[-1].end if blocks else self._region.start
        # Stray text behind a terminator takes no number, or the next label would be wrong as well.
        return self._begin_block(self.names.next_name, offset, offset, not (blocks and first.spec.is_opaque))

    def _add_in_two(self, form: LLVMForm, text: str, start: int, end: int) -> bool:
        """The tree joins a line that begins like no instruction to the one before, which may be sound."""
        data, spans, at = self._report.data, token_spans(text), form.diagnostics[-1].first
        while at and not _has_line_end(data[start + spans[at - 1].end : start + spans[at].start]):
            at -= 1
        if at == 0:
            return False
        head_end, rest_start = start + spans[at - 1].end, start + spans[at].start
        head = data[start:head_end].decode()
        if instruction_form(head, split(head), self._symbols).spec.is_opaque or not form.spec.is_opaque:
            return False
        self._parse_instruction(start, head_end)
        self._parse_instruction(rest_start, end)
        return True

    def _report_diagnostics(self, form: LLVMForm, text: str, start: int) -> None:
        for finding in findings_of(form.diagnostics, text, self._symbols) if form.diagnostics else ():
            self._report.findings.append(finding.shifted(start))

    def _bind(self) -> None:
        names, values, blocks = self.names, self.names.values, self.names.blocks
        for op, pieces in self.unbound.items():
            form = cast(LLVMForm, op.form)
            for position, piece, type in form.recipe.uses:
                value = values.get(pieces[piece])
                if value is None or value.type is not type:
                    value = names.odd_value(op, position, pieces[piece], type)
                op.operands[position] = value
            if form.label_pieces:
                op.labels = [
                    blocks.get(pieces[piece]) or names.odd_block(op, position, pieces[piece])
                    for position, piece in enumerate(form.label_pieces)
                ]
            for piece, kind, site in form.attachment_checks:
                if (check := (pieces[piece], kind, site)) not in self._checked_attachments:
                    self._checked_attachments.add(check)
                    if problem := self._symbols.ask(_attachment_problem, *check):
                        span, cause = self._report.hole_spans(op)[piece // 2], f"{kind} {check[0]}"
                        self._report.findings.append(Finding("invalid-op", span, problem, cause=cause))

    def _report_undefined_metadata(self) -> None:
        used = frozenset([name for name in self._names_used if name[0] == "!"])
        missing = set(self._symbols.undefined_among(used)) if used else set()
        for op in (self._function, *self._function.walk()) if missing else ():
            for span in self._report.hole_spans(op) if not op.form.spec.is_opaque else ():
                if (name := self._report.data[span.start : span.end].decode()) in missing:
                    missing.remove(name)
                    self._report.findings.append(undefined_name(span, name, ())._replace(cause=name))


def _attachment_problem(symbols: SymbolTable, node: str, kind: str, site: Any) -> str:
    from irlens.llvm.verifier.metadata import attachment_problem

    return attachment_problem(symbols, kind, Reference(canonical(node)), site)


def _has_line_end(gap: bytes) -> bool:
    return b"\n" in gap or b"\r" in gap
