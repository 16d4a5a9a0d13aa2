"""The lexer: the tokens and holes of LLVM's text, and a stream of them that says what it expected."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.names import nearest_name
from irlens.llvm.limits import MAX_DIGITS, MAX_NESTING
from irlens.syntax.encoding import raw_bytes
from irlens.syntax.text import Span, byte_length

T = TypeVar("T")

NAME = r'(?:[-a-zA-Z$._0-9]+|"[^"\r\n]*")'
COMMENT = r";[^\r\n]*|/\*(?s:(?!/\*).)*?\*/"
_HOLE = rf"%(?:{NAME}|\?)|![0-9]+"
# The first two alternatives are only short cuts.
TOKEN = rf"""(?x: [,()=] | [a-eg-rtv-z][a-zA-Z_0-9]* | {_HOLE}
    | [-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+
    | [-+](?:inf|qnan|s?nan\(0x[0-9a-fA-F]+\)) | [usf]?0x[KLMHR]?[0-9a-fA-F]+ | [a-zA-Z_][a-zA-Z_0-9]*
    | [-+]?[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?
    | [@$]{NAME} | ![-a-zA-Z$._\\][-a-zA-Z$._\\0-9]* | [#^][a-z_0-9]+ | "[^"]*" | \.\.\. | . )"""
_TOKEN = re.compile(rf"(?:[ \t\r\n\0]+|{COMMENT})*+({TOKEN}|\Z)")
HOLES = re.compile(f"({_HOLE})")
_HOLES_AMID_TEXT = re.compile(rf'({_HOLE})|[@$]{NAME}|"[^"]*"|{COMMENT}')
_HIDES_HOLES = re.compile(r'[";/]')
_PLAIN_NAME = re.compile(r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")
_ESCAPE = re.compile(rb"\\(\\|[0-9a-fA-F]{2})")
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def split(text: str) -> list[str]:
    """Literal, hole, ..., literal. The holes are `%names`, which may be types, and `!123`."""
    pieces = HOLES.split(text)
    if ('"' in text or ";" in text or "/" in text) and _HIDES_HOLES.search("".join(pieces[::2])):
        pieces, done = [], 0
        for match in _HOLES_AMID_TEXT.finditer(text):
            if match[1]:
                pieces += (text[done : match.start()], match[1])
                done = match.end()
        pieces.append(text[done:])
    return pieces


def is_hole(token: str) -> bool:
    return len(token) > 1 and (token[0] == "%" or (token[0] == "!" and token[1].isdigit()))


def is_word(token: str) -> bool:
    return token.isidentifier() and token.isascii() and token[1:3] != "0x"


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'


def is_number(text: str) -> bool:
    return text.isdigit() and text.isascii()


def unescaped(string: str) -> bytes:
    """The bytes that a string in quotes stands for."""
    return _ESCAPE.sub(lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), raw_bytes(string[1:-1]))


def string_length(string: str) -> int:
    """`len(unescaped(string))`, but quick for megabytes of data."""
    return len(_ESCAPE.sub(b"?", raw_bytes(string[1:-1])))


def canonical(name: str) -> str:
    """The one spelling, sigil included, of a name that has several: `%"a"` is `%a`, and `%01` is `%1`."""
    if name[-1] == '"':
        content = _NEEDS_ESCAPE.sub(lambda m: b"\\%02X" % m[0][0], unescaped(name[1:])).decode()
        return name[0] + (content if _PLAIN_NAME.fullmatch(content) else f'"{content}"')
    if name[1:2] == "0" and name[1:].isdigit():
        return name[0] + (name[1:].lstrip("0") or "0")
    return name


def symbol_of(name: str) -> str:
    """A function's canonical name as `--function` takes it."""
    return name[1:].strip('"')


def token_spans(text: str) -> list[Span]:
    """In bytes."""
    spans = [Span(*match.span(1)) for match in _TOKEN.finditer(text)]
    if text.isascii():
        return spans
    found, characters, offset = [], 0, 0
    for start, end in spans:
        offset += byte_length(text[characters:start])
        found.append(Span(offset, offset + byte_length(text[start:end])))
        characters = start
    return found


class ParseDiagnostic(NamedTuple):
    """A finding whose place is counted in tokens, and so holds for every op of a form."""

    code: str
    message: str
    first: int
    last: int
    replacement: str = ""
    """The word that was probably meant."""
    cause: str = ""


def unknown_keyword(
    at: int, word: str, what: str, known: Iterable[str], prefix: str = "", suffix: str = ""
) -> ParseDiagnostic:
    """`word` starts with `prefix`, which the `known` words may lack. In the text `suffix` follows it."""
    from difflib import SequenceMatcher

    stem = word.removeprefix(prefix)
    near = nearest_name(stem, [name.removeprefix(prefix) for name in known]) or ""
    # Only a slip of the hand counts as near, since LLVM's own words often differ by no more than a part.
    shared = sum(block.size for block in SequenceMatcher(None, stem, near).get_matching_blocks())
    if near and max(len(stem), len(near)) - shared <= 1 + (len(stem) > 9):
        message = f"`{word}` is no {what}; did you mean `{prefix}{near}`?"
        return ParseDiagnostic("unknown-keyword", message, at, at, prefix + near + suffix)
    return ParseDiagnostic("unknown-keyword", f"`{word}` is no {what} that irlens knows", at, at)


class ParseError(Exception):
    """Without a diagnostic, the text rests on something broken that is reported where it is defined."""

    def __init__(self, diagnostic: ParseDiagnostic | None) -> None:
        self.diagnostic = diagnostic


class TokenStream:
    """`token` is the next one, and empty at the end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)
        self.at = 0
        self.token = self.tokens[0]
        self.depth = 0
        self.diagnostics: list[ParseDiagnostic] = []
        """Those after which reading goes on."""

    def note(self, code: str, message: str, at: int) -> None:
        self.diagnostics.append(ParseDiagnostic(code, message, at, at))

    def unknown_word(self, at: int, what: str, known: Iterable[str], prefix: str = "") -> None:
        self.diagnostics.append(unknown_keyword(at, self.tokens[at], what, known, prefix))

    def advance(self) -> str:
        token = self.token
        if token:
            self.at += 1
            self.token = self.tokens[self.at]
        return token

    def move_to(self, at: int) -> None:
        self.at, self.token = at, self.tokens[at]

    def peek(self) -> str:
        return self.token and self.tokens[self.at + 1]

    def take(self, token: str) -> bool:
        if self.token != token:
            return False
        self.at += 1
        self.token = self.tokens[self.at]
        return True

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.take(token):
                raise self.expected(f"`{token}`")

    def expect_end(self) -> None:
        if self.token and self._follows_unknown_word:
            raise self.expected("the end")
        if self.token:
            raise self.error("syntax-error", f"unexpected {_quoted(self.token)}", self.at, self.at)

    def has_next(self, closer: str, is_first: bool) -> bool:
        """Steps to the next item of a list, or past its end."""
        if self.take(closer):
            return False
        if not is_first and not self.take(","):
            raise self.expected(f"`,` or `{closer}`")
        return True

    def list_of(self, opener: str, closer: str, read_item: Callable[[], T]) -> tuple[T, ...]:
        self.expect(opener)
        items: list[T] = []
        while self.has_next(closer, not items):
            items.append(read_item())
        return tuple(items)

    def number(self, what: str = "a number") -> int:
        if not is_number(self.token):
            raise self.expected(what)
        return self.integer()

    def integer(self) -> int:
        """Raises `ValueError` if the token is none."""
        token = self.token
        if len(token) > MAX_DIGITS:
            raise self.error(
                "input-limit", f"irlens reads numbers of up to {MAX_DIGITS} digits", self.at, self.at
            )
        if token[:3] in ("u0x", "s0x"):
            number = int(token[3:], 16)
            number -= (token[0] == "s" and number > 0) << number.bit_length()
        elif token[:1] != "+" and token.isascii():
            number = int(token)
        else:
            raise ValueError(token)
        self.advance()
        return number

    def string(self) -> str:
        if not is_string(self.token):
            raise self.expected("a string")
        return self.advance()

    def pass_brackets(self) -> list[str]:
        """The tokens between the opening bracket that is next and its match."""
        first, closers = self.at, [_CLOSERS[self.advance()]]
        while closers:
            if self.token in _CLOSERS:
                closers.append(_CLOSERS[self.advance()])
            elif self.token in ")]}>":
                self.expect(closers.pop())
            else:
                self.advance()
        return self.tokens[first + 1 : self.at - 1]

    def descend(self) -> None:
        """Whoever calls this lowers `depth` again when done."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.too_deep(self.at)

    def too_deep(self, first: int) -> ParseError:
        return self.error("input-limit", f"irlens reads up to {MAX_NESTING} levels of nesting", first, first)

    def text_from(self, first: int) -> str:
        """The text from that token up to the last one taken."""
        return self.text[self._spans[first][0] : self._spans[self.at - 1][1]]

    def starts_line(self) -> bool:
        if self.at == 0 or not self._is_multiline:
            return False
        gap = self.text[self._spans[self.at - 1][1] : self._spans[self.at][0]]
        return "\n" in gap or "\r" in gap

    @cached_property
    def _is_multiline(self) -> bool:
        return "\n" in self.text or "\r" in self.text

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return [match.span(1) for match in _TOKEN.finditer(self.text)]

    @property
    def _follows_unknown_word(self) -> bool:
        return any((d.code, d.first) == ("unknown-keyword", self.at - 1) for d in self.diagnostics[-1:])

    def expected(self, what: str) -> ParseError:
        at = self.at
        if self._follows_unknown_word:
            # The word that was taken on trust is the mistake.
            near = self.diagnostics.pop().replacement
            message = f"expected {what}, found `{self.tokens[at - 1]}`" + f"; did you mean `{near}`?" * bool(
                near
            )
            return ParseError(ParseDiagnostic("syntax-error", message, at - 1, at - 1, near))
        if not self.tokens[at]:
            at = max(0, at - 1)
            return self.error("syntax-error", f"expected {what} after {_quoted(self.tokens[at])}", at, at)
        return self.error("syntax-error", f"expected {what}, found {_quoted(self.tokens[at])}", at, at)

    def error(self, code: str, message: str, first: int, last: int | None = None) -> ParseError:
        """It reaches to the last token taken, unless told otherwise."""
        return ParseError(
            ParseDiagnostic(code, message, first, max(first, self.at - 1) if last is None else last)
        )


def _quoted(token: str) -> str:
    if token == '"':
        return "a string that is not closed"
    shown = token if len(token) <= 40 else token[:40] + "..."
    return f"`{shown if shown.isprintable() else ascii(shown)[1:-1]}`"
