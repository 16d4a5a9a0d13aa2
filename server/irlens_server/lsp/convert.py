"""Conversion between the library's offsets, paths and Markdown and LSP's positions, URIs and markup."""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.markdown import plain
from irlens.syntax.lines import ColumnUnit, LineIndex
from irlens.syntax.text import Edit, Span


class Positions:
    """Of one text, in the encoding agreed with the client."""

    def __init__(self, lines: LineIndex, unit: ColumnUnit) -> None:
        self.lines = lines
        self.unit = unit

    def offset(self, position: lsp.Position) -> int:
        return self.lines.offset(position.line, position.character, self.unit)

    def span(self, range: lsp.Range) -> Span:
        return Span(*sorted((self.offset(range.start), self.offset(range.end))))

    def position(self, offset: int) -> lsp.Position:
        return lsp.Position(*self.lines.position(offset, self.unit))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def text_edits(self, edits: Iterable[Edit]) -> list[lsp.TextEdit]:
        ordered = sorted(edits, key=lambda edit: edit[:2])
        return [lsp.TextEdit(self.range(Span(edit.start, edit.end)), edit.text) for edit in ordered]


class File(NamedTuple):
    uri: str
    version: int | None
    """None for a file that is not open."""
    positions: Positions


def path_of(uri: str) -> Path:
    """What is not a file, such as an unsaved or a historical text, gets a path that hides no file."""
    if (path := to_fs_path(uri)) and "\0" not in path:
        return Path(path)
    folder = sha256(uri.encode(errors="replace")).hexdigest()[:16]
    return Path("/", folder, re.split("[:/]", uri.partition("?")[0])[-1][-100:] or "unsaved")


def markup(markdown: str, formats: Sequence[lsp.MarkupKind] | None) -> lsp.MarkupContent:
    """In the first of the client's formats that we know."""
    if (
        next((kind for kind in formats or () if kind in list(lsp.MarkupKind)), None)
        == lsp.MarkupKind.Markdown
    ):
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown)
    return lsp.MarkupContent(lsp.MarkupKind.PlainText, plain(markdown))
