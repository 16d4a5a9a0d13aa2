"""The interface of a language's front end, whose package is imported only when a file needs it."""

from __future__ import annotations

import re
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
"""Not searched for. A file that is named is read through an installed program."""
_MAGIC_NUMBERS = {b"BC\xc0\xde": "llvm", b"\xde\xc0\x17\x0b": "llvm", b"ML\xefR": "llzk"}
_BANNER_STARTS = {b"***": "llvm", b"; ***": "llvm", b"# ***": "llvm", b"// -----//": "llzk"}
_MAX_DUMP_PREAMBLE = 1 << 18
_LEX_RULES = rb"%%(?<![^\r\n]%%)[ \t]*(?:[\r\n]|/\*|\Z)"


class FrontEnd(ABC):
    """Lowers the successive versions of one document, reusing what it can."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @abstractmethod
    def lower(self, source: Source) -> Module:
        """Takes any text, however broken."""

    def learn_from(self, other: FrontEnd) -> None:  # noqa: B027
        """Takes over what the front end of a similar text has read, where that saves time."""


def front_end_for(document: Document) -> FrontEnd:
    front_end: FrontEnd = import_module(f"irlens.{document.language}.front_end").create(document)
    return front_end


def language_of(path: Path, data: bytes) -> str | None:
    return language_by_name(path, data) or dump_language(path, data)


def binary_language(stored: bytes) -> str | None:
    """Of LLVM bitcode or MLIR bytecode."""
    return _MAGIC_NUMBERS.get(stored[:4])


def dump_language(path: Path, data: bytes) -> str | None:
    """Of a pass dump, which may have any name. A file that is named as IR is searched only at its start."""
    end = _MAX_DUMP_PREAMBLE if path.suffix.lower() in SUFFIXES else len(data)
    found = data.find(b" IR Dump ", 0, end)
    while found >= 0:
        line = re.split(rb"[\r\n]", data[max(0, found - 16) : found])[-1]
        if line in _BANNER_STARTS:
            return _BANNER_STARTS[line]
        found = data.find(b" IR Dump ", found + 1, end)
    return None


def language_by_name(path: Path, data: bytes) -> str | None:
    suffix = path.suffix.lower()
    return None if other_language(path, data) else SUFFIXES.get(suffix) or BINARY_SUFFIXES.get(suffix)


def other_language(path: Path, data: bytes) -> str | None:
    """Why a file is not ours although it has one of our suffixes, as the end of a sentence about it."""
    suffix = path.suffix.lower()
    if suffix == ".mlir" and b"llzk.lang" not in data and b"veridise.lang" not in data:
        return "has no `llzk.lang` attribute"
    if suffix == ".ll" and b"%%" in data and re.search(_LEX_RULES, data) and b"\ndefine " not in data:
        return "is a Lex or Flex scanner"
    return None
