"""What each language must tell about its names, and the searches that follow from that."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from irlens.ide.cursor import Cursor
from irlens.ide.locations import Link, Location, SourceLine
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, Mention, OutlineItem, Symbol, bare
from irlens.ir.core import Type
from irlens.ir.form import OpSpec
from irlens.syntax.text import Edit, Span
from irlens.workspace.document import Document

_ESCAPE = re.compile(r"\\..")
_WORD = re.compile(rb"[%@^!#]?[-\w$.]+:?")
_MAX_KEYWORD_LENGTH = 50
_OP_NAME = re.compile(rb'"?(#?[a-z_][\w.]*)')


class Navigator(ABC):
    """A language's answers about one version of a document. `languages/NAME` has a `create` that makes it."""

    TOKENS: re.Pattern[bytes]
    """Matches each comment and string, and in the group `name` whatever may be a mention."""
    OP_START: re.Pattern[bytes]
    """Matches what may stand on a line before an op's name."""
    GLOSSARY: Mapping[str, str]
    """What each word means that is no op and no name, in Markdown."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.module = document.module
        self.data = document.source.data

    @abstractmethod
    def resolve(self, name: Span) -> Mention | None:
        """What a match of the group `name` stands for. None if that is local or undefined."""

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
    def source_line(self, cursor: Cursor) -> SourceLine | None:
        """What the debug location under the cursor says. The file may not exist."""

    @abstractmethod
    def op_specs(self) -> Mapping[str, OpSpec]: ...

    @abstractmethod
    def ops_at(self, cursor: Cursor, before: str) -> Iterable[OpSpec]:
        """Those that may be written there."""

    @abstractmethod
    def candidates(self, cursor: Cursor, before: str, word: str) -> Iterable[Candidate]:
        """Symbols and types for the `word` that is being typed after the text `before` on its line."""

    @abstractmethod
    def fitting(self, cursor: Cursor, before: str) -> Callable[[Type], bool]:
        """Tests whether the start of an op's text calls for an operand of a type next."""

    @abstractmethod
    def wants_label(self, before: str, word: str) -> bool: ...

    def is_merge(self, before: str) -> bool:
        """Whether this begins an op that names predecessors, and values that are not in scope."""
        return False

    def wants_type(self, before: str) -> bool:
        """Whether a name that looks like a value's can only be a type's here."""
        return False

    def spell_type(self, type: Type, offset: int) -> str:
        """For people to read, so it may be cut short."""
        return shortened(str(type))

    def links(self) -> list[Link]:
        return []

    def documents_that_may_mention(self, symbol: Symbol) -> Iterable[Document]:
        return [self.document]

    def renamed_with(self, symbol: Symbol) -> list[Symbol]:
        """Other symbols that must keep the same name as this one."""
        return []

    def rename_local(self, cursor: Cursor, mentions: Sequence[Span], kind: Kind, wanted: str) -> list[Edit]:
        return [Edit(*span, self.spell(kind, wanted, self.text(span))) for span in mentions]

    def navigator_of(self, path: Path) -> Navigator:
        """For this document or one that it includes."""
        return self if path == self.document.path else navigator(self.document.workspace.load(path))

    def mention_at(self, offset: int) -> Mention | None:
        names = [token for token in self._tokens_near(offset) if token["name"] and offset <= token.end()]
        return self.resolve(Span(*names[-1].span())) if names else None

    def keyword_at(self, offset: int) -> str | None:
        """The entry of the glossary under the cursor. A word before a colon is a label or a field."""
        words = _WORD.finditer(self.data, max(0, offset - _MAX_KEYWORD_LENGTH), offset + _MAX_KEYWORD_LENGTH)
        word = next((word[0].decode() for word in words if word.start() <= offset <= word.end()), None)
        return word if word in self.GLOSSARY and not self.is_in_comment_or_string(offset) else None

    def is_in_comment_or_string(self, offset: int) -> bool:
        for token in self._tokens_near(offset):
            is_string = token[0].startswith(b'"')
            if (is_string or not token["name"]) and token.start() < offset < token.end() + (not is_string):
                return True
        return False

    def op_name_on(self, line: int) -> Span | None:
        """The word that stands where an op's name would, whether or not the op is whole."""
        start, end = self.module.source.lines.line_span(line)
        lead = self.OP_START.match(self.data, start, end)
        name = _OP_NAME.match(self.data, lead.end(), end) if lead else None
        return name and Span(*name.span(1))

    def mentions_in(self, span: Span) -> Iterator[Mention]:
        """`span` must not start inside a token."""
        for match in self.TOKENS.finditer(self.data, *span):
            if match["name"] and (mention := self.resolve(Span(*match.span()))):
                yield mention

    def mentions_of(self, symbol: Symbol) -> Iterator[Mention]:
        """Reads only the lines that hold the name's letters, as far as those have one spelling."""
        lines, letters = self.module.source.lines, max(_ESCAPE.split(bare(symbol.name)), key=len).encode()
        found = self.data.find(letters)
        while found >= 0:
            line = lines.line_of(found)
            for token in self.TOKENS.finditer(self.data, *lines.line_span(line)):
                mention = self.resolve(Span(*token.span())) if token["name"] and letters in token[0] else None
                if mention and mention.symbol == symbol:
                    yield mention
            found = self.data.find(letters, lines.line_span(line).end + 1)

    def _tokens_near(self, offset: int) -> Iterator[re.Match[bytes]]:
        """Those of its line that start no later."""
        lines = self.module.source.lines
        on_line = self.TOKENS.finditer(self.data, *lines.line_span(lines.line_of(offset)))
        return takewhile(lambda token: token.start() <= offset, on_line)

    def text(self, span: Span) -> str:
        return self.module.source.text(*span)


def navigator(document: Document) -> Navigator:
    created: Navigator = import_module(f"irlens.ide.{document.language}").create(document)
    return created
