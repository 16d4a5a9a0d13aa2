"""The diagnostic reporter: from the parser's diagnostics and a function's ops to findings with spans."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from irlens.ir.core import Block, Function, Op, Value
from irlens.ir.findings import Finding, Fix, Related
from irlens.ir.form import Hole, Role
from irlens.ir.names import undefined_name
from irlens.llvm.parser.lexer import ParseDiagnostic, split, token_spans
from irlens.llvm.symbol_table import SymbolTable
from irlens.syntax.text import Edit, Span, byte_length

_FIRST_LINE = re.compile(rb"[^\r\n]*")


def findings_of(diagnostics: Iterable[ParseDiagnostic], text: str, symbols: SymbolTable) -> Iterator[Finding]:
    """They count from the start of `text`, which the diagnostics were found in."""
    spans = token_spans(text)
    for code, message, first, last, replacement, cause in diagnostics:
        span = Span(spans[first].start, spans[last].end)
        if code == "undefined-name":
            name = text.encode()[span.start : span.end].decode()
            yield undefined_name(span, name, symbols.similar_names(name), message)._replace(cause=cause)
        elif replacement:
            yield Finding(
                code, span, message, fixes=(Fix(f"Change to {replacement}", (Edit(*span, replacement),)),)
            )
        else:
            yield Finding(code, span, message, is_hint=code == "unknown-keyword")


class Reporter:
    """`data` is the function's text, from whose start all spans count."""

    def __init__(self, data: bytes, header_end: int) -> None:
        self.data = data
        self.header = Span(0, header_end)
        self.findings: list[Finding] = []
        self.is_flow_sound = True
        """Every block ends in a terminator with known targets, so what follows from the edges is true."""
        self._spans_by_hole: dict[Op, dict[Hole, Span]] = {}

    def add(self, code: str, span: Span, message: str, *related: Related) -> None:
        self.findings.append(Finding(code, span, message, related))

    def invalid(self, op: Op, message: str) -> None:
        self.add("invalid-op", self.op_span(op), message)

    def op_span(self, op: Op) -> Span:
        """Its first line."""
        start, end = self._own_span(op)
        line = _FIRST_LINE.match(self.data, start, end)
        return Span(start, line.end() if line else end)

    def hole_spans(self, op: Op) -> list[Span]:
        start, end = self._own_span(op)
        lengths = map(byte_length, split(self.data[start:end].decode()))
        return [Span(*bounds) for bounds in pairwise(accumulate(lengths, initial=start))][1::2]

    def hole_span(self, op: Op, role: Role, position: int = 0) -> Span:
        """The op's span if it has no such hole."""
        if op not in self._spans_by_hole:
            self._spans_by_hole[op] = dict(zip(op.form.holes, self.hole_spans(op), strict=True))
        return self._spans_by_hole[op].get(Hole(role, position)) or self.op_span(op)

    def definition_span(self, target: Value | Block) -> Span:
        owner = target if isinstance(target, Block) else target.owner
        if isinstance(owner, Op):
            return self.hole_span(owner, Role.RESULT)
        if isinstance(target, Value) and owner:
            return self.hole_span(owner.function, Role.ARGUMENT, owner.arguments.index(target))
        if owner and owner.start < owner.end:
            return Span(owner.start, owner.end - 1)
        return self.op_span(owner.ops[0]) if owner and owner.ops else self.header

    def defined_here(self, target: Value | Block) -> Related:
        return Related(self.definition_span(target), f"{target.name} is defined here")

    def _own_span(self, op: Op) -> Span:
        return self.header if isinstance(op, Function) else op.local_span
