"""Error recovery for a brace that is missing or too many.

Such a mistake shifts the nesting of everything after it, and the parser notices only at the end. Indentation
shows where it really is. A repair overwrites one character, so every offset stays valid.
"""

from collections.abc import Iterator

from tree_sitter import Node

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.findings import Finding, Related
from irlens.llzk.parser.holes import STRING
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.source import Source
from irlens.syntax.text import Edit, Span

_MAX_REPAIRS = 4
_MAX_HEADER_LENGTH = 500  # lines

_BRACE_OR_SKIPPED = lazy_pattern(rf"[{{}}]|//[^\r\n]*|{STRING}".encode())
_STARTS_OP = lazy_pattern(rb'\}|(?:%[^=(\[]*=\s*)?(?:module\b|"?\w+\.\w)')
_FOLLOWS_REGION = lazy_pattern(rb"(?:loc|else|do|attributes|case|default)\b|\{")


class _Imbalance(NamedTuple):
    chunk: Span
    has_extra_closer: bool


class _Repair(NamedTuple):
    edit: Edit
    finding: Finding


def with_balanced_braces(source: Source) -> tuple[Source, list[Finding]]:
    """The text as it was most likely meant, and a finding for each repair."""
    findings = []
    for _ in range(_MAX_REPAIRS):
        imbalance = _first_imbalance(source.tree.root_node)
        repair = imbalance and _Layout(source, imbalance.chunk).repair(imbalance.has_extra_closer)
        if not repair:
            break
        source = source.edited(repair.edit)
        findings.append(repair.finding)
    return source, findings


def is_unclosed(region: Node) -> bool:
    last = region.child(region.child_count - 1)
    return last is not None and last.type == "missing_brace"


def _first_imbalance(root: Node) -> _Imbalance | None:
    start, has_extra_closer, is_open = 0, False, False
    for node in root.children:
        kind = node.type
        if kind == "chunk_separator":
            if has_extra_closer or is_open:
                return _Imbalance(Span(start, node.start_byte), has_extra_closer)
            start = node.end_byte
        elif kind == "stray_brace":
            has_extra_closer = True
        elif kind == "operation":
            is_open = any(part.type == "region" and is_unclosed(part) for part in node.children[-2:])
    return _Imbalance(Span(start, root.end_byte), has_extra_closer) if has_extra_closer or is_open else None


