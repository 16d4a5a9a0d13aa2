"""How a language plugs in. Its package is imported only when a file needs it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from irlens.ir.module import Module
from irlens.syntax.source import Source

if TYPE_CHECKING:
    from irlens.workspace.document import Document

LANGUAGES = ("llzk", "llvm")
SUFFIXES = {".llzk": "llzk", ".mlir": "llzk", ".ll": "llvm"}
BINARY_SUFFIXES = {".bc": "llvm", ".mlirbc": "llzk"}
"""Not searched for. A user who names such a file is told how to turn it into text."""


class FrontEnd(ABC):
    """Lowers the successive versions of one document, reusing what it can."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @abstractmethod
    def lower(self, source: Source) -> Module:
        """Takes any text, however broken."""


def front_end_for(document: Document) -> FrontEnd:
    front_end: FrontEnd = import_module(f"irlens.{document.language}.front_end").create(document)
    return front_end


def language_of(path: Path, data: bytes) -> str | None:
    """A `.mlir` file is ours only if it is marked as LLZK, in today's spelling or the old one."""
    suffix = path.suffix.lower()
    if suffix == ".mlir" and b"llzk.lang" not in data and b"veridise.lang" not in data:
        return None
    return SUFFIXES.get(suffix) or BINARY_SUFFIXES.get(suffix)
