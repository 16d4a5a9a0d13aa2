"""Naming a syntax error's hidden cause: what copying from a web page or a terminal leaves behind."""

import re

from irlens.ir.findings import Finding, Fix
from irlens.syntax.source import Source
from irlens.syntax.text import Edit

_STRING_OR_COMMENT = rb'"[^"]*"|(?://|;).*'
# Each is a pattern over UTF-8, what it is called, and what belongs in its place.
_LEFTOVERS = (
    (rb"\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]", "a no-break or typographic space", " "),
    (rb"\xe2\x80[\x8b-\x8f]|\xef\xbb\xbf", "an invisible character", ""),
    (rb"\xe2\x80[\x9c\x9d]", "a curly quote", '"'),
    (rb"\xe2\x80\x93|\xe2\x88\x92", "a typographic dash", "-"),
    (rb"\x1b\[[0-9;]*[mK]", "a terminal's colour code", ""),
    (rb"```\w*", "a Markdown fence", ""),
)
_MAX_LINE_LENGTH = 10_000


def with_cause(finding: Finding, source: Source) -> Finding:
    """A syntax error on a line that has such leftovers says so, and gets a fix that takes them out."""
    if finding.code != "syntax-error":
        return finding
    line = source.lines.line_of(finding.span.start)
    start = source.lines.starts[line]
    pattern = b"|".join((*(b"(%s)" % leftover for leftover, _, _ in _LEFTOVERS), _STRING_OR_COMMENT))
    head = b"".join(source.data[start : start + _MAX_LINE_LENGTH].splitlines()[:1])
    found = [
        (match, _LEFTOVERS[match.lastindex - 1]) for match in re.finditer(pattern, head) if match.lastindex
    ]
    if not found:
        return finding
    edits = tuple(Edit(*match.span(), plain).shifted(start) for match, (_, _, plain) in found)
    fix = Fix("Make the line plain text", edits, is_safe=True)
    return finding._replace(message=f"{finding.message}; the line has {found[0][1][1]}", fixes=(fix,))
