"""Renaming in LLVM IR, where numbers must stay in sequence and blocks are also named outside instructions."""

import re
from collections.abc import Iterator

from irlens.ide.cursor import Cursor
from irlens.ide.symbols import Kind, bare
from irlens.ir.core import Function
from irlens.llvm.parser.lexer import NAME, canonical, is_number
from irlens.passes.registry import DeclinedError
from irlens.syntax.text import Edit, Span

_LOCAL = re.compile(f"%{NAME}".encode())
_PREDECESSORS = re.compile(rb"[ \t]*; preds = ([^;\r\n]*)")
_BLOCK_ADDRESS = re.compile(rf"blockaddress\s*\(\s*(@{NAME})\s*,\s*(%{NAME})".encode())


def spell(kind: Kind, wanted: str, old: str) -> str:
    if kind is Kind.METADATA or old[0] == "#":
        raise DeclinedError(f"{old} cannot be renamed: LLVM numbers it, or knows it by this name")
    if is_number(wanted):
        raise DeclinedError("a number is no name: LLVM gives those out in sequence")
    return canonical(old[0] + '"' + wanted.replace('"', r"\22") + '"')


def rename_local(cursor: Cursor, new: str) -> list[Edit]:
    """When a number becomes a name, the numbers above it move down."""
    assert cursor.occurrence and cursor.function
    old, edits = canonical(cursor.occurrence.target.name), []
    for span in sorted(set(_local_names(cursor, cursor.function))):
        written = cursor.document.source.text(*span)
        is_label = not written.startswith("%")
        name = canonical("%" + written if is_label else written)
        if name == old:
            edits.append(Edit(*span, new[is_label:]))
        elif is_number(old[1:]) and is_number(name[1:]) and len(name) < 12 and int(name[1:]) > int(old[1:]):
            edits.append(Edit(*span, f"%{int(name[1:]) - 1}"[is_label:]))
    return edits


def _local_names(cursor: Cursor, function: Function) -> Iterator[Span]:
    data = cursor.document.source.data
    for op in (function, *function.walk()):
        yield from (name.span for name in cursor.module.occurrences(op))
    for block in function.blocks():
        if comment := _PREDECESSORS.match(data, block.span.end):
            yield from (Span(*name.span()) for name in _LOCAL.finditer(data, *comment.span(1)))
    for address in _BLOCK_ADDRESS.finditer(data):
        if bare(canonical(address[1].decode())) == function.symbol:
            yield Span(*address.span(2))
