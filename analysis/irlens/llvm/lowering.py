"""From a function's text to its blocks, ops and values."""

from collections.abc import Hashable
from typing import Any

from irlens.ir.core import Block, Function, Op, Region, Value
from irlens.ir.findings import Finding
from irlens.ir.form import Role
from irlens.ir.names import undefined_name
from irlens.llvm.entity_checks import findings_of
from irlens.llvm.forms import Forms, LLVMForm, header_form
from irlens.llvm.incremental import Body
from irlens.llvm.instructions.table import DEFINE
from irlens.llvm.local_names import Names
from irlens.llvm.metadata import Reference
from irlens.llvm.parser.lexer import canonical, split, token_spans
from irlens.llvm.report import Report
from irlens.llvm.symbols import Symbols
from irlens.llvm.verifier.function import verify


def lower(function: Function, body: Body | None, data: bytes, header_end: int, symbols: Symbols) -> None:
    """Gives `function` its form, its body and its findings. `data` is its text."""
    report = Report(data, header_end)
    _Lowering(function, report, symbols).run(body)
    function.findings = report.findings


class _Lowering:
    def __init__(self, function: Function, report: Report, symbols: Symbols) -> None:
        self._function = function
        self._report = report
        self._symbols = symbols
        self._forms = Forms(symbols)
        self._names = Names(report)
        self._region = Region(function, 0, 0)
        self._entry = Block("", self._region, 0, 0)
        """Gets its name and place once the body is read."""
        self._open_block: Block | None = None
        """The block that the next instruction joins. None after a terminator."""
        self._checked_attachments: set[Hashable] = set()
        self._unbound: list[tuple[Op, LLVMForm, list[str]]] = []

    def run(self, body: Body | None) -> None:
        function, report = self._function, self._report
        text = report.data[: report.header.end].decode()
        form = function.form = header_form(text, self._symbols)
        pieces = split(text)
        self._report_faults(form, text, 0)
        self._names.has_lost_count = not form.attributes
        self._unbound.append((function, form, pieces))
        if form.spec is DEFINE and not form.errors and not (body and body.start):
            last = [span for span in token_spans(text) if span.start < span.end][-1]
            report.add("syntax-error", last, "expected `{` after this")
        if body:
            function.regions = [self._region]
            self._define_arguments(form, pieces)
            self._read_body(body)
        self._bind()
        if body:
            verify(function, report, self._names.doubtful)

    def _define_arguments(self, form: LLVMForm, pieces: list[str]) -> None:
        named = dict(form.pieces_with(Role.ARGUMENT))
        for position, type in enumerate(form.argument_types):
            name = pieces[named[position]] if position in named else self._names.next_name
            self._entry.arguments.append(Value(name, type, self._entry))
            self._names.define(self._entry.arguments[-1])

    def _read_body(self, body: Body) -> None:
        region, data, labels = self._region, self._report.data, body.labels
        region.start = body.start or self._report.header.end
        region.end = len(data) - body.is_closed
        for start, end in zip(body.bounds[::2], body.bounds[1::2], strict=True):
            if start in labels:
                self._begin_block("%" + data[start : end - 1].decode(), start, end)
            else:
                self._add_instruction(data[start:end].decode(), start, end)
        if not region.blocks:
            self._begin_block(self._names.next_name, region.start, region.start)
        if body.is_closed:
            self._end_block()
        else:
            self._report_missing_end()

    def _report_missing_end(self) -> None:
        """Unless the last instruction is broken, which is then why the brace was missed."""
        self._report.is_flow_sound = False
        last, form, _ = self._unbound[-1]
        if not form.errors:
            self._report.add("syntax-error", self._report.op_span(last), "expected `}` after this")

    def _begin_block(self, name: str, start: int, end: int, is_defined: bool = True) -> Block:
        # A label that is given twice is mistake enough.
        if name not in self._names.blocks:
            self._end_block()
        block = Block(name, self._region, start, end) if self._region.blocks else self._entry
        block.name, block.start, block.end = name, start, end
        self._region.blocks.append(block)
        if is_defined:
            self._names.define(block)
        self._open_block = block
        return block

    def _end_block(self) -> None:
        block, report = self._open_block, self._report
        if block is None:
            return
        report.is_flow_sound = False
        if not block.ops:
            report.add("invalid-op", report.definition_span(block), "a block needs at least a terminator")
        elif not block.ops[-1].form.spec.is_opaque:
            report.invalid(block.ops[-1], f"the block {block.name} ends here without a terminator")

    def _add_instruction(self, text: str, start: int, end: int) -> None:
        pieces = split(text)
        form = self._forms.of(text, pieces)
        if form.faults:
            if text.startswith("uselistorder") or self._add_in_two(form, text, start, end):
                return
            self._report_faults(form, text, start)
            self._names.has_lost_count |= form.spec.is_opaque and not form.has_result_name
        block = self._open_block or self._begin_unlabelled_block(form)
        op = Op(form, [], block, start, end)
        block.ops.append(op)
        if form.result_types:
            name = pieces[1] if form.has_result_name else self._names.next_name
            value = Value(name, form.result_types[0], op)
            op.results = (value,)
            self._names.define(value)
        if form.spec.is_terminator:
            self._open_block = None
        self._unbound.append((op, form, pieces))

    def _begin_unlabelled_block(self, first: LLVMForm) -> Block:
        blocks = self._region.blocks
        offset = blocks[-1].ops[-1].end if blocks else self._region.start
        # Stray text behind a terminator takes no number, or the next label would be wrong as well.
        return self._begin_block(self._names.next_name, offset, offset, not (blocks and first.spec.is_opaque))

    def _add_in_two(self, form: LLVMForm, text: str, start: int, end: int) -> bool:
        """The tree joins a line that begins like no instruction to the one before, which may be sound."""
        data, spans, at = self._report.data, token_spans(text), form.faults[-1].first
        while at and not _has_line_end(data[start + spans[at - 1].end : start + spans[at].start]):
            at -= 1
        if at == 0:
            return False
        head_end, rest_start = start + spans[at - 1].end, start + spans[at].start
        head = data[start:head_end].decode()
        if self._forms.of(head, split(head)).spec.is_opaque or not form.spec.is_opaque:
            return False
        self._add_instruction(head, start, head_end)
        self._add_instruction(data[rest_start:end].decode(), rest_start, end)
        return True

    def _report_faults(self, form: LLVMForm, text: str, start: int) -> None:
        if form.faults:
            self._report.findings += (f.shifted(start) for f in findings_of(form.faults, text, self._symbols))

    def _bind(self) -> None:
        names, values, blocks = self._names, self._names.values, self._names.blocks
        metadata = set()
        for op, form, pieces in self._unbound:
            operands = op.operands = form.blank_operands.copy()
            for position, piece, type in form.uses:
                value = values.get(pieces[piece])
                if value is None or value.type is not type:
                    value = names.odd_value(op, position, pieces[piece], type)
                operands[position] = value
            if form.label_pieces:
                op.labels = [
                    blocks.get(pieces[piece]) or names.odd_block(op, position, pieces[piece])
                    for position, piece in enumerate(form.label_pieces)
                ]
            for piece in form.metadata_pieces:
                metadata.add(pieces[piece])
            if form.attachment_checks:
                self._check_attachments(op, form, pieces)
        if metadata:
            self._report_undefined_metadata(set(self._symbols.undefined_among(frozenset(metadata))))

    def _check_attachments(self, op: Op, form: LLVMForm, pieces: list[str]) -> None:
        for piece, kind, site in form.attachment_checks:
            if (check := (pieces[piece], kind, site)) not in self._checked_attachments:
                self._checked_attachments.add(check)
                if problem := self._symbols.ask(_attachment_problem, *check):
                    span, cause = self._report.hole_spans(op)[piece // 2], f"{kind} {pieces[piece]}"
                    self._report.findings.append(Finding("invalid-op", span, problem, cause=cause))

    def _report_undefined_metadata(self, missing: set[str]) -> None:
        for op, form, pieces in self._unbound if missing else ():
            for piece in form.metadata_pieces:
                if pieces[piece] in missing and not form.spec.is_opaque:
                    missing.remove(pieces[piece])
                    span = self._report.hole_spans(op)[piece // 2]
                    self._report.findings.append(
                        undefined_name(span, pieces[piece], ())._replace(cause=pieces[piece])
                    )


def _attachment_problem(symbols: Symbols, node: str, kind: str, site: Any) -> str:
    from irlens.llvm.verifier.metadata import attachment_problem

    return attachment_problem(symbols, kind, Reference(canonical(node)), site)


def _has_line_end(gap: bytes) -> bool:
    return b"\n" in gap or b"\r" in gap
