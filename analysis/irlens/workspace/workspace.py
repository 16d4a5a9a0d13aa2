"""The files that are being looked at: those open in an editor, and those read from disk."""

import os
from pathlib import Path

from irlens.syntax.encoding import decode
from irlens.workspace.document import Document
from irlens.workspace.language import language_of
from irlens.workspace.settings import Overrides, Settings


class UnknownLanguageError(ValueError):
    pass


class Workspace:
    def __init__(self, settings: Settings | None = None, overrides: Overrides | None = None) -> None:
        self._settings = (overrides or Overrides()).applied_to(settings or Settings())
        self._documents: dict[Path, Document] = {}
        self.roots: list[Path] = []
        """The folders in which other files may use a document's definitions."""
        self.revision = 0
        """Grows with every change to any file or setting."""

    def settings_for(self, path: Path) -> Settings:
        return self._settings

    def open(self, path: Path, text: str, language: str) -> Document:
        """A document whose text comes from the caller. It hides the file until it is forgotten."""
        document = Document(self, path, text.encode(errors="replace"), language)
        self._documents[_identity(path)] = document
        self.revision += 1
        return document

    def load(self, path: Path, language: str | None = None) -> Document:
        """The open document at `path`, or else the file. Raises `OSError` or `UnknownLanguageError`."""
        key = _identity(path)
        if key not in self._documents:
            data, encoding = decode(path.read_bytes())
            language = language or language_of(path, data)
            if language is None:
                raise UnknownLanguageError(f"{path} is neither LLZK nor LLVM IR, going by its name")
            self._documents[key] = Document(self, path, data, language, encoding)
        return self._documents[key]

    def forget(self, path: Path) -> None:
        """Drops a document that was closed, or whose file changed on disk."""
        self._documents.pop(_identity(path), None)
        self.revision += 1


def _identity(path: Path) -> Path:
    return Path(os.path.realpath(path))
