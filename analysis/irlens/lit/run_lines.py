"""RUN lines, and the invocations of FileCheck on them."""

import re
from collections.abc import Iterator

from irlens.adt.named_tuple import NamedTuple
from irlens.lit.patterns import Variable
from irlens.syntax.text import Span

DEFAULT_PREFIX = b"CHECK"

_RUN_LINE = re.compile(rb"(RUN:|REDEFINE:|DEFINE:)([^\r\n]*)")
_SHELL_WORD = re.compile(rb"""[|;&()]|(?:"[^"]*"|'[^']*'|[^\s|;&()])+""")
_FILECHECK = re.compile(rb"(?i).*filecheck[-\w.]*|%\{?[-\w]*check[-\w]*\}?")
_OPTION = re.compile(rb"--?(D|[-a-z]+)=?")
_TAKES_VALUE = re.compile(rb"D|check-prefix(es)?|comment-prefixes|input-file|implicit-check-not|dump-input.*")
_COMMAND_LINE_VARIABLE = re.compile(rb"""["']?(?:#(?:%[^,]*,)?)?(\$?\w+)=""")


class Word(NamedTuple):
    start: int
    text: bytes

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.text))


class Invocation:
    """One call of FileCheck."""

    def __init__(self, program: Word, arguments: list[Word]) -> None:
        self.prefix_words: list[Word] = []
        self.comment_prefixes = {b"COM", b"RUN"}
        self.variables: list[Variable] = []
        """Those that `-D` defines."""
        self.scopes_variables = False
        """`--enable-var-scope`: a label forgets each variable that does not begin with `$`."""
        self.reads_this_file = False
        self.has_substitutions = program.text.startswith(b"%")
        """Lit's configuration may add options that the text does not show."""
        words = iter(arguments)
        for word in words:
            if option := _OPTION.match(word.text):
                value = Word(word.start + option.end(), word.text[option.end() :])
                if not value.text and _TAKES_VALUE.fullmatch(option[1]):
                    value = next(words, value)
                self._take_option(option[1], value)
            elif word.text.strip(b"\"'") == b"%s":
                self.reads_this_file = True
            elif word.text in (b"<", b">", b"2>"):
                next(words, None)
            elif re.match(rb"%(?![tTSp](?![-\w]))", word.text):
                self.has_substitutions = True
        self.prefixes = {word.text for word in self.prefix_words} or {DEFAULT_PREFIX}

    def _take_option(self, name: bytes, value: Word) -> None:
        items = [Word(value.start + m.start(), m[0]) for m in re.finditer(rb"""[^,"']+""", value.text)]
        if name in (b"check-prefix", b"check-prefixes"):
            self.prefix_words += (item for item in items if b"%" not in item.text)
            self.has_substitutions |= b"%" in value.text
        elif name == b"comment-prefixes":
            self.comment_prefixes = {item.text for item in items}
        elif name == b"enable-var-scope":
            self.scopes_variables = value.text not in (b"false", b"0")
        elif name == b"D" and (defined := _COMMAND_LINE_VARIABLE.match(value.text)):
            self.variables.append(Variable(Span(*defined.span(1)).shifted(value.start), defined[1], True))


def run_keywords(data: bytes, lines: Span) -> list[Span]:
    """Each `RUN:`, and each `DEFINE:` of a substitution."""
    return [Span(*line.span(1)) for line in _RUN_LINE.finditer(data, *lines)]


def invocations(data: bytes) -> list[Invocation]:
    found = []
    for words in _commands(data):
        at = next((index for index, word in enumerate(words) if _FILECHECK.fullmatch(word.text)), None)
        if at is not None:
            found.append(Invocation(words[at], words[at + 1 :]))
    return found


def _commands(data: bytes) -> Iterator[list[Word]]:
    """The words of each command of each pipeline. A line that ends in a backslash goes on in the next."""
    words: list[Word] = []
    last = _RUN_LINE.search(data, data.rfind(b"RUN:"))
    for line in _RUN_LINE.finditer(data, 0, last.end() if last else 0):
        script = line[2].rstrip()
        for word in _SHELL_WORD.finditer(script.removesuffix(b"\\")):
            if word[0] in b"|;&()":
                yield words
                words = []
            else:
                words.append(Word(line.start(2) + word.start(), word[0]))
        if not script.endswith(b"\\"):
            yield words
            words = []
    yield words
