"""Token trees: an op's text as tokens and bracketed groups, so that parts can be reused as written."""

import re
from collections.abc import Iterator, Sequence

from irlens.adt.named_tuple import NamedTuple
from irlens.llzk.attributes import unquote
from irlens.llzk.parser import lexer
from irlens.syntax.patterns import lazy_pattern

TOKEN = re.compile(lexer.TOKEN)
_LINE_START = lazy_pattern(r"(\r\n|\r|\n)[ \t]*\Z")
_OPENERS, _CLOSERS = ("(", "[", "<", "{"), (")", "]", ">", "}")


class TokenTree(NamedTuple):
    """A token, or a group, for which `token` is the opening bracket."""

    token: str
    start: int
    end: int


def parts(text: str, start: int = 0, end: int | None = None) -> list[TokenTree]:
    """Without comments."""
    found: list[TokenTree] = []
    depth = 0
    for match in TOKEN.finditer(text, start, len(text) if end is None else end):
        token = match[0]
        if not depth and not token.startswith("//"):
            found.append(TokenTree(token, *match.span()))
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if not depth and token in _CLOSERS:
            found[-1] = found[-1]._replace(end=match.end())
    return found


def inside(text: str, group: TokenTree) -> list[TokenTree]:
    return parts(text, group.start + 1, group.end - 1)


def items(text: str, group: TokenTree) -> list[list[TokenTree]]:
    """What stands between the commas of a group."""
    found: list[list[TokenTree]] = [[]]
    for part in inside(text, group):
        if part.token == ",":
            found.append([])
        else:
            found[-1].append(part)
    return found if found[0] else []


def text_of(text: str, run: Sequence[TokenTree]) -> str:
    return text[run[0].start : run[-1].end] if run else ""


def entries(text: str, group: TokenTree) -> dict[str, list[TokenTree]]:
    """Of a dictionary, by key. Braces that hold records or map operands have none."""
    return {
        unquote(key) if key[0] == '"' else key: item
        for item in items(text, group)
        if (key := item[0].token)[0] not in "@("
    }


def dictionaries(text: str, run: Sequence[TokenTree]) -> Iterator[TokenTree]:
    """The attribute dictionaries among some parts, with that of the generic form's properties."""
    for part in run:
        if part.token == "{":
            yield part
        elif part.token == "<":
            yield from (inner for inner in inside(text, part)[:1] if inner.token == "{")


def attributes_in(text: str, run: Sequence[TokenTree]) -> dict[str, list[TokenTree]]:
    return {key: item for group in dictionaries(text, run) for key, item in entries(text, group).items()}


def location_in(text: str, run: Sequence[TokenTree]) -> str:
    """With the space before it, if there is one."""
    return " " + text_of(text, run[-2:]) if len(run) > 1 and run[-2].token == "loc" else ""


def relisted(text: str, group: TokenTree, replacements: Sequence[Sequence[str]]) -> str:
    """A group in which each item has become any number of others. Its line breaks are imitated."""
    old = items(text, group)
    if not old or not any(replacements):
        return text[group.start] + text[group.end - 1]
    starts = [item[0].start for item in old]
    ends = [item[-1].end for item in old]
    written, gap = "", text[group.start : starts[0]]
    for previous_end, start, end, next_start, texts in zip(
        [group.start, *ends], starts, ends, [*starts[1:], group.end], replacements, strict=False
    ):
        line_start = _LINE_START.search(text, previous_end, start)
        if texts:
            written += gap + ("," + (line_start[0] if line_start else " ")).join(texts)
            gap = text[end:next_start]
    return written + text[ends[-1] : group.end]


def with_parts_replaced(text: str, replacements: dict[tuple[int, int], str]) -> str:
    for (start, end), new in sorted(replacements.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text
