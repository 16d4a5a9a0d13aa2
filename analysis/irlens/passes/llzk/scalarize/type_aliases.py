"""Removes the aliases of pod types that nothing uses any more."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from irlens.ir.core import Type
from irlens.llzk.chunk import Chunk
from irlens.llzk.parser.holes import STRING, SUFFIX
from irlens.syntax.text import Edit, Span, apply_edits, newline_of

_MENTION = re.compile(rf"{STRING}|//[^\r\n]*|(!{SUFFIX})".encode())
_COMMENT = re.compile(rf"{STRING}|(//[^\r\n]*)".encode())
_REST_OF_LINE = re.compile(rb"[ \t]*(\r\n|\r|\n)?")


def unused_aliases(
    data: bytes, chunk: Chunk, edits: Sequence[Edit], is_concerned: Callable[[Type], bool], keeps_idle: bool
) -> list[Edit]:
    """With `keeps_idle`, an alias that had no use before the edits stays."""
    aliases = {n: a.span for n, a in chunk.aliases.items() if n[0] == "!" and is_concerned(a.value)}
    if not aliases:
        return []
    start, end = chunk.span
    before = _mentions(data[start:end]) if keeps_idle else None
    own = [edit.shifted(-start) for edit in edits if start <= edit.start and edit.end <= end]
    after = _mentions(apply_edits(data[start:end], own))
    removals = []
    for name, span in reversed(aliases.items()):
        if after[name] == 1 and not (before and before[name] == 1):
            after -= _mentions(data[span.start : span.end])
            removals.append(_removal(data, span))
    return removals


def _mentions(data: bytes) -> Counter[str]:
    return Counter(name.decode() for name in _MENTION.findall(data) if name)


def _removal(data: bytes, span: Span) -> Edit:
    comments = [comment.decode() for comment in _COMMENT.findall(data, *span) if comment]
    rest = _REST_OF_LINE.match(data, span.end)
    assert rest
    start = span.start
    while rest[1] and data[start - 1 : start] in (b" ", b"\t"):
        start -= 1
    return Edit(start, rest.end(), "".join(comment + newline_of(data) for comment in comments))
