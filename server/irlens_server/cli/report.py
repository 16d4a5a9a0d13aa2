"""Diagnostics: findings with lines and columns, which worker processes send back and every format prints."""

from pathlib import Path
from typing import TYPE_CHECKING

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding
from irlens.rules.registry import Severity
from irlens.rules.selection import severity_of
from irlens.syntax.encoding import readable
from irlens.syntax.lines import LineIndex
from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.sections import function_name_at, section_at
from irlens.workspace.source_lines import SourceLine, source_line_of_op
from irlens_server.cli.inputs import from_here

if TYPE_CHECKING:
    from irlens.workspace.baseline import Entry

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
    source: SourceLine | None = None
    """Where in the source program the op there comes from."""


class Suggestion(NamedTuple):
    title: str
    is_safe: bool
    replacements: list[tuple[Range, str]]


class Note(NamedTuple):
    path: Path
    location: Range
    message: str


class Diagnostic(NamedTuple):
    path: Path
    code: str
    severity: Severity
    message: str
    location: Range
    related: tuple[Note, ...] = ()
    fixes: tuple[Suggestion, ...] = ()
    function: str = ""


class Report(NamedTuple):
    """What became of one file, or of all."""

    diagnostics: list[Diagnostic]
    file_count: int = 1
    fix_count: int = 0
    failures: tuple[str, ...] = ()
    """Why files could not be read or written."""
    passed_over: tuple[str, ...] = ()
    """Why files turned out not to be ours."""
    known_count: int = 0
    """The findings that are left out, since the baseline has them."""
    entries: tuple["Entry", ...] = ()
    """For a new baseline."""


def merged(reports: list[Report]) -> Report:
    return Report(
        [found for report in reports for found in report.diagnostics],
        sum(report.file_count for report in reports),
        sum(report.fix_count for report in reports),
        tuple(failure for report in reports for failure in report.failures),
        tuple(reason for report in reports for reason in report.passed_over),
        sum(report.known_count for report in reports),
        tuple(entry for report in reports for entry in report.entries),
    )


def diagnostic_of(finding: Finding, document: Document, path: Path) -> Diagnostic:
    lines = document.source.lines

    def placed(span: Span) -> Range:
        return _location(lines, span)._replace(source=_source_of(document, span))

    fixes = (
        Suggestion(fix.title, fix.is_safe, [(_location(lines, Span(*e[:2])), e.text) for e in fix.edits])
        for fix in finding.fixes
    )
    return Diagnostic(
        path,
        finding.code,
        severity_of(finding.code, document.settings, finding.is_hint),
        readable(finding.message),
        placed(finding.span),
        tuple(Note(path, placed(note.span), readable(note.message)) for note in finding.related),
        tuple(fixes),
        "" if finding.is_invalidity else function_name_at(document, finding.span.start),
    )


def _source_of(document: Document, span: Span) -> SourceLine | None:
    # A finding about the whole file may be that it cannot be lowered.
    found = source_line_of_op(*section_at(document, span.start)) if span.end else None
    return found._replace(path=from_here(found.path)) if found and found.line else None


def at_source(found: Diagnostic) -> Diagnostic:
    """For `--locations source`. The place in the IR becomes a note; fixes, which edit the IR, are dropped."""
    if found.location.source is None:
        return found
    related = [Note(*_source_range(note.path, note.location), note.message) for note in found.related]
    path, location = _source_range(found.path, found.location)
    in_ir = Note(found.path, found.location._replace(source=None), "in the IR")
    return found._replace(path=path, location=location, related=(*related, in_ir), fixes=())


def _source_range(path: Path, place: Range) -> tuple[Path, Range]:
    if place.source is None:
        return path, place
    path, line, column = place.source
    return path, Range(line, max(1, column), line, max(1, column) + 1, place.excerpt, place.source)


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
