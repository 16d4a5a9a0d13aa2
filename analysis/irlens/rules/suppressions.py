"""Comments that silence findings: `irlens: ignore[...]`, `ignore-file[...]`, and lit's `expected-error`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from irlens.ir.findings import Finding
from irlens.ir.module import Module
from irlens.syntax.lines import LineIndex
from irlens.syntax.text import Edit, Span
from irlens.workspace.document import Document

_IGNORE = b"irlens:", rb"[ \t]*ignore(-file)?[ \t]*\[([^\]\r\n]*)\]"
_EXPECTED = (
    b"expected-",
    rb"(error|warning|note|remark)(?:-re)?[ \t]*(?:@([+-]\d{1,9}|above|below))?[ \t]*\{\{",
)


def unsuppressed(module: Module, findings: list[Finding]) -> list[Finding]:
    comments = _comments_of(module)
    return [finding for finding in findings if not (comments.ignore(finding) or comments.announce(finding))]


def ignore_edit(document: Document, finding: Finding) -> Edit:
    """Adds a comment that silences `finding` to the end of its line."""
    end = document.source.lines.line_around(finding.span.start).end
    return Edit(end, end, f" {document.module.spelling.comment_prefix} irlens: ignore[{finding.code}]")


class _Comments:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._prefix = module.spelling.comment_prefix.encode()

    @property
    def _lines(self) -> LineIndex:
        """Most files have no such comment, and need no index."""
        return self._module.source.lines

    def ignore(self, finding: Finding) -> bool:
        covered = self._ignored.get(finding.code, ())
        return any(span.touches(finding.span.start) for span in covered)

    def announce(self, finding: Finding) -> bool:
        """Our words differ from the reference tool's, so only the place counts: the line, or its op."""
        if not finding.is_invalidity or finding.code == "internal-error" or not self._announced:
            return False
        op = self._module.op_at(finding.span.start)
        places = [finding.span, *(note.span for note in finding.related), *([op.span] if op else [])]
        return any(self._lines.line_of(place.start) in self._announced for place in places)

    @cached_property
    def _ignored(self) -> dict[str, list[Span]]:
        spans = defaultdict(list)
        for line, match in self._directives(*_IGNORE):
            if match[1]:
                span = Span(0, len(self._lines.data))
            else:
                span = self._next_op(line) if self._has_no_code(line) else self._lines.line_span(line)
            for code in match[2].decode().replace(",", " ").split():
                spans[code].append(span)
        return spans

    @cached_property
    def _announced(self) -> set[int]:
        directives = list(self._directives(*_EXPECTED))
        taken = {line for line, _ in directives}
        targets = set()
        for line, match in directives:
            if step := {b"above": -1, b"below": 1}.get(match[2]):
                while line in taken:
                    line += step
            else:
                line += int(match[2] or 0)
            if match[1] == b"error":
                targets.add(line)
        return targets

    def _directives(self, word: bytes, rest: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
        """The matches that are in a comment, each with its line."""
        for match in re.finditer(word + rest, self._lines.data) if self._module.source.contains(word) else ():
            line = self._lines.line_of(match.start())
            before = self._lines.data[self._lines.starts[line] : match.start()]
            outside_strings = re.sub(rb'"(?:\\.|[^"\\])*"?', b"", before)
            if self._prefix in outside_strings:
                yield line, match

    def _has_no_code(self, line: int) -> bool:
        text = self._lines.line_bytes(line).strip()
        return not text or text.startswith(self._prefix)

    def _next_op(self, line: int) -> Span:
        """The next line of code, with all of the op that starts on it."""
        while line + 1 < len(self._lines.starts) and self._has_no_code(line):
            line += 1
        start, end = self._lines.line_span(line)
        op = self._module.op_at(end - len(self._lines.line_bytes(line).lstrip()))
        return Span(start, max(end, op.span.end) if op and op.span.start >= start else end)


@lru_cache(maxsize=1)
def _comments_of(module: Module) -> _Comments:
    return _Comments(module)
