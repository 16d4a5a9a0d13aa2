"""Places in files."""

from pathlib import Path
from typing import NamedTuple

from irlens.syntax.text import Span
from irlens.workspace.document import Document


class Location(NamedTuple):
    path: Path
    span: Span


class SourceLine(NamedTuple):
    """A place in the program that the IR was compiled from. Both count from 1; 0 is unknown."""

    path: Path
    line: int
    column: int

    def exists(self) -> bool:
        return _is_file(self.path)


class Link(NamedTuple):
    span: Span
    target: Path


def source_path(document: Document, written: str, folder: str = "") -> Path:
    """A compiler's folders may be another machine's, so the file is also sought near the document."""
    here = document.path.parent
    folders = (here / folder, here, *document.workspace.roots)
    choices = [*(base / written for base in folders), here / Path(written).name]
    return next((path for path in choices if _is_file(path)), choices[0])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False
