"""The workspace: the documents that are open in an editor, and those read from disk."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

from irlens.syntax.encoding import decode
from irlens.workspace.document import Document
from irlens.workspace.language import binary_language, language_of, other_language
from irlens.workspace.settings import Overrides, Settings
from irlens.workspace.settings_file import SettingsError, settings_in

FileStamp = tuple[int, int] | None
"""Changes when a file does."""


class UnknownLanguageError(ValueError):
    pass


class TooLargeError(ValueError):
    pass


class Workspace:
    """Each file has the nearest settings above it, or else all have the `settings` given here."""

    def __init__(self, settings: Settings | None = None, overrides: Overrides | None = None) -> None:
        self._fixed_settings = settings
        self.overrides = overrides or Overrides()
        self.programs: Mapping[str, str] = {}
        """The user's own choice of `llvm-dis` and the like, by that name."""
        self._settings_by_folder: dict[Path, Settings | SettingsError] = {}
        self._settings_by_file: dict[Path, Settings] = {}
        self._documents: dict[Path, Document] = {}
        self._stamps: dict[Path, FileStamp] = {}
        """Of the documents that were read from disk."""
        self._includers: dict[Path, WeakSet[Document]] = {}
        """Of each file, whether it exists or not, the documents whose module has looked for it."""
        self._included: dict[Path, Path] = {}
        """The file that each path that was looked for led to, through any links."""
        self._unreadable: dict[Path, FileStamp] = {}
        """The files that were looked for in vain."""
        self.roots: list[Path] = []
        """The folders in which other files may use a document's definitions."""
        self.revision = 0
        """Grows with every change to any file or setting."""

    def settings_for(self, path: Path) -> Settings:
        """Wrong settings count as the defaults; `rules.selection.settings_error` says what is wrong."""
        if path not in self._settings_by_file:
            found = self.stored_settings(path)
            usable = found if isinstance(found, Settings) else Settings()
            self._settings_by_file[path] = self.overrides.applied_to(usable)
        return self._settings_by_file[path]

    def stored_settings(self, path: Path) -> Settings | SettingsError:
        """What the nearest settings file above `path` says."""
        if self._fixed_settings is not None:
            return self._fixed_settings
        return self._settings_above(absolute(path).parent)

    def _settings_above(self, folder: Path) -> Settings | SettingsError:
        if folder not in self._settings_by_folder:
            try:
                found = settings_in(folder) or (
                    Settings() if folder.parent == folder else self._settings_above(folder.parent)
                )
            except SettingsError as error:
                found = error
            self._settings_by_folder[folder] = found
        return self._settings_by_folder[folder]

    def reload_settings(self) -> None:
        """Reads settings and looks for includes again."""
        old, self._settings_by_folder = self._settings_by_folder, {}
        if not all(_comparable(self._settings_above(f)) == _comparable(was) for f, was in old.items()):
            self._settings_by_file.clear()
            for key in list(self._includers):
                self._invalidate_includers(key)
        for path in [path for path, key in self._included.items() if _identity(path) != key]:
            self._invalidate_includers(self._included.pop(path))
        self.refresh()
        self.revision += 1

    def open(self, path: Path, text: str, language: str) -> Document:
        """A document whose text comes from the caller. It hides the file until it is forgotten."""
        document = Document(self, path, text.encode(errors="replace"), language)
        self._documents[_identity(path)] = document
        self._stamps.pop(_identity(path), None)
        self._invalidate_includers(_identity(path))
        return document

    def include(self, includer: Document, path: Path) -> Document | None:
        """The document at `path`, if there is one. `includer` is lowered again when that changes."""
        if "\0" in str(path):
            return None
        key = _identity(path)
        self._included.setdefault(path, key)
        self._includers.setdefault(key, WeakSet()).add(includer)
        try:
            return self._documents.get(key) or self.load(path, includer.language)
        except (OSError, ValueError):
            self._unreadable.setdefault(key, stamp_of(key))
            return None

    def note_edit(self, document: Document) -> None:
        self.revision += 1
        if self._includers and self._documents.get(key := _identity(document.path)) is document:
            self._invalidate_includers(key)

    def _invalidate_includers(self, changed: Path) -> None:
        self.revision += 1
        pending = [changed]
        while pending:
            for includer in self._includers.pop(pending.pop(), ()):
                includer.invalidate()
                if self._documents.get(key := _identity(includer.path)) is includer:
                    pending.append(key)

    def load(self, path: Path, language: str | None = None) -> Document:
        """The open document at `path`, or else the file. Raises `OSError`, or as `read` does."""
        key = _identity(path)
        if key not in self._documents:
            stamp = stamp_of(key)
            with path.open("rb") as stream:
                self._documents[key] = self.read(stream, path, language)
            self._stamps[key] = stamp
        return self._documents[key]

    def read(self, stream: BinaryIO, path: Path, language: str | None) -> Document:
        """A document that the workspace does not keep. Raises `UnknownLanguageError` or `TooLargeError`."""
        budgets = self.settings_for(path).budgets
        chunks: list[bytes] = []
        while chunk := stream.read(_MEGABYTE):
            if len(chunks) == budgets.file_megabytes:
                raise TooLargeError(too_large(budgets.file_megabytes))
            chunks.append(chunk)
        stored = b"".join(chunks)
        if binary := binary_language(stored):
            return self._disassembled(stored, path, binary)
        data, encoding = decode(stored)
        language = language or language_of(path, data)
        if language is None:
            reason = other_language(path, data) or "is not named .llzk, .mlir or .ll"
            raise UnknownLanguageError(f"{path} {reason}")
        return Document(self, path, data, language, encoding)

    def _disassembled(self, stored: bytes, path: Path, language: str) -> Document:
        from irlens.workspace.outside_programs import ProgramError, disassembled

        seconds = self.settings_for(path).budgets.program_seconds
        try:
            text, problem = disassembled(stored, language, self.programs, seconds), ""
        except ProgramError as error:
            text, problem = b"", str(error)
        document = Document(self, path, decode(text)[0], language)
        document.is_disassembled, document.read_error = True, problem
        return document

    def forget(self, path: Path) -> None:
        """Drops a document that was closed, or whose file changed on disk."""
        self._documents.pop(_identity(path), None)
        self._stamps.pop(_identity(path), None)
        self._settings_by_file.pop(path, None)
        self._invalidate_includers(_identity(path))

    def refresh(self) -> None:
        """Forgets the files that have changed on disk since they were read, or looked for."""
        for path in [path for path, stamp in self._stamps.items() if stamp_of(path) != stamp]:
            self.forget(path)
        for path in [path for path, stamp in self._unreadable.items() if stamp_of(path) != stamp]:
            del self._unreadable[path]
            self._invalidate_includers(path)

    def forget_files(self) -> None:
        """Frees every document that is neither open nor included by one that is."""
        kept = set(self.open_documents())
        unused = set(self._stamps)
        while used := {key for key in unused if not kept.isdisjoint(self._includers.get(key, ()))}:
            kept.update(self._documents[key] for key in used)
            unused -= used
        for key in unused:
            self.forget(key)

    def open_documents(self) -> list[Document]:
        return [document for path, document in self._documents.items() if path not in self._stamps]

    def with_texts(self, texts: Mapping[Document, bytes]) -> "Workspace":
        """Another workspace, in which some documents have new texts: to check an edit that spans files."""
        other = Workspace(self._fixed_settings, self.overrides)
        other.roots = self.roots
        for document in (*self.open_documents(), *texts):
            other.open(document.path, texts.get(document, document.source.data).decode(), document.language)
        return other


_MEGABYTE = 1 << 20


def _comparable(found: Settings | SettingsError) -> Settings | str:
    return found if isinstance(found, Settings) else str(found)


def too_large(megabytes: int) -> str:
    return f"the file is larger than {megabytes} MB; the setting `budgets.file-megabytes` raises the limit"


def stamp_of(path: Path) -> FileStamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def absolute(path: Path) -> Path:
    """Without `..`, but with symbolic links as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def _identity(path: Path) -> Path:
    return Path(os.path.realpath(path))
