"""Lookups of numbered metadata. A node is parsed when it is first asked for."""

from contextlib import suppress
from itertools import repeat

from irlens.llvm.metadata import TUPLE, MDNode, Metadata, Reference
from irlens.llvm.parser.entities import EntityParser
from irlens.llvm.parser.lexer import ParseError, split
from irlens.llvm.symbol_table import SymbolTable
from irlens.llvm.top_level import NODE_KIND


class UnreadNodeError(Exception):
    """A node is undefined or broken, which is reported where that shows."""


def node_named(symbols: SymbolTable, name: str) -> MDNode | None:
    """None if it is undefined or broken."""
    return symbols.ask(_parsed, name)


def _parsed(symbols: SymbolTable, name: str) -> MDNode | None:
    with suppress(ParseError):
        parser = EntityParser(symbols.text_of(name), symbols)
        parser.looks_up_globals = False
        node = parser.metadata_definition()
        return node if isinstance(node, MDNode) and not parser.token else None
    return None


def resolved(symbols: SymbolTable, operand: Metadata) -> Metadata:
    """The node that a reference names; anything else as it is. Raises `UnreadNodeError`."""
    if not isinstance(operand, Reference):
        return operand
    if (node := node_named(symbols, operand.name)) is None:
        raise UnreadNodeError
    return node


def operands_of(symbols: SymbolTable, operand: Metadata) -> tuple[Metadata, ...]:
    """Empty for anything but a tuple. Raises `UnreadNodeError`."""
    node = resolved(symbols, operand)
    return node.operands if isinstance(node, MDNode) and node.kind == TUPLE else ()


def node_kind(symbols: SymbolTable, name: str) -> str:
    """`MDNode.kind`, without the work of parsing. Empty for an undefined node."""
    kind = symbols.ask(_written_kind, name)
    return TUPLE if kind == "!{" else kind


def _written_kind(symbols: SymbolTable, name: str) -> str:
    found = NODE_KIND.match(symbols.text_of(name))
    return found[2] if found else ""


def node_kinds(symbols: SymbolTable, names: tuple[str, ...]) -> tuple[str, ...]:
    """As `Section.node_kinds`, and empty for an undefined node. Ask through `symbols.ask`."""
    return tuple(map(symbols.once(_all_kinds).get, names, repeat("")))


def _all_kinds(symbols: SymbolTable) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for section in reversed(symbols.sections):
        kinds.update(section.node_kinds)
    return kinds


def outlives_debug_info(symbols: SymbolTable, name: str) -> bool:
    """Whether a node stays when debug information is dropped. Ask through `symbols.ask`."""
    return name in symbols.once(_held_by_named_metadata)


def _held_by_named_metadata(symbols: SymbolTable) -> set[str]:
    named = (name for name in symbols.definitions if name[0] == "!" and not name[1].isdigit())
    pending = [name for name in named if not name.startswith(("!llvm.dbg.", "!llvm.gcov"))]
    held = set(pending)
    for name in pending:
        found = set(split(symbols.text_of(name))[1::2]) - held
        held |= found
        pending += found
    return held
