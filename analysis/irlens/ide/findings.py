"""Shifts diagnostics with an edit, so that they stay in place until they are computed again."""

from collections.abc import Iterable

from irlens.ir.findings import Finding, Related
from irlens.syntax.text import Edit, Span, byte_length


def moved(findings: Iterable[Finding], edit: Edit) -> list[Finding]:
    """Those whose text is gone are dropped. So are all fixes, which were made for the old text."""
    kept = []
    for finding in findings:
        if span := _moved(finding.span, edit):
            notes = ((_moved(note.span, edit), note.message) for note in finding.related)
            related = tuple(Related(place, message) for place, message in notes if place)
            kept.append(finding._replace(span=span, related=related, fixes=()))
    return kept


def _moved(span: Span, edit: Edit) -> Span | None:
    growth = byte_length(edit.text) - (edit.end - edit.start)
    if edit.end <= span.start:
        return span.shifted(growth)
    if span.end <= edit.start:
        return span
    if edit.start <= span.start and span.end <= edit.end:
        return None
    start = span.start if span.start <= edit.start else edit.end + growth
    return Span(start, span.end + growth if edit.end <= span.end else edit.start)
