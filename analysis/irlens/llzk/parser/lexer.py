"""The lexer: a cursor over tokens, and the errors that say what it expected."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

from irlens.ir.findings import Finding
from irlens.ir.form import REGION
from irlens.llzk.attributes import SymbolRef, unquote
from irlens.llzk.limits import MAX_NUMBER_LENGTH, MAX_TYPE_DEPTH
from irlens.llzk.parser.holes import STRING, SUFFIX
from irlens.syntax.patterns import lazy_pattern
from irlens.syntax.text import Span

T = TypeVar("T")

_WORD = r"[A-Za-z_][A-Za-z0-9_$.]*"
TOKEN = (
    rf"[%^#]\?|@?{_WORD}|[!#%^]{SUFFIX}|0x[0-9A-Fa-f]+|[0-9]+(?:\.[0-9]*(?:[eE][+-]?[0-9]+)?)?"
    rf"|@?{STRING}|->|::|\{{\.\.\.\}}|//[^\r\n]*|[^ \t\r\n]"
)
_TOKEN = re.compile(TOKEN)
SOURCE_TOKEN = rf"%{SUFFIX}#[0-9]+|{TOKEN}".encode()
"""For a file's text, where a value has its name in place of `%?`."""
NAME_STARTS = '@"!#'
_BAD_ESCAPE = lazy_pattern(r'(?:[^\\]|\\(?:["\\nt]|[0-9A-Fa-f]{2}))*+\\')
_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
_DESCRIPTIONS = {
    "%?": "a value",
    "^?": "a block",
    "#?": "a location",
    REGION: "`{`",
    '"': "an unclosed string",
}
END = ""


class ParseError(Exception):
    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


def is_word(token: str) -> bool:
    return token[:1] == "_" or (token[:1].isalpha() and token.isascii())


def is_number(token: str) -> bool:
    return "0" <= token[:1] <= "9"


def is_string(token: str) -> bool:
    return token[:1] == '"' and len(token) > 1


def is_symbol(token: str) -> bool:
    return token[:1] == "@" and len(token) > 1


def names_in(data: bytes, spans: Iterable[Span]) -> Iterator[Span]:
    """The symbols, strings and aliases. An op's text has as many as its template, where `#?` is one."""
    tokens = (token for span in spans for token in re.compile(SOURCE_TOKEN).finditer(data, *span))
    return (Span(*token.span()) for token in tokens if chr(token[0][0]) in NAME_STARTS)


class Tokens:
    """Tokens are plain strings. Their places are worked out only when there is something to report."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)
        if "//" in text:
            self.tokens = [token for token in self.tokens if not token.startswith("//")]
        self.tokens.append(END)
        self.index = 0
        self._depth = 0

    @property
    def next(self) -> str:
        return self.tokens[self.index]

    def ahead(self, distance: int) -> str:
        return self.tokens[min(self.index + distance, len(self.tokens) - 1)]

    def advance(self) -> str:
        token = self.tokens[self.index]
        self.index += token != END
        return token

    def take(self, token: str) -> bool:
        if self.tokens[self.index] != token:
            return False
        self.index += 1
        return True

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.expected(_DESCRIPTIONS.get(token, f"`{token}`"))

    def listed(self, item: Callable[[], T]) -> list[T]:
        """One item or more, with commas between them."""
        items = [item()]
        while self.take(","):
            items.append(item())
        return items

    def bracketed(self, opener: str, item: Callable[[], T]) -> list[T]:
        self.expect(opener)
        closer = _CLOSERS[opener]
        items = [] if self.next == closer else self.listed(item)
        if not self.take(closer):
            raise self.expected(f"`,` or `{closer}`")
        return items

    def skip_brackets(self) -> tuple[str, ...]:
        """Takes the bracket at the cursor up to its match, and gives what lay between."""
        first, awaited = self.index, [_CLOSERS[self.advance()]]
        while awaited:
            if self.next in _CLOSERS:
                awaited.append(_CLOSERS[self.next])
            elif self.next == awaited[-1]:
                awaited.pop()
            elif self.next in (END, ")", "]", "}"):
                raise self.expected(f"`{awaited[-1]}`")
            self.advance()
        return tuple(self.tokens[first + 1 : self.index - 1])

    def word(self, *choices: str) -> str:
        if not (self.next in choices if choices else is_word(self.next)):
            raise self.expected("one of " + ", ".join(f"`{c}`" for c in choices) if choices else "a keyword")
        return self.advance()

    def integer(self) -> int:
        sign = -1 if self.take("-") else 1
        if not is_number(self.next) or "." in self.next:
            raise self.expected("an integer")
        if len(self.next) > MAX_NUMBER_LENGTH * (0.8 if "x" in self.next else 1):
            raise self.error("input-limit", f"this number has more than {MAX_NUMBER_LENGTH} digits")
        token = self.advance()
        return sign * int(token, 16 if "x" in token else 10)

    def string(self) -> str:
        if not is_string(self.next):
            raise self.expected("a string")
        if "\\" in self.next and _BAD_ESCAPE.match(self.next):
            raise self.error("syntax-error", 'expected `"`, `\\`, `n`, `t` or two hex digits after `\\`')
        return unquote(self.advance())

    def name(self) -> str:
        """A symbol of one part, without its `@`."""
        if not is_symbol(self.next):
            raise self.expected("a name such as `@x`")
        name = self.advance()[1:]
        return unquote(name) if name[0] == '"' else name

    def symbol(self) -> SymbolRef:
        path = [self.name()]
        while self.take("::"):
            path.append(self.name())
        return SymbolRef(tuple(path))

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        self.limit_depth(self._depth)
        yield
        self._depth -= 1

    def limit_depth(self, depth: int) -> None:
        if depth > MAX_TYPE_DEPTH:
            raise self.error("input-limit", f"this is nested more than {MAX_TYPE_DEPTH} levels deep")

    @cached_property
    def _spans(self) -> list[Span]:
        found = (match for match in _TOKEN.finditer(self.text) if not match[0].startswith("//"))
        return [Span(m.start(), m.start() + 1 if m[0] == REGION else m.end()) for m in found] or [Span(0, 0)]

    def span(self, first: int | None = None, last: int | None = None) -> Span:
        """Of the tokens with these indices, by default the next one. The end counts as the last token."""
        first = self.index if first is None else first
        final = len(self._spans) - 1
        return Span(self._spans[min(first, final)].start, self._spans[min(last or first, final)].end)

    @property
    def is_on_new_line(self) -> bool:
        gap = self.text[self.span(self.index - 1).end : self.span().start]
        return "\n" in gap or "\r" in gap

    def error(self, code: str, message: str, first: int | None = None) -> ParseError:
        """About the next token, or about those from `first` up to the cursor."""
        return ParseError(
            Finding(code, self.span() if first is None else self.span(first, self.index - 1), message)
        )

    def expected(self, what: str) -> ParseError:
        if self.next == END:
            return self.error("syntax-error", f"expected {what} after this")
        shown = self.next[:40] if self.next.isprintable() else ascii(self.next[:40])[1:-1]
        return self.error(
            "syntax-error", f"expected {what}, found {_DESCRIPTIONS.get(self.next, f'`{shown}`')}"
        )
