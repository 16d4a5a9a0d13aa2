"""FileCheck patterns: fixed text, `{{regular expressions}}` and `[[substitution blocks]]`."""

import re
from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.syntax.text import Span

_OPENING = re.compile(rb"\{\{|\[\[(?!\[)")
_BLOCK_START = re.compile(rb"\[\[(#|\$?[A-Za-z_]\w*[:\]])")
_BRACKET = re.compile(rb"\\.|[\[\]]")
_STRING_VARIABLE = re.compile(rb"(\$?[A-Za-z_]\w*)(:|$)")
# Formats, `@LINE`, literals and functions are matched too, so that they are not taken for variables.
_NUMERIC_TERM = re.compile(rb"%[^,]*,|[@\d]\w*|\w+\s*\(|(\$?[A-Za-z_]\w*)(\s*:)?")


class Variable(NamedTuple):
    """One occurrence of a variable's name."""

    span: Span
    name: bytes
    is_definition: bool


class Pattern(NamedTuple):
    blocks: list[Span]
    """What is not fixed text, brackets included."""
    variables: list[Variable]
    """In the order in which FileCheck evaluates them."""


def parse_pattern(data: bytes, span: Span) -> Pattern:
    pattern = Pattern([], [])
    done = span.start
    while opening := _OPENING.search(data, done, span.end):
        is_regex = opening[0] == b"{{"
        end = (
            data.find(b"}}", opening.end(), span.end)
            if is_regex
            else _block_end(data, opening.end(), span.end)
        )
        if end < 0:
            break
        done = end + 2
        pattern.blocks.append(Span(opening.start(), done))
        if not is_regex:
            pattern.variables.extend(_variables(data, opening.end(), end))
    return pattern


def may_use_before_defining(patterns: bytes) -> bool:
    """False only if each variable is first met where it is defined."""
    met = dict.fromkeys(_BLOCK_START.findall(patterns))
    order = {name: index for index, name in enumerate(met)}
    return any(order.get(name[:-1] + b":", len(order)) > index for name, index in order.items())


def _block_end(data: bytes, start: int, end: int) -> int:
    """Where the `]]` is that no bracket of a character class has opened, or -1."""
    depth = 0
    for bracket in _BRACKET.finditer(data, start, end):
        if not depth and data.startswith(b"]]", bracket.start()):
            return bracket.start()
        depth += (bracket[0] == b"[") - (bracket[0] == b"]")
    return -1


def _variables(data: bytes, start: int, end: int) -> Iterator[Variable]:
    if data.startswith(b"#", start):
        terms = [term for term in _NUMERIC_TERM.finditer(data, start, end) if term[1]]
    else:
        terms = list(filter(None, [_STRING_VARIABLE.match(data, start, end)]))
    # In `[[#N:N+1]]` the use comes before the definition.
    for term in sorted(terms, key=lambda term: bool(term[2])):
        yield Variable(Span(*term.span(1)), term[1], bool(term[2]))
