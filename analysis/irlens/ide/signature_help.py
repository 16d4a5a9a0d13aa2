"""Signature help: a callee's parameters inside a call's parentheses, and elsewhere how the op is written."""

import re
from collections.abc import Iterator
from itertools import islice

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.cursor import Cursor
from irlens.ide.navigator import Navigator, navigator
from irlens.ide.symbols import Kind
from irlens.ide.tokens import Token, list_items
from irlens.syntax.text import Span

PART = re.compile(r"\$\{([^}]*)\}")


class Signature(NamedTuple):
    label: str
    parameters: list[tuple[int, int]]
    """Where each is in `label`, in characters."""
    active: int
    documentation: str = ""


def signature(cursor: Cursor) -> Signature | None:
    language = navigator(cursor.document)
    if language.is_in_comment_or_string(cursor.offset):
        return None
    return _of_callee(language, cursor.offset) or _of_op(language, cursor.offset)


def _of_callee(language: Navigator, offset: int) -> Signature | None:
    for name, typed, is_closed in _calls(language.code_before(offset)):
        mention = None if is_closed else language.resolve(name.span)
        if mention and mention.symbol.kind is Kind.FUNCTION and not mention.is_definition:
            label = " ".join(language.describe(mention).split())
            data = label.encode()
            tokens = list(language.tokens(Span(0, len(data)), data))
            items = [item for _, items, _ in islice(_calls(tokens), 1) for item in items if item]
            spans = ((tokens[item[0]].span.start, tokens[item[-1]].span.end) for item in items)
            parameters = [(len(data[:start].decode()), len(data[:end].decode())) for start, end in spans]
            last = len(items if items and tokens[items[-1][0]].text == "..." else typed)
            return Signature(label, parameters, min(len(typed), last) - 1)
    return None


def _calls(tokens: list[Token]) -> Iterator[tuple[Token, list[range], bool]]:
    """Each `@name(...` or `@name<...>(...`, with what `list_items` says of its parentheses."""
    texts = [token.text for token in tokens]
    for at, name in enumerate(tokens[:-1]):
        if name.text[0] == "@":
            opener = list_items(texts, at + 1)[0][-1].stop + 1 if texts[at + 1] == "<" else at + 1
            if texts[opener : opener + 1] == ["("]:
                yield name, *list_items(texts, opener)


def _of_op(language: Navigator, offset: int) -> Signature | None:
    name = language.op_name_on_line(offset)
    spec = language.op_specs().get(name.text) if name else None
    if name is None or spec is None or not spec.snippet or offset <= name.span.end:
        return None
    pieces = PART.split(" ".join(spec.snippet.split()))
    label, parameters = f"{spec.name} {pieces[0]}", []
    for part, literal in zip(pieces[1::2], pieces[2::2], strict=True):
        parameters.append((len(label), len(label) + len(part)))
        label += part + literal
    return Signature(
        label,
        parameters,
        _parts_done(language.text(Span(name.span.end, offset)), pieces[2:-1:2]),
        spec.summary,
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
