"""Reading `loc(...)`, through the aliases that it names."""

import re

from irlens.ide.locations import SourceLine, source_path
from irlens.llzk.attributes import unquote
from irlens.llzk.module import LlzkModule
from irlens.llzk.parser.holes import STRING, SUFFIX
from irlens.syntax.text import Span
from irlens.workspace.document import Document

_BRACKETS = re.compile(
    rf"{STRING}|//.*|(?P<open>(?P<location>(?:^\s*#{SUFFIX}\s*=\s*)?\bloc)?\()|(?P<close>\))".encode()
)
_PLACES = re.compile(
    rf"(?P<file>{STRING}):(?P<line>\d{{1,9}})(?::(?P<column>\d{{1,9}}))?|{STRING}|(?P<alias>#{SUFFIX})".encode()
)


def source_line(document: Document, module: LlzkModule, offset: int) -> SourceLine | None:
    """Of the place under the cursor, or else of the first one in that location."""
    location = _location_around(module, offset)
    if location is None:
        return None
    places = list(_PLACES.finditer(module.source.data, *location))
    pending = ([place for place in places if Span(*place.span()).touches(offset)] + places)[::-1]
    aliases = module.chunk_at(offset).locations
    seen = set()
    while pending:
        place = pending.pop()
        if place["file"]:
            path = source_path(document, unquote(place["file"].decode()))
            return SourceLine(path, int(place["line"]), int(place["column"] or 0))
        alias = (place["alias"] or b"").decode()
        if alias in aliases and alias not in seen:
            seen.add(alias)
            pending += reversed(list(_PLACES.finditer(module.source.data, *aliases[alias])))
    return None


def _location_around(module: LlzkModule, offset: int) -> Span | None:
    lines = module.source.lines
    line = lines.line_of(offset)
    starts: list[int | None] = []
    for mark in _BRACKETS.finditer(lines.line_bytes(line)):
        if mark["open"]:
            starts.append(mark.start() if mark["location"] else None)
        elif mark["close"] and starts and (start := starts.pop()) is not None:
            location = Span(start, mark.end()).shifted(lines.starts[line])
            if location.touches(offset):
                return location
    return None
