"""Debug locations: the place in the source program that `!dbg` gives."""

import re
from collections.abc import Iterator, Mapping

from irlens.ir.core import Op
from irlens.ir.module import DebugLocation, Module
from irlens.llvm.metadata import Metadata, Reference
from irlens.llvm.metadata_lookup import node_kind, node_named
from irlens.llvm.parser.lexer import COMMENT, unescaped
from irlens.llvm.semantics import is_debug
from irlens.llvm.symbol_table import SymbolTable

_NODE = rf'"[^"]*"|{COMMENT}|(?P<attached>!dbg\s+)?(?P<node>![0-9]+)'.encode()

_Fields = Mapping[str, Metadata]


def _chain(scope: SymbolTable, start: Metadata, *links: str) -> Iterator[tuple[str, _Fields]]:
    """A node and its fields, then those of the node that the first of its `links` names, and so on."""
    seen = set()
    while isinstance(start, Reference) and start not in seen and (node := node_named(scope, start.name)):
        seen.add(start)
        yield start.name, node.fields
        start = next((node.fields[link] for link in links if node.fields.get(link)), None)


def location(scope: SymbolTable, node: str) -> DebugLocation | None:
    """Of a `DILocation`, or of anything declared on a line. For line 0, that of the scope around it."""
    around = list(_chain(scope, Reference(node), "var", "scope"))
    name, place = next((each for each in around if each[1].get("line")), (node, {}))
    file = next(
        (f for _, f in _chain(scope, Reference(name), "file", "var", "scope") if "filename" in f), None
    )
    line, column = (number if isinstance(number := place.get(key), int) else 0 for key in ("line", "column"))
    return DebugLocation(_text(file, "filename"), line, column, _text(file, "directory")) if file else None


def inlining_chain(scope: SymbolTable, node: str) -> list[tuple[str, str]]:
    """A `DILocation` and each that it is `inlinedAt`, with the name of the function that it is in."""
    return [
        (
            name,
            next((_text(f, "name") for _, f in _chain(scope, Reference(name), "scope") if "name" in f), ""),
        )
        for name, _ in _chain(scope, Reference(node), "inlinedAt")
    ]


def _text(fields: _Fields, key: str) -> str:
    return unescaped(f'"{fields.get(key, "")}"').decode(errors="surrogateescape")


def location_of(module: Module, scope: SymbolTable, op: Op) -> DebugLocation | None:
    """An alloca has no `!dbg`, and is placed where its variable is declared."""
    nodes = [found["node"] for found in _nodes_in(module, op) if found["attached"]]
    if not nodes and op.name == "alloca":
        records = (other for other in op.block.function.walk() if is_debug(other))
        record = next((other for other in records if {*op.results} & {*other.operands}), None)
        nodes = [found["node"] for found in _nodes_in(module, record)] if record else []
    return location(scope, nodes[0].decode()) if nodes else None


def attached_on_line(module: Module, offset: int) -> str | None:
    """The node after the line's `!dbg`."""
    lines = module.source.lines
    found = re.compile(_NODE).finditer(lines.data, *lines.line_around(offset))
    return next((each["node"].decode() for each in found if each["attached"]), None)


def location_written_at(module: Module, scope: SymbolTable, offset: int) -> DebugLocation | None:
    """On `!dbg` and its node, and on any mention of a `DILocation`."""
    lines = module.source.lines
    for found in re.compile(_NODE).finditer(lines.data, *lines.line_around(offset)):
        if found["node"] and found.start() <= offset <= found.end():
            name = found["node"].decode()
            is_location = found["attached"] or node_kind(scope, name) == "!DILocation"
            return location(scope, name) if is_location else None
    return None


def _nodes_in(module: Module, op: Op) -> list[re.Match[bytes]]:
    return [
        found
        for found in re.compile(_NODE).finditer(module.source.data, *module.own_spans(op)[0])
        if found["node"]
    ]