class _Layout:
    def __init__(self, source: Source, chunk: Span) -> None:
        self._data = source.data
        self._lines = source.lines
        self._last_line = self._lines.line_of(chunk.end)
        self._texts: dict[int, tuple[int, bytes]] = {}
        self._pairs: list[tuple[int, int]] = []
        """Those that span lines, in the order of their closers."""
        self._unclosed: list[int] = []
        self._unopened: list[int] = []
        for found in _BRACE_OR_SKIPPED.finditer(self._data, *chunk):
            if found[0] == b"{":
                self._unclosed.append(found.start())
            elif found[0] == b"}" and not self._unclosed:
                self._unopened.append(found.start())
            elif found[0] == b"}":
                opener = self._unclosed.pop()
                if self._line(opener) != self._line(found.start()):
                    self._pairs.append((opener, found.start()))

    def repair(self, has_extra_closer: bool) -> _Repair | None:
        return self._drop_closer() if has_extra_closer else self._close_opener()

    def _drop_closer(self) -> _Repair | None:
        if self._unopened and not self._leads_line(self._unopened[0]):
            return self._blank(self._unopened[0])
        for opener, closer in self._pairs:
            line, level = self._line(closer), self._level(opener)
            if self._leads_line(closer):
                if _STARTS_OP.match(self._code(line)[1:].lstrip(b"} \t")):
                    return self._blank(closer)
                if self._indent(line) > level:
                    return self._add_opener(opener, closer) or self._blank(closer)
            elif self._code(self._line(opener)).endswith(b"{"):
                following = next(self._code_lines(line + 1), None)
                if following and self._indent(following) + self._code(following).startswith(b"}") > level:
                    return self._blank(closer)
        if not self._unopened:
            return None
        return self._add_opener(0, self._unopened[0]) or self._blank(self._unopened[0])

    def _add_opener(self, after: int, closer: int) -> _Repair | None:
        """At the end of the line above `closer` that is indented like it, if deeper lines lie between."""
        level, has_body = self._indent(self._line(closer)), False
        for line in range(self._line(closer) - 1, self._line(after) - 1, -1):
            code = self._code(line)
            if not code or code.startswith(b"^"):
                continue
            if self._indent(line) > level:
                has_body = True
                continue
            end = self._lines.starts[line] + self._indent(line) + len(code)
            if (
                not has_body
                or code.endswith(b"{")
                or not code.strip(b"})")
                or not self._data[end : end + 1].isspace()
            ):
                return None
            note = Related(Span(closer, closer + 1), "this would close it")
            fault = Finding("syntax-error", Span(end - 1, end), "expected `{` after this", (note,))
            return _Repair(Edit(end, end + 1, "{"), fault) if code[-1] < 0x80 else None
        return None

    def _close_opener(self) -> _Repair | None:
        for opener in [opener for opener, _ in self._pairs] + self._unclosed:
            line = self._line(opener)
            following = next(self._code_lines(line + 1), line)
            if not self._code(line).endswith(b"{") and (
                self._leads_line(opener) or self._indent(following) <= self._indent(line)
            ):
                return self._blank(opener)
        shifted = (
            o for o, c in self._pairs if self._leads_line(c) and self._indent(self._line(c)) < self._level(o)
        )
        blamed = next(shifted, self._unclosed[-1] if self._unclosed else None)
        return None if blamed is None else self._add_closer(blamed)

    def _add_closer(self, opener: int) -> _Repair | None:
        """Before the first line that is indented no deeper than the op that `opener` belongs to."""
        level = self._level(opener)
        for line in self._code_lines(self._line(opener) + 1):
            code = self._code(line)
            if self._indent(line) - bool(_FOLLOWS_REGION.match(code)) <= level and not code.startswith(b"^"):
                offset = self._lines.starts[line] + self._indent(line) - 1
                if not self._indent(line) and b"//" in self._lines.line_bytes(line - 1):
                    return None
                return _Repair(Edit(offset, offset + 1, "}"), unclosed_brace(opener))
        return None

    def _blank(self, brace: int) -> _Repair:
        fault = unclosed_brace(brace) if self._data[brace] == ord("{") else stray_brace(brace)
        return _Repair(Edit(brace, brace + 1, " "), fault)

    def _line(self, offset: int) -> int:
        return self._lines.line_of(offset)

    def _indent(self, line: int) -> int:
        return self._text(line)[0]

    def _code(self, line: int) -> bytes:
        return self._text(line)[1]

    def _text(self, line: int) -> tuple[int, bytes]:
        """A line's indent and code. One long line may be asked for at each of its braces."""
        if line not in self._texts:
            text = self._lines.line_bytes(line)
            self._texts[line] = len(text) - len(text.lstrip()), text.partition(b"//")[0].strip()
        return self._texts[line]

    def _code_lines(self, first: int) -> Iterator[int]:
        return (line for line in range(first, self._last_line + 1) if self._code(line))

    def _leads_line(self, offset: int) -> bool:
        return self._lines.starts[self._line(offset)] + self._indent(self._line(offset)) == offset

    def _level(self, opener: int) -> int:
        """The indent of the line on which the brace's op starts."""
        line = self._line(opener)
        above = range(line, max(-1, line - _MAX_HEADER_LENGTH), -1)
        return self._indent(next((n for n in above if _STARTS_OP.match(self._code(n))), line))


def unclosed_brace(offset: int) -> Finding:
    return Finding("syntax-error", Span(offset, offset + 1), "expected a `}` to close this `{`")


def stray_brace(offset: int) -> Finding:
    return Finding(
        "syntax-error", Span(offset, offset + 1), "expected an op, found a `}` that closes nothing"
    )
