"""A document: one file's current text, with its lowered module."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from irlens.ir.module import Module
from irlens.syntax.encoding import Encoding
from irlens.syntax.source import Source
from irlens.syntax.text import Edit
from irlens.workspace.language import front_end_for
from irlens_grammars import grammar

if TYPE_CHECKING:
    from irlens.workspace.settings import Settings
    from irlens.workspace.workspace import Workspace

T = TypeVar("T")


class Document:
    def __init__(
        self, workspace: Workspace, path: Path, data: bytes, language: str, encoding: Encoding | None = None
    ) -> None:
        self.workspace = workspace
        self.path = path
        self.folder = path.parent
        self.language = language
        self.encoding = encoding or Encoding()
        self.is_disassembled = False
        """Its file is bitcode or bytecode, and the text is what a program made of that."""
        self.read_error = ""
        """Why there is no such text."""
        self.is_partial = False
        """It is a part of a module, so a name that it lacks may be defined elsewhere."""
        self.source = Source(grammar(language), data)
        self._front_end = front_end_for(self)
        self._module: Module | None = None
        self._analyses: dict[Callable[[Document], Any], Any] = {}

    @property
    def settings(self) -> Settings:
        return self.workspace.settings_for(self.path)

    @property
    def module(self) -> Module:
        """The current text, lowered."""
        if self._module is None:
            self._module = self._front_end.lower(self.source)
        return self._module

    def analysis(self, compute: Callable[[Document], T]) -> T:
        """`compute(self)`, computed once for as long as `module` would stay the same."""
        if compute not in self._analyses:
            self._analyses[compute] = compute(self)
        result: T = self._analyses[compute]
        return result

    def edit(self, edit: Edit) -> None:
        self.source = self.source.edited(edit)
        self.invalidate()
        self.workspace.note_edit(self)

    def invalidate(self) -> None:
        """The text or an included file has changed."""
        self._module = None
        self._analyses = {}

    def include(self, name: str) -> Document | None:
        """The file that this one means by `name`. From now on `module` follows changes to it."""
        folders = (self.folder, *self.settings.include_folders)
        return next(filter(None, (self.workspace.include(self, folder / name) for folder in folders)), None)

    def copy(self, data: bytes | None = None) -> Document:
        """A document of the same path that the workspace does not know, for a pass to change."""
        copy = Document(self.workspace, self.path, data or b"", self.language, self.encoding)
        if data is None:
            copy.source = self.source
        return copy

    def rewritten(self, data: bytes) -> Document:
        """A `copy` with a text that is much like this one, and so is quicker to lower."""
        copy = self.copy(data)
        if not self.is_partial:
            copy._front_end.learn_from(self._front_end)
        return copy
