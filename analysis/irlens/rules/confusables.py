"""Confusable characters as the cause of a syntax error: what pasting from a web page or terminal leaves."""

import re
from bisect import bisect_right
from functools import lru_cache

from irlens.ir.findings import Finding, Fix
from irlens.ir.module import Module
from irlens.syntax.encoding import readable
from irlens.syntax.text import Edit, Span, byte_length

# Each has a pattern, what it is called, and what belongs in its place.
_CONFUSABLES = {
    "space": ("[\xa0\u2000-\u200a\u202f]", "a no-break or typographic space", " "),
    "invisible": ("[\u200b-\u200f\ufeff]", "an invisible character", ""),
    "quote": ("[\u201c\u201d]", "a curly quote", '"'),
    "dash": ("[\u2013\u2212]", "a typographic dash", "-"),
    "colour": (r"\x1b\[[0-9;]*[mK]", "a terminal's colour code", ""),
    "fence": (r"```\w*", "a Markdown fence", ""),
}
_CURLY_STRING = '[\u201c\u201d](?:\\\\[^"]|[^"\\\\\u201c\u201d])*+[\u201c\u201d]'
_STRING = r'"(?:\\.|[^"\\])*+"'
# An unquoted name that goes on past a dash or an invisible character: dropping that makes another name.
_SPLIT_NAME = r"[%@^$!#][-\w$.]*+(?:[\u2013\u2212]|[\u200b-\u200f\ufeff]++[-\w$.])"


def with_cause(finding: Finding, module: Module) -> Finding:
    """A syntax error on a line that has confusables says so, and gets a fix that takes them out."""
    if finding.code != "syntax-error":
        return finding
    cause = _cause(module, module.source.lines.line_of(finding.span.start))
    if cause is None:
        return finding
    return finding._replace(message=f"{finding.message}; the line has {cause[0]}", fixes=(cause[1],))


@lru_cache(maxsize=1)
def _cause(module: Module, line: int) -> tuple[str, Fix] | None:
    """The fix is safe only if it is certain where the strings are, and nothing odd remains outside them."""
    start, end = module.source.lines.line_span(line)
    written = module.source.text(start, end)
    text = readable(written)
    tokens = (
        rf"{_STRING}|(?P<comment>{re.escape(module.spelling.comment_prefix)}.*)|(?P<curly>{_CURLY_STRING})",
        *(f"(?P<{kind}>{pattern})" for kind, (pattern, _, _) in _CONFUSABLES.items()),
        rf'(?P<doubt>".*|[^\t -~]|(?={_SPLIT_NAME}).)',
    )
    found: list[tuple[int, int, str]] = []
    is_safe = True
    for token in re.finditer("|".join(tokens), text):
        first, last = token.span()
        is_safe &= token.lastgroup not in ("doubt", "quote")
        if token.lastgroup == "curly":
            found += (first, first + 1, "quote"), (last - 1, last, "quote")
            # In “a “b” c” the inner marks belong to the string.
            is_safe &= token[0][0] + token[0][-1] == "\u201c\u201d"
        elif token.lastgroup == "comment" and any(kind == "quote" for _, _, kind in found):
            is_safe &= "\u201d" not in token[0]  # Or else the string may end only there.
        elif token.lastgroup in _CONFUSABLES:
            found.append((first, last, token.lastgroup))
    if not found:
        return None
    edits, done, offset = [], 0, start
    for first, last, kind in found:
        before = offset + byte_length(written[done:first])
        done, offset = last, before + byte_length(written[first:last])
        edits.append(Edit(before, offset, _CONFUSABLES[kind][2]))
    is_safe = is_safe and not _may_be_in_string(module, start)
    return _CONFUSABLES[found[0][2]][1], Fix("Make the line plain text", tuple(edits), is_safe)


def _may_be_in_string(module: Module, offset: int) -> bool:
    spans = _strings_over_lines(module)
    index = bisect_right(spans, offset, key=lambda span: span.start) - 1
    return index >= 0 and spans[index].start < offset < spans[index].end


@lru_cache(maxsize=1)
def _strings_over_lines(module: Module) -> list[Span]:
    pattern = rf'{re.escape(module.spelling.comment_prefix)}[^\r\n]*|"(?:\\.|[^"\\\r\n])*+"|("[^"]*")'
    return [Span(*found.span()) for found in re.finditer(pattern.encode(), module.source.data) if found[1]]
