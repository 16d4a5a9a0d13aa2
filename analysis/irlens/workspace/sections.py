"""Lit tests that hold several files, each after a line `//--- name` or `;--- name`."""

import posixpath
import re
from bisect import bisect_right
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from irlens.syntax.patterns import lazy_pattern
from irlens.workspace.document import Document
from irlens.workspace.language import language_of
from irlens.workspace.sniffing import pass_dump

if TYPE_CHECKING:
    from irlens.workspace.dumps import DumpSection, PassDump

_MARKER = lazy_pattern(rb"(?<![^\r\n])(?://|;)--- +(\S+)[ \t]*(?![^\r\n])")
# Only this much is searched for the first marker, so that large files pay nothing on each keystroke.
_MAX_PREAMBLE_LENGTH = 1 << 16


class Section(Document):
    """One of the files. It includes the others by their names."""

    def __init__(self, host: Document, name: str, start: int, end: int, siblings: list["Section"]) -> None:
        data = host.source.data[start:end]
        language = language_of(Path(name), data) if Path(name).suffix else host.language
        super().__init__(host.workspace, host.path / name, data, language or host.language, host.encoding)
        self.name = name
        self.folder = host.folder
        self.start = start
        """Where the text is in the host."""
        self.is_ir = language is not None
        self._host = host
        self._siblings = siblings

    def include(self, name: str) -> Document | None:
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), name))
        # Any of the test's folders may be an include folder on its RUN line.
        matches = [s for s in self._siblings if s.name == beside] or [
            s for s in self._siblings if f"/{s.name}".endswith(f"/{name}")
        ]
        return matches[0] if matches else self._host.include(name)


def section_at(document: Document, offset: int) -> tuple[Document, int]:
    """The section that holds `offset`, or else the document itself, and the offset in that."""
    if (dump := pass_dump(document)) and (section := dump.section_at(offset)):
        part, shift = _packed(dump, section)
        return part, offset - shift
    parts = sections(document)
    index = bisect_right(parts, offset, key=lambda part: part.start) - 1
    return (parts[index], offset - parts[index].start) if index >= 0 else (document, offset)


@lru_cache(maxsize=1)
def _packed(dump: "PassDump", section: "DumpSection") -> tuple[Document, int]:
    return dump.packed(section)


def function_name_at(document: Document, offset: int) -> str:
    part, offset = section_at(document, offset)
    function = part.module.declared_at(offset)
    return function.symbol if function else ""


def sections(document: Document) -> list[Section]:
    """The sections that hold IR. Empty for an ordinary file."""
    return document.analysis(_split)


def _split(document: Document) -> list[Section]:
    data = document.source.data
    if data.find(b"--- ", 0, _MAX_PREAMBLE_LENGTH) < 0:
        return []
    markers = list(_MARKER.finditer(data))
    is_split = bool(markers) and b"split-file" in data[: markers[0].start()]
    if not is_split:
        # Without a RUN line to go by, `//--- helpers` is more likely a heading.
        markers = [marker for marker in markers if re.search(rb"\w\.[a-zA-Z]\w*$", marker[1])]
    if not markers:
        return []
    found: list[Section] = []
    found.append(Section(document, "", 0, 0 if is_split else markers[0].start(), found))
    ends = [*(marker.start() for marker in markers[1:]), len(data)]
    for marker, end in zip(markers, ends, strict=True):
        name = posixpath.normpath("/" + marker[1].decode()).lstrip("/")
        found.append(Section(document, name, marker.end(), end, found))
    return [section for section in found if section.is_ir]
