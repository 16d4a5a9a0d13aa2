"""Pass dumps: the IR as a compiler prints it between passes, each section behind an `IR Dump` banner.

Opening one reads only the banners. A section's text is found, and lowered, when it is asked for.
"""

from bisect import bisect_right
from functools import cached_property
from importlib import import_module

from irlens.syntax.text import Span
from irlens.workspace.document import Document
from irlens.workspace.dumps.format import MODULE_UNIT, Banner, Body, DumpFormat, Scope, trimmed

_MAX_DOCUMENTS = 4


class DumpSection:
    def __init__(self, index: int, banner: Banner, end: int, data: bytes, format: DumpFormat) -> None:
        self.index = index
        self.banner = banner
        self.span = Span(banner.span.start, end)
        self._data = data
        self._format = format

    @cached_property
    def body(self) -> Body:
        return self._format.body(self._data, self.banner, self.span.end)

    @property
    def text(self) -> bytes:
        return self._data[slice(*self.body.span)]

    @property
    def is_module(self) -> bool:
        return self.body.scope is Scope.MODULE

    @property
    def unit(self) -> str:
        return self.banner.unit or (MODULE_UNIT if self.is_module else ", ".join(self.body.functions))

    @property
    def title(self) -> str:
        unit = f" on {self.unit}" if self.unit else ""
        return self.banner.pass_name + unit + " (before)" * self.banner.is_before

    def comparable(self, span: Span) -> bytes:
        return trimmed(self._format.comparable(self._data, self.body, span))


class PassDump:
    def __init__(self, host: Document, language: str) -> None:
        self.host = host
        self.language = language
        self.source = host.source
        self.format: DumpFormat = import_module(f"irlens.{language}.dump_format").FORMAT
        self.data = data = host.source.data.replace(b"\r\n", b" \n").replace(b"\r", b"\n")
        """With the same offsets and lines, each of which ends in LF, perhaps behind spaces."""
        banners = list(self.format.banners(data))
        ends = [*(banner.span.start for banner in banners[1:]), len(data)]
        listed = ((banner, end) for banner, end in zip(banners, ends, strict=False) if banner.is_listed)
        self.sections = [DumpSection(n, *each, data, self.format) for n, each in enumerate(listed)]
        self._modules: list[DumpSection | None] = []
        """For each section so far, the last module up to it."""
        self._documents: dict[int, Document] = {}

    def section_at(self, offset: int) -> DumpSection | None:
        index = bisect_right(self.sections, offset, key=lambda section: section.span.start) - 1
        return self.sections[index] if index >= 0 else None

    def line_of(self, section: DumpSection) -> int:
        """That of its banner, as the editor shows it."""
        return self.source.lines.line_of(section.span.start) + 1

    def module_before(self, section: DumpSection) -> DumpSection | None:
        for other in self.sections[len(self._modules) : section.index]:
            last = self._modules[-1] if self._modules else None
            self._modules.append(other if other.is_module else last)
        return self._modules[section.index - 1] if section.index else None

    def is_cut_off(self, section: DumpSection) -> bool:
        """A module that ends between two lines can be told only from the one before."""
        if not section.is_module or section.body.span.end < len(self.data) - 2:
            return section.body.is_cut_off
        earlier = self.module_before(section)
        rest = earlier.text.removeprefix(section.text) if earlier else b""
        return section.body.is_cut_off or bool(earlier and rest.strip() and len(rest) < len(earlier.text))

    def packed(self, section: DumpSection) -> tuple[Document, int]:
        """A section as a document, and what to add to an offset in its own text to get that in the dump."""
        pieces, closing = self._pieces(section)
        data = b"\n".join(text for _, text in pieces)
        return self._document(section, data + closing), section.body.span.end - len(data)

    def aligned(self, section: DumpSection) -> Document | None:
        """A section as a document in which each line has the number that it has in the dump."""
        if section.body.scope not in (Scope.MODULE, Scope.FUNCTIONS, Scope.LOOP):
            return None
        if section.index not in self._documents:
            pieces, closing = self._pieces(section)
            parts: list[bytes] = []
            line = 0
            for start, text in pieces:
                first = self.source.lines.line_of(start)
                parts += b"\n" * (first - line), text
                line = first + text.count(b"\n")
            self._documents = dict(list(self._documents.items())[1 - _MAX_DOCUMENTS :])
            self._documents[section.index] = self._document(section, b"".join(parts) + closing)
        return self._documents[section.index]

    def _pieces(self, section: DumpSection) -> tuple[list[tuple[int, bytes]], bytes]:
        """The texts that make a section's document, each with its place in the dump, and what follows."""
        data, body, closing = self.data, section.body, b""
        module = None if section.is_module else self.module_before(section)
        context = self.format.context(data, module.body, body) if module else []
        pieces = [(start, data[start:end]) for start, end in context]
        if body.scope is Scope.LOOP:
            opening, closing = self.format.around_loop(section.banner.function)
            pieces.append((section.span.start, opening))
        return [*pieces, (body.span.start, section.text)], closing

    def _document(self, section: DumpSection, data: bytes) -> Document:
        document = Document(self.host.workspace, self.host.path / str(section.index), data, self.language)
        document.folder = self.host.folder
        document.is_partial = not section.is_module or self.is_cut_off(section)
        return document
