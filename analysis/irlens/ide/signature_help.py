"""Signature help: a callee's parameters inside a call's parentheses, and elsewhere how the op is written."""

import re
from typing import NamedTuple

from irlens.ide.completion import line_before
from irlens.ide.cursor import Cursor
from irlens.ide.navigator import Navigator, navigator
from irlens.ide.symbols import Kind
from irlens.syntax.text import Span, byte_length

PART = re.compile(r"\$\{([^}]*)\}")

_CALL = re.compile(r'@(?:[-\w$.]+|"[^"]*")(?:<[^()]*>)?\(')
_NESTING = re.compile(r'"[^"]*"|->|[(\[{<]|[)\]}>]|,')


class Signature(NamedTuple):
    label: str
    parameters: list[tuple[int, int]]
    """Where each is in `label`, in characters."""
    active: int
    documentation: str = ""


def signature(cursor: Cursor) -> Signature | None:
    language, line = navigator(cursor.document), line_before(cursor)
    if language.is_in_comment_or_string(cursor.offset):
        return None
    return _of_callee(language, cursor, line) or _of_op(language, cursor.offset)


def _of_callee(language: Navigator, cursor: Cursor, line: str) -> Signature | None:
    for call in _CALL.finditer(line):
        typed, is_closed = list_items(line, call.end())
        mention = language.mention_at(cursor.offset - byte_length(line[call.start() + 1 :]))
        if not is_closed and mention and mention.symbol.kind is Kind.FUNCTION and not mention.is_definition:
            label = " ".join(language.describe(mention).split())
            declared = _CALL.search(label)
            parameters = list_items(label, declared.end())[0] if declared else []
            parameters = [(start, end) for start, end in parameters if start < end]
            last = len(parameters if parameters and label[slice(*parameters[-1])] == "..." else typed)
            return Signature(label, parameters, min(len(typed), last) - 1)
    return None


def list_items(text: str, start: int) -> tuple[list[tuple[int, int]], bool]:
    """The items of the list that is open at `start`, and whether it ends."""
    items, depth = [], 0
    for mark in _NESTING.finditer(text, start):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if depth < 0 or (depth == 0 and mark[0] == ","):
            items.append((start, mark.start()))
            start = mark.end() + text.startswith(" ", mark.end())
        if depth < 0:
            return items, True
    return [*items, (start, len(text))], False


def _of_op(language: Navigator, offset: int) -> Signature | None:
    name = language.op_name_on(language.module.source.lines.line_of(offset))
    spec = language.op_specs().get(language.text(name)) if name else None
    if name is None or spec is None or not spec.snippet or offset <= name.end:
        return None
    pieces = PART.split(" ".join(spec.snippet.split()))
    label, parameters = f"{spec.name} {pieces[0]}", []
    for part, literal in zip(pieces[1::2], pieces[2::2], strict=True):
        parameters.append((len(label), len(label) + len(part)))
        label += part + literal
    return Signature(
        label, parameters, _parts_done(language.text(Span(name.end, offset)), pieces[2:-1:2]), spec.summary
    )


def _parts_done(typed: str, separators: list[str]) -> int:
    """How many of the texts between an op's parts have been typed."""
    done = len(typed) - len(typed.lstrip())
    for count, separator in enumerate(separators):
        mark = r"\s*".join(map(re.escape, separator.split())) + r"\s*" if separator.strip() else r"\S\s+"
        found = re.compile(mark).search(typed, done)
        if found is None:
            return count
        done = found.end()
    return len(separators)
