"""Debug info: the fields of `!DI` nodes, and the place in the source program that `!dbg` gives."""

import re

from irlens.ir.core import Op
from irlens.ir.module import DebugLocation, Module
from irlens.llvm.parser.lexer import COMMENT, unescaped
from irlens.llvm.semantics import is_debug
from irlens.llvm.symbols import Symbols

_NODE = rf'"[^"]*"|{COMMENT}|(?P<attached>!dbg\s+)?(?P<node>![0-9]+)'.encode()
_FIELD = r'"[^"]*"|(\w+):\s*("[^"]*"|![0-9]+|[-\w]+)'
_IS_LOCATION = r"![0-9]+\s*=\s*(?:distinct\s+)?!DILocation\b"


def fields(scope: Symbols, node: str) -> dict[str, str]:
    """Those of a node such as `!12`, each with the first token of its value as it is written."""
    return dict(re.findall(_FIELD, scope.definitions[node].text)) if node in scope.definitions else {}


def location(scope: Symbols, node: str) -> DebugLocation | None:
    """Of a `DILocation`, or of anything declared on a line. For line 0, that of the scope around it."""
    place = fields(scope, node)
    around = [fields(scope, place["var"]) if "var" in place else place]
    seen = set()
    while (outer := around[-1].get("scope")) and outer not in seen:
        seen.add(outer)
        around.append(fields(scope, outer))
    place = next((each for each in around if _number(each, "line")), around[0])
    holder = next((each for each in around[around.index(place) :] if {"file", "filename"} & {*each}), {})
    file = fields(scope, holder["file"]) if "file" in holder else holder
    if "filename" not in file:
        return None
    name, folder = (
        unescaped(file.get(key, '""')).decode(errors="surrogateescape") for key in ("filename", "directory")
    )
    return DebugLocation(name, _number(place, "line"), _number(place, "column"), folder)


def location_of(module: Module, scope: Symbols, op: Op) -> DebugLocation | None:
    """An alloca has no `!dbg`, and is placed where its variable is declared."""
    nodes = [found["node"] for found in _nodes_in(module, op) if found["attached"]]
    if not nodes and op.name == "alloca":
        records = (other for other in op.block.function.walk() if is_debug(other))
        record = next((other for other in records if {*op.results} & {*other.operands}), None)
        nodes = [found["node"] for found in _nodes_in(module, record)] if record else []
    return location(scope, nodes[0].decode()) if nodes else None


def location_written_at(module: Module, scope: Symbols, offset: int) -> DebugLocation | None:
    """On `!dbg` and its node, and on any mention of a `DILocation`."""
    lines = module.source.lines
    for found in re.compile(_NODE).finditer(lines.data, *lines.line_span(lines.line_of(offset))):
        if found["node"] and found.start() <= offset <= found.end():
            definition = scope.definitions.get(found["node"].decode())
            is_location = definition and (found["attached"] or re.match(_IS_LOCATION, definition.text))
            return location(scope, found["node"].decode()) if is_location else None
    return None


def _nodes_in(module: Module, op: Op) -> list[re.Match[bytes]]:
    return [
        found
        for found in re.compile(_NODE).finditer(module.source.data, *module.own_spans(op)[0])
        if found["node"]
    ]


def _number(place: dict[str, str], key: str) -> int:
    text = place.get(key, "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0
