"""Cascading errors: those that follow from another are dropped, so that one mistake gives one error."""

from collections.abc import Callable

from irlens.ir.findings import Finding
from irlens.syntax.lines import LineIndex


def without_cascades(
    findings: list[Finding], repairs: list[Finding], lines: LineIndex, chunk_at: Callable[[int], object]
) -> list[Finding]:
    """`repairs` are those of braces."""

    def line(found: Finding) -> int:
        return lines.line_of(found.span.start)

    faulty = {line(found) for found in findings if found.is_invalidity}
    first_of_cause: dict[object, Finding] = {}
    for number, found in enumerate(sorted(findings, key=lambda found: found.span)):
        # The result of an op that has an error most likely has the wrong type because of that.
        sources = (lines.line_of(note.span.start) for note in found.related if note.is_source)
        if found.code == "type-mismatch" and any(at in faulty and at < line(found) for at in sources):
            continue
        once = found._replace(message=f"{found.message} (reported only once)") if found.cause else found
        first_of_cause.setdefault((chunk_at(found.span.start), found.cause) if found.cause else number, once)
    # What else is wrong on a line with a syntax error is most likely the same mistake.
    kept = first_of_cause.values()
    broken = {
        line(found): found for found in reversed([*(f for f in kept if f.code == "syntax-error"), *repairs])
    }
    return [*broken.values(), *(found for found in kept if line(found) not in broken)]
