"""Hover on a debug location: the line of the source program."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, escape
from irlens.workspace.source_lines import source_line_written_at


def describe(cursor: Cursor) -> str | None:
    source = None if cursor.occurrence else source_line_written_at(cursor.document, cursor.offset)
    if source is None:
        return None
    place = source.path.name + "".join(f":{number}" for number in (source.line, source.column) if number)
    if source.exists():
        return f"From [{escape(place)}]({source.path.absolute().as_uri()}#L{max(1, source.line)})"
    return f"From {code(place)}, which is not at {code(source.path.parent)}"


SECTION = Section(15, describe)
