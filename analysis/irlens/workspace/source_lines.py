"""Source locations: from a place in the IR to the line of the program that it was compiled from."""

import os
from pathlib import Path

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.module import DebugLocation
from irlens.workspace.document import Document


class SourceLine(NamedTuple):
    """Both numbers count from 1; 0 is unknown. The file may not exist."""

    path: Path
    line: int
    column: int

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)

    def exists(self) -> bool:
        return os.path.isfile(self.path)  # noqa: PTH113 - `is_file` raises on too long a name


def source_line_of_op(document: Document, offset: int) -> SourceLine | None:
    """Where the op at `offset` comes from."""
    return _resolved(document, document.module.location_at(offset))


def source_line_written_at(document: Document, offset: int) -> SourceLine | None:
    """What the `!dbg` or `loc(...)` at `offset` says."""
    return _resolved(document, document.module.location_written_at(offset))


def _resolved(document: Document, location: DebugLocation | None) -> SourceLine | None:
    """A compiler's folders may be another machine's, so the file is also sought near the document."""
    if location is None or not location.file or "\0" in location.file + location.folder:
        return None
    here = document.folder
    folders = (here / location.folder, here, *document.workspace.roots)
    choices = [*(base / location.file for base in folders), here / Path(location.file).name]
    return SourceLine(next(filter(os.path.isfile, choices), choices[0]), location.line, location.column)
