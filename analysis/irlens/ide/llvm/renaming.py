"""Renaming in LLVM IR, where numbers must stay in sequence and blocks are also named outside instructions."""

from collections.abc import Iterator

from irlens.ide.cursor import Cursor
from irlens.ir.core import Function
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import canonical, is_number, symbol_of
from irlens.llvm.spelling import LLVMSpelling
from irlens.syntax.text import Edit, Span


def rename_local(cursor: Cursor, module: LLVMModule, new: str) -> list[Edit]:
    """When a number becomes a name, the numbers above it move down."""
    assert cursor.occurrence and cursor.function
    old, edits = canonical(cursor.occurrence.target.name), []
    for span in sorted(set(_local_names(module, cursor.function))):
        written = cursor.document.source.text(*span)
        is_label = not written.startswith("%")
        name = canonical("%" + written if is_label else written)
        if name == old:
            edits.append(Edit(*span, new[is_label:]))
        elif is_number(old[1:]) and is_number(name[1:]) and len(name) < 12 and int(name[1:]) > int(old[1:]):
            edits.append(Edit(*span, f"%{int(name[1:]) - 1}"[is_label:]))
    return edits


def _local_names(module: LLVMModule, function: Function) -> Iterator[Span]:
    assert isinstance(module.spelling, LLVMSpelling)
    for op in (function, *function.walk()):
        yield from (name.span for name in module.occurrences(op))
    for block in function.blocks():
        yield from module.spelling.predecessor_names(block)
    yield from (
        found.span for found in module.block_addresses() if symbol_of(found.function) == function.symbol
    )
