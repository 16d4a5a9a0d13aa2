"""Diagnostics: findings with lines and columns, which worker processes send back and every format prints."""

from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from irlens.ir.findings import Finding
from irlens.rules.registry import Severity
from irlens.rules.selection import severity_of
from irlens.syntax.encoding import readable
from irlens.syntax.lines import LineIndex
from irlens.syntax.text import Span
from irlens.workspace.document import Document

# Generated files have lines of a megabyte. An excerpt keeps this many bytes on either side of the start.
_BEFORE, _AFTER = 80, 160


class Range(NamedTuple):
    """Lines and characters count from 1, and the end is exclusive."""

    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    excerpt: tuple[str, str, str] | None = None
    """The first line's text before, in and after the location, cut short with `…`."""


class Suggestion(NamedTuple):
    title: str
    is_safe: bool
    replacements: list[tuple[Range, str]]


class Diagnostic(NamedTuple):
    path: Path
    code: str
    severity: Severity
    message: str
    location: Range
    related: tuple[tuple[Range, str], ...] = ()
    fixes: tuple[Suggestion, ...] = ()
    function: str = ""


class Report(NamedTuple):
    """What became of one file, or of all."""

    diagnostics: list[Diagnostic]
    file_count: int = 1
    fix_count: int = 0
    failures: tuple[str, ...] = ()
    """Why files could not be read or written."""


def diagnostic_of(finding: Finding, document: Document, path: Path) -> Diagnostic:
    lines = document.source.lines
    fixes = (
        Suggestion(fix.title, fix.is_safe, [(_location(lines, Span(*e[:2])), e.text) for e in fix.edits])
        for fix in finding.fixes
    )
    return Diagnostic(
        path,
        finding.code,
        severity_of(finding.code, document.settings),
        readable(finding.message),
        _location(lines, finding.span),
        tuple((_location(lines, note.span), readable(note.message)) for note in finding.related),
        tuple(fixes),
        "" if finding.is_invalidity else _function_around(document, finding.span),
    )


def _function_around(document: Document, span: Span) -> str:
    """Loads no function, since another process may have done that."""
    declared = document.module.declared
    index = bisect_right(declared, span.start, key=lambda function: function.start) - 1
    return declared[index].symbol if index >= 0 and span.start <= declared[index].end else ""


def _location(lines: LineIndex, span: Span) -> Range:
    start, end = lines.position(span.start), lines.position(span.end)
    # An empty span at the very start is how a finding about the whole file is placed.
    excerpt = _excerpt(lines, start.line, span) if span.end else None
    return Range(start.line + 1, start.column + 1, end.line + 1, end.column + 1, excerpt)


def _excerpt(lines: LineIndex, line: int, span: Span) -> tuple[str, str, str]:
    text = lines.line_bytes(line)
    start, end = span.shifted(-lines.starts[line])
    first, last = max(0, start - _BEFORE), start + _AFTER
    end = min(end, last)
    before, inside, after = (
        readable(text[a:b].decode(errors="ignore")) for a, b in ((first, start), (start, end), (end, last))
    )
    return "…" * (first > 0) + before, inside, after + "…" * (last < len(text))
