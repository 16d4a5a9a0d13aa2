"""Where in the source program a debug location points."""

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.markdown import code, escape
from irlens.ide.navigator import navigator


def describe(cursor: Cursor) -> str | None:
    source = None if cursor.occurrence else navigator(cursor.document).source_line(cursor)
    if source is None:
        return None
    place = source.path.name + "".join(f":{number}" for number in (source.line, source.column) if number)
    if source.exists():
        return f"From [{escape(place)}]({source.path.absolute().as_uri()}#L{max(1, source.line)})"
    return f"From {code(place)}, which is not at {code(source.path.parent)}"


SECTION = Section(15, describe)
