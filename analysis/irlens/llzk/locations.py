"""MLIR locations: the place in the source program that `loc(...)` gives, through the aliases it names."""

import re
from collections.abc import Iterator

from irlens.ir.core import Op
from irlens.ir.module import DebugLocation, Module
from irlens.llzk.attributes import unquote
from irlens.llzk.chunk import Chunk
from irlens.llzk.parser.holes import STRING, SUFFIX
from irlens.syntax.text import Span

_BRACKETS = (
    rf"{STRING}|//.*|(?P<open>(?P<location>(?:^\s*#{SUFFIX}\s*=\s*)?\bloc)?\()|(?P<close>\))"
).encode()
_PLACES = (
    rf"(?P<file>{STRING}):(?P<line>\d{{1,9}})(?::(?P<column>\d{{1,9}}))?|{STRING}|(?P<alias>#{SUFFIX})"
).encode()


def location_of(module: Module, chunk: Chunk, op: Op) -> DebugLocation | None:
    """An op's own location ends its text, after those of its arguments."""
    tail = module.own_spans(op)[-1]
    own = [
        span for span in _locations_in(module, tail) if not module.source.data[span.end : tail.end].strip()
    ]
    return _first_place(module, chunk, own[0], own[0].start) if own else None


def location_written_at(module: Module, chunk: Chunk, offset: int) -> DebugLocation | None:
    on_line = _locations_in(module, module.source.lines.line_around(offset))
    location = next((span for span in on_line if span.touches(offset)), None)
    return location and _first_place(module, chunk, location, offset)


def _first_place(module: Module, chunk: Chunk, location: Span, offset: int) -> DebugLocation | None:
    """The place at `offset`, or else the first one in `location`."""
    places = list(re.compile(_PLACES).finditer(module.source.data, *location))
    pending = ([place for place in places if Span(*place.span()).touches(offset)] + places)[::-1]
    seen = set()
    while pending:
        place = pending.pop()
        if place["file"]:
            return DebugLocation(
                unquote(place["file"].decode()), int(place["line"]), int(place["column"] or 0)
            )
        alias = (place["alias"] or b"").decode()
        if (definition := chunk.alias_span(alias)) and alias not in seen:
            seen.add(alias)
            pending += reversed(list(re.compile(_PLACES).finditer(module.source.data, *definition)))
    return None


def _locations_in(module: Module, span: Span) -> Iterator[Span]:
    starts: list[int | None] = []
    for mark in re.compile(_BRACKETS).finditer(module.source.data[span.start : span.end]):
        if mark["open"]:
            starts.append(mark.start() if mark["location"] else None)
        elif mark["close"] and starts and (start := starts.pop()) is not None:
            yield Span(start, mark.end()).shifted(span.start)
