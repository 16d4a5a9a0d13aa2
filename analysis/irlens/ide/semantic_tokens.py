"""Semantic tokens: what each name stands for, which no grammar can tell."""

from collections.abc import Iterator, Mapping

from irlens.adt.named_tuple import NamedTuple
from irlens.ide import lit
from irlens.ide.local_names import kind_of
from irlens.ide.navigator import navigator
from irlens.ide.symbols import Kind
from irlens.ir.core import Op
from irlens.ir.module import Module
from irlens.syntax.lines import ColumnUnit
from irlens.syntax.text import Span
from irlens.workspace.document import Document


class SemanticToken(NamedTuple):
    span: Span
    kind: Kind
    is_definition: bool


def tokens(document: Document, visible: Span) -> list[SemanticToken]:
    """Those on the lines that `visible` touches, in order."""
    module, lines = document.module, document.source.lines
    span = Span(lines.starts[lines.line_of(visible.start)], lines.line_around(visible.end).end)
    found = {
        m.span: SemanticToken(m.span, m.symbol.kind, m.is_definition)
        for m in navigator(document).mentions_in(span)
    }
    found |= {token[0]: SemanticToken(*token) for token in lit.tokens(document, span)}
    for op in ops_in(module, span):
        for name in module.occurrences(op):
            found[name.span] = SemanticToken(name.span, kind_of(name.target), name.is_definition)
    return sorted((token for token in found.values() if span.touches(token.span.start)), key=lambda t: t.span)


def encoded_tokens(
    document: Document, visible: Span, unit: ColumnUnit, kinds: Mapping[Kind, int]
) -> list[int]:
    """Five numbers for each token: lines and columns since the last, length, kind, whether it defines."""
    lines = document.source.lines
    numbers: list[int] = []
    last_line = last_column = 0
    for span, kind, is_definition in tokens(document, visible):
        line, column = lines.position(span.start, unit)
        length = lines.position(span.end, unit).column - column
        shift = column - last_column if line == last_line else column
        numbers += (line - last_line, shift, length, kinds[kind], int(is_definition))
        last_line, last_column = line, column
    return numbers


def ops_in(module: Module, span: Span) -> Iterator[Op]:
    """The ops of functions that overlap `span`, and those functions."""
    for function in module.declared:
        if function.start <= span.end and span.start <= function.end:
            first, last = span.shifted(-function.start)
            yield module.load(function)
            yield from (op for op in function.walk() if op.start <= last and first <= op.end)
