"""The interface that each language gives to navigation and completion, and the searches built on it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import islice, takewhile
from pathlib import Path

from irlens.ide.cursor import Cursor
from irlens.ide.locations import Link, Location
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, Mention, OutlineItem, SymbolId, bare
from irlens.ide.tokens import OpPrefix, Token
from irlens.ir.core import Type
from irlens.ir.form import OpSpec
from irlens.syntax.text import Edit, Span
from irlens.workspace.document import Document

_ESCAPE = re.compile(r"\\..")
_MAX_PREFIX_TOKENS = 1000
WIDE_CHARACTER = r"[\xc0-\xff][\x80-\xbf]*"
"""The lexers take any other character as a token, and over bytes that must not be a part of one."""


class Navigator(ABC):
    """A language's answers about one version of a document. `ide/NAME` has a `create` that makes it."""

    TOKENS: re.Pattern[bytes]
    """The lexer's tokens, and in the group `comment` what it skips."""
    SIGILS: bytes
    """The characters with which a symbol's name can begin."""
    OP_MARKERS: Sequence[str] = ()
    """Words that may stand before an op's name."""
    GLOSSARY: Mapping[str, str]
    """What each word means that is no op and no name, in Markdown."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.module = document.module
        self.data = document.source.data

    @abstractmethod
    def resolve(self, name: Span) -> Mention | None:
        """What a token with one of `SIGILS` stands for. None if that is local or undefined."""

    @abstractmethod
    def definition(self, mention: Mention) -> Location | None:
        """Where the definition of a symbol that this document mentions has its name."""

    @abstractmethod
    def describe(self, mention: Mention) -> str:
        """The symbol's declaration, as text in the language."""

    @abstractmethod
    def outline(self) -> list[OutlineItem]:
        """Without looking into functions."""

    @abstractmethod
    def spell(self, kind: Kind, wanted: str, old: str) -> str:
        """What replaces the mention `old` to give it the bare name `wanted`. Raises `DeclinedError`."""

    @abstractmethod
    def op_specs(self) -> Mapping[str, OpSpec]: ...

    @abstractmethod
    def ops_at(self, cursor: Cursor, before: OpPrefix) -> Iterable[OpSpec]:
        """Those that may be written there."""

    @abstractmethod
    def candidates(self, cursor: Cursor, before: OpPrefix, word: str) -> Iterable[Candidate]:
        """Symbols and types for the `word` that is being typed after `before`."""

    @abstractmethod
    def fitting(self, cursor: Cursor, before: OpPrefix) -> Callable[[Type], bool]:
        """Tests whether the start of an op's text calls for an operand of a type next."""

    @abstractmethod
    def wants_label(self, before: OpPrefix, word: str) -> bool: ...

    def is_merge(self, before: OpPrefix) -> bool:
        """Whether this begins an op that names predecessors, and values that are not in scope."""
        return False

    def wants_type(self, before: OpPrefix) -> bool:
        """Whether a name that looks like a value's can only be a type's here."""
        return False

    def spell_type(self, type: Type, offset: int) -> str:
        """For people to read, so it may be cut short."""
        return shortened(str(type))

    def links(self) -> list[Link]:
        return []

    def documents_that_may_mention(self, symbol: SymbolId) -> Iterable[Document]:
        return [self.document]

    def renamed_with(self, symbol: SymbolId) -> list[SymbolId]:
        """Other symbols that must keep the same name as this one."""
        return []

    def rename_local(self, cursor: Cursor, mentions: Sequence[Span], kind: Kind, wanted: str) -> list[Edit]:
        return [Edit(*span, self.spell(kind, wanted, self.text(span))) for span in mentions]

    def navigator_of(self, path: Path) -> Navigator:
        """For this document or one that it includes."""
        return self if path == self.document.path else navigator(self.document.workspace.load(path))

    def tokens(self, span: Span, data: bytes | None = None) -> Iterator[Token]:
        """Of the document, or of `data`. `span` must not start inside a token."""
        for match in self.TOKENS.finditer(self.data if data is None else data, *span):
            yield Token(Span(*match.span()), match[0].decode(errors="replace"), bool(match["comment"]))

    def code_before(self, offset: int) -> list[Token]:
        """The tokens from the start of the line, without comments."""
        tokens = self.tokens(Span(self.line_around(offset).start, offset))
        return [token for token in tokens if not token.is_comment][-_MAX_PREFIX_TOKENS:]

    def op_prefix(self, tokens: Sequence[Token]) -> OpPrefix:
        texts = [token.text for token in tokens]
        at = texts.index("=") + 1 if "=" in texts and texts[0][0] == "%" else 0
        at += at < len(texts) and texts[at] in self.OP_MARKERS
        return OpPrefix(texts[:at], "".join(texts[at : at + 1]), texts[at + 1 :])

    def op_name_on_line(self, offset: int) -> Token | None:
        """The word that stands where an op's name would, whether or not the op is whole."""
        tokens = [t for t in islice(self.tokens(self.line_around(offset)), 100) if not t.is_comment]
        prefix = self.op_prefix(tokens)
        return Token(tokens[len(prefix.results)].span, prefix.name.strip('"')) if prefix.name else None

    def mention_at(self, offset: int) -> Mention | None:
        names = [span for span in self._touching(offset) if self.data[span.start] in self.SIGILS]
        return self.resolve(names[-1]) if names else None

    def keyword_at(self, offset: int) -> str | None:
        """The entry of the glossary under the cursor. A word before a colon is a label or a field."""
        words = (
            self.text(span) for span in self._touching(offset) if self.data[span.end : span.end + 1] != b":"
        )
        word = next((word for word in words if word in self.GLOSSARY), None)
        return None if word is None or Cursor(self.document, offset).occurrence else word

    def is_in_comment_or_string(self, offset: int) -> bool:
        return any(
            (token["comment"] or token[0].startswith(b'"'))
            and token.start() < offset < token.end() + bool(token["comment"])
            for token in self._tokens_up_to(offset)
        )

    def mentions_in(self, span: Span, letters: bytes = b"") -> Iterator[Mention]:
        """Those that hold `letters`. `span` must not start inside a token."""
        for token in self.TOKENS.finditer(self.data, *span):
            is_name = token[0][0] in self.SIGILS and letters in token[0]
            if is_name and (mention := self.resolve(Span(*token.span()))):
                yield mention

    def mentions_of(self, symbol: SymbolId) -> Iterator[Mention]:
        """Reads only the lines that hold the name's letters, as far as those have one spelling."""
        letters = max(_ESCAPE.split(bare(symbol.name)), key=len).encode()
        found = self.data.find(letters)
        while found >= 0:
            line = self.line_around(found)
            yield from (mention for mention in self.mentions_in(line, letters) if mention.symbol == symbol)
            found = self.data.find(letters, line.end + 1)

    def _touching(self, offset: int) -> list[Span]:
        return [Span(*token.span()) for token in self._tokens_up_to(offset) if offset <= token.end()]

    def _tokens_up_to(self, offset: int) -> Iterator[re.Match[bytes]]:
        on_line = self.TOKENS.finditer(self.data, *self.line_around(offset))
        return takewhile(lambda token: token.start() <= offset, on_line)

    def line_around(self, offset: int) -> Span:
        return self.module.source.lines.line_around(offset)

    def text(self, span: Span) -> str:
        return self.module.source.text(*span)


def navigator(document: Document) -> Navigator:
    created: Navigator = import_module(f"irlens.ide.{document.language}").create(document)
    return created
