"""Suppression of cascading errors: leaves out the findings that only follow from another."""

from bisect import bisect_right
from collections.abc import Sequence

from irlens.ir.core import Function
from irlens.ir.findings import Finding
from irlens.llvm.local_symbols import also_used
from irlens.llvm.parser.lexer import NAME
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.source import Source

_FIRST_NAME = lazy_pattern(rf"[ \t]*[%!]?({NAME})".encode())
_NAMES = lazy_pattern(rf"[%@$]({NAME})".encode())


def without_cascades(findings: list[Finding], source: Source, functions: Sequence[Function]) -> list[Finding]:
    if len(findings) < 2:
        return findings

    def function_at(offset: int) -> Function | None:
        index = bisect_right(functions, offset, key=lambda function: function.start) - 1
        return functions[index] if index >= 0 and offset < functions[index].end else None

    kept: list[Finding] = []
    broken_lines: set[int] = set()
    maybe_defined: set[tuple[Function | None, bytes]] = set()
    for finding in sorted(findings, key=lambda finding: finding.span):
        if finding.code == "syntax-error":
            # A stray keyword cuts a line in two, and both halves are broken.
            line = source.lines.line_of(finding.span.start)
            if line in broken_lines:
                continue
            broken_lines.add(line)
            names = _meant_to_define(source.lines.line_bytes(line))
            maybe_defined.update((function_at(finding.span.start), name) for name in names)
        kept.append(finding)

    def is_explained(finding: Finding) -> bool:
        name = source.data[slice(*finding.span)]
        homes = (None, function_at(finding.span.start)) if name[:1] == b"%" else (None,)
        return finding.code == "undefined-name" and any((home, name[1:]) in maybe_defined for home in homes)

    return _folded([finding for finding in kept if not is_explained(finding)])


def _meant_to_define(line: bytes) -> list[bytes]:
    """Without sigils: what begins the line, and in a header or entity what stands before the first `=`."""
    first = _FIRST_NAME.match(line)
    others = [] if line[:1].isspace() else _NAMES.findall(line.partition(b"=")[0].partition(b";")[0])
    return [first[1], *others] if first else others


def _folded(findings: list[Finding]) -> list[Finding]:
    """Later findings with the same cause become notes on the first."""
    folded: dict[str | int, Finding] = {}
    for index, finding in enumerate(findings):
        first = folded.get(finding.cause)
        folded[finding.cause or index] = also_used(first, finding.span) if first else finding
    return list(folded.values())
